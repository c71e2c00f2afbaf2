"""Times whole processes, and the reference jobs that they are compared with."""

import contextlib
import csv
import os
import random
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

csv.field_size_limit(2**31 - 1)


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes' resident memory together."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def process(*command: object, env: dict[str, str] | None = None) -> Cost:
    started = sampled = time.monotonic()
    peak = 0
    with psutil.Popen(
        list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as running:
        while True:
            with contextlib.suppress(psutil.TimeoutExpired):
                status = running.wait(0.05)
                break
            if time.monotonic() < sampled + 0.4:
                continue
            sampled = time.monotonic()
            with contextlib.suppress(psutil.Error):
                family = (running, *running.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
        if status:
            raise SystemExit(running.stderr.read().decode())
    return Cost(time.monotonic() - started, peak / 1e6)


def scanveil(file: Path, *options: object) -> Cost:
    """With a new key, so with an empty vault and cache."""
    with tempfile.TemporaryDirectory() as scratch:
        own = {"SCANVEIL_KEY": secrets.token_hex(32), "SCANVEIL_STATE": f"{scratch}/state"}
        command = (Path(sys.executable).with_name("scanveil"), "run", file, "-o", f"{scratch}/out")
        return process(*command, *options, env=os.environ | own)


def copy(file: Path) -> float:
    """Parses and rewrites a table with Python's csv module."""
    started = time.monotonic()
    with (
        file.open(newline="", encoding="utf-8") as source,
        tempfile.TemporaryFile("w", newline="", encoding="utf-8") as out,
    ):
        csv.writer(out).writerows(csv.reader(source))
    return time.monotonic() - started


def distinct_cells(file: Path) -> list[str]:
    with file.open(newline="", encoding="utf-8") as source:
        return sorted({cell for row in csv.reader(source) for cell in row if cell})


def per_cell(analyze: Callable[[str], object], cells: list[str], sample: int) -> float:
    """The time for all cells, from a seeded sample of them."""
    chosen = random.Random(0).sample(cells, min(sample, len(cells)))
    analyze(chosen[0])
    started = time.monotonic()
    for cell in chosen:
        analyze(cell)
    return (time.monotonic() - started) * len(cells) / len(chosen)
