import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from scanveil.pipelines.refresh.watch import changes
from scanveil.transforms.engine.passes.rewrite import Replacer
from scanveil.transforms.io.sources import find_sources
from scanveil.transforms.io.storage import Location
from support import manifest, shapes, token, tree, write
from support.sets import sentences

FILES = {
    "a.csv": "ip,note\n10.20.4.17,\n10.20.4.18,dGhpcyBpcyBvbiB0YW1hbmR1YQ==\n",
    "b.txt": "We rebooted Tamandua.\nIt came back.\n",
    "c.xml": '<r><h a="1">10.20.4.17</h></r>',
    "d.json": '[{"a": {"b": [1.50, "x"]}}]',
}


def job(**settings):
    Path("job.yaml").write_text(
        yaml.safe_dump({"inputs": ["in"], "output": "set", "strategy": "regex"} | settings)
    )
    return "job.yaml"


def rows(folder="set"):
    return pq.read_table(f"{folder}/latest").to_pylist()


def test_every_format_gets_one_schema(scanveil):
    write(FILES)
    scanveil("refresh", job())
    assert [(row["source"], shapes(row["text"]).split("\nnote")[0]) for row in rows()] == [
        ("a.csv", "ip: <IP_ADDRESS>"),
        ("a.csv", "ip: <IP_ADDRESS>"),
        ("b.txt", "We rebooted Tamandua.\nIt came back."),
        ("c.xml", "h a=1: <IP_ADDRESS>"),
        ("d.json", "a.b: 1.50\na.b: x"),
    ]
    first = rows()[0]
    assert json.loads(first["record"]) == {"ip": token("IP_ADDRESS", "10.20.4.17"), "note": ""}
    assert first["entities"] == [{"type": "IP_ADDRESS", "count": 1}]
    assert "| train | 5 |" in Path("set/latest/_scanveil/README.md").read_text()
    scanveil("verify", "set/latest", "--strict")


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_even_shards_that_the_usual_libraries_load(scanveil, kind, tmp_path):
    import datasets

    write({"a.csv": "note\n" + "".join(f"{line:60.60}.\n" for line in sentences(750, 12))})
    scanveil("refresh", job(format=kind, shard_megabytes=0.01, validation=0.2))
    loaded = datasets.load_dataset(str(tmp_path / "set/latest"), cache_dir=str(tmp_path / "cache"))
    assert len(loaded["train"]) + len(loaded["validation"]) == 750
    assert "## Left out" in loaded["train"].info.description
    assert loaded["train"].info.license == "other"
    by_card = datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "other"))
    assert by_card["validation"]["id"] == loaded["validation"]["id"]
    assert 100 < len(loaded["validation"]) < 200
    train = [
        shard["rows"] for shard in manifest("set/latest")["shards"] if shard["split"] == "train"
    ]
    assert len(train) > 2
    assert max(train) - min(train) <= 2
    if kind == "parquet":
        assert len(pd.read_parquet("set/latest")) == len(rows()) == 750


def test_only_what_a_change_affects_is_redone_and_the_result_is_as_from_scratch(scanveil):
    write(FILES)
    assert "Processed 4 of 4" in scanveil("refresh", job(validation=0.5)).err
    assert "up to date" in (again := scanveil("refresh", "job.yaml").err)
    assert "Processed 0 of 4" in again
    first, earlier = Path("set/latest").resolve(), tree("set/latest")
    held_out = {row["id"] for row in pq.read_table(next(first.glob("validation*"))).to_pylist()}

    # The new name stands in b.txt, and in base64 in a.csv.
    write({"e.csv": "hostname\ntamandua\n"})
    Path("in/d.json").unlink()
    assert "Processed 3 of 4" in scanveil("refresh", "job.yaml").err
    assert "We rebooted <HOSTNAME>." in shapes("".join(row["text"] for row in rows()))
    assert "d.json" not in {row["source"] for row in rows()}
    assert tree(first) == earlier
    now_held_out = pq.read_table(next(Path("set/latest").glob("validation*"))).to_pylist()
    assert {row["id"] for row in now_held_out} >= held_out & {row["id"] for row in rows()}

    scanveil("refresh", job(validation=0.5, output="anew", state="other-state"))
    anew, kept = tree("anew/latest"), tree("set/latest")
    # Only the card tells of the snapshot before.
    assert {name for name in anew | kept if anew.get(name) != kept.get(name)} == {
        "_scanveil/README.md",
        ".huggingface.yaml",
    }
    assert "2 added, 2 removed" in kept["_scanveil/README.md"].decode()


def test_other_settings_and_keys_redo_everything_and_old_snapshots_go(scanveil, monkeypatch):
    write(FILES)
    scanveil("refresh", job())
    assert "Processed 4 of 4" in scanveil("refresh", job(slug_length=8)).err
    assert "Processed 0 of 4" in scanveil("refresh", job(slug_length=8, deduplicate=True)).err
    monkeypatch.setenv("SCANVEIL_KEY", "another key, which is also long enough")
    scanveil("vault", "init")
    assert "Processed 4 of 4" in scanveil("refresh", job(retention=2)).err
    assert [path.name[:6] for path in sorted(Path("set/snapshots").iterdir())] == [
        "000003",
        "000004",
    ]


def metrics():
    lines = Path("set/_scanveil/metrics.prom").read_text().splitlines()
    return {
        line.split("{")[0].removeprefix("scanveil_refresh_"): line.split()[-1] for line in lines
    }


def test_verify_gates_publishing_and_the_metrics_tell(scanveil, monkeypatch):
    write(FILES | {"bad.json": "{"})
    scanveil("refresh", job(), status=3)
    assert (metrics()["success"], metrics()["rejected"], metrics()["rows"]) == ("1", "1", "5")
    before = tree("set/latest")

    replace = Replacer.replace

    def careless(*arguments):
        replaced = replace(*arguments)
        return replaced._replace(edits=replaced.edits[1:])

    monkeypatch.setattr(Replacer, "replace", careless)
    write({"e.txt": "from 10.9.9.9"})
    assert "Verification failed" in scanveil("refresh", "job.yaml", status=1).err
    assert tree("set/latest") == before
    assert (metrics()["success"], metrics()["rows"]) == ("0", "5")


def test_an_overlapping_refresh_is_refused(scanveil):
    write(FILES)
    with Location.of("set/_scanveil").locked("set"):
        assert "Another job" in scanveil("refresh", job(), status=2).err


def test_a_job_files_errors_point_at_the_line_and_its_paths_start_beside_it(scanveil):
    write({"job.yaml": "inputs: [in]\noutput: set\nslug-length: 8\nretension: 2\n"}, "jobs")
    assert "line 4: unknown setting" in scanveil("refresh", "jobs/job.yaml", status=2).err
    write({"job.yaml": "inputs: [in]\noutput: set\npolicy: p.yaml\n", "in/a.csv": "a\nx\n"}, "jobs")
    write({"p.yaml": "default: keep\nfields: {a: {force: ASSET}}"}, "jobs")
    scanveil("refresh", "jobs/job.yaml")
    assert shapes(rows("jobs/set")[0]["text"]) == "a: <ASSET>"


def test_a_file_that_is_still_being_written_waits(tmp_path):
    steps = iter([{"a.txt": "1", ".b.txt": ""}, {"c.txt": "1"}, {"c.txt": "12", "a.txt": "12"}, {}])

    def look():
        return find_sources([write(next(steps), str(tmp_path))])

    seen = changes(look, 0)
    assert [[(s.name, s.size) for s in next(seen)] for _ in range(2)] == [
        [("a.txt", 1)],
        [("a.txt", 2), ("c.txt", 2)],
    ]


def test_watch_refreshes_as_files_arrive(scanveil):
    write({"a.txt": "one"})
    command = [
        Path(sys.executable).with_name("scanveil"),
        "refresh",
        job(),
        "--watch",
        "--interval=0.2",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ) as watching:
        try:
            assert "now has 1 row" in watching.stderr.readline()
            time.sleep(0.1)
            write({"b.txt": "two"})
            assert "now has 2 rows" in watching.stderr.readline()
        finally:
            watching.kill()
