"""Time and memory as the distinct names grow to a million. Exits with 1 unless both scale."""

import contextlib
import os
import random
import secrets
import sys
import tempfile
import time
from pathlib import Path

import psutil

SIZES = (250_000, 500_000, 1_000_000)
PER_FILE = 25_000
MOST_GROWTH = 1.3
SITES = ("quorv", "zibt", "maxhul", "tervok", "brixa")


def write_tables(folder: Path, count: int) -> None:
    """Each host is named by its column in one file, and stands bare in the next."""
    numbers = random.Random(0).sample(range(10**7, 10**8), count)
    hosts = [f"{SITES[number % len(SITES)]}{number}" for number in numbers]
    folder.mkdir()
    for start in range(0, count, PER_FILE):
        rows = (f"{hosts[n]},{hosts[n - PER_FILE]}\n" for n in range(start, start + PER_FILE))
        (folder / f"{start}.csv").write_text("hostname,next\n" + "".join(rows))


def run(count: int) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the driver and of the largest worker."""
    with tempfile.TemporaryDirectory() as scratch:
        write_tables(Path(scratch, "in"), count)
        Path(scratch, "policy.yaml").write_text("default: rules\n")
        command = [Path(sys.executable).with_name("scanveil"), "run", "in", "-o", "out"]
        command += ["--strategy", "regex", "--workers", "2", "--policy", "policy.yaml"]
        own = {"SCANVEIL_KEY": secrets.token_hex(32), "SCANVEIL_STATE": f"{scratch}/state"}
        started, driver, worker = time.monotonic(), 0, 0
        with psutil.Popen(command, cwd=scratch, env=os.environ | own) as job:
            while job.poll() is None:
                with contextlib.suppress(psutil.Error):
                    driver = max(driver, job.memory_info().rss)
                    worker = max([worker, *(each.memory_info().rss for each in job.children())])
                time.sleep(0.2)
        seconds = time.monotonic() - started
        tokens = sum(
            file.read_text().count("[HOSTNAME_") for file in Path(scratch).glob("out/*.csv")
        )
        if job.returncode or tokens != 2 * count:
            raise SystemExit(f"{tokens:,} of {2 * count:,} names were replaced.")
    return seconds, driver / 1e6, worker / 1e6


def main() -> None:
    costs = []
    for count in SIZES:
        seconds, driver, worker = run(count)
        costs.append((seconds / count, worker))
        print(f"{count:,} names: {seconds:.0f} s, driver {driver:.0f} MB, worker {worker:.0f} MB")
    time_growth, memory_growth = (
        last / first for first, last in zip(costs[0], costs[-1], strict=True)
    )
    print(f"Time per name: {time_growth:.2f} times. Memory of a worker: {memory_growth:.2f} times.")
    sys.exit(max(time_growth, memory_growth) > MOST_GROWTH)


if __name__ == "__main__":
    main()
