"""What earlier releases stored still opens, and its tokens are still the ones that a run gives.

Each folder in `stored/` was written by a release with that format version. Never remake one.
"""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import audit_log, tree

RUNS = {
    "tokens": (),
    "exact": ("--exact-values", "--slug-length", 8),
    "shapes": ("--policy", "shapes.yaml"),
    "surrogates": ("--style", "surrogate"),
}


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name)
def stored(request, scanveil, monkeypatch):
    shutil.copytree(request.param, ".", symlinks=True, dirs_exist_ok=True)
    monkeypatch.setenv("SCANVEIL_KEY", Path("key").read_text().strip())
    monkeypatch.setenv("SCANVEIL_STATE", "state")
    return scanveil


@pytest.mark.parametrize("run", RUNS)
def test_output_is_revealed_and_verified(stored, run):
    revealed = stored("reveal", f"{run}/a.csv").out
    assert revealed.lower() == Path("in/a.csv").read_text().lower()
    stored("verify", run)


@pytest.mark.parametrize("vault", ["state", "empty"])
@pytest.mark.parametrize("run", RUNS)
def test_a_run_gives_the_same_pseudonyms(stored, run, vault):
    stored("run", "in", "-o", "anew", "--strategy", "regex", "--state", vault, *RUNS[run])
    assert all(tree("anew")[name] == tree(run)[name] for name in tree("in"))


def test_decisions_and_the_audit_log_go_on(stored):
    assert "Quillfeather" in stored("review", "list", "--all").out
    stored("vault", "rotate", "--new-key-file", "new.key", "-o", "table.csv")
    shutil.rmtree(
        json.loads(stored("vault", "stats", "--json", "--key-file", "new.key").out)["folder"]
    )
    assert [entry["action"] for entry in audit_log()] == ["reveal", "review list", "rotate"]


def test_a_snapshot_is_verified_and_refreshed(stored):
    rows = pq.read_table("set/latest").to_pylist()
    stored("verify", "set")
    stored("refresh", "job.yaml")
    assert pq.read_table("set/latest").to_pylist() == rows
    assert len(rows) == 2
