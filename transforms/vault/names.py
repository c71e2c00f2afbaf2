"""The vault's index of known names, from which every job starts.

A name is encrypted, and filed under a keyed digest of one of its words. A job asks for the words
of each batch, so it holds only the names that could occur in its inputs.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from ..detect.names import Name
from ..detect.occurrence import NAMES_CACHED, Occurrence, Words, checksum, filing_words
from ..pseudonyms.keys import Key

TABLES = (
    "CREATE TABLE names (id INTEGER PRIMARY KEY, name BLOB NOT NULL UNIQUE)",
    "CREATE TABLE name_words (word INTEGER, id INTEGER, PRIMARY KEY (word, id)) WITHOUT ROWID",
)

_CONTEXT = b"known name, version 1"
_FILED = "SELECT count(*) FROM (SELECT 1 FROM name_words WHERE word = ? LIMIT 32)"
_UNDER = "SELECT DISTINCT name FROM name_words JOIN names USING (id) WHERE word IN ({})"
_HAS = "SELECT 1 FROM names WHERE name = ?"
_WORDS_PER_QUERY = 900

Filed = tuple[bytes, list[int]]
"""An encrypted name, and the digests that it is filed under."""


class NameIndex:
    """Change it inside one of the vault's transactions."""

    def __init__(self, db: sqlite3.Connection, key: Key) -> None:
        self._db = db
        self._key = key
        # AES on single blocks is a keyed function that takes a whole array in one call.
        self._cipher = Cipher(algorithms.AES(key.subkey("name index")), modes.ECB())

    def __bool__(self) -> bool:
        return self._db.execute("SELECT 1 FROM names LIMIT 1").fetchone() is not None

    def last_id(self) -> int:
        """It grows with each new name."""
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM names").fetchone()[0])

    def __iter__(self) -> Iterator[Name]:
        return (_opened(self._key, row[0]) for row in self._db.execute("SELECT name FROM names"))

    def among(self, words: Words) -> set[Name]:
        """The names that could occur in a text with these words."""
        digests = self._digests([checksum(""), *words.tolist()])
        if self.last_id() < len(digests):
            filed = {word for (word,) in self._db.execute("SELECT word FROM name_words")}
            digests = list(filed.intersection(digests))
        rows: set[tuple[bytes]] = set()
        for at in range(0, len(digests), _WORDS_PER_QUERY):
            asked = digests[at : at + _WORDS_PER_QUERY]
            rows.update(self._db.execute(_UNDER.format(",".join("?" * len(asked))), asked))
        names = [_opened(self._key, sealed) for (sealed,) in rows]
        return {names[n] for n in Occurrence(names).among(words)}

    def add(self, names: Iterable[Name]) -> None:
        self.put(self.filed(names))

    def filed(self, names: Iterable[Name]) -> list[Filed]:
        """The rows for those that are new. This is most of the work, and it only reads."""
        sealed = {self._sealed(name): name for name in names}
        if had_names := bool(self):
            new = (s for s in sealed if not self._db.execute(_HAS, [s]).fetchone())
            sealed = {s: sealed[s] for s in new}
        words = filing_words(list(sealed.values()), self._crowd if had_names else None)
        digests = iter(self._digests([word for own in words for word in own]))
        return [(s, list(islice(digests, len(own)))) for s, own in zip(sealed, words, strict=True)]

    def put(self, rows: Iterable[Filed]) -> None:
        filed = []
        for sealed, digests in rows:
            added = self._db.execute("INSERT OR IGNORE INTO names (name) VALUES (?)", [sealed])
            filed += [(digest, added.lastrowid) for digest in digests] * added.rowcount
        self._db.executemany("INSERT OR IGNORE INTO name_words VALUES (?, ?)", sorted(filed))

    def _crowd(self, checksums: list[int]) -> Iterator[int]:
        return (self._db.execute(_FILED, [d]).fetchone()[0] for d in self._digests(checksums))

    def remove(self, names: Iterable[Name]) -> None:
        self._db.executemany("DELETE FROM names WHERE name = ?", [[self._sealed(n)] for n in names])
        self._db.execute("DELETE FROM name_words WHERE id NOT IN (SELECT id FROM names)")

    def _digests(self, checksums: list[int]) -> list[int]:
        blocks = np.zeros((len(checksums), 2), "<i8")
        blocks[:, 0] = checksums
        encrypted = self._cipher.encryptor().update(blocks.tobytes())
        digests: list[int] = np.frombuffer(encrypted, "<i8")[::2].tolist()
        return digests

    def _sealed(self, name: Name) -> bytes:
        return self._key.seal(json.dumps([name.text, name.type, name.inferred]).encode(), _CONTEXT)


@lru_cache(maxsize=NAMES_CACHED)
def _opened(key: Key, sealed: bytes) -> Name:
    return Name(*json.loads(key.unseal(sealed, _CONTEXT)))
