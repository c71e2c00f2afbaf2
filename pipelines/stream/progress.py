"""How far a stream has come. It is in the state folder, encrypted, and outlasts an upgrade."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key
from ...transforms.stream.growth import Published

_VERSION = b"scanveil stream progress 1\n"


class Arrived(NamedTuple):
    sources: list[tuple[str, Source]]
    """Each with its lane."""
    is_full: bool
    """Whether more is waiting, so that the round need not."""


class Planned(NamedTuple):
    """An item, so that after a crash it is done again with the same bounds and name."""

    name: str
    lane: str
    """A partition, or the digest of a file's path."""
    start: int
    end: int
    """For a file, these are its size and its time."""


class Progress:
    def __init__(self, file: Location, key: Key) -> None:
        self._file, self._key = file, key
        self.count = 0
        self.done: dict[str, tuple[int, int]] = {}
        """The bounds of each lane's last item."""
        self.published: dict[str, Published] = {}
        """For the lanes of files."""
        self.pending: list[Planned] = []
        if file.exists():
            if not (stored := file.read()).startswith(_VERSION):
                raise UsageError(f"{file} is from a newer scanveil. Upgrade to go on from it.")
            opened = key.unseal(stored[len(_VERSION) :], _VERSION)
            self.count, done, published, pending = json.loads(opened)
            self.published = {lane: Published(*row) for lane, row in published.items()}
            self.done = {lane: (start, end) for lane, (start, end) in done.items()}
            self.pending = list(map(Planned._make, pending))

    def plan(self, items: Iterable[Planned]) -> None:
        self.pending = list(items)
        self._save()

    def finish(self, finished: Mapping[str, Published | None]) -> None:
        """By the items' names."""
        self.published |= {p.lane: done for p in self.pending if (done := finished.get(p.name))}
        self.done |= {p.lane: (p.start, p.end) for p in self.pending if p.name in finished}
        self.plan(item for item in self.pending if item.name not in finished)

    def _save(self) -> None:
        sealed = self._key.seal(
            json.dumps([self.count, self.done, self.published, self.pending]).encode(), _VERSION
        )
        self._file.write(_VERSION + sealed, durable=True, private=True)
