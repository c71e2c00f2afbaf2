"""The SQLite vault: every pseudonym made under one key, with its original encrypted."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow.compute as pc

from ...schemas.entities import entity_type
from ...schemas.errors import RunFailed, UsageError
from ...schemas.records import MappingRow
from ..detect.known import choose_names, for_later_runs
from ..detect.names import Name, names_from_values
from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import NO_VALUE, Pseudonymizer, open_spelling
from .entries import Entries, timestamp
from .forgotten import TABLE as FORGOTTEN_TABLE
from .forgotten import Forgotten, Suppression
from .mapping import collision, without_forgotten
from .names import TABLES as NAME_TABLES
from .names import NameIndex
from .review import TABLE as REVIEW_TABLE
from .review import Review
from .written import Meaning

FORMAT_VERSION = 2
_LOCK_WAIT_SECONDS = 600
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)

_VERSION_1 = (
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
    # A pseudonym keeps only its latest slug, but tokens of earlier lengths must still be revealed.
    "CREATE TABLE slug_lengths (length INTEGER PRIMARY KEY)",
    # The parts of surrogates, under keyed digests of what they stand for.
    "CREATE TABLE atoms (digest TEXT PRIMARY KEY, text TEXT NOT NULL UNIQUE) WITHOUT ROWID",
    REVIEW_TABLE,
)
_VERSION_2 = (
    *NAME_TABLES,
    # Tells which of a value's types came first, where `first_seen` is the same second.
    "ALTER TABLE pseudonyms ADD COLUMN added_ns INTEGER NOT NULL DEFAULT 0",
    # Each spelling but the hashed one, so that a defanged link is not revealed as a live one.
    """CREATE TABLE spellings (
        hash TEXT NOT NULL, type TEXT NOT NULL, original BLOB NOT NULL,
        PRIMARY KEY (hash, type, original)) WITHOUT ROWID""",
    "INSERT INTO spellings SELECT hash, type, original FROM pseudonyms WHERE NOT canonical",
    FORGOTTEN_TABLE,
)
_UPSERT = """
    INSERT INTO pseudonyms SELECT *, ?1, ?1, ?2 FROM (VALUES {rows}) WHERE true
    ON CONFLICT (hash, type) DO UPDATE SET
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
    SELECT hash, type FROM pseudonyms
    WHERE hash >= ?1 AND hash < ?1 || 'g' AND type = coalesce(?2, type) AND slug != ''
    GROUP BY hash LIMIT 2"""
_SPELLINGS = """
    SELECT original FROM pseudonyms WHERE hash = ?1 AND type = ?2
    UNION SELECT original FROM spellings WHERE hash = ?1 AND type = ?2"""
_SWAPPED = """
    SELECT type, text, hash, original FROM stand_ins JOIN pseudonyms USING (hash, type)
    WHERE type IN ('PORT', 'CVE_ID', 'CPE_STRING', 'OID')
        OR (type = 'URL' AND text GLOB '*:[0-9]*')"""
_LOOK_ALIKES = """
    SELECT type, text, slug, hash, original FROM stand_ins JOIN pseudonyms USING (hash, type)"""
_USES = "SELECT type, original, first_seen, added_ns FROM pseudonyms WHERE hash = ?"


class Use(NamedTuple):
    """A value under one type."""

    since: tuple[str, int]
    type: str
    value: str


class Vault:
    """Without a path it has no name on disk, and ends when it is closed.

    `run_names` gives the known names of the runs so far, which version 1 had in no index.
    """

    def __init__(
        self, path: Path | None, key: Key, run_names: Callable[[], Iterable[Name]] = tuple
    ) -> None:
        self._path = path
        self._key = key
        if path and not path.exists():
            path.touch(mode=0o600)
        self._db = sqlite3.connect(
            path or "", _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.names = NameIndex(self._db, key)
        self.forgotten = Forgotten(self._db, key)
        with self._errors():
            # Takes effect when the file is new. Large pages fill with fewer splits and writes.
            self._db.execute("PRAGMA page_size = 16384")
            self._db.execute("PRAGMA secure_delete = ON")
            if self._version() < FORMAT_VERSION:
                self._migrate(run_names)

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise UsageError(f"{self._path} is from a newer scanveil. Upgrade to open it.")
        if version and (self._key.fingerprint,) not in self._db.execute("SELECT * FROM about"):
            raise UsageError(f"Wrong key: {self._path} was made with another one.")
        return version

    def _migrate(self, run_names: Callable[[], Iterable[Name]]) -> None:
        with self.transaction():
            version = self._version()  # Another process may have done it meanwhile.
            if version < 1:
                for statement in _VERSION_1:
                    self._db.execute(statement)
                self._db.execute("INSERT INTO about VALUES (?)", [self._key.fingerprint])
            if version < 2:
                for statement in _VERSION_2:
                    self._db.execute(statement)
                self.names.add(of_runs := list(run_names()))
                texts = {name.text.lower() for name in of_runs}
                self.add_names_of(
                    (entry.type, entry.value)
                    for entry in Entries(self._db, self._key)
                    if (entry.type == "URL" or entity_type(entry.type).spreads)
                    and entry.value.lower() not in texts
                )
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if self._path and error.sqlite_errorcode & 0xFF in _CANNOT_WRITE:
                refuse_read_only(self._path.parent)
            raise RunFailed(f"Cannot use the vault {self._path}: {error}.") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another is a part of that."""
        if self._db.in_transaction:
            yield
            return
        with self._errors():
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM pseudonyms LIMIT 1").fetchone()

    def merge(self, batches: Iterable[Any]) -> None:
        """Adds a mapping table, less what was forgotten. Nothing, if a token would be ambiguous."""
        now = (timestamp(), time.time_ns())
        with self.transaction():
            suppression = Suppression(self.forgotten)
            had_rows = not self.is_empty()
            for batch in without_forgotten(batches, self._key, suppression):
                batch = batch.filter(pc.not_equal(batch["hash"], NO_VALUE))
                names = ("hash", "type", "slug", "original", "canonical")
                columns = [batch[name].to_numpy(zero_copy_only=False).tolist() for name in names]
                for statement, values in _in_groups(_COLLISION, columns[:3]) if had_rows else ():
                    if clash := self._db.execute(statement, values).fetchone():
                        raise collision("[{}_{}]".format(*clash), "in this run and an earlier one")
                for statement, values in _in_groups(_UPSERT, columns):
                    self._db.execute(statement, [*now, *values])
                others = batch.filter(pc.invert(batch["canonical"]))
                self._db.executemany(
                    "INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)",
                    zip(
                        *(others[n].to_pylist() for n in ("hash", "type", "original")), strict=True
                    ),
                )
                for length in pc.unique(pc.utf8_length(batch["slug"])).to_pylist():
                    self._db.execute("INSERT OR IGNORE INTO slug_lengths VALUES (?)", [length])
                bare = batch.filter(
                    pc.and_not(pc.not_equal(batch["slug"], ""), pc.starts_with(batch["token"], "["))
                )
                self._db.executemany(
                    "INSERT OR IGNORE INTO stand_ins VALUES (:token, :hash, :type)",
                    bare.to_pylist(),
                )

    def add_names(self, names: Iterable[Name]) -> None:
        """A new form of something forgotten joins the suppression list, not the index."""
        stored, listed = Suppression(self.forgotten).split(list(names))
        self.forgotten.add(map(self.forgotten.form, listed))
        self.names.add(stored)

    def add_names_of(self, values: Iterable[tuple[str, str]]) -> None:
        """For values, given with their types, that came without the names of a run."""
        found = set(names_from_values(values))
        self.add_names(for_later_runs(choose_names(found, ("en",)), found))

    def uses(self, hashes: Collection[str]) -> Iterator[Use]:
        for digest in hashes:
            for kind, sealed, *when in self._db.execute(_USES, [digest]):
                yield Use(tuple(when), kind, open_spelling(self._key, sealed, digest).value)

    def slug_lengths(self) -> set[int]:
        return {length for (length,) in self._db.execute("SELECT length FROM slug_lengths")}

    def atoms(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT digest, text FROM atoms"))

    def swapped(self) -> dict[tuple[str, str], str]:
        """The surrogates that earlier releases gave to public knowledge, by type and value."""
        usual = Pseudonymizer(self._key, slug_length=64, exact_values=False)
        return {
            (kind, value): text
            for kind, text, digest, sealed in self._db.execute(_SWAPPED)
            for value in [open_spelling(self._key, sealed, digest).value]
            if usual.substitute(kind, value, value, text).hash == digest
        }

    def add_atoms(self, allotted: Mapping[str, str]) -> None:
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO atoms VALUES (?, ?)", allotted.items())
            if not allotted.keys() <= self.atoms().keys():
                raise RunFailed(
                    "A run beside this one took some of the same surrogates. Run it again."
                )

    def merge_atoms(self, others: Mapping[str, str]) -> int:
        """Counts those that this vault has given another text, or whose text another atom has."""
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO atoms VALUES (?, ?)", others.items())
            differing = dict(others.items() - self.atoms().items())
            # The other's output has these texts, so no later run may give them another meaning.
            reserved = ((self._key.digest(text.encode()), text) for text in differing.values())
            self._db.executemany("INSERT OR IGNORE INTO atoms VALUES (?, ?)", reserved)
        return len(differing)

    @contextmanager
    def review(self) -> Iterator[Review]:
        with self.transaction():
            yield Review(self._db, self._key)

    @contextmanager
    def entries(self) -> Iterator[Entries]:
        with self.transaction():
            yield Entries(self._db, self._key)

    def back_up(self, path: Path) -> None:
        with self._errors(), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def compact(self) -> None:
        """Rewrites the file, so that no page keeps a copy of what was deleted."""
        self._db.execute("VACUUM")

    def meaning(self, entity_type: str | None, slug: str) -> Meaning | None:
        """The value behind a token of any length, if exactly one fits. None is any type."""
        rows = self._db.execute(_WITH_PREFIX, (slug, entity_type)).fetchall()
        if len(rows) != 1:
            return None
        digest, kind = rows[0]
        found = self._db.execute(_SPELLINGS, (digest, kind))
        return Meaning(kind, digest, [open_spelling(self._key, s, digest) for (s,) in found])

    def has(self, entity_type: str, slug: str) -> bool:
        return self._db.execute(_WITH_PREFIX, (slug, entity_type)).fetchone() is not None

    def look_alike_rows(self) -> list[MappingRow]:
        return [MappingRow._make((*row, True)) for row in self._db.execute(_LOOK_ALIKES)]

    def look_alikes(self) -> dict[str, str]:
        """All that any run wrote in place of a token, with their types."""
        return dict(self._db.execute("SELECT text, min(type) FROM stand_ins GROUP BY text"))


def refuse_read_only(folder: Path) -> None:
    """SQLite's and the system's own errors do not say what is wrong, or where."""
    existing = next(filter(os.path.exists, (folder, *folder.parents)))
    inside = (folder / name for name in ("vault.sqlite", "audit.jsonl", "lock", "runs"))
    for path in (existing, *filter(os.path.exists, inside)):
        if not os.access(path, os.W_OK):
            read_only = os.statvfs(path).f_flag & os.ST_RDONLY
            cause = "is on a read-only file system" if read_only else "is read-only for this user"
            raise UsageError(
                f"Cannot write in the state folder: {path} {cause}. Make it writable, or give "
                "a copy of the folder with --state."
            ) from None


def _in_groups(statement: str, columns: list[list[Any]]) -> Iterator[tuple[str, list[Any]]]:
    width = len(columns)
    values = list(chain.from_iterable(zip(*columns, strict=True)))
    for at in range(0, len(values), width * _ROWS_PER_STATEMENT):
        group = values[at : at + width * _ROWS_PER_STATEMENT]
        yield (
            statement.format(rows=",".join([f"({','.join('?' * width)})"] * (len(group) // width))),
            group,
        )
