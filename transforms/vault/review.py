"""The vault's table of findings for an operator to review."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ..detect.names import Name
from ..pseudonyms.keys import Key
from .forgotten import Forgotten, Suppression

TABLE = "CREATE TABLE review (id TEXT PRIMARY KEY, decided INTEGER NOT NULL, item BLOB NOT NULL)"

_CONTEXT = b"review item, version 1"


class Item(NamedTuple):
    text: str
    type: str
    context: str = ""
    decision: Literal["", "replace", "keep"] = ""
    substitute: str = ""
    project: str = ""
    """Where it waits or is kept. Version 1's decisions to keep have none, and hold nowhere."""


class Review:
    """Each item is encrypted whole. Use it inside one of the vault's transactions."""

    def __init__(self, db: sqlite3.Connection, key: Key) -> None:
        self._db = db
        self._key = key

    def id_of(self, item: Item) -> str:
        project = item.project and f"in {item.project!a} "
        return self._key.digest(f"{project}review {item.text.lower()}".encode())[:12]

    def put(self, items: Iterable[Item]) -> None:
        """An undecided item never takes the place of one that is there.

        What was forgotten is not stored, but a decision to replace it holds.
        """
        forgotten = Forgotten(self._db, self._key)
        suppression = Suppression(forgotten)
        for item in items:
            if suppression.holds(item.type, item.text):
                if item.decision == "replace":
                    forgotten.add([forgotten.form(Name(item.text, item.type))])
                continue
            if suppression.mentioned_in(item.context):
                item = item._replace(context="")
            sealed = self._key.seal(json.dumps(item).encode(), _CONTEXT)
            how = "REPLACE" if item.decision else "IGNORE"
            row = (self.id_of(item), bool(item.decision), sealed)
            self._db.execute(f"INSERT OR {how} INTO review VALUES (?, ?, ?)", row)

    def remove(self, items: Iterable[Item]) -> None:
        self._db.executemany("DELETE FROM review WHERE id = ?", [[self.id_of(i)] for i in items])

    def items(self, *, decided: bool | None = None) -> Iterator[Item]:
        query = "SELECT item FROM review WHERE ?1 IS NULL OR decided = ?1"
        return map(self._opened, self._db.execute(query, [decided]).fetchall())

    def waiting(self, project: str | None = None) -> list[Item]:
        """In one project, or in all."""
        replaced = {i.text.lower() for i in self.items(decided=True) if i.decision == "replace"}
        return [
            item
            for item in self.items(decided=False)
            if project in (None, item.project) and item.text.lower() not in replaced
        ]

    def replace(self, items: Iterable[Item]) -> None:
        """Everywhere, so it also ends each project's decision to keep."""
        decided = [item._replace(decision="replace", project="") for item in items]
        self.remove(self.about(item.text for item in decided))
        self.put(decided)

    def keep(self, item: Item, project: str) -> None:
        query = "SELECT item FROM review WHERE id = ?"
        same = self._db.execute(query, [self.id_of(item._replace(project=""))]).fetchall()
        self.remove(i for i in map(self._opened, same) if i.decision != "replace")
        self.put([item._replace(decision="keep", substitute="", project=project)])

    def about(self, texts: Iterable[str]) -> list[Item]:
        """In all projects, decided or not."""
        wanted = set(map(str.lower, texts))
        return [item for item in self.items() if item.text.lower() in wanted]

    def _opened(self, row: tuple[bytes]) -> Item:
        return Item(*json.loads(self._key.unseal(row[0], _CONTEXT)))
