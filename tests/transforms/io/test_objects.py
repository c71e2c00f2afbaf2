"""Jobs on a real object store, compared with the same jobs on local folders."""

import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from scanveil.schemas import RunFailed, Settings, UsageError
from scanveil.transforms import KeyRef, Pseudonymize, Read, WriteFiles, WriteMapping
from scanveil.transforms.io import objects
from scanveil.transforms.io.sources import find_sources
from scanveil.transforms.io.storage import Location
from support import token, tree, write
from support.cluster import until
from support.pipelines import pipeline

HOST = token("HOSTNAME", "tamandua")
RULES = ("--strategy", "regex")


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), "ping tamandua")
    return content.getvalue()


FILES = {
    "hosts.csv": "hostname,ip\n"
    + "".join(f"tamandua,10.20.{n % 9}.{n % 250}\n" for n in range(60_000)),
    "deep/a [1] é.log.gz": gzip.compress(b"lost tamandua\n", mtime=0),
    "all.zip": zipped(),
    "empty.txt": "",
    ".git/HEAD": "ref",
}


def test_a_run_equals_a_local_one_and_can_be_checked_and_revealed(scanveil, store):
    given, out = store.folder(FILES), store.folder()
    assert f"Report: {out}/_scanveil" in scanveil("run", given, "-o", out, *RULES).err
    scanveil("run", write(FILES), "-o", "local", "--state", "other", *RULES)
    assert store.tree(out) == tree("local")
    scanveil("verify", out)
    assert scanveil("suspects", out, "--json").out == "[]\n"
    assert scanveil("reveal", f"{out}/hosts.csv").out == FILES["hosts.csv"]
    assert "earlier run" in scanveil("run", given, "-o", out, *RULES, status=2).err
    scanveil("run", f"{given}/*.zip", "-o", out, "--overwrite", *RULES)
    assert set(store.tree(out)) == {"all.zip", "_scanveil/manifest.json"}


def test_objects_folders_and_globs_are_named_as_files_are(store):
    files = dict.fromkeys(["a.txt", "ab/c.txt", "ab/d/e.log", "abc.txt"], "text")
    url = store.folder(files)

    def names(ending):
        return [source.name for source in find_sources([url + ending])]

    assert names("/") == sorted(files)
    assert (names("/ab"), names("/ab/c.txt")) == (["c.txt", "d/e.log"], ["c.txt"])
    assert (names("/**/*.log"), names("/*.txt")) == (["ab/d/e.log"], ["a.txt", "abc.txt"])
    with pytest.raises(UsageError, match="no such object"):
        names("/a")


def test_snapshots_follow_each_other_and_forget_erases_the_workspace(scanveil, store):
    given, out, work = (
        store.folder({"a.csv": "hostname\ntamandua\n"}),
        store.folder(),
        store.folder({"other": "x"}),
    )
    job = {"inputs": [given], "output": out, "workspace": work, "strategy": "regex", "retention": 1}
    write({"job.yaml": json.dumps(job)}, ".")
    scanveil("refresh", "job.yaml")
    store.files.pipe(f"{given}/b.txt", b"lost tamandua")
    assert "Processed 1 of 2" in scanveil("refresh", "job.yaml").err
    published = store.tree(out)
    latest = published["latest"].decode().strip()
    assert {name.split("/")[1] for name in published if "snapshots" in name} == {latest[10:]}
    shard = pq.read_table(io.BytesIO(published[f"{latest}/train-00000-of-00001.parquet"]))
    assert sorted(shard["text"].to_pylist()) == [f"hostname: {HOST}", f"lost {HOST}"]
    scanveil("verify", out)
    assert len(store.tree(work)) > 1
    scanveil("vault", "forget", "tamandua", "--reason", "asked")
    assert store.tree(work) == {"other": b"x"}


def test_the_transforms_read_and_write_objects(store):
    url, key = store.folder({"in/a.csv": "hostname\ntamandua\n"}), KeyRef.find()
    with pipeline() as p:
        veil = Pseudonymize(Settings(strategy="regex"), key=key, workspace=f"{url}/work")
        files, mapping, _ = p | Read(f"{url}/in", key=key) | veil
        _ = files | WriteFiles(f"{url}/out")
        _ = mapping | WriteMapping(f"{url}/mapping.parquet") | beam.Map(str)
    found = store.tree(url)
    assert found["out/a.csv"] == f"hostname\n{HOST}\n".encode()
    assert pq.read_table(io.BytesIO(found["mapping.parquet"]))["token"].to_pylist() == [HOST]


def test_an_object_appears_whole_or_not_at_all(store):
    file, data = Location.of(store.folder()) / "large", os.urandom(20 << 20)
    with pytest.raises(KeyError), file.writing() as out:
        out.write(data)
        raise KeyError
    assert not file.exists()
    file.write(data)
    with file.open() as stream:
        stream.seek(-5, os.SEEK_END)
        assert stream.read() == data[-5:]
        file.write(data[::-1])
        stream.seek(0)
        with pytest.raises(RunFailed, match="changed while"):
            stream.read(5)


def test_another_machines_lease_holds_until_it_is_old(store, monkeypatch):
    folder = Location.of(store.folder({"leases/another": ""}))
    with pytest.raises(UsageError, match="Another job"), folder.locked("it"):
        pass
    monkeypatch.setattr(objects, "_LEASE_SECONDS", 0.001)
    monkeypatch.setattr(objects, "_renew", lambda *_: None)
    until(lambda: _takes(folder), "the lease to end", 10)
    with folder.locked("it"), pytest.raises(UsageError, match="Another job"), folder.locked("it"):
        pass


def _takes(folder):
    """A store's clock may count in seconds."""
    try:
        with folder.locked("it"):
            return True
    except UsageError:
        return False


@pytest.mark.parametrize(
    ("variables", "output", "status", "cause"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "guessed"}, "s3://tests/out", 1, "denies access"),
        (
            {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None},
            "s3://tests/out",
            1,
            "no credentials",
        ),
        ({}, "s3://a bucket/out", 1, "no valid bucket"),
    ],
)
def test_a_store_that_cannot_be_used_says_why(
    scanveil, store, monkeypatch, variables, output, status, cause
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name)
    said = scanveil("run", write({"a.txt": "text"}), "-o", output, *RULES, status=status).err
    assert cause in said and "guessed" not in said and not Path("s3:").exists()


def test_the_vault_stays_on_a_file_system(scanveil):
    said = scanveil.regex({"a.txt": "text"}, "--state", "s3://tests/state", status=2).err
    assert "s3:// cannot be used here" in said
