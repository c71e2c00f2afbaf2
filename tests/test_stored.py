"""What earlier releases stored still opens, and its tokens are still the ones that a run gives.

Each folder in `stored/` was written by a release with that format version. Never remake one.
"""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import TOKEN, audit_log, shapes, tree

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


@pytest.mark.parametrize(
    ("run", "vault"),
    [*((run, "state") for run in RUNS), *((run, "empty") for run in RUNS if run != "surrogates")],
)
def test_a_run_gives_the_same_pseudonyms(stored, run, vault):
    """Tokens come from the key alone, and surrogates are allotted in a vault."""
    stored("run", "in", "-o", "anew", "--strategy", "regex", "--state", vault, *RUNS[run])
    assert all(tree("anew")[name] == tree(run)[name] for name in tree("in"))


def test_beside_a_swapped_port_no_other_can_be_mistaken(stored):
    Path("c.txt").write_text("port 4444, port 6748 of 10.20.4.18")
    stored("run", "c.txt", "-o", "anew", "--strategy", "regex", *RUNS["surrogates"])
    assert shapes(Path("anew/c.txt").read_text()).startswith("port 6748, port <PORT> of 10.")
    assert stored("reveal", "anew/c.txt").out == Path("c.txt").read_text()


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
    now = pq.read_table("set/latest", columns=["source", "text", "record", "entities"]).to_pylist()
    assert now == [{name: row[name] for name in now[0]} for row in rows]
    assert len(rows) == 2


def test_a_row_is_dropped_from_a_snapshot(stored):
    first, second = pq.read_table("set/latest").to_pylist()
    (token, *_) = (
        found[0] for found in TOKEN.finditer(first["text"]) if found[0] not in str(second)
    )
    stored("dataset", "drop", "set", token)
    assert pq.read_table("set/latest").to_pylist() == [second]
    stored("verify", "set")
