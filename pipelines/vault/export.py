"""`scanveil vault export`: the whole vault in clear."""

import csv
import io
import json
from pathlib import Path

from ...transforms.io.storage import Location
from ...transforms.vault.audit import audit
from ...transforms.vault.state import State
from ..common.cleartext import as_text_cell

_COLUMNS = ("type", "token", "original", "hash", "first_seen", "last_seen")


def export(state: State, path: Path, reason: str) -> int:
    """As CSV if the name says so, and else as JSON Lines. Gives the number of values."""
    with (
        state.vault() as vault,
        vault.entries() as entries,
        Location.of(path).writing(private=True) as file,
    ):
        audit(state, "export", reason, count=len(entries))
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        table = csv.writer(text) if path.suffix.lower() == ".csv" else None
        if table:
            table.writerow(_COLUMNS)
        for entry in entries:
            for token in entry.tokens:
                row = (entry.type, token, entry.original, entry.hash)
                cells = (*row, entry.first_seen, entry.last_seen)
                if table:
                    table.writerow(map(as_text_cell, cells))
                else:
                    print(json.dumps(dict(zip(_COLUMNS, cells, strict=True))), file=text)
        text.detach()
        return len(entries)
