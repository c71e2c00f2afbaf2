"""A job whose names, prose and mapping are dealt out gives what one that gathers them does."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from scanveil.transforms.engine import learned, learning, merging
from scanveil.transforms.io.sealed import Sealed
from scanveil.transforms.pseudonyms.keys import KeyRef
from scanveil.transforms.vault import mapping, runs
from support import ROOT, occurs, tree, write

FILES = {
    **{path.name: path.read_bytes() for path in (ROOT / "examples/incident/data").iterdir()},
    "hosts.csv": "hostname,password\n" + "".join(f"quorv{n:x}z,two  w0rds{n}\n" for n in range(60)),
    "quorv1z.json": json.dumps({"quorv2z": {"note": "QUORV3Z and two w0rds3", "ip": "10.0.0.1"}}),
    "public.txt": "cpe:/a:zorvix:zorvix:1.0 on db1.zorvix.lan, where zorvix runs\n",
}


@pytest.fixture
def in_small_parts(monkeypatch):
    def shrink():
        monkeypatch.setattr(learning, "_NAMES_PER_PARTITION", 40)
        monkeypatch.setattr(learning, "NAMES_IN_MEMORY", 10)
        monkeypatch.setattr(learned, "NAMES_IN_MEMORY", 10)
        monkeypatch.setattr(mapping, "_ROWS_IN_MEMORY", 20)
        monkeypatch.setattr(merging, "_PARTS_PER_GROUP", 4)
        monkeypatch.setattr(runs, "_NAMES_PER_FILE", 50)

    return shrink


def stored(state):
    (table,) = Path(state).rglob("mapping.parquet")
    return pq.read_table(table).to_pylist()


def test_the_output_the_mapping_and_the_vault_are_the_same(scanveil, in_small_parts):
    options = ("--strategy", "regex", "--workers", 1)
    scanveil("run", write(FILES), "-o", "whole", "--state", "a", *options)
    in_small_parts()
    scanveil("run", "in", "-o", "dealt", "--state", "b", *options)
    whole, dealt = (
        {n: x for n, x in tree(f).items() if "manifest" not in n} for f in ("whole", "dealt")
    )
    assert dealt == whole and not occurs("quorv3z", str(dealt))
    assert stored("b") == stored("a")
    assert len(list(Path("b").rglob("known-*"))) > 1
    scanveil("verify", "dealt", "--state", "b")
    scanveil("run", write({"a.txt": "quorv7z"}, "later"), "-o", "out", "--state", "b", *options)
    assert Path("out/a.txt").read_text().startswith("[HOSTNAME_")


def test_a_collision_is_found_across_ranges(scanveil, in_small_parts):
    in_small_parts()
    assert "collision" in scanveil.regex(FILES, "--slug-length", 1, "--workers", 1, status=1).err


@pytest.mark.parametrize(
    ("total", "shards"), [(1, 16), (131_071, 16), (131_072, 32), (10**9, 4096)]
)
def test_the_models_shards_grow_with_the_prose(total, shards):
    prose = learning.Counted(Sealed(KeyRef.find(), [f"text {n}" for n in range(300)]), 300)
    dealt = dict(learning.deal_prose(prose, total))
    assert {share.partitions for share in dealt.values()} == {shards}
    assert shards // 2 <= max(dealt) < shards
    assert sum(len(share.items.open()) for share in dealt.values()) == 300
