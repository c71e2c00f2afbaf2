"""A step for the pool's processes, which could not import one from a test module."""

import os
import time

import psutil


def meet(_, folder, driver, older):
    """Returns only if another process is in it at the same time. Each notes who listens."""
    # The driver's older children are other tests' servers.
    children = psutil.Process(driver).children(recursive=True)
    family = [psutil.Process(driver), *(child for child in children if child.pid not in older)]
    listening = [c for p in family for c in p.net_connections() if c.status == "LISTEN"]
    (folder / str(os.getpid())).write_text(str(len(listening)))
    deadline = time.monotonic() + 60
    while len(list(folder.iterdir())) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.02)
