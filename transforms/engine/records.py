"""The steps over a batch of records, on a runner."""

from typing import NamedTuple

from ...schemas.records import MappingRow, Tally
from ..detect.memo import Memo
from ..io.sealed import Sealed
from ..pseudonyms.keys import KeyRef
from ..vault.mapping import distinct, refuse_collisions, to_table
from .batches import Records
from .engine import Discovery, Engine, Faults, Survey
from .known import Known
from .learned import Learned
from .learning import BatchNames, batch_names
from .memory import Answered, known_for
from .passes.base import new_memo


class TimedRecords(NamedTuple):
    records: Records
    micros: list[int]
    """Each record's timestamp."""


Waiting = Sealed[tuple[TimedRecords, Faults, Memo]]


class Discovered(NamedTuple):
    batch: Waiting
    found_names: BatchNames


class Edited(NamedTuple):
    batch: TimedRecords
    """With the edited records in it."""
    rows: set[MappingRow]
    tally: Tally
    known: Sealed[Known] | None = None
    """In a stream, where each batch has its own."""


def discover(engine: Engine, batch: TimedRecords, key: KeyRef) -> Discovered:
    discovery = engine.discover(batch.records, memo := new_memo())
    waiting = Sealed(key, (batch, discovery.faults, memo))
    return Discovered(waiting, batch_names(engine, key, discovery))


def survey(engine: Engine, waiting: Waiting, learned: Learned) -> Sealed[Survey]:
    batch, faults, memo = waiting.open()
    return Sealed(waiting.key, engine.survey(batch.records, learned.whole(), faults, memo))


def rewrite(engine: Engine, waiting: Waiting, learned: Learned) -> Edited:
    batch, _, memo = waiting.open()
    return _edited(engine, batch, learned.whole(), memo)


def discover_in_stream(
    engine: Engine, batch: TimedRecords, key: KeyRef
) -> tuple[Waiting, Sealed[Discovery]]:
    discovery = engine.discover(batch.records, memo := new_memo(), words=True)
    return Sealed(key, (batch, discovery.faults, memo)), Sealed(key, discovery)


def rewrite_in_stream(engine: Engine, answered: Answered[Waiting]) -> Edited:
    batch, faults, memo = answered.batch.open()
    known = known_for(engine, answered, batch.records, faults, memo)
    edited = _edited(engine, batch, known, memo)
    refuse_collisions(distinct(to_table(list(edited.rows))))
    return edited._replace(known=Sealed(answered.batch.key, known))


def store(engine: Engine, edited: Edited) -> None:
    if edited.known and edited.rows:
        engine.store([distinct(to_table(list(edited.rows)))], [(edited.known.open(), None)])


def _edited(engine: Engine, batch: TimedRecords, known: Known, memo: Memo) -> Edited:
    rewritten = engine.rewrite(batch.records, known, Faults(), memo)
    batch.records.values = list(map(rewritten.output.get, range(len(batch.micros))))
    return Edited(batch, rewritten.rows, rewritten.tally)
