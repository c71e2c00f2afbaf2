"""State that Beam's threads share with a test. A test module's own would be pickled by value."""

import threading

import psutil

_barrier = threading.Barrier(2)
listening = []


def meet(_):
    """Returns only if another element is in work at the same time."""
    _barrier.wait(timeout=60)
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening.append([c for p in family for c in p.net_connections() if c.status == "LISTEN"])
