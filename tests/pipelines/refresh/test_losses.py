"""A refresh never publishes worse than it had, unasked."""

import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import token, tree, write

ROWS = "hostname\n" + "".join(f"node-{n:03}\n" for n in range(40))
FILES = {
    "share/a.csv": ROWS,
    "share/b.json": '{"hostname": "tamandua"}',
    "own/c.csv": ROWS + "sagui\n" * 40,
    "own/d.txt": "We rebooted Tamandua.",
}


@pytest.fixture
def refresh(scanveil):
    job = "{inputs: [share, own], output: set, strategy: regex, retention: 1}"
    write({**FILES, "job.yaml": job}, ".")
    scanveil("refresh", "job.yaml")
    return lambda *options, status=0: scanveil("refresh", "job.yaml", *options, status=status)


def texts():
    return "\n".join(pq.read_table("set/latest")["text"].to_pylist())


def unmount():
    shutil.rmtree("share")
    Path("share").mkdir()


@pytest.mark.parametrize(
    ("damage", "cause", "status"),
    [
        (unmount, "share had files, and has none", 0),
        (lambda: write({"b.json": '{"hostname": "tam'}, "share"), "b.json, line 1: not valid", 3),
        (lambda: write({"a.csv": ROWS[:18]}, "share"), "share had 41 records, and has 2", 0),
        (lambda: Path("own/c.csv").unlink(), "the set had 122 records, and would have 42", 0),
    ],
)
def test_a_loss_is_published_only_when_accepted(refresh, damage, cause, status):
    before = tree("set/snapshots")
    damage()
    for _ in range(2):
        assert cause in refresh(status=1).err
    assert tree("set/snapshots") == before
    refresh("--accept-loss", status=status)
    assert f"We rebooted {token('HOSTNAME', 'tamandua')}." in texts()
    assert "up to date" in refresh(status=status).err


def test_a_small_deletion_and_a_new_bad_file_are_published(refresh):
    Path("own/d.txt").unlink()
    write({"e.json": "{"}, "own")
    refresh(status=3)
    assert "rebooted" not in texts()


@pytest.mark.parametrize("restored", [False, True])
def test_a_lost_or_restored_vault_is_refilled(scanveil, refresh, restored):
    state = Path(os.environ["SCANVEIL_STATE"])
    (vault,) = state.glob("*/vault.sqlite")
    backup = vault.read_bytes()
    write({"e.txt": "from 10.9.8.7"}, "own")
    refresh()
    vault.write_bytes(backup) if restored else shutil.rmtree(state)
    assert "up to date" in refresh().err
    assert scanveil("reveal", token("IP_ADDRESS", "10.9.8.7")).out == "10.9.8.7\n"
    scanveil("verify", "set")


def test_unfinished_files_wait(refresh):
    names = ["e.csv.part", "e.txt.crdownload", "sub/.e.csv.Xq3v9B", "E.TMP"]
    write(dict.fromkeys(names, "half of it"), "own")
    result = refresh().err
    assert ("up to date" in result, "Skipped 4 items" in result) == (True, True)


def test_an_edit_that_keeps_size_and_time_is_seen(refresh):
    before = Path("own/d.txt").stat()
    Path("own/d.txt").write_text("We replaced Tamandua.")
    os.utime("own/d.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    refresh()
    assert "We replaced" in texts()
