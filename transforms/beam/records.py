"""`Pseudonymize` on records. They wait for their window's names in encrypted batches."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton, TaggedOutput
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.timestamp import MIN_TIMESTAMP, Timestamp
from apache_beam.utils.windowed_value import WindowedValue

from ...schemas.errors import UnreadableInput, UsageError
from ...schemas.records import MappingRow, Reject
from ..engine import records
from ..engine.batches import Records
from ..engine.executor import Executor
from ..engine.job import Job
from ..engine.known import Known
from ..engine.records import Edited, TimedRecords
from ..engine.spellings import preferred
from ..formats.values import plain
from ..io.sealed import Sealed
from ..vault.mapping import collision
from .element_types import Build, output_type
from .names import LearnNames
from .steps import Origin, count, measure, pick, run, typed

_BATCH_RECORDS = 1000
_BATCH_CHARACTERS = 4 << 20


def pseudonymize_records(elements: Any, job: Job, executor: Executor) -> tuple[Any, Any, Any]:
    """The records, their mapping and the rejects."""
    settings = job.engine().settings
    element_type, build = output_type(elements.element_type, settings)
    _check_windows(elements, settings.detects)
    discovered = (
        elements
        | "Batch" >> beam.ParDo(_BatchFn(as_dicts=build is not None))
        | run(records.discover, executor, job, job.key)
    )
    known: Any = Sealed(job.key, Known())
    if settings.detects:
        known = AsSingleton((discovered | pick("found_names") | LearnNames(job, executor)).known)
    edited = discovered | pick("batch") | run(records.rewrite, executor, job, known)
    outputs = edited | "Unbatch" >> beam.ParDo(_UnbatchFn(build)).with_outputs(
        "rejects", main="records"
    )
    mapping = (
        edited
        | pick("rows", many=True)
        | "ByToken" >> beam.Map(_by_token).with_output_types(tuple[str, Any])
        | "OnePerValue" >> beam.CombinePerKey(partial(_one_row, job))
        | "Rows" >> beam.Values()
    )
    mapping.origin = Origin(job, known if settings.detects else None)
    return (
        typed(outputs.records, element_type),
        typed(mapping, MappingRow),
        typed(outputs.rejects, Reject),
    )


def _check_windows(elements: Any, detects: bool) -> None:
    """The rewrite waits for all of a window's names, so each window has to end once."""
    windowing = elements.windowing
    if not detects:
        return
    if windowing.windowfn.is_merging():
        raise UsageError("Pseudonymize cannot take session windows. Put it before them.")
    if not isinstance(windowing.triggerfn, beam.transforms.trigger.DefaultTrigger):
        raise UsageError("An early pane would miss names. Put Pseudonymize before the trigger.")
    if not elements.is_bounded and windowing.windowfn == GlobalWindows():
        raise UsageError("An unbounded input needs windows. Put a WindowInto before Pseudonymize.")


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
    first, *others = set(rows)
    if any(row.hash != first.hash for row in others):
        raise collision(first.token, "in this job")
    return preferred(job.engine().key, [first, *others]) if others else first
