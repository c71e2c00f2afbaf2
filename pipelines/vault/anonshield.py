"""`scanveil vault import`: takes over AnonShield's database."""

import hmac
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...transforms.vault.audit import audit
from ...transforms.vault.entries import Entry
from ...transforms.vault.forgotten import Suppression
from ...transforms.vault.state import State

_ROWS = """
    SELECT id, entity_type, slug_name, full_hash, original_name, first_seen, last_seen
    FROM entities"""


class Imported(NamedTuple):
    rows: int
    new: int
    of_another_key: int
    ambiguous: int
    """Tokens that stand for several values, which AnonShield does not notice."""


def take_over(state: State, database: Path, reason: str) -> Imported:
    """All rows or none. Their tokens can be revealed whichever key made them."""
    database = database / "entities.db" if database.is_dir() else database
    if not database.is_file():
        raise UsageError(f"{database}: no such file.")
    state.create()
    rows = foreign = 0
    with state.vault() as vault, vault.entries() as entries:
        before, suppression = len(entries), Suppression(vault.forgotten)
        for entry in _read(database):
            if not suppression.holds(entry.type, entry.value):
                entries.put(entry)
            digest = hmac.digest(state.key.secret, entry.value.encode(), "sha256").hex()
            rows, foreign = rows + 1, foreign + (digest != entry.hash)
        vault.add_names_of((entry.type, entry.value) for entry in _read(database))
        audit(state, "import", reason, count=rows)
        return Imported(rows, len(entries) - before, foreign, entries.ambiguous())


def _read(database: Path) -> Iterator[Entry]:
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as db:
            for number, *cells in db.execute(_ROWS):
                kind, slug, digest, original, first, last = map(str, cells)
                if not (re.fullmatch("[0-9a-f]{64}", digest) and digest.startswith(slug)):
                    raise UsageError(
                        f"{database}, id {number}: not a slug and its hash. None was imported."
                    )
                first, last = (f"{time[:19].replace(' ', 'T')}Z" for time in (first, last))
                yield Entry(kind, slug, digest, original, original, False, first, last)
    except sqlite3.Error as error:
        # Its own message can quote a cell.
        cause = getattr(error, "sqlite_errorname", "text that is not UTF-8")
        raise UsageError(
            f"{database} cannot be read as AnonShield's entities.db ({cause}). "
            "Nothing was imported."
        ) from None
