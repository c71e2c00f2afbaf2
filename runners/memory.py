"""Garbage collection that suits a job."""

import gc


def collect_rarely() -> None:
    """A job makes millions of small objects and few cycles.

    At Python's own thresholds, walking them and Beam's modules took a third of the time.
    """
    gc.set_threshold(200_000, 50, 50)
