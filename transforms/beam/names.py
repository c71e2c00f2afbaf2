"""Turns what discovery collected into the known names."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam

from ..engine.job import Job
from ..engine.learning import Discovered, read_with_model, settle_names
from .calls import Caller


class Learnt(NamedTuple):
    known: Any
    """At most one element per window: the known names, sealed."""
    model_use: Any


class LearnNames(beam.PTransform):
    """Takes `Discovered`. Equal segments meet in one shard, so the model reads each once."""

    def __init__(self, job: Job, call: Caller) -> None:
        super().__init__()
        self._job = job
        self._call = call

    @beam.typehints.no_annotations
    def expand(self, discovered: Any) -> Learnt:
        found = discovered | "Separate" >> beam.FlatMap(_separate).with_outputs(
            "segments", main="names"
        )
        names, model_use = found.names, None
        if self._job.model:
            read = (
                found.segments
                | "Key" >> beam.Map(tuple).with_output_types(tuple[int, bytes])
                | "Deduplicate" >> beam.GroupByKey()
                | "Model"
                >> beam.ParDo(_ModelFn(self._job, self._call)).with_outputs("use", main="names")
            )
            names, model_use = (names, read.names) | beam.Flatten(), read.use
        known = (
            names
            | "Gather" >> Gather()
            | "Settle" >> beam.Map(_settle, self._job, self._call).with_output_types(bytes)
        )
        return Learnt(known, model_use)


class Gather(beam.PTransform):
    """All of a window's elements as one list, and nothing for an empty window."""

    def expand(self, elements: Any) -> Any:
        keyed = elements | beam.Map(lambda element: (0, element)).with_output_types(tuple[int, Any])
        return keyed | beam.GroupByKey() | beam.MapTuple(lambda _, group: list(group))


def _separate(discovered: Discovered) -> Iterator[Any]:
    yield discovered.names
    for shard in discovered.segments:
        yield beam.pvalue.TaggedOutput("segments", shard)


def _settle(batches: list[Any], job: Job, call: Caller) -> bytes:
    return call(settle_names, job, batches)


class _ModelFn(beam.DoFn):
    """The model is loaded when a worker first needs it, and stays for the life of the process."""

    def __init__(self, job: Job, call: Caller) -> None:
        self._job = job
        self._call = call

    def process(self, shard: tuple[int, Iterable[bytes]]) -> Iterator[Any]:
        names, use = self._call(read_with_model, self._job, shard[0], list(shard[1]))
        yield names
        yield beam.pvalue.TaggedOutput("use", use)
