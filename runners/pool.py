"""Worker processes for the local runner.

Beam's own multi-process mode listens on unauthenticated ports, and hangs when a worker dies. These
workers are reached through pipes, and never import Beam.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any

from ..schemas.errors import RunFailed
from .memory import tune_memory

_pools: dict[int, ProcessPoolExecutor] = {}
_numbers = count()


@contextmanager
def process_pool(workers: int, preload: Sequence[str] = ()) -> Iterator[Callable[..., Any]]:
    """Gives a picklable function that runs a call in a worker, for threads of this process."""
    number = next(_numbers)
    context = multiprocessing.get_context("fork" if _may_fork() else "spawn")
    pool = _pools[number] = ProcessPoolExecutor(workers, context, _start_worker, (preload,))
    others = set(multiprocessing.active_children())
    # Starts them now, so that they get ready while this process imports Beam.
    for _ in range(workers):
        pool.submit(int)
    processes = set(multiprocessing.active_children()) - others
    try:
        yield partial(_execute, number)
    finally:
        del _pools[number]
        # Their results are on disk or not wanted, and unloading a model takes a second.
        for process in processes:
            process.kill()
        pool.shutdown(cancel_futures=True)


def _may_fork() -> bool:
    """It spares each worker seconds of imports. Threads, gRPC, Kafka and CUDA do not survive it."""
    alone = sys.platform == "linux" and threading.active_count() == 1
    return alone and not {"apache_beam", "confluent_kafka", "torch"} & sys.modules.keys()


def _execute(number: int, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return _pools[number].submit(function, *arguments).result()
    except BrokenProcessPool:
        raise RunFailed(
            "A worker died, probably for lack of memory. Try fewer --workers."
        ) from None


def _start_worker(preload: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    tune_memory()
    for module in preload:
        import_module(module)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
