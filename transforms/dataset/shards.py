"""A snapshot's shards, as Parquet or JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.groups import grouped
from ..formats.base import Record
from ..io.storage import Location

_ROW_GROUP_BYTES = 16 << 20
_ROWS = 1000


def write_shard(batches: Iterable[Any], schema: Any, file: Location) -> None:
    with file.writing(durable=True) as out:
        if file.name.endswith(".jsonl"):
            for row in (row for batch in batches for row in batch.to_pylist()):
                out.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
            return
        with pq.ParquetWriter(out, schema, compression="zstd") as writer:
            for group in grouped(filter(len, batches), attrgetter("nbytes"), _ROW_GROUP_BYTES):
                writer.write_table(pa.Table.from_batches(group).combine_chunks().cast(schema))


def read_shard(file: Location, columns: list[str] | None = None) -> Iterator[list[Record]]:
    """In groups. A row may have more than the `columns`."""
    with file.open() as stream:
        if file.name.endswith(".jsonl"):
            rows = map(json.loads, stream)
            yield from iter(lambda: list(islice(rows, _ROWS)), [])
        else:
            batches = pq.ParquetFile(stream).iter_batches(_ROWS, columns=columns)
            yield from (batch.to_pylist() for batch in batches)
