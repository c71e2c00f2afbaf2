import base64
import gzip
import io
import os
import pwd
import shutil
import string
import sys
from pathlib import Path

import docx
import pytest
from scanveil.schemas import Settings
from scanveil.transforms import Veil
from support import audit_log, manifest, token, tree, write

FILES = {
    "a.csv": 'password,note\n"a,""b""",seen at 10.20.4.17\n',
    "b.json": '{"password": "c\\\\d\\"e", "url": "https://zorvia.example/?a=1&b=2"}',
    "c.xml": "<r><tamandua.zorvia.example/><u>https://zorvia.example/?a=1&amp;b=2</u></r>",
    "d.txt": "body: " + base64.b64encode(b"GET / HTTP/1.1\nHost: wiki.zorvia.example\n").decode(),
}


def test_whole_files_come_back(scanveil):
    scanveil.regex(FILES)
    for name, content in FILES.items():
        assert Path("out", name).read_text() != content
        scanveil("reveal", f"out/{name}", "-o", name)
    assert {name: data.decode() for name, data in tree(".").items() if "/" not in name} == FILES


def test_tokens_inside_packed_content_come_back(scanveil):
    scanveil.regex({"a.txt": base64.b64encode(gzip.compress(b"seen at 10.20.4.17")).decode()})
    assert b"10.20" not in gzip.decompress(base64.b64decode(Path("out/a.txt").read_text()))
    revealed = scanveil("reveal", "out/a.txt").out
    assert gzip.decompress(base64.b64decode(revealed)) == b"seen at 10.20.4.17"


def test_what_stands_beside_a_token_comes_back(scanveil):
    lines = [r"ZORVIA\nokafor read C:\Users\nokafor\a.txt on \\orion7\files"]
    lines += [f"seen {mark}10.20.4.17{mark} here" for mark in string.punctuation]
    scanveil.regex({"a.txt": "\n".join(lines)})
    assert "nokafor" not in Path("out/a.txt").read_text()
    assert scanveil("reveal", "out/a.txt").out.splitlines() == lines


def test_tokens_of_any_length_are_revealed(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"})
    tokens = [token("IP_ADDRESS", "10.20.4.17", length) for length in (8, 16, 64)]
    assert scanveil("reveal", *tokens).out == "10.20.4.17\n" * 3


def test_an_unknown_token_is_reported(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"})
    unknown = token("IP_ADDRESS", "10.0.0.1")
    assert unknown in scanveil("reveal", unknown, status=3).err


def test_a_wrong_key_is_refused(scanveil, monkeypatch):
    scanveil.regex({"a.txt": "10.20.4.17"})
    monkeypatch.setenv("SCANVEIL_KEY", "another key, which is also long enough")
    result = scanveil("reveal", "out/a.txt", status=2)
    assert "Wrong key" in result.err
    assert result.out == ""


def test_originals_are_not_written_into_an_output_folder(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"})
    assert "gets sent" in scanveil("reveal", "out/a.txt", "-o", "out/b.txt", status=2).err
    assert "no such file" in scanveil("reveal", "out/b.txt", status=2).err


def test_each_use_is_logged_without_the_originals(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17 and 10.20.4.18"})
    scanveil("reveal", "out/a.txt", "--reason", "case 7")
    scanveil("reveal", token("IP_ADDRESS", "10.0.0.1"), status=3)
    first, second = audit_log()
    assert first["tokens"] == sorted(token("IP_ADDRESS", f"10.20.4.{n}") for n in (17, 18))
    assert (first["reason"], first["user"]) == ("case 7", pwd.getpwuid(os.getuid()).pw_name)
    assert (second["count"], second["unknown"]) == (0, 1)
    assert "10.20.4" not in str(audit_log())


def test_what_cannot_be_logged_is_not_shown(scanveil):
    scanveil.regex({"a.txt": "10.20.4.17"})
    (log := next(Path(os.environ["SCANVEIL_STATE"]).glob("*/audit.jsonl"))).unlink()
    log.mkdir()
    result = scanveil("reveal", "out/a.txt", status=1)
    assert (result.out, "audit log" in result.err) == ("", True)


HOST = token("HOSTNAME", "tamandua")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            f"{HOST} is exposed, so patch **{HOST}**.\n",
            "tamandua is exposed, so patch **tamandua**.\n",
        ),
        (f'{{"host": "{HOST}", and so on', '{"host": "tamandua", and so on'),
        (
            f'{{"a": "{HOST}"}}\n{{"a": 1}}\nSee {HOST}.',
            '{"a": "tamandua"}\n{"a": 1}\nSee tamandua.',
        ),
        (f"`{HOST[1:-1]}` [see {HOST[1:-1]}]", "`tamandua` [see tamandua]"),
        ("\\" + HOST.replace("_", "\\_").replace("]", "\\]"), "tamandua"),
        (f"{HOST.upper()} {HOST.lower()} [my_face]", "tamandua tamandua [my_face]"),
        (f"{HOST[1:-1].upper()} {HOST[1:-1].lower()}", "tamandua tamandua"),
        (f"{HOST[1:-1]}@pseudonym.invalid.", "tamandua."),
        ("[FEATURE_FLAG_10] PORT_8080_TCP URL_1", "[FEATURE_FLAG_10] PORT_8080_TCP URL_1"),
    ],
)
def test_a_language_models_answer_on_standard_input(scanveil, monkeypatch, answer, expected):
    Veil(Settings(strategy="regex")).text("hostname=tamandua")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(answer.encode())))
    assert scanveil("reveal", "-").out == expected


def test_a_document_comes_back_as_a_document(scanveil):
    document = docx.Document()
    document.add_paragraph("Seen at 10.20.4.17.")
    document.save("a.docx")
    scanveil("run", "a.docx", "-o", "out", "--strategy", "regex", "--keep-layout")
    scanveil("reveal", "out/a.docx", "-o", "b.docx")
    assert docx.Document("b.docx").paragraphs[0].text == "Seen at 10.20.4.17."


def test_short_tokens_of_an_earlier_run_are_still_revealed(scanveil):
    scanveil.regex({"a.txt": "hostname=tamandua"}, "--slug-length", 4)
    scanveil.regex({}, "--overwrite")
    assert scanveil("reveal", token("HOSTNAME", "tamandua", 4), "-o", "-").out == "tamandua\n"
    scanveil("reveal", f"see HOSTNAME_{'0' * 16} too", status=3)


def piped(scanveil, monkeypatch, data, *options, status=0):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return scanveil("reveal", "-", *options, status=status)


@pytest.mark.parametrize(
    "text",
    [
        f"{HOST[:11]}]",
        f"{HOST[:14]}]",
        f"{HOST[:14]}…]",
        f"{HOST[1:13]}...",
        f"see {HOST[1:16]} too",
        "[HOSTNAME_…]",
        "[HOSTNAME]",
        f"[hostname_{'0' * 16}]",
        f"[HOST{HOST[9:]}",
    ],
)
def test_a_shortened_or_unknown_token_is_named(scanveil, monkeypatch, text):
    veil = Veil(Settings(strategy="regex"))
    veil.text("hostname=tamandua")
    result = piped(scanveil, monkeypatch, text.encode(), status=3)
    assert (result.out, "shortened" in result.err) == (text, True)
    with pytest.warns(UserWarning, match="shortened"):
        assert veil.reveal(text) == text


def test_look_alikes_are_revealed_only_for_their_run(scanveil, monkeypatch):
    write({"policy.yaml": "types: {PORT: stand-in}", "pins.yaml": "Zorvia: Vendor"}, ".")
    options = ("--style", "surrogate", "--policy", "policy.yaml", "--pins", "pins.yaml")
    text = "Close port 49567 on 45.33.1.1.\n"
    scanveil.regex({"a.txt": text, "b.txt": "Zorvia is a Vendor"}, *options)
    sent = Path("out/a.txt").read_text()
    address = sent.split()[-1].rstrip(".")
    assert scanveil("reveal", "out/a.txt", status=0).out == text
    assert scanveil("reveal", "out/b.txt", status=3).out == "Vendor is a Vendor"
    for run in ("out", manifest()["run"]):
        assert piped(scanveil, monkeypatch, sent.encode(), "--run", run).out == text
    write({"out/stranger.txt": sent}, ".")
    for loose in (sent.strip(), "out/stranger.txt"):
        result = scanveil("reveal", loose, status=3)
        assert (result.out, "--run" in result.err) == (sent, True)

    # Another report has the surrogate as itself, with and without the address that it stood for.
    other = {"c.txt": f"Use {address} in examples.", "d.txt": f"{address} is not 45.33.1.1"}
    scanveil("run", write(other, "b"), "-o", "b-out", "--strategy", "regex", "--policy", "pentest")
    for name, content in other.items():
        assert scanveil("reveal", f"b-out/{name}").out == content

    shutil.rmtree(os.environ["SCANVEIL_STATE"])
    veil = Veil(Settings(strategy="regex", style="surrogate"))
    made = veil.text("Seen at 45.33.1.1.")
    assert veil.reveal(made) == "Seen at 45.33.1.1."
    with pytest.warns(UserWarning, match="surrogates"):
        assert Veil(Settings(strategy="regex")).reveal(made) == made
    result = scanveil("reveal", "out/a.txt", status=3)
    assert (result.out, "no record" in result.err) == (sent, True)
    assert "no record" in scanveil("reveal", address, "--run", "out", status=2).err


SPELT = {
    "defanged.txt": b"Block hxxp://bad[.]example/a and 203[.]0[.]113[.]50 on host TAMANDUA-01.\n",
    "live.txt": b"Block http://bad.example/a and 203.0.113.50 on host tamandua-01.\n",
    "numbers.json": b'{"port": 4444, "to": {"port": "4444"}, "dst_port": [22, 80], "n": 4444}',
    "numbers.jsonl": b'{"src_port": 4444}\n{"src_port": "8080"}\n',
    "cp1252.csv": "username,note\njoão.graça,fine\n".encode("cp1252"),
    "cp1252.log.gz": gzip.compress("password=Sénha-1ç\n".encode("cp1252")),
    "cp1252.txt": "é user=rené.müller\n".encode("cp1252"),
    "mixed.log": "é user=joão.graça\n".encode() + "user=rené.müller\n".encode("cp1252"),
    "mail.eml": b"From: Kim Prado <kim@zorvia.example>\nSubject: hi\n\nsee evil2[.]com\n",
    "utf8.csv": "username,note\njoão.graça,fine\n".encode(),
    "utf16.txt": "user=joão.graça é\n".encode("utf-16"),
    "spaces.csv": b"id,password\n1,fake pass 1\n2,fake  pass 1\n3,fake pass 1 \n",
}


@pytest.mark.parametrize("style", ["token", "surrogate"])
def test_each_file_gets_its_own_spellings_back(scanveil, style):
    scanveil.regex(SPELT, "--style", style)
    for name, content in SPELT.items():
        scanveil("reveal", f"out/{name}", "-o", name)
        read = gzip.decompress if name.endswith(".gz") else bytes
        ports_stay = style == "surrogate" and name.startswith("numbers")
        assert (read(Path("out", name).read_bytes()) == read(content)) == ports_stay
        assert read(Path(name).read_bytes()) == read(content)
    assert b"\xc3" not in Path("out/cp1252.txt").read_bytes()
    loose = write({"a.txt": Path("out/cp1252.txt").read_text("cp1252")[2:]}, "loose")
    assert scanveil("reveal", f"{loose}/a.txt", "--run", "out").out == "user=rené.müller\n"


def test_where_the_spelling_is_not_known_the_safe_one_is_taken(scanveil):
    veil = Veil(Settings(strategy="regex"))
    link = veil.text("hxxp://bad[.]example/a")
    assert veil.text("http://bad.example/a") == link
    assert veil.reveal(link) == scanveil("reveal", link).out.strip() == "hxxp://bad[.]example/a"

    users = [veil.record({"username": name})["username"] for name in ("joão.graça", "łukasz.żak")]
    write({f"{n}.txt": f"é {user}".encode("cp1252") for n, user in enumerate(users)}, ".")
    scanveil("reveal", "0.txt", "-o", "back.txt")
    assert Path("back.txt").read_bytes() == "é joão.graça".encode("cp1252")
    assert "does not fit" in scanveil("reveal", "1.txt", "-o", "no.txt", status=1).err
    assert not Path("no.txt").exists()


@pytest.mark.parametrize(
    "passwords", [("fake pass 1", "fake  pass 1"), ("fake\tpass", "fake pass")]
)
def test_the_first_of_two_spacings_keeps_the_released_token(scanveil, passwords):
    records = [{"password": password} for password in passwords]
    alone = Veil(Settings(strategy="regex"), in_memory=True).record(records[0])
    veil = Veil(Settings(strategy="regex"))
    first, second = map(veil.record, records)
    assert first == alone != second
    assert veil.records(records[::-1]) == [second, first]
    assert scanveil("reveal", *first.values(), *second.values()).out.splitlines() == [*passwords]


def test_secrets_that_share_a_token_are_not_revealed(scanveil):
    veil = Veil(Settings(strategy="regex", exact_values=True))
    one, other = veil.records([{"password": "fake pass 1"}, {"password": "fake  pass 1"}])
    assert one == other
    assert "ambiguous" in scanveil("reveal", one["password"], status=3).err
