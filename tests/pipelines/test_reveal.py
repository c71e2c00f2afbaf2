import base64
from pathlib import Path

from support import token, tree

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
