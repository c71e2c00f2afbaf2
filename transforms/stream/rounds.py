"""What the driver and the workers of a stream leave for each other in the workspace.

A round is what has arrived since the last one. Each step's result appears whole, so a round that
Flink replays from a checkpoint finds its work done, and only teaches its names again.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ...schemas.records import Reject, Tally
from ...schemas.suspects import Suspect
from ..engine.known import Known
from ..io.kafka_client import Topic
from ..io.sources import Source
from ..io.storage import Location
from ..io.workspace import Workspace
from .growth import Published

Stage = Literal["batch", "names", "out", "result", "stored", "done"]


class Output(NamedTuple):
    target: Topic | Location
    form: Literal["jsonl", "parquet"]


class Item(NamedTuple):
    """A file, or a range of one partition."""

    name: str
    """When it was planned, and its number. It starts the name of its output."""
    source: Source
    earlier: Sequence[Published] = ()
    """What a file may start with."""


class Result(NamedTuple):
    name: str
    """That of its output. Empty if it has none."""
    mapping: list[Location]
    known: Known
    suspects: Sequence[Suspect]
    tally: Tally
    rejects: list[Reject]
    size: int
    published: Published | None = None


class Slot(NamedTuple):
    """An item's files."""

    space: Workspace
    round: int
    number: int

    def __truediv__(self, name: str) -> Location:
        return self.space / self._name(name)

    def _name(self, name: str) -> str:
        return f"job/round-{self.round}/{self.number}.{name}"

    def item(self) -> Item:
        item: Item = self.space.load(self._name("item"))
        return item

    def load(self, stage: Stage) -> Any:
        return self.space.load(self._name(stage))

    def save(self, stage: Stage | Literal["item"], value: object) -> None:
        self.space.save(self._name(stage), value)


def folder_of(space: Workspace, number: int) -> Location:
    return space / f"job/round-{number}"


def begin(space: Workspace, number: int, items: Sequence[Item]) -> list[Slot]:
    folder_of(space, number).make_folder()
    slots = [Slot(space, number, at) for at in range(len(items))]
    for slot, item in zip(slots, items, strict=True):
        slot.save("item", item)
    space.save(f"job/round-{number}/plan", len(items))
    return slots


def slots_of(space: Workspace, number: int) -> list[Slot] | None:
    """None until the round has begun."""
    count = space.load(f"job/round-{number}/plan")
    return None if count is None else [Slot(space, number, at) for at in range(count)]
