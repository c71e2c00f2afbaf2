"""Memory management that suits a job."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_memory() -> None:
    # A job makes millions of small objects and few cycles. At Python's own thresholds, walking
    # them and Beam's modules takes a third of the time.
    gc.set_threshold(200_000, 50, 50)
    # glibc hands each block's buffers back to the kernel, which has to zero them for the next.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 96 << 20)
