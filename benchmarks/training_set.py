"""Whether a folder gives a set that is fit to train on, under the preset `training`."""

import json
import os
import random
import re
import secrets
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq
import typer
from measure import Cost, process
from scanveil.schemas.recipe import DEFAULT_TOKENIZER
from scanveil.transforms.dataset.tokenizer import find
from tokenizers import Tokenizer

app = typer.Typer(help=__doc__, add_completion=False)

PSEUDONYM = re.compile(r"\[[A-Z][A-Z_]*_\d+\]")


def refresh(inputs: Path, folder: Path, **settings: object) -> Cost:
    folder.mkdir(exist_ok=True)
    job = {"inputs": [str(inputs)], "output": "set", "state": "state", "preset": "training"}
    (folder / "job.yaml").write_text(json.dumps(job | {"validation": 0.1} | settings))
    return process(Path(sys.executable).with_name("scanveil"), "refresh", folder / "job.yaml")


def rows(folder: Path, split: str = "") -> list[dict]:
    files = sorted(folder.glob(f"set/latest/{split}*.parquet"))
    return [row for file in files for row in pq.read_table(file).to_pylist()]


def grams(text: str) -> set[int]:
    words = re.sub(r"\d+", "0", PSEUDONYM.sub("X", text)).lower().split()
    return {hash(tuple(words[at : at + 5])) for at in range(max(len(words) - 4, 1))}


def near_copies(held_out: list[dict], train: list[dict]) -> int:
    """By exact Jaccard, against every row that shares a 5-gram."""
    sets, having = [grams(row["text"]) for row in train], defaultdict(list)
    for number, own in enumerate(sets):
        for gram in own:
            having[gram].append(number)
    count = 0
    for own in (grams(row["text"]) for row in held_out):
        others = {number for gram in own for number in having.get(gram, ())}
        count += any(len(own & sets[n]) >= 0.8 * len(own | sets[n]) for n in others)
    return count


def share_of_pseudonyms(texts: list[str]) -> float:
    tokenizer, inside, total = Tokenizer.from_file(str(find(DEFAULT_TOKENIZER))), 0, 0
    for text in texts:
        covered = {at for found in PSEUDONYM.finditer(text) for at in range(*found.span())}
        offsets = tokenizer.encode(text).offsets
        inside += sum(not covered.isdisjoint(range(*span)) for span in offsets)
        total += len(offsets)
    return inside / total


@app.command()
def quality(inputs: Path, strategy: str = "standalone", keep: Path | None = None) -> None:
    """Near-copies across the splits, pseudonyms, and a refresh in two steps against one."""
    with tempfile.TemporaryDirectory() as scratch:
        copy, whole, steps = (Path(keep or scratch, name) for name in ("in", "whole", "steps"))
        files = sorted(path for path in shutil.copytree(inputs, copy).rglob("*") if path.is_file())
        later = {
            path: path.read_bytes() for path in random.Random(0).sample(files, len(files) // 10)
        }
        for path in later:
            path.unlink()
        refresh(copy, steps, strategy=strategy)
        for path, content in later.items():
            path.write_bytes(content)
        print(f"A tenth of the files added: {refresh(copy, steps, strategy=strategy)}")
        print(f"From scratch: {refresh(copy, whole, strategy=strategy)}")
        print("Both give the same rows:", rows(steps) == rows(whole))
        held_out, train = rows(whole, "validation"), rows(whole, "train")
        print(
            f"{near_copies(held_out, train)} of {len(held_out):,} validation rows have a near-copy"
        )
        share = share_of_pseudonyms([row["text"] for row in (*train, *held_out)])
        print(f"Pseudonyms are {share:.1%} of the tokens of {len(train) + len(held_out):,} rows")
        manifest = json.loads((whole / "set/latest/_scanveil/manifest.json").read_text())
        print(manifest["dropped"], manifest["lengths"])


@app.command()
def memory(small: Path, large: Path, strategy: str = "standalone") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for inputs in (small, large):
            cost = refresh(inputs.resolve(), Path(scratch, secrets.token_hex(4)), strategy=strategy)
            print(f"{inputs}: {cost}", flush=True)


if __name__ == "__main__":
    os.environ["SCANVEIL_KEY"] = secrets.token_hex(32)
    app()
