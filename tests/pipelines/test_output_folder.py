"""The output folder can be sent as it is, and says what it is."""

import base64
import io
import random
import zipfile
from pathlib import Path

import pytest
from support import manifest, token, tree, write

CLUTTER = [
    *(".git/config", ".svn/wc.db", ".DS_Store", "sub/._a.txt", "Thumbs.db", "desktop.ini"),
    *("~$report.docx", ".~lock.a.csv#", ".a.txt.swp", "a.txt~", "a.txt:Zone.Identifier"),
]


def sent():
    return b"\n".join(b"%b %b" % (n.encode(), d) for n, d in tree("out", reports=True).items())


@pytest.mark.parametrize("given", ["in", "in/**/*"])
def test_clutter_is_skipped_and_counted(scanveil, given):
    write({**dict.fromkeys(CLUTTER, "\0\1 tamandua"), "a.txt": "x", "sub/.bash_history": "ls"})
    result = scanveil("run", given, "-o", "out", "--strategy", "regex")
    assert sorted(tree("out")) == ["_scanveil/manifest.json", "a.txt", "sub/.bash_history"]
    assert "of clutter" in result.err
    assert given != "in" or f"Skipped {len(CLUTTER)} items" in result.err


def test_clutter_that_is_named_is_read(scanveil):
    write({"a.txt~": "x"})
    scanveil("run", "in/a.txt~", "-o", "out", "--strategy", "regex")
    assert Path("out/a.txt~").read_text() == "x"


def test_only_the_terminal_names_a_rejected_file(scanveil):
    files = {f"sagui/tamandua-{n}.json": '{"a": [' for n in range(25)}
    result = scanveil.regex(files, status=3)
    assert all(name in result.err for name in files)
    assert (b"tamandua" in sent(), b"sagui" in sent()) == (False, False)
    assert len({reject["source"] for reject in manifest()["rejects"]}) == 25


def test_an_archive_loses_its_clutter_and_the_name_of_what_was_not_read(scanveil):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in (*CLUTTER, "tamandua.json"):
            archive.writestr(name, '{"a": [')
        archive.writestr("a.txt", "x")
    result = scanveil.regex({"a.zip": data.getvalue()}, status=3)
    assert "a.zip, tamandua.json, line 1" in result.err
    assert [name[:7] for name in zipfile.ZipFile("out/a.zip").namelist()] == ["unread-", "a.txt"]
    assert (b"tamandua" in sent(), manifest()["rejected"]) == (False, 1)
    assert f"({len(CLUTTER)})" in manifest()["notes"][0]["note"]


def test_what_is_withheld_is_named(scanveil):
    noise = base64.b64encode(random.Random(0).randbytes(600)).decode()
    result = scanveil.regex({"a.json": f'{{"blob": "{noise}"}}'})
    assert Path("out/a.json").read_text() == '{"blob": "[WITHHELD: binary data]"}'
    assert "Withheld, and marked in place: binary data (1)." in result.err
    assert [(part["source"], part["what"]) for part in manifest()["withheld"]] == [
        ("a.json", "binary data")
    ]
    assert "binary data" in Path("out/_scanveil/report.html").read_text()


@pytest.mark.parametrize("earlier", [False, True])
def test_a_known_name_goes_from_a_file_name_that_it_is_glued_into(scanveil, earlier):
    hosts = {"hosts.csv": "hostname\ntamandua\nsagui-db01\n"}
    if earlier:
        scanveil("run", write(hosts, "first"), "-o", "o1", "--strategy", "regex")
    names = ["tamandua2026", "scanTamanduaFull", "0105TAMANDUA7z", "sagui-db01old", "report2026v2"]
    scanveil.regex(
        dict.fromkeys((f"{name}.txt" for name in names), "x") | ({} if earlier else hosts)
    )
    one, two = (token("HOSTNAME", host)[1:-1] for host in ("tamandua", "sagui-db01"))
    expected = [f"{one}-2026", f"scan{one}-Full", f"0105{one}-7z", f"{two}old", "report2026v2"]
    assert {path.stem for path in Path("out").glob("*.txt")} == set(expected)
    scanveil("verify", "out")
    assert scanveil("reveal", f"{one}-2026.txt").out == "tamandua-2026.txt\n"


def test_a_files_name_cannot_steer_the_terminal(scanveil):
    result = scanveil.regex({"a\x1b[2J\x07\u202e.json": "{"}, status=3)
    assert "a\\x1b[2J\\x07\\u202e.json" in result.err
    assert "\x1b" not in scanveil("run", "no\x1b[2J", "-o", "o", status=2).err


def test_every_exemption_is_named(scanveil):
    write({"p.yaml": "types: {CVE_ID: keep}"}, ".")
    options = ("--preserve-entities", "URL", "--allow-list", "sagui", "--keep-names")
    result = scanveil.regex({"a.txt": "x"}, *options, "--policy", "p.yaml")
    named = ["The type CVE_ID", "The type URL", "decision: 1", "names of files"]
    assert len(manifest()["exemptions"]) == len(named)
    for text in (result.err, Path("out/_scanveil/report.html").read_text()):
        assert [part for part in named if part not in text] == []
    assert b"sagui" not in sent()

    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, entities: PORT}"}, ".")
    scanveil("refresh", "job.yaml")
    assert "| All types but PORT" in Path("set/latest/_scanveil/README.md").read_text()
