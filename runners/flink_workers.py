"""The pool of Python workers beside a TaskManager: `python -m scanveil.runners.flink_workers`.

Beam's own pool listens on all interfaces, and whoever reaches a pool can run code beside the key.
This one listens on loopback. It also keeps a worker that Flink lets go of, as Flink does between
stages, so that the next stage finds Beam imported and the model loaded.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import grpc

from ..schemas.errors import RunFailed, describe
from .flink_options import POOL_ADDRESS, versions
from .local import quiet_beam
from .pool import _start_worker

# Beam logs warnings as it is imported.
quiet_beam()
from . import flink_beam  # noqa: E402

_STOP_SECONDS = 1


class Pool:
    """Beam's `BeamFnExternalWorkerPool` service."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._workers: list[_Worker] = []

    def StartWorker(self, request: Any, _context: Any) -> Any:
        if (wanted := request.params.get("versions", versions())) != versions():
            # Worded like a step's error, so that the driver shows it and does not retry.
            return flink_beam.StartWorkerResponse(
                error=f"{RunFailed.__module__}.{RunFailed.__name__}: It has {versions()}, and "
                f"the job was made with {wanted}. Install the same on all machines."
            )
        with self._lock:
            worker = next((w for w in self._workers if w.is_idle()), None)
            if worker is None:
                self._workers.append(worker := _Worker())
            worker.name = request.worker_id
            worker.pipe.send((request.control_endpoint.url, request.worker_id))
        print(f"Worker {request.worker_id} is process {worker.process.pid}.", file=sys.stderr)
        return flink_beam.StartWorkerResponse()

    def StopWorker(self, request: Any, _context: Any) -> Any:
        """Waits until the worker is idle, so that the next request can reuse it.

        It stops nothing, because worker ids repeat between jobs and could name a busy worker.
        """
        wait([w.pipe for w in self._workers if w.name == request.worker_id], _STOP_SECONDS)
        return flink_beam.StopWorkerResponse()

    def stop_idle(self) -> None:
        """Frees the memory, and the key, that workers hold long after their last job."""
        with self._lock:
            for worker in self._workers:
                if worker.is_idle() and time.monotonic() - worker.idle_since > self._idle_seconds:
                    worker.process.kill()
                    worker.process.join()
            self._workers = [worker for worker in self._workers if worker.process.is_alive()]


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.name: str | None = None
        self.idle_since = time.monotonic()

    def is_idle(self) -> bool:
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                self.pipe.recv()
                self.name, self.idle_since = None, time.monotonic()
        return self.name is None and self.process.is_alive()


def _work(pipe: Connection) -> None:
    _start_worker(())
    # Beam's reader threads print a traceback whenever a TaskManager hangs up.
    threading.excepthook = lambda _: None
    try:
        while flink_beam.run_harness(*pipe.recv()):
            pipe.send("idle")
    except Exception as error:
        print(f"A worker failed: {describe(error)}.", file=sys.stderr)
    # A normal exit would wait for bundles whose results nobody wants.
    os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scanveil.runners.flink_workers",
        description="Runs scanveil's steps for the Flink TaskManager on this machine.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--listen", default=POOL_ADDRESS, metavar="HOST:PORT", help="where")
    parser.add_argument(
        "--idle-seconds", type=float, default=120, help="how long an unused worker is kept"
    )
    arguments = parser.parse_args()
    # By default gRPC shares a port in silence, and two pools would each get half of the requests.
    server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
    pool = Pool(arguments.idle_seconds)
    flink_beam.add_pool(pool, server)
    try:
        server.add_insecure_port(arguments.listen)
    except RuntimeError:
        parser.error(f"cannot listen on {arguments.listen}. Is another pool running?")
    server.start()
    # As a container's first process, it would otherwise ignore the signal to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Listening on {arguments.listen}, with {versions()}.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(1)
            pool.stop_idle()
    server.stop(0)


if __name__ == "__main__":
    main()
