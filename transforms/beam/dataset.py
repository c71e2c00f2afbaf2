"""The stages that turn a refresh's pseudonymized files into a training set."""

from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from ..dataset import steps
from ..dataset.sources import Order, make_rows
from ..engine.executor import Executor
from ..engine.job import Job
from ..io.sealed import Sealed
from .steps import Gather, Group, Spread, run, save_for_driver


def build_dataset(
    files: Any, table: Any, job: Job, executor: Executor, order: Sealed[Order]
) -> Any:
    """Gives the files with their rows, and leaves the shards in the workspace."""
    space, plain = executor.workspace, (executor, None)
    files |= run(make_rows, executor, job, space, AsSingleton(table), order)
    _ = (
        files
        | "All sources" >> Gather()
        | run(steps.plan, executor, job, space, order, label="Plan set")
        | "Bands" >> Spread()
        | run(steps.compare, *plain)
        | "Verdicts" >> beam.FlatMap(lambda pairs: pairs).with_output_types(tuple[int, Any])
        | "By source" >> Group()
        | run(steps.settle, *plain)
        | "All sizes" >> Gather()
        | run(steps.plan_shards, *plain)
        | "Stretches" >> Spread()
        | run(steps.write, *plain)
        | "All shards" >> Gather()
        | run(save_for_driver, Executor(space), None, space, steps.SHARDS, label="Keep shards")
    )
    return files
