"""Every use of Beam's internals, which have no stable API. Check each when Beam is upgraded."""

import argparse
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc
from apache_beam.runners.pipeline_utils import group_by_key_input_visitor
from apache_beam.runners.portability.portable_runner import JobServiceHandle, PortableRunner
from apache_beam.runners.worker.sdk_worker import SdkHarness
from apache_beam.transforms.environments import ExternalEnvironment, python_sdk_capabilities
from apache_beam.utils.sentinel import Sentinel
from google.protobuf.json_format import MessageToJson

StartWorkerResponse = beam_fn_api_pb2.StartWorkerResponse
StopWorkerResponse = beam_fn_api_pb2.StopWorkerResponse
add_pool = beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server

_STOP_SECONDS = 1


def add_options(parser: argparse.ArgumentParser) -> dict[str, argparse.Action]:
    """Adds Beam's own options to a parser, and gives them by name."""
    for group in PipelineOptions.__subclasses__():
        if group.__module__ == PipelineOptions.__module__:
            group._add_argparse_args(parser)
    return {flag[2:]: action for flag, action in parser._option_string_actions.items()}


def job_as_json(
    build: Callable[[Any], object], values: Mapping[str, Any], versions: str
) -> tuple[str, str]:
    """The graph and its options, prepared as Beam's portable runner prepares them."""
    options = PipelineOptions([], **{"pipeline_type_check": False, **values})
    pipeline = beam.Pipeline(PortableRunner(), options)
    build(pipeline)
    pipeline.visit(group_by_key_input_visitor())
    # Beam's `from_options` would run pip to find files to stage, and workers need none.
    environment = ExternalEnvironment(
        values["environment_config"], {"versions": versions}, python_sdk_capabilities()
    )
    graph = pipeline.to_runner_api(default_environment=environment)
    graph = PortableRunner._optimize_pipeline(graph, options)
    return MessageToJson(graph), MessageToJson(JobServiceHandle.encode_pipeline_options(values))


def run_harness(address: str, name: str) -> bool:
    """Works for a TaskManager until that hangs up. False if a bundle is still running then."""
    harness = SdkHarness(address, worker_id=name)
    bundles = harness._worker_thread_pool = _Threads()
    try:
        harness.run()
    except grpc.RpcError:
        # `run` skips this cleanup when the connection drops, as it may after a good stage too.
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
