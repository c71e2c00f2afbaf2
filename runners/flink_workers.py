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
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from multiprocessing.connection import Connection, wait
from typing import Any

from ..schemas.errors import RunFailed, describe
from .flink_options import POOL_ADDRESS
from .local import quiet_beam
from .pool import _start_worker

_STOP_SECONDS = 1


def versions() -> str:
    """What must be equal on both sides: a graph holds Python's byte code and Beam's classes."""
    return f"Python {sys.version_info[0]}.{sys.version_info[1]} and Beam {version('apache-beam')}"


class Pool:
    """Beam's `BeamFnExternalWorkerPool` service."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._workers: list[_Worker] = []

    def StartWorker(self, request: Any, _context: Any) -> Any:
        from apache_beam.portability.api import beam_fn_api_pb2 as messages

        if (wanted := request.params.get("versions", versions())) != versions():
            # In the form of a step's error, which the driver shows and does not retry.
            return messages.StartWorkerResponse(
                error=f"{RunFailed.__module__}.{RunFailed.__name__}: It has {versions()}, and "
                f"the job was made with {wanted}. Install the same on all machines."
            )
        with self._lock:
            worker = next((w for w in self._workers if w.is_idle()), None)
            if worker is None:
                self._workers.append(worker := _Worker())
            worker.serve(request.control_endpoint.url, request.worker_id)
        print(f"Worker {request.worker_id} is process {worker.process.pid}.", file=sys.stderr)
        return messages.StartWorkerResponse()

    def StopWorker(self, request: Any, _context: Any) -> Any:
        """Only waits, so that the next request finds the worker idle.

        Names repeat from job to job. A worker is let go by the end of its own connection.
        """
        from apache_beam.portability.api import beam_fn_api_pb2 as messages

        wait([w.pipe for w in self._workers if w.name == request.worker_id], _STOP_SECONDS)
        return messages.StopWorkerResponse()

    def tidy(self) -> None:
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

    def serve(self, address: str, name: str) -> None:
        self.name = name
        self.pipe.send((address, name))

    def is_idle(self) -> bool:
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                self.pipe.recv()
                self.name, self.idle_since = None, time.monotonic()
        return self.name is None and self.process.is_alive()


def _work(pipe: Connection) -> None:
    _start_worker(())
    quiet_beam()
    # Beam's reader threads print a traceback whenever a TaskManager hangs up.
    threading.excepthook = lambda _: None
    try:
        while _serve(*pipe.recv()):
            pipe.send("idle")
    except Exception as error:
        print(f"A worker failed: {describe(error)}.", file=sys.stderr)
    # A normal exit would wait for bundles whose results nobody wants.
    os._exit(1)


def _serve(address: str, name: str) -> bool:
    """Works for a TaskManager until that hangs up. False if a bundle is still running then."""
    import grpc
    from apache_beam.runners.worker.sdk_worker import SdkHarness
    from apache_beam.utils.sentinel import Sentinel

    harness = SdkHarness(address, worker_id=name)
    bundles = harness._worker_thread_pool = _Threads()
    try:
        harness.run()
    except grpc.RpcError:
        # Even after a stage that went well, the connection may just drop. `run` then skips this.
        bundles.shutdown()
        harness._responses.put(Sentinel.sentinel)
        for close in (
            harness._data_channel_factory.close,
            harness._state_handler_factory.close,
            harness._bundle_processor_cache.shutdown,
        ):
            with suppress(grpc.RpcError):
                close()
    return not bundles.abandoned


class _Threads:
    """A harness's executor, which notices if a cancelled job has left bundles running."""

    def __init__(self) -> None:
        self._workers: list[threading.Thread] = []  # The harness reads this.
        self.abandoned = False

    def submit(self, task: Callable[[], object]) -> None:
        thread = threading.Thread(target=task, daemon=True)
        thread.start()
        self._workers = [thread, *filter(threading.Thread.is_alive, self._workers)]

    def shutdown(self) -> None:
        for thread in self._workers:
            thread.join(_STOP_SECONDS)
        self.abandoned = any(thread.is_alive() for thread in self._workers)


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
    quiet_beam()
    import grpc
    from apache_beam.portability.api import beam_fn_api_pb2_grpc as services

    # By default gRPC shares a port in silence, and two pools would each get half of the requests.
    server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
    pool = Pool(arguments.idle_seconds)
    services.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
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
            pool.tidy()
    server.stop(0)


if __name__ == "__main__":
    main()
