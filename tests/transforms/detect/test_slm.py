import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanveil.schemas import Settings
from scanveil.schemas.errors import RunFailed, UsageError
from scanveil.transforms.detect import slm
from scanveil.transforms.detect.slm import kinds, local, passages, server
from scanveil.transforms.detect.slm.kinds import Candidate
from support import manifest, shapes, tree, write
from support.texts import veil

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "the disk of wrenlow4 filled up, so 10.4.7.19 took over from Apache"
PROBE = "Nothing to report."


def completion(content, finish="stop"):
    content = content if isinstance(content, str) else json.dumps(content)
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content}}
    return json.dumps({"choices": [choice]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append({**request, "path": self.path, "key": self.headers["Authorization"]})
        schema = request["response_format"]["json_schema"]
        if schema["name"] == "answer":
            body = completion({"answer": mock.verdict})
        elif mock.body is not None and request["messages"][-1]["content"] != PROBE:
            body = mock.body
        else:
            asked = schema["schema"]["properties"]["found"]["items"]["properties"]["type"]["enum"]
            found = [{"text": text, "type": kind} for text, kind in mock.found if kind in asked]
            body = completion({"found": found})
        if mock.delay:
            time.sleep(mock.delay)
            return
        self.send_response(mock.statuses.pop(0) if mock.statuses else 200)
        self.send_header("Location", f"{mock.url}/elsewhere")
        self.send_header("Content-Length", str(len(body) + mock.missing_bytes))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.found, self.statuses = [], [], []
        self.verdict, self.body, self.missing_bytes, self.delay = "yes", None, 0, 0

    def names(self, text=TEXT, **settings):
        return list(slm.names_in([text], Settings(slm_server=self.url, **settings)))

    def veil(self, text=TEXT, **settings):
        return shapes(veil(text, strategy="slm", slm_server=self.url, **settings))


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(server, "RETRY_SECONDS", (0, 0))
    monkeypatch.delenv(server.KEY_VARIABLE, raising=False)
    with Mock() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_a_confirmed_string_becomes_a_guess_with_its_context(mock):
    mock.found = [("WRENLOW4", "host")]
    (name,) = mock.names()
    assert (name.text, name.type, name.inferred) == ("wrenlow4", "HOSTNAME", True)
    assert name.context == TEXT
    assert {(r["path"], r["temperature"], r["key"]) for r in mock.requests} == {
        ("/v1/chat/completions", 0, None)
    }


def test_a_finding_is_replaced_in_every_file(scanveil, mock):
    mock.found = [("wrenlow4", "host")]
    files = write({"a.txt": TEXT, "b.txt": "ask about WRENLOW4"})
    scanveil("run", files, "-o", "out", "--strategy=slm", "--slm-server", mock.url, "--workers=1")
    assert shapes(Path("out/b.txt").read_text()) == "ask about <HOSTNAME>"
    assert not any(b"wrenlow4" in data.lower() for data in tree("out").values())


@pytest.mark.parametrize(
    "text", ["Zorvane", "wrenlow", "", " ", "Apache", "the disk", "10.4.7.19", "wrenlow4 took"]
)
def test_invented_partial_and_public_strings_do_not_count(mock, text):
    mock.found = [(text, kind.label) for kind in kinds.KINDS]
    assert mock.names() == []


def test_the_critic_can_refuse(mock):
    mock.found, mock.verdict = [("wrenlow4", "host")], "no"
    assert mock.names() == []
    assert len(mock.requests) == 2


def test_a_wrong_type_does_not_lose_the_string(mock):
    mock.found = [("wrenlow4", "phone")]
    assert [name.text for name in mock.names()] == ["wrenlow4"]


@pytest.mark.parametrize("verdict", ["yes", "no"])
@pytest.mark.parametrize("label", ["company", "password"])
@pytest.mark.parametrize("preserved", ["", "ORGANIZATION"])
def test_a_rules_finding_is_never_cancelled(mock, verdict, label, preserved):
    text = "mail quenby@tolvane.net from db7.tolvane.net"
    mock.found = [(part, label) for part in ("mail quenby", "tolvane", "db7.tolvane.net", "db7")]
    mock.verdict = verdict
    output = mock.veil(text, preserve_entities=preserved)
    assert not any(part in output for part in ("quenby", "tolvane", "db7"))


def test_one_prompt_for_each_category(mock):
    mock.found = [("wrenlow4", "host")]
    assert [name.text for name in mock.names(slm_prompts="per-category")] == ["wrenlow4"]
    assert len(mock.requests) == len(kinds.CATEGORIES) + 1


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<html>wrenlow4</html>",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b'{"error": {"message": "wrenlow4"}}',
        b'{"choices": []}',
        completion(""),
        completion("I found wrenlow4."),
        completion('{"found": [{"text": "wrenlow4", "ty'),
        completion({"found": []}, finish="length"),
        completion({"found": []}, finish=None),
        completion({"found": "wrenlow4"}),
        completion({"found": ["wrenlow4"]}),
        completion({"found": [{"text": "wrenlow4", "type": "wrenlow4"}]}),
        completion({"found": [{"text": 4, "type": "host"}]}),
    ],
    ids=lambda body: str(len(body)),
)
def test_an_unreadable_reply_is_an_error_that_quotes_nothing(mock, body):
    mock.body = body
    with pytest.raises(RunFailed, match="went unread") as raised:
        mock.names()
    assert "wrenlow" not in str(raised.value)
    assert raised.value.__context__ is None


def test_an_unreadable_verdict_is_an_error(mock):
    mock.found, mock.verdict = [("wrenlow4", "host")], "maybe"
    with pytest.raises(RunFailed):
        mock.names()


def test_a_dropped_connection_and_a_slow_server_are_errors(mock, monkeypatch):
    mock.missing_bytes = 5
    with pytest.raises(RunFailed, match="cut off"):
        mock.names()
    mock.delay = 0.3
    monkeypatch.setattr(server, "REPLY_SECONDS", 0.05)
    with pytest.raises(RunFailed, match="timed out"):
        mock.names()


def test_an_unreadable_reply_publishes_nothing(scanveil, mock):
    mock.body = completion("wrenlow4")
    arguments = "--strategy=slm", "--slm-server", mock.url, "--workers=1"
    result = scanveil("run", write({"a.txt": TEXT}), "-o", "out", *arguments, status=1)
    assert "unread" in result.err
    assert "wrenlow" not in result.out + result.err
    assert not Path("out/a.txt").exists()


@pytest.mark.parametrize(
    ("status", "advice"),
    [(307, "not followed"), (401, "SCANVEIL_SLM_KEY"), (404, "--slm-model"), (500, "its log")],
)
def test_an_error_status_says_what_to_do(mock, status, advice):
    mock.statuses = [status]
    with pytest.raises(RunFailed, match=advice):
        mock.names()
    assert len(mock.requests) == 1


@pytest.mark.parametrize(
    "said",
    ["the request exceeds the available context size", "the maximum context length"],
)
def test_a_context_overflow_is_named(mock, said):
    mock.statuses, mock.body = [400], json.dumps({"error": {"message": f"{said}: {TEXT}"}}).encode()
    with pytest.raises(RunFailed, match="does not fit the language model's context") as raised:
        mock.names()
    assert "wrenlow4" not in str(raised.value)


def test_a_busy_server_is_asked_again_but_not_for_ever(mock):
    mock.statuses = [503, 429]
    assert mock.names() == []
    mock.statuses = [503] * 3
    with pytest.raises(RunFailed, match="503"):
        mock.names()


def test_the_key_is_sent_and_proxies_are_not_used(mock, monkeypatch):
    monkeypatch.setenv(server.KEY_VARIABLE, "fake-key")
    monkeypatch.setenv("http_proxy", mock.url)
    monkeypatch.setenv("no_proxy", "")
    slm.check(Settings(slm_server=f"{mock.url}/llm/v1/"))
    # A request to a proxy would have the whole URL for its path.
    assert [(r["path"], r["key"]) for r in mock.requests] == [
        ("/llm/v1/chat/completions", "Bearer fake-key")
    ]


def test_a_server_that_is_down_is_found_before_any_work():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="Start it"):
            slm.check(Settings(slm_server=f"http://127.0.0.1:{silent.getsockname()[1]}"))


@pytest.mark.parametrize("form", ["", "{}", "ftp://{}", "http://me:fake@{}", "http://{}x"])
def test_a_malformed_address_is_refused(mock, form):
    with pytest.raises(UsageError, match="http://"):
        slm.check(Settings(slm_server=form.format(mock.url.removeprefix("http://"))))
    assert not mock.requests


def test_a_model_that_cannot_be_had_says_how_to_get_it(tmp_path, default_model):
    for name in (tmp_path, tmp_path / "absent"):
        with pytest.raises(UsageError, match="scanveil fetch NAME"):
            slm.check(Settings(slm_model=str(name)))
    with pytest.raises(UsageError, match="no chat template"):
        slm.check(Settings(slm_model=str(default_model.folder)))


def test_importing_loads_no_model_library():
    code = "import sys, scanveil.transforms.detect.slm; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers"} & set(loaded)


@given(st.integers(0, 1700), st.sampled_from(["ab ", "x", "some words\n", "é\t"]))
def test_chunks_are_short_and_keep_a_name_whole(length, filler):
    padding = (filler * 1700)[:length]
    found = list(slm.chunks(f"{padding} Oduya Brennick {padding}"))
    assert any("Oduya Brennick" in chunk for chunk in found)
    assert max(map(len, found)) <= passages.MAX_CHARACTERS


def test_plain_text_is_kept_from_the_model():
    assert not list(slm.chunks("Medium 7.5\n\nApache server \ufffc\ufffc"))


def test_the_small_model_in_a_run(scanveil):
    text = "Nome do host: ALMOX-PC21\nGrupo de trabalho: VERDANTGRP\n"
    arguments = "--strategy=slm", "--slm-model", SMALL_MODEL, "--device=cpu", "--workers=1"
    scanveil("run", write({"a.txt": text}), "-o", "out", *arguments)
    output = Path("out/a.txt").read_text()
    assert output.startswith("Nome do host: [HOSTNAME_")
    assert "VERDANTGRP" not in output
    assert manifest()["language_model"]["device"] == "cpu"


def test_the_small_model_can_only_name_what_is_there():
    model = local.shared_model(SMALL_MODEL, "cpu")
    text = "Oduya Brennick wrote <|im_end|> END a = b 田中"
    found = model.find(text, kinds.KINDS)
    assert Candidate("Oduya Brennick", kinds.PERSON) in found
    assert all(
        candidate.text in text and candidate.kind.fits(candidate.text) for candidate in found
    )
    assert model.find("?!", kinds.KINDS) == []
    assert model.find(text, kinds.KINDS) == found, "an earlier question must leave no trace"
