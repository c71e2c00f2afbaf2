"""The vault's table of findings for an operator to review."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ..pseudonyms.keys import Key

TABLE = "CREATE TABLE review (id TEXT PRIMARY KEY, decided INTEGER NOT NULL, item BLOB NOT NULL)"

_CONTEXT = b"review item, version 1"


class Item(NamedTuple):
    text: str
    type: str
    context: str = ""
    decision: Literal["", "replace", "keep"] = ""
    substitute: str = ""


class Review:
    """Each item is encrypted whole. Use it inside one of the vault's transactions."""

    def __init__(self, db: sqlite3.Connection, key: Key) -> None:
        self._db = db
        self._key = key

    def id_of(self, text: str) -> str:
        return self._key.digest(f"review {text.lower()}".encode())[:12]

    def put(self, items: Iterable[Item]) -> None:
        """An undecided item never takes the place of one that is there."""
        for item in items:
            sealed = self._key.seal(json.dumps(item).encode(), _CONTEXT)
            how = "REPLACE" if item.decision else "IGNORE"
            row = (self.id_of(item.text), bool(item.decision), sealed)
            self._db.execute(f"INSERT OR {how} INTO review VALUES (?, ?, ?)", row)

    def remove(self, text: str) -> int:
        return self._db.execute("DELETE FROM review WHERE id = ?", [self.id_of(text)]).rowcount

    def items(self, *, decided: bool | None = None) -> Iterator[Item]:
        query = "SELECT item FROM review WHERE ?1 IS NULL OR decided = ?1"
        for (sealed,) in self._db.execute(query, [decided]).fetchall():
            yield Item(*json.loads(self._key.unseal(sealed, _CONTEXT)))
