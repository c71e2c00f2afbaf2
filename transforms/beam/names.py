"""Turns the names of all batches into what the rewrite has to know."""

from collections.abc import Callable
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsSingleton

from ..engine import learning
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.model import ModelUse
from ..io.storage import Location
from .steps import NAMESPACE, Gather, Group, measure, pick, run


class LearnedNames(NamedTuple):
    learned: Any
    """One `Learned`, unless there is no batch."""
    model_use: Any


class LearnNames(beam.PTransform):
    """Takes bounded `BatchNames`. `cache` is a folder that keeps the model's answers."""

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
                | pick("prose")
                | "Any prose" >> beam.Filter(lambda prose: prose.number)
                | "Shards" >> _Deal(learning.deal_prose, executor)
                | run(learning.read_prose, executor.for_model(), job, self._cache)
            )
            names = (names, answered | beam.Map(lambda a: a.names)) | beam.Flatten()
            use = answered | pick("use") | beam.Map(counted)
        whole = learning.concludes_from_all(job.engine().settings)
        partitions = (
            names
            | "Partitions" >> _Deal(learning.deal_names, executor, whole)
            | run(learning.learn, *self._on, executor.workspace)
        )
        return LearnedNames(partitions | Gather(learning.joined), use)


class _Deal(beam.PTransform):
    """Tells a step how many items there are in all, and groups the shares that it makes."""

    def __init__(self, step: Callable[..., Any], executor: Executor, *arguments: Any) -> None:
        super().__init__()
        self._call = (step, executor, arguments)

    def expand(self, counted: Any) -> Any:
        step, executor, arguments = self._call
        total = counted | pick("number", int) | beam.CombineGlobally(sum)
        dealt = counted | run(step, executor, None, AsSingleton(total), *arguments)
        shares = dealt | beam.FlatMap(lambda shares: shares).with_output_types(tuple[int, Any])
        return shares | Group()


def counted(use: ModelUse) -> Any:
    measure("model_batch_size", use.segments - use.remembered)
    Metrics.counter(NAMESPACE, "model_cache_hits").inc(use.remembered)
    return use
