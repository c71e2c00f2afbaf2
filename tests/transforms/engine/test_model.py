import os
import shutil
from pathlib import Path

from scanveil.transforms.engine import model
from support import shapes, write


def test_answers_are_remembered_between_runs(scanveil, monkeypatch):
    write({"a.txt": "We met Anselm Quirke."})
    scanveil("run", "in", "-o", "out")
    for vault in Path(os.environ["SCANVEIL_STATE"]).glob("*"):
        shutil.copytree(vault / "cache", Path("other", vault.name, "cache"))
    monkeypatch.setattr(model, "shared_tagger", None)
    scanveil("run", "in", "-o", "again", "--state", "other")
    assert shapes(Path("again/a.txt").read_text()) == "We met <PERSON>."
