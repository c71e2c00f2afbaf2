"""The two steps over a batch of records, on a runner."""

from typing import NamedTuple

from ...schemas.records import MappingRow, Tally
from ..detect.memo import Memo
from ..io.sealed import Sealed
from ..pseudonyms.keys import KeyRef
from .batches import Records
from .engine import Engine, Faults
from .known import Known
from .learning import BatchNames, batch_names, opened
from .passes.base import new_memo


class TimedRecords(NamedTuple):
    records: Records
    micros: list[int]
    """Each record's timestamp."""


class Discovered(NamedTuple):
    batch: Sealed[tuple[TimedRecords, Memo]]
    found_names: BatchNames


class Edited(NamedTuple):
    batch: TimedRecords
    """With the edited records in it."""
    rows: set[MappingRow]
    tally: Tally


def discover(engine: Engine, batch: TimedRecords, key: KeyRef) -> Discovered:
    discovery = engine.discover(batch.records, memo := new_memo())
    return Discovered(Sealed(key, (batch, memo)), batch_names(engine, key, discovery))


def rewrite(
    engine: Engine, sealed: Sealed[tuple[TimedRecords, Memo]], known: Sealed[Known]
) -> Edited:
    batch, memo = sealed.open()
    rewritten = engine.rewrite(batch.records, opened(known), Faults(), memo)
    batch.records.values = list(map(rewritten.output.get, range(len(batch.micros))))
    return Edited(batch, rewritten.rows, rewritten.tally)
