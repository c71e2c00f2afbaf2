"""The graph of `scanveil run` and `scanveil refresh`."""

from collections.abc import Sequence
from typing import Any

from ..dataset.sources import Order
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.numbering import number
from ..io.sealed import Sealed
from ..io.sources import Source
from ..io.workspace import FILES
from .dataset import build_dataset
from .pseudonymize import Pseudonymize
from .read import Read
from .steps import Gather, run, save_for_driver
from .write import MergeMapping, WriteFiles, WriteJson, WriteParquet

_SINKS = {"same": WriteFiles, "jsonl": WriteJson, "parquet": WriteParquet}


def build_file_job(
    pipeline: Any,
    sources: Sequence[Source],
    job: Job,
    executor: Executor,
    order: Sealed[Order] | None,
) -> None:
    """It leaves the outputs and the mapping table in the workspace, for the driver to publish."""
    space = executor.workspace
    assert space
    files, mapping, _ = pipeline | Read(*sources, key=job.key) | Pseudonymize.of(job, executor)
    table = mapping | MergeMapping(executor)
    files |= _SINKS[job.engine().settings.format](None, executor=executor)
    if order:
        files = build_dataset(files, table, job, executor, order)
    elif job.engine().settings.trains:
        files |= run(number, executor, job)
    _ = files | Gather() | run(save_for_driver, Executor(space), None, space, FILES)
