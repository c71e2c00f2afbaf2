"""Parquet, row group by row group."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from .. import limits
from ..base import Editor, Format, Piece, Record, Stream
from ..charset import decode, readable
from ..common.chunk_writer import ChunkWriter
from ..common.streams import budget_of
from ..common.tabular import unique_names
from .columns import Columns, children
from .metadata import file_metadata

_BATCH_ROWS = 1 << 16
_BATCH_BYTES = 32 * limits.MIB
_CODECS = {"SNAPPY", "GZIP", "BROTLI", "ZSTD", "LZ4"}


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    head = stream.read(5)
    stream.seek(max(stream.seek(0, 2) - 4, 0))
    whole = stream.read(4) == head[:4]
    if whole and head.startswith(b"PARE"):
        raise UnreadableInput("an encrypted Parquet file. Decrypt it first")
    # Text can start with PAR1 too, so look for the end mark, a page header or the suffix.
    if whole or head[4:] == b"\x15" or name.lower().endswith(".parquet"):
        return Parquet()
    return None


class Parquet(Format):
    """A file is not split, because each column gets one type and the footer comes last."""

    name = "parquet"

    def sample(self, stream: Stream, editor: Editor) -> None:
        def ask(field: Any, path: tuple[str, ...]) -> None:
            editor.field(path)
            for child in children(field.type):
                named = pa.types.is_struct(field.type)
                ask(child, (*path, child.name) if named else path)

        for field in _Reader(stream).schema:
            ask(field, (field.name,))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        reader = _Reader(stream)
        columns = Columns(editor)
        for batch in reader.batches():
            columns.survey(batch)
        empty = [pa.nulls(0, field.type) for field in reader.schema]
        schema = columns.edited(pa.RecordBatch.from_arrays(empty, schema=reader.schema)).schema
        metadata = file_metadata(reader.metadata, editor, schema, columns.reshaped)
        sink = ChunkWriter()
        with pq.ParquetWriter(
            sink, schema.with_metadata(metadata), compression=reader.codec
        ) as writer:
            for batch in reader.batches():
                editor.count_records(batch.num_rows)
                writer.write_batch(columns.edited(batch))
                yield sink.take()
        yield sink.take()

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        return self.records(stream)

    def records(self, stream: Stream) -> Iterator[Record]:
        reader = _Reader(stream)
        names = unique_names(reader.schema.names)
        for batch in reader.batches():
            for row in zip(*map(_json_values, batch.columns), strict=True):
                yield dict(zip(names, row, strict=True))


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError):
        raise UnreadableInput("this Parquet file is damaged or cut short", place) from None


class _Reader:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._budget = budget_of(stream)
        with _reading("footer"):
            self._file = self._open()
            footer = self._file.metadata
            self.schema = self._file.schema_arrow
            self.metadata = {**(footer.metadata or {}), **(self.schema.metadata or {})}
            self._groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
            chunks = [g.column(n) for g in self._groups for n in range(g.num_columns)]
            codec = chunks[0].compression if chunks else ""
            self.codec = codec if codec in _CODECS else "NONE"
            self._budget.check(sum(max(c.total_uncompressed_size, c.num_values) for c in chunks))

    def _open(self, **options: Any) -> Any:
        return pq.ParquetFile(
            self._stream,
            buffer_size=limits.MIB,
            pre_buffer=False,
            page_checksum_verification=True,
            **options,
        )

    def batches(self) -> Iterator[Any]:
        for group, rows in enumerate(self._batch_rows):
            yield from self._read(self._file, group, rows)

    def _read(self, file: Any, group: int, rows: int) -> Iterator[Any]:
        left = self._groups[group].num_rows
        with _reading(f"row group {group + 1}"):
            for batch in file.iter_batches(rows, [group], use_threads=False) if left else ():
                batch.validate(full=True)
                left -= batch.num_rows
                yield batch
            if left and self.schema:
                raise ValueError

    @cached_property
    def _batch_rows(self) -> list[int]:
        """How many rows of each group fit in a batch.

        Strings are read as dictionaries here, so one that repeats is measured and not expanded.
        """
        leaves = self._file.schema
        texts = [n for n in range(len(leaves)) if leaves.column(n).physical_type == "BYTE_ARRAY"]
        with _reading("footer"):
            file = self._open(read_dictionary=texts, arrow_extensions_enabled=False)
        total, sizes = 0, []
        for number, group in enumerate(self._groups):
            rows = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            rows = fitting = max(min(rows, _BATCH_ROWS), 1)
            for batch in self._read(file, number, rows):
                size = sum(map(_expanded_size, batch.columns))
                total += size
                self._budget.check(total)
                fitting = min(fitting, max(_BATCH_BYTES * batch.num_rows // max(size, 1), 1))
            sizes.append(fitting if fitting < min(rows, group.num_rows) else rows)
        return sizes


def _expanded_size(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_expanded_size, array.flatten()))
    return _expanded_size(array.values) if children(array.type) else int(array.nbytes)


def _json_values(array: Any) -> list[Any]:
    values = array.cast(_with_text_times(array.type)).to_pylist()
    return [_json_value(value, array.type) for value in values]


def _with_text_times(kind: Any) -> Any:
    """The type with text for its times, whose nanoseconds Python's own types would lose."""
    inner = [field.with_type(_with_text_times(field.type)) for field in children(kind)]
    if pa.types.is_struct(kind):
        return pa.struct(inner)
    if pa.types.is_map(kind):
        return pa.map_(*inner[0].type)
    if inner:
        return kind if inner == children(kind) else pa.large_list(inner[0])
    return pa.string() if pa.types.is_temporal(kind) else kind


def _json_value(value: Any, kind: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if pa.types.is_map(kind):
        keys = [str(_json_value(key, kind.key_type)) for key, _ in value]
        items = (_json_value(item, kind.item_type) for _, item in value)
        return dict(zip(unique_names(keys), items, strict=True))
    if pa.types.is_struct(kind):
        return {field.name: _json_value(value[field.name], field.type) for field in kind}
    if isinstance(value, list) and children(kind):
        return [_json_value(item, kind.value_type) for item in value]
    if isinstance(value, bytes):
        return readable(decode(value))
    if isinstance(value, float):
        return value if value - value == 0 else json.dumps(value)
    return value if pa.types.is_decimal(kind) else str(value)
