"""What a job has learnt, in partitions, so that no worker has to hold all of its names."""

import pickle
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ...schemas.errors import RunFailed
from ..detect.occurrence import Words, checksum, filing_words
from ..io.sealed import Sealed
from ..io.workspace import Workspace
from ..vault.names import Filed
from .known import Known

NAMES_IN_MEMORY = 100_000
"""A job with more gives each unit only the names that could occur in it."""

_WORDS_PER_QUERY = 900
_UNDER = "SELECT entry FROM words JOIN entries USING (id) WHERE word IN ({})"

Index = list[tuple[list[int], bytes]]
"""For each name, the words that it is filed under, and its pickled entry."""


class Partition(NamedTuple):
    """Some of the names. The workspace holds them, if the job has one."""

    number: int
    size: int
    digest: str
    held: Sealed[Known] | Workspace

    @classmethod
    def of(
        cls, number: int, sealed: Sealed[Known], size: int, space: Workspace | None
    ) -> "Partition":
        if space:
            (space / f"job/known-{number}").write(sealed.data)
        return cls(number, size, sealed.digest(), space or sealed)

    def open(self) -> Known:
        known: Known = self.held.open() if isinstance(self.held, Sealed) else self._load("")
        return known

    def save_index(self, known: Known) -> None:
        words = filing_words([name for name, _ in known.names])
        entries = (pickle.dumps(known.entry_of(name), 5) for name in known.names)
        self._save(".index", list(zip(words, entries, strict=True)))

    def save_filed(self, rows: list[Filed] | None) -> None:
        self._save(".filed", rows)

    def filed(self) -> list[Filed] | None:
        """The rows for the vault's index of names, if a worker has made them."""
        held = self.held
        return held.load(f"job/known-{self.number}.filed") if isinstance(held, Workspace) else None

    def _save(self, suffix: str, value: object) -> None:
        assert isinstance(self.held, Workspace)
        self.held.save(f"job/known-{self.number}{suffix}", value)

    def _load(self, suffix: str) -> Any:
        assert isinstance(self.held, Workspace)
        if (value := self.held.load(f"job/known-{self.number}{suffix}")) is None:
            raise RunFailed(f"A result is missing in {self.held.folder}. Do all workers share it?")
        return value


class Learned(NamedTuple):
    """It is small, and goes to every worker."""

    partitions: tuple[Partition, ...] = ()

    @property
    def is_large(self) -> bool:
        indexed = len(self.partitions) > 1 and isinstance(self.partitions[0].held, Workspace)
        return indexed and sum(partition.size for partition in self.partitions) > NAMES_IN_MEMORY

    def digest(self) -> list[str]:
        return [partition.digest for partition in self.partitions]

    def each(self) -> Iterator[Known]:
        return (partition.open() for partition in self.partitions)

    def to_store(self) -> Iterator[tuple[Known, list[Filed] | None]]:
        return ((partition.open(), partition.filed()) for partition in self.partitions)

    def whole(self) -> Known:
        return _whole(self)

    def among(self, words: Words) -> Known:
        """For a large one: all that can change the output for a text with these words."""
        asked, entries = [checksum(""), *words.tolist()], set[tuple[bytes]]()
        for at in range(0, len(asked), _WORDS_PER_QUERY):
            some = asked[at : at + _WORDS_PER_QUERY]
            entries.update(_on_disk(self).execute(_UNDER.format(",".join("?" * len(some))), some))
        return Known.of_entries(pickle.loads(entry) for (entry,) in entries)


@lru_cache(maxsize=1)
def _whole(learned: Learned) -> Known:
    """Once for all of a worker's batches."""
    return Known.joined(list(learned.each()))


@lru_cache(maxsize=1)
def _on_disk(learned: Learned) -> sqlite3.Connection:
    """The file has no name, so even a crash leaves nothing of it."""
    db, first = sqlite3.connect("", check_same_thread=False), 0
    db.execute("PRAGMA journal_mode = OFF")
    db.execute("CREATE TABLE entries (id INTEGER PRIMARY KEY, entry BLOB)")
    db.execute("CREATE TABLE words (word INTEGER, id INTEGER)")
    with db:
        for partition in learned.partitions:
            index: Index = partition._load(".index")
            numbered = list(enumerate(index, first))
            db.executemany("INSERT INTO entries VALUES (?, ?)", ((n, e) for n, (_, e) in numbered))
            filed = ((word, n) for n, (words, _) in numbered for word in words)
            db.executemany("INSERT INTO words VALUES (?, ?)", filed)
            first += len(index)
        db.execute("CREATE INDEX by_word ON words (word, id)")
    return db
