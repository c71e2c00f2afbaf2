"""The public PTransforms, for a pipeline of one's own."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import apache_beam as beam

from ...schemas.errors import UsageError
from ...schemas.records import MappingRow, Reject
from ...schemas.settings import Settings
from ..engine import records
from ..engine.job import Job
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.mapping import collision, to_table
from ..vault.state import State, state_folder
from .calls import Caller
from .names import LearnNames

_call = Caller()


class Pseudonymized(NamedTuple):
    records: Any
    """A PCollection of dicts."""
    mapping: Any
    """A PCollection of `MappingRow`: one for each value and window, its original encrypted."""
    rejects: Any
    """A PCollection of `Reject`: why a record was left out, never its content."""


class Pseudonymize(beam.PTransform):
    """Replaces the identifiers in dicts. Each one reaches either `records` or `rejects`.

    A name that is found in one record is replaced in all records of the same window. A pseudonym
    depends only on the key and the value, so retries and other jobs agree.
    """

    def __init__(self, settings: Settings | None = None, *, key: KeyRef) -> None:
        super().__init__()
        if settings and settings.surrogates:
            raise UsageError('Surrogates are allotted by `scanveil run`. Here, give style="token".')
        self._job = Job.of(settings or Settings(), key)

    @beam.typehints.no_annotations
    def expand(self, dicts: Any) -> Pseudonymized:
        job = self._job
        known: Any = []
        if job.tools().settings.detects:
            learnt = (
                dicts
                | "Batch" >> beam.BatchElements(100, 2000)
                | "Discover" >> beam.Map(_discover, job)
                | LearnNames(job, _call)
            )
            known = beam.pvalue.AsList(learnt.known)
        # Not batched: a batch has one timestamp, and each record must keep its own.
        outputs = dicts | "Rewrite" >> beam.ParDo(_RewriteFn(job), known).with_outputs(
            "mapping", "rejects", main="records"
        )
        mapping = (
            outputs.mapping
            | "ByToken" >> beam.Map(_by_token).with_output_types(tuple[str, Any])
            | "OnePerValue" >> beam.CombinePerKey(_one_row)
            | "Rows" >> beam.Values()
        )
        return Pseudonymized(outputs.records, mapping, outputs.rejects)


class WriteToVault(beam.PTransform):
    """Adds mapping rows to the vault in a state folder, so that `scanveil reveal` knows them."""

    def __init__(self, *, key: KeyRef, state: str | Path | None = None) -> None:
        super().__init__()
        self._key = key
        self._state = state_folder(Path(state) if state else None)
        State(self._state, load_key(key)).create()

    def expand(self, rows: Any) -> Any:
        # One writer at a time is all that SQLite takes.
        return (
            rows
            | beam.BatchElements(1000, 20_000)
            | beam.Map(lambda batch: (0, batch)).with_output_types(tuple[int, Any])
            | beam.GroupByKey()
            | beam.Map(
                lambda group, *where: _call(_store, group[1], *where), self._key, self._state
            )
        )


def _discover(batch: list[Any], job: Job) -> Any:
    return _call(records.discover, job, batch)


class _RewriteFn(beam.DoFn):
    def __init__(self, job: Job) -> None:
        self._job = job

    def process(self, record: Any, known: list[bytes]) -> Iterator[Any]:
        (result,), rows = _call(records.rewrite, self._job, [record], next(iter(known), None))
        if isinstance(result, Reject):
            yield beam.pvalue.TaggedOutput("rejects", result)
        else:
            yield result
            yield from (beam.pvalue.TaggedOutput("mapping", row) for row in rows)


def _by_token(row: Any) -> tuple[str, Any]:
    return row.token if row.slug else row.type + row.hash, row


def _one_row(rows: Iterable[Any]) -> Any:
    best, *others = sorted(rows, key=lambda row: (not row.canonical, row.original))
    if any(row.hash != best.hash for row in others):
        raise collision(best.token, "in this job")
    return best


def _store(batches: Iterable[list[MappingRow]], key: KeyRef, state: Path) -> None:
    with State(state, load_key(key)).vault() as vault:
        vault.merge(map(to_table, batches))
