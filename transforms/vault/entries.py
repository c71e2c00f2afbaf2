"""The vault's pseudonyms one by one, for administration. A run adds its own in bulk."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import Spelling, open_spelling, seal_spelling, token_of

_ALL = """
    SELECT type, slug, hash, original, canonical, first_seen, last_seen FROM pseudonyms"""
_PUT = """
    INSERT INTO pseudonyms VALUES (?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (hash, type) DO UPDATE SET
        slug = iif(slug = '', excluded.slug, slug),
        first_seen = min(first_seen, excluded.first_seen),
        last_seen = max(last_seen, excluded.last_seen)"""
_MERGE = """
    INSERT INTO pseudonyms VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (hash, type) DO UPDATE SET
        slug = iif(slug = '', excluded.slug, slug),
        original = iif(excluded.canonical > canonical, excluded.original, original),
        canonical = max(excluded.canonical, canonical),
        added_ns = iif(
            (excluded.first_seen, excluded.added_ns) < (first_seen, added_ns),
            excluded.added_ns, added_ns),
        first_seen = min(first_seen, excluded.first_seen),
        last_seen = max(last_seen, excluded.last_seen)"""
_AMBIGUOUS = """
    SELECT count(*) FROM
    (SELECT 1 FROM pseudonyms WHERE slug != '' GROUP BY type, slug HAVING count(*) > 1)"""
_BY_TYPE = """
    SELECT type, count(*), min(first_seen), max(last_seen) FROM pseudonyms
    GROUP BY type ORDER BY 2 DESC, 1"""


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Entry(NamedTuple):
    type: str
    slug: str
    hash: str
    original: str
    value: str
    """The original without its disguise."""
    canonical: bool
    first_seen: str
    last_seen: str
    stand_ins: tuple[str, ...] = ()
    """What was written for it that does not show its hash."""

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.stand_ins or (token_of(self.type, self.slug),)


class TypeCount(NamedTuple):
    type: str
    values: int
    first_seen: str
    last_seen: str


class Entries:
    """Use it inside one of the vault's transactions."""

    def __init__(self, db: sqlite3.Connection, key: Key) -> None:
        self._db = db
        self._key = key

    def __iter__(self) -> Iterator[Entry]:
        texts: dict[tuple[str, str], tuple[str, ...]] = {}
        for text, digest, kind in self._db.execute("SELECT text, hash, type FROM stand_ins"):
            texts[digest, kind] = (*texts.get((digest, kind), ()), text)
        for kind, slug, digest, sealed, canonical, first, last in self._db.execute(_ALL):
            spelt, value, *_ = open_spelling(self._key, sealed, digest)
            own = texts.get((digest, kind), ())
            yield Entry(kind, slug, digest, spelt, value, bool(canonical), first, last, own)

    def __len__(self) -> int:
        count: int = self._db.execute("SELECT count(*) FROM pseudonyms").fetchone()[0]
        return count

    def spellings(self, entry: Entry) -> list[Spelling]:
        """Those that were seen beside the hashed one."""
        query = "SELECT original FROM spellings WHERE hash = ? AND type = ?"
        found = self._db.execute(query, (entry.hash, entry.type))
        return [open_spelling(self._key, sealed, entry.hash) for (sealed,) in found]

    def put(self, entry: Entry, spellings: Iterable[Spelling] = ()) -> None:
        """One that is there already keeps its original, and widens its dates."""
        own = Spelling(entry.original, entry.value)
        sealed = seal_spelling(self._key, entry.hash, own)
        for spelling in [*spellings, *[own] * (not entry.canonical)]:
            row = (entry.hash, entry.type, seal_spelling(self._key, entry.hash, spelling))
            self._db.execute("INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)", row)
        times = (entry.first_seen, entry.last_seen)
        self._db.execute(
            _PUT, (entry.hash, entry.type, entry.slug, sealed, entry.canonical, *times)
        )
        self._db.execute("INSERT OR IGNORE INTO slug_lengths VALUES (?)", [len(entry.slug)])
        self._db.executemany(
            "INSERT OR IGNORE INTO stand_ins VALUES (?, ?, ?)",
            ((text, entry.hash, entry.type) for text in entry.stand_ins),
        )

    def add_all(self, other: "Entries") -> None:
        """Those of another vault of the same key. Each keeps the earlier of its first uses."""
        self._db.executemany(_MERGE, other._db.execute("SELECT * FROM pseudonyms"))
        for table, columns in (("spellings", 3), ("stand_ins", 3), ("slug_lengths", 1)):
            self._db.executemany(
                f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * columns)})",
                other._db.execute(f"SELECT * FROM {table}"),
            )

    def remove(self, hashes: Iterable[str]) -> None:
        for digest in hashes:
            for table in ("pseudonyms", "spellings", "stand_ins"):
                self._db.execute(f"DELETE FROM {table} WHERE hash = ?", [digest])

    def ambiguous(self) -> int:
        """How many tokens stand for more than one value."""
        count: int = self._db.execute(_AMBIGUOUS).fetchone()[0]
        return count

    def by_type(self) -> list[TypeCount]:
        return list(map(TypeCount._make, self._db.execute(_BY_TYPE)))
