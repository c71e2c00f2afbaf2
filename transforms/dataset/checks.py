"""A published shard as a batch, for `verify`."""

import json
import re
from decimal import Decimal
from typing import NamedTuple

from ...schemas.errors import blamed_on_input
from ..engine.batches import Records
from ..engine.passes.base import Pass
from ..formats.base import Record
from ..io.storage import Location
from .shards import read_shard
from .templates import leaves

_WORD = re.compile(r"\w+")


class PublishedShard(NamedTuple):
    location: Location

    def edit(self, editor: Pass) -> None:
        """Records go through the policy. Of a text, the lines that say more are scanned."""
        with blamed_on_input():
            for group in read_shard(self.location):
                records = Records([json.loads(row["record"], parse_float=Decimal) for row in group])
                for row, record in zip(group, records.values, strict=True):
                    editor.edit_file_name(row["source"])
                    editor.edit(editor.field(("text",)), _beyond(row["text"], record))
                records.edit(editor)
                for reject in records.rejects.values():
                    editor.reject(reject.place, reject.cause)


def _beyond(text: str, record: Record) -> str:
    """A field that the policy keeps would be taken for a leak in running text."""
    words = set(_WORD.findall(" ".join(f"{path} {value}" for path, value, _ in leaves(record))))
    lines = ((line, line.partition(": ")[2] or line) for line in text.split("\n"))
    return "\n".join(line for line, value in lines if not words.issuperset(_WORD.findall(value)))
