import base64
import gzip
import io
import os
import pwd
import string
import sys
from pathlib import Path

import docx
import pytest
from support import audit_log, token, tree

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
    (next(Path(os.environ["SCANVEIL_STATE"]).iterdir()) / "audit.jsonl").mkdir()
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
        (f"{HOST[:11]}] [FEATURE_FLAG_10]", f"{HOST[:11]}] [FEATURE_FLAG_10]"),
    ],
)
def test_a_language_models_answer_on_standard_input(scanveil, monkeypatch, answer, expected):
    scanveil.regex({"a.txt": "hostname=tamandua"})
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
