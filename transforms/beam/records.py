"""`Pseudonymize` on records. They wait for the names in encrypted batches."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.utils.timestamp import MIN_TIMESTAMP, Timestamp
from apache_beam.utils.windowed_value import WindowedValue

from ...schemas.errors import UnreadableInput, UsageError
from ...schemas.records import MappingRow, Reject
from ..engine import learning, memory, records
from ..engine.batches import Records
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.learned import Learned
from ..engine.records import Edited, TimedRecords
from ..engine.spellings import preferred
from ..formats.values import plain
from ..vault.mapping import collision
from .element_types import Build, output_type
from .memory import Remember, in_one_window
from .names import LearnNames
from .steps import Gather, Origin, count, measure, pick, run, typed

_BATCH_RECORDS = 1000
_BATCH_CHARACTERS = 4 << 20


def pseudonymize_records(elements: Any, job: Job, executor: Executor) -> tuple[Any, Any, Any]:
    """The records, their mapping and the rejects."""
    element_type, build = output_type(elements.element_type, job.engine().settings)
    batches = elements | "Batch" >> beam.ParDo(_BatchFn(as_dicts=build is not None))
    edited, mapping = (_bounded if elements.is_bounded else _unbounded)(batches, job, executor)
    outputs = edited | "Unbatch" >> beam.ParDo(_UnbatchFn(build)).with_outputs(
        "rejects", main="records"
    )
    return (
        typed(outputs.records, element_type),
        typed(mapping, MappingRow),
        typed(outputs.rejects, Reject),
    )


def _bounded(batches: Any, job: Job, executor: Executor) -> tuple[Any, Any]:
    """Every window hears of the names of all."""
    on, settings = (executor, job), job.engine().settings
    discovered = batches | run(records.discover, *on, job.key)
    waiting = discovered | pick("batch")
    learned: Any = Learned()
    if learns := settings.detects or settings.surrogates:
        found = discovered | pick("found_names") | "All names" >> in_one_window()
        learned = AsSingleton((found | LearnNames(job, executor)).learned)
    if settings.surrogates:
        surveys = waiting | run(records.survey, *on, learned) | "All surveys" >> in_one_window()
        learned = AsSingleton(surveys | Gather() | run(learning.allot, *on, learned))
    edited = waiting | run(records.rewrite, *on, learned)
    mapping = (
        edited
        | pick("rows", many=True)
        | "ByToken" >> beam.Map(_by_token).with_output_types(tuple[str, Any])
        | "OnePerValue" >> beam.CombinePerKey(partial(_one_row, job))
        | "Rows" >> beam.Values()
        | "Filled panes" >> beam.Filter(bool)
    )
    mapping.origin = Origin(job, learned if learns else None)
    return edited, mapping


def _unbounded(batches: Any, job: Job, executor: Executor) -> tuple[Any, Any]:
    """The rows pass through no grouping, which would drop those of a late record."""
    on = executor, job
    if job.engine().settings.surrogates and not job.has_vault:
        raise UsageError("A stream allots its surrogates in the vault, so drop `in_memory`.")
    edited = (
        batches
        | run(records.discover_in_stream, *on, job.key)
        | run(memory.ask, *on)
        | Remember()
        | run(records.rewrite_in_stream, *on)
    )
    mapping = edited | pick("rows", many=True)
    mapping.origin = Origin(job, batches=edited)
    return edited, mapping


class _BatchFn(beam.DoFn):
    """Beam's `BatchElements` would give all the records of a batch one timestamp."""

    def __init__(self, as_dicts: bool) -> None:
        self._as_dicts = as_dicts

    def start_bundle(self) -> None:
        self._batches: dict[Any, list[tuple[Any, str, int]]] = {}
        self._position = self._size = 0

    def process(
        self, element: Any, at: Any = beam.DoFn.TimestampParam, window: Any = beam.DoFn.WindowParam
    ) -> Iterator[Any]:
        when = "" if at == MIN_TIMESTAMP else f" at {at.micros / 1e6:.3f}"
        label = f"record {self._position} of its bundle{when}"
        value = plain(element) if self._as_dicts else element
        self._batches.setdefault(window, []).append((value, label, at.micros))
        self._position += 1
        self._size += len(repr(value))
        if self._position % _BATCH_RECORDS == 0 or self._size > _BATCH_CHARACTERS:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        batches, self._batches, self._size = self._batches, {}, 0
        for window, held in batches.items():
            values, labels, micros = map(list, zip(*held, strict=True))
            batch = TimedRecords(Records(values, labels), micros)
            yield WindowedValue(batch, Timestamp(micros=min(micros)), [window])


class _UnbatchFn(beam.DoFn):
    def __init__(self, build: Build | None) -> None:
        self._build = build

    def process(self, edited: Edited, window: Any = beam.DoFn.WindowParam) -> Iterator[Any]:
        batch, micros = edited.batch
        for at, value in enumerate(batch.values):
            if self._build and at not in batch.rejects:
                try:
                    value = self._build(value)
                except UnreadableInput as error:
                    batch.rejects[at] = Reject(batch.labels[at], error.place, error.cause)
            timed = WindowedValue(
                batch.rejects.get(at, value), Timestamp(micros=micros[at]), [window]
            )
            yield TaggedOutput("rejects", timed) if at in batch.rejects else timed
        edited.tally.rejected = len(batch.rejects)
        edited.tally.records = len(micros) - len(batch.rejects)
        count(edited.tally)
        measure("batch_size", len(micros))


def _by_token(row: Any) -> tuple[str, Any]:
    return row.token if row.slug else row.type + row.hash, row


def _one_row(job: Job, rows: Iterable[Any]) -> Any:
    """None for an empty pane."""
    if not (given := set(filter(None, rows))):
        return None
    first, *others = given
    if any(row.hash != first.hash for row in others):
        raise collision(first.token, "in this job")
    return preferred(job.engine().key, given) if others else first
