"""A published shard as a batch, for `verify`."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import pyarrow.parquet as pq

from ...schemas.errors import blamed_on_input
from ..engine.batches import Records
from ..engine.passes.base import Pass
from ..formats.base import Record
from ..formats.charset import readable
from ..io.storage import Location
from .rows import text_of

_ROWS = 1000


class PublishedShard(NamedTuple):
    location: Location

    def edit(self, editor: Pass) -> None:
        """Records go through the policy. A text is scanned unless it only repeats its record."""
        rows = self._rows()
        with blamed_on_input():
            while group := list(islice(rows, _ROWS)):
                records = Records([json.loads(row["record"], parse_float=Decimal) for row in group])
                for row, record in zip(group, records.values, strict=True):
                    editor.edit_file_name(row["source"])
                    if row["text"] != readable(text_of(record)):
                        editor.edit(editor.field(("text",)), row["text"])
                records.edit(editor)
                for reject in records.rejects.values():
                    editor.reject(reject.place, reject.cause)

    def _rows(self) -> Iterator[Record]:
        with self.location.open() as file:
            if self.location.name.endswith(".jsonl"):
                yield from map(json.loads, file)
            else:
                for batch in pq.ParquetFile(file).iter_batches(_ROWS):
                    yield from batch.to_pylist()
