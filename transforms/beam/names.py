"""Turns the names of all batches into what the rewrite has to know."""

from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.metrics import Metrics

from ..engine import learning
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.model import ModelUse
from ..io.storage import Location
from .steps import NAMESPACE, Gather, Group, measure, pick, run


class LearnedNames(NamedTuple):
    known: Any
    """One sealed `Known` for each window that has a batch."""
    model_use: Any


class LearnNames(beam.PTransform):
    """Takes `BatchNames`. `cache` is a folder that keeps the model's answers between jobs."""

    def __init__(self, job: Job, executor: Executor, cache: Location | None = None) -> None:
        super().__init__()
        self._on = (executor, job)
        self._cache = cache

    @beam.typehints.no_annotations
    def expand(self, found_names: Any) -> LearnedNames:
        executor, job = self._on
        names, use = found_names | pick("names"), None
        if job.model:
            answered = (
                found_names
                | pick("segments", tuple[int, Any], many=True)
                | Group()
                | run(learning.read_prose, executor.for_model(), job, job.key, self._cache)
            )
            names = (names, answered | beam.Map(lambda a: a.names)) | beam.Flatten()
            use = answered | pick("use") | beam.Map(_counted)
        return LearnedNames(names | Gather() | run(learning.learn, *self._on), use)


def _counted(use: ModelUse) -> Any:
    measure("model_batch_size", use.segments - use.remembered)
    Metrics.counter(NAMESPACE, "model_cache_hits").inc(use.remembered)
    return use
