"""The SQLite vault: every pseudonym made under one key, with its original encrypted."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pyarrow.compute as pc

from ...schemas.errors import RunFailed, UsageError
from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import open_original
from .entries import Entries, timestamp
from .mapping import collision
from .review import TABLE as REVIEW_TABLE
from .review import Review

FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 600

_TABLES = (
    "CREATE TABLE about (key_fingerprint TEXT NOT NULL)",
    """CREATE TABLE pseudonyms (
        hash TEXT NOT NULL, type TEXT NOT NULL, slug TEXT NOT NULL,
        original BLOB NOT NULL, canonical INTEGER NOT NULL,
        first_seen TEXT NOT NULL, last_seen TEXT NOT NULL,
        PRIMARY KEY (hash, type)) WITHOUT ROWID""",
    # Replacements that do not show their hash, such as prefix-preserving addresses.
    """CREATE TABLE stand_ins (
        text TEXT NOT NULL, hash TEXT NOT NULL, type TEXT NOT NULL,
        PRIMARY KEY (text, hash, type)) WITHOUT ROWID""",
    # A pseudonym keeps only its latest slug, and tokens of all these lengths are out there.
    "CREATE TABLE slug_lengths (length INTEGER PRIMARY KEY)",
    # The parts of surrogates, under keyed digests of what they stand for.
    "CREATE TABLE atoms (digest TEXT PRIMARY KEY, text TEXT NOT NULL UNIQUE) WITHOUT ROWID",
    REVIEW_TABLE,
)
_UPSERT = """
    INSERT INTO pseudonyms SELECT *, ?1, ?1 FROM (VALUES {rows}) WHERE true
    ON CONFLICT DO UPDATE SET
        last_seen = excluded.last_seen,
        slug = iif(excluded.slug = '', slug, excluded.slug),
        original = iif(excluded.canonical > canonical, excluded.original, original),
        canonical = max(excluded.canonical, canonical)"""
_COLLISION = """
    SELECT column2, column3 FROM (VALUES {rows}) JOIN pseudonyms
    ON hash >= column3 AND hash < column3 || 'g' AND type = column2
    WHERE column3 != '' AND slug = column3 AND hash != column1 LIMIT 1"""
# A statement for each row would spend most of its time outside SQLite.
_ROWS_PER_STATEMENT = 190
_WITH_PREFIX = """
    SELECT hash, original, slug FROM pseudonyms
    WHERE hash >= ?1 AND hash < ?1 || 'g' AND type = coalesce(?2, type) GROUP BY hash"""


class Vault:
    def __init__(self, path: Path, key: Key) -> None:
        self._path = path
        self._key = key
        path.touch(mode=0o600)
        self._db = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        # Takes effect when the file is new. Large pages fill with fewer splits and writes.
        self._db.execute("PRAGMA page_size = 16384")
        self._db.execute("PRAGMA secure_delete = ON")
        with self.transaction():
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                for table in _TABLES:
                    self._db.execute(table)
                self._db.execute("INSERT INTO about VALUES (?)", [key.fingerprint])
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            elif version > FORMAT_VERSION:
                raise UsageError(f"{path} is from a newer scanveil. Upgrade to open it.")
            if self._db.execute("SELECT * FROM about").fetchone() != (key.fingerprint,):
                raise UsageError(f"Wrong key: {path} was made with another one.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield
        except sqlite3.Error as error:
            raise RunFailed(f"Cannot use the vault {self._path}: {error}.") from None

    def merge(self, batches: Iterable[Any]) -> None:
        """Adds a run's mapping table: all of it, or nothing if a token would be ambiguous."""
        now = timestamp()
        with self.transaction():
            had_rows = self._db.execute("SELECT 1 FROM pseudonyms LIMIT 1").fetchone()
            for batch in batches:
                names = ("hash", "type", "slug", "original", "canonical")
                columns = [batch[name].to_numpy(zero_copy_only=False).tolist() for name in names]
                for statement, values in _in_groups(_COLLISION, columns[:3]) if had_rows else ():
                    if clash := self._db.execute(statement, values).fetchone():
                        raise collision("[{}_{}]".format(*clash), "in this run and an earlier one")
                for statement, values in _in_groups(_UPSERT, columns):
                    self._db.execute(statement, [now, *values])
                for length in pc.unique(pc.utf8_length(batch["slug"])).to_pylist():
                    self._db.execute("INSERT OR IGNORE INTO slug_lengths VALUES (?)", [length])
                bare = batch.filter(
                    pc.and_not(pc.not_equal(batch["slug"], ""), pc.starts_with(batch["token"], "["))
                )
                self._db.executemany(
                    "INSERT OR IGNORE INTO stand_ins VALUES (:token, :hash, :type)",
                    bare.to_pylist(),
                )

    def slug_lengths(self) -> set[int]:
        return {length for (length,) in self._db.execute("SELECT length FROM slug_lengths")}

    def atoms(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT digest, text FROM atoms"))

    def add_atoms(self, allotted: Mapping[str, str]) -> None:
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO atoms VALUES (?, ?)", allotted.items())
            if not allotted.items() <= self.atoms().items():
                raise RunFailed(
                    "A run beside this one took some of the same surrogates. Run it again."
                )

    @contextmanager
    def review(self) -> Iterator[Review]:
        with self.transaction():
            yield Review(self._db, self._key)

    @contextmanager
    def entries(self) -> Iterator[Entries]:
        with self.transaction():
            yield Entries(self._db, self._key)

    def compact(self) -> None:
        """Rewrites the file, so that no page keeps a copy of what was deleted."""
        self._db.execute("VACUUM")

    def original(self, entity_type: str | None, slug: str) -> str | None:
        """The value behind a token of any length, if exactly one fits. None is any type."""
        rows = self._db.execute(_WITH_PREFIX, (slug, entity_type)).fetchall()
        if len(rows) > 1:
            rows = [row for row in rows if row[2] == slug]
        return open_original(self._key, rows[0][1], rows[0][0]) if len(rows) == 1 else None

    def stand_ins(self) -> Iterator[tuple[str, str, str]]:
        """Each stand-in that has one original, with that and its type."""
        for text, digest, sealed, kind in self._db.execute(
            """SELECT text, hash, original, min(type)
            FROM stand_ins JOIN pseudonyms USING (hash, type)
            GROUP BY text HAVING count(DISTINCT hash) = 1"""
        ):
            yield text, open_original(self._key, sealed, digest), kind


def _in_groups(statement: str, columns: list[list[Any]]) -> Iterator[tuple[str, list[Any]]]:
    width = len(columns)
    values = list(chain.from_iterable(zip(*columns, strict=True)))
    for at in range(0, len(values), width * _ROWS_PER_STATEMENT):
        group = values[at : at + width * _ROWS_PER_STATEMENT]
        yield (
            statement.format(rows=",".join([f"({','.join('?' * width)})"] * (len(group) // width))),
            group,
        )
