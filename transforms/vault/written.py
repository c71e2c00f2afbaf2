"""What one run or one `Veil` wrote, by the text that it wrote."""

import sqlite3
import weakref
from typing import Any, NamedTuple

from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import Spelling, open_spelling

_COLUMNS = ("token", "type", "slug", "hash", "original")


class Meaning(NamedTuple):
    """One value that a written text stands for."""

    type: str
    hash: str
    spellings: list[Spelling]


class Written:
    """In a database without a name, since a run's table may not fit in memory."""

    def __init__(self, key: Key) -> None:
        self._key = key
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute(
            """CREATE TABLE written (token, type, slug, hash, original, in_file,
            PRIMARY KEY (token, type, original)) WITHOUT ROWID"""
        )

    def add(self, table: Any, *, in_file: bool = False) -> None:
        """The spellings of the file that is being revealed overrule those of the run."""
        rows = zip(*(table[name].to_pylist() for name in _COLUMNS), strict=True)
        with self._db:
            self._db.executemany(
                f"INSERT OR REPLACE INTO written VALUES (?, ?, ?, ?, ?, {in_file:d})", rows
            )

    def look_alikes(self) -> dict[str, str]:
        """The texts that are not tokens, with their types."""
        query = "SELECT token, min(type) FROM written WHERE token < '[' OR token >= '\\' GROUP BY 1"
        return dict(self._db.execute(query))

    def __contains__(self, text: str) -> bool:
        query = "SELECT 1 FROM written WHERE token = ?"
        return self._db.execute(query, [text]).fetchone() is not None

    def meaning(self, text: str) -> Meaning | None:
        """None unless it stands for exactly one value."""
        query = "SELECT type, slug, hash, original, in_file FROM written WHERE token = ?"
        rows = self._db.execute(query, [text]).fetchall()
        if len({row[2] for row in rows}) != 1 or not all(row[1] for row in rows):
            return None
        rows = [row for row in rows if row[4]] or rows
        kind, _, digest, _, _ = rows[0]
        return Meaning(kind, digest, [open_spelling(self._key, row[3], digest) for row in rows])
