"""The local runner: Beam's direct engine, with no download and no port."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

from ..schemas.errors import ScanveilError, sanitized
from .pool import process_pool


@dataclass(frozen=True)
class Runner:
    options: Sequence[str]
    execute: Callable[..., Any] | None = None
    """Runs a step outside the thread that Beam calls it on."""
    execute_model: Callable[..., Any] | None = None
    """The same for the model's steps, if one process has to take them all."""
    is_cluster: ClassVar[bool] = False

    def run(self, build: Callable[[Any], object]) -> None:
        """Builds a pipeline and waits for it."""
        quiet_beam()
        import apache_beam as beam
        from apache_beam.options.pipeline_options import PipelineOptions

        pipeline = beam.Pipeline(options=PipelineOptions(list(self.options)))
        build(pipeline)
        pipeline.run().wait_until_finish()

    def failure(self, error: Exception) -> ScanveilError:
        """The error for a failure that no step has recorded."""
        return sanitized(error)


def quiet_beam() -> None:
    """On import Beam warns of cloud libraries that it lacks, through the root logger."""
    if not logging.getLogger().handlers:
        logging.getLogger().addHandler(logging.NullHandler())


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_runner(
    workers: int, preload: Sequence[str] = (), *, one_model: bool = False
) -> Iterator[Runner]:
    """With `one_model`, all workers feed one more process, which has the GPU to itself."""
    # "DirectRunner" first tries to download Prism, and then falls back to this.
    options = [
        "--runner=FnApiRunner",
        "--direct_running_mode=in_memory",
        "--no_pipeline_type_check",
    ]
    if workers == 1:
        yield Runner(options)
    else:
        with (
            process_pool(workers, preload) as execute,
            process_pool(1, preload) if one_model else nullcontext() as execute_model,
        ):
            yield Runner(options, execute, execute_model)
