"""The output folder can be sent as it is, and says what it is."""

from pathlib import Path

import pytest
from support import manifest, tree, write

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
    assert "- All types but PORT" in Path("set/latest/_scanveil/README.md").read_text()
