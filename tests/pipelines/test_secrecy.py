"""Neither the key nor an original may be found in what a run leaves or sends."""

import base64
import bz2
import contextlib
import logging
import os
import re
import zlib
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from scanveil.schemas import RunFailed
from scanveil.transforms.engine.executor import Executor
from support import KEY, tree, write

ORIGINALS = [
    "tamandua",
    "10.20.4.17",
    "Okonkwo",
    "Fak3-pass",
    "Quillfeather",
    "allowed-host",
    "PRJ-",
]
FILES = {
    "a.csv": "hostname,ip,password\ntamandua,10.20.4.17,Fak3-pass\n",
    "b.txt": "Beatriz Okonkwo worked on Quillfeather (PRJ-17).\n",
    "c.json": '{"tamandua": Fak3-pass}',
}


def layers(data, depth=4):
    """The bytes, and all that can be decoded from them. Beam's pickles are compressed base64."""
    yield data
    decoded = []
    for run in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", data) if depth else ():
        for skip in range(4):
            with contextlib.suppress(ValueError):
                decoded.append(base64.b64decode(run[skip:].rstrip(b"=") + b"=="))
    for start in re.finditer(rb"BZh9|\x78[\x01\x9c\xda]", data) if depth else ():
        unpacker = bz2.BZ2Decompressor() if start[0] == b"BZh9" else zlib.decompressobj()
        with contextlib.suppress(OSError, zlib.error):
            decoded.append(unpacker.decompress(data[start.start() :]))
    for inner in decoded:
        yield from layers(inner, depth - 1)


def found_in(data):
    everything = b"\n".join(layers(data)).lower()
    return [secret for secret in (KEY, *ORIGINALS) if secret.lower().encode() in everything]


def test_the_search_sees_into_a_job_graph():
    pipeline = beam.Pipeline("FnApiRunner")
    _ = pipeline | beam.Create([1]) | beam.Map(lambda _, key: key, KEY)
    assert found_in(pipeline.to_runner_api().SerializeToString()) == [KEY]


def test_nothing_leaks(scanveil, monkeypatch, caplog):
    graphs, scratch = [], {}
    run = beam.Pipeline.run

    def watched(pipeline, *arguments, **options):
        graphs.append(pipeline.to_runner_api().SerializeToString())
        result = run(pipeline, *arguments, **options)
        scratch.update(tree("out"))
        return result

    monkeypatch.setattr(beam.Pipeline, "run", watched)
    caplog.set_level(logging.DEBUG)
    write({"words.txt": "Quillfeather\n", "patterns.yaml": "- pattern: PRJ-\\d+\n"}, ".")
    lists = (
        "--word-list",
        "words.txt",
        "--custom-patterns",
        "patterns.yaml",
        "--allow-list",
        "allowed-host",
    )
    result = scanveil("run", write(FILES), "-o", "out", *lists, status=3)

    state = Path(os.environ["SCANVEIL_STATE"])
    assert any("work/part" in name for name in scratch)
    places = {
        "graph": b"".join(graphs),
        "logs": (caplog.text + result.err + result.out).encode(),
        "table": str(pq.read_table(next(state.rglob("mapping.parquet"))).to_pylist()).encode(),
        **scratch,
        **tree("out", reports=True),
        **tree(state),
    }
    assert {place: found for place, data in places.items() if (found := found_in(data))} == {}


def test_an_unexpected_error_quotes_no_data():
    with pytest.raises(RunFailed, match="unexpected ValueError") as raised:
        Executor().call(int, "tamandua")
    assert "tamandua" not in str(raised.value)
    assert raised.value.__context__ is None
