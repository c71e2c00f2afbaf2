"""Decisions to keep belong to a project."""

import io
import os
import sys
from pathlib import Path

from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Veil
from scanveil.transforms.pseudonyms.keys import load_key
from scanveil.transforms.vault.review import Item
from scanveil.transforms.vault.state import State
from support import audit_log, shapes, tree, write

TEXT = "X-Quillon-Auth and X-Brastel-Id: Quillon, Brastel."
BOTH, ONE = "<BRAND>, <BRAND>.", "Quillon, <BRAND>."


def output(project=""):
    veil = Veil(Settings(strategy="regex", policy="pentest", style="token", project=project))
    return shapes(veil.text(TEXT)).partition(": ")[2]


def test_a_keep_holds_in_its_project_and_an_approval_everywhere(scanveil):
    assert output() == BOTH
    assert "--project" in scanveil("review", "keep", "quillon", status=2).err
    scanveil("review", "keep", "quillon", "--project", "zorvia")
    assert [output(project) for project in ("zorvia", "lontra", "")] == [ONE, BOTH, BOTH]

    rows = [line.split("\t") for line in scanveil("review", "list").out.splitlines()]
    (which,) = (row[0] for row in rows if (row[3], row[-1]) == ("Quillon", "lontra"))
    scanveil("review", "keep", "quillon", status=2)
    scanveil("review", "keep", which)
    assert [output("lontra"), output()] == [ONE, BOTH]
    scanveil("review", "approve", "quillon")
    assert [output("zorvia"), output("lontra")] == [BOTH, BOTH]
    assert "Quillon" not in scanveil("review", "list").out


def test_a_keep_of_version_1_waits_for_a_project_and_the_summary_says_so(scanveil):
    (state := State(Path(os.environ["SCANVEIL_STATE"]), load_key(KeyRef.find()))).create()
    with state.vault() as vault, vault.review() as review:
        review.put([Item("Quillon", "BRAND", "", "keep"), Item("quati", "HOSTNAME", "", "replace")])
    assert [output(), output("zorvia")] == [BOTH, BOTH]
    run = ({"a.txt": TEXT}, "--policy", "pentest", "--project", "zorvia", "--overwrite")
    assert "lack of a project: 1 decision" in scanveil.regex(*run).err
    scanveil("review", "--project", "zorvia", "keep", "Quillon")
    said = scanveil.regex(*run).err
    assert "2 decisions applied (1 to keep), and 1 item waiting" in said
    assert "lack of a project" not in said
    assert "Quillon" in Path("out/a.txt").read_text()
    assert not any(b"zorvia" in data for data in tree("out", reports=True).values())


def test_all_that_shows_originals_is_logged(scanveil, monkeypatch):
    output()
    scanveil("review", "list", "--reason", "case 7")
    write({"a.txt": "10.20.4.17"}, ".")
    assert "10.20.4.17" in scanveil("inspect", "a.txt", "--show-text", "--strategy", "regex").out
    answers = io.StringIO("a\nk\nzorvia\n")
    answers.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", answers)
    scanveil("review")
    actions = [entry["action"] for entry in audit_log()]
    assert actions == ["review list", "inspect", "review", "review approve", "review keep"]
    assert (audit_log()[0]["reason"], "Quillon" in str(audit_log())) == ("case 7", False)
    assert [output("zorvia"), output()] == [ONE, BOTH]
