"""Training sets, and text for them."""

import json
import random
from pathlib import Path

import pyarrow.parquet as pq

WORDS = """the server was patched after a long night and nobody saw any further sign of trouble
because every account had been locked before morning when our team came back to read what each
alert said about this old service which still runs without proper care or enough memory""".split()


def sentences(count, length=30, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=length)) for _ in range(count)]


def refresh(scanveil, status=0, **settings):
    """The rows, each with its split."""
    job = {"inputs": ["in"], "output": "set", "strategy": "regex", "workers": 1} | settings
    Path("job.yaml").write_text(json.dumps(job))
    said = scanveil("refresh", "job.yaml", status=status).err
    return rows(job["output"]) if status in (0, 3) else said


def rows(output="set", snapshot="latest"):
    files = sorted(Path(output, snapshot).glob("*.parquet"))
    return [
        row | {"split": file.name.partition("-")[0]}
        for file in files
        for row in pq.read_table(file).to_pylist()
    ]
