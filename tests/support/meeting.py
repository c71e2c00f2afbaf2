"""A step for the pool's processes, which could not import one from a test module."""

import os
import time

import psutil


def meet(_, folder, driver):
    """Returns only if another process is in it at the same time. Each notes who listens."""
    family = [psutil.Process(driver), *psutil.Process(driver).children(recursive=True)]
    listening = [c for p in family for c in p.net_connections() if c.status == "LISTEN"]
    (folder / str(os.getpid())).write_text(str(len(listening)))
    deadline = time.monotonic() + 60
    while len(list(folder.iterdir())) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.02)
