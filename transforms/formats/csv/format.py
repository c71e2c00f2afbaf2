"""CSV, TSV and other delimited text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ....schemas.errors import UnreadableInput
from ....schemas.paths import FieldPath
from ....schemas.spans import apply_edits
from ..base import Editor, Field, Format, Piece, Record, Stream
from ..charset import encode, readable, refuse_utf16
from ..common.blocks import BOM, read_blocks, split_blocks
from ..common.tabular import unique_names
from ..limits import MIB
from .cells import Cells, Indices, cell_text, find_cells, last_row_end, rows_of
from .dialect import find_header, sample

# Each distinct cell is edited once per block, so a block is large enough for a whole unit.
_BLOCK_BYTES = 17 * MIB


@dataclass(frozen=True)
class Csv(Format):
    name = "csv"

    delimiter: str
    header: tuple[str, ...]
    header_row: int
    """Counted from 1 among the rows that are not empty lines; 0 if there is no header."""
    head_bytes: int
    """A first block of this size holds the header and all above it."""

    @classmethod
    def from_head(cls, head: bytes, delimiter: str, header_row: int | None, *, whole: bool) -> Self:
        rows = sample(head, delimiter, whole=whole)
        if header_row is None:
            header_row = find_header(rows)
        elif header_row > len(rows):
            raise UnreadableInput("--header-row is past the rows at the start of the file")
        header = tuple(map(readable, rows[header_row - 1])) if header_row else ()
        below = find_cells(head, ord(delimiter))
        offsets = [*below.starts[below.row_starts[: header_row + 1]].tolist(), len(head)]
        return cls(delimiter, header, header_row, len(BOM) + offsets[header_row] + 1)

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        return split_blocks(stream, self._last_cut, max(size, self.head_bytes))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        for block in read_blocks(stream, piece, self._last_cut, max(_BLOCK_BYTES, self.head_bytes)):
            refuse_utf16(block.data, block.line)
            cells = find_cells(block.data, ord(self.delimiter))
            if cells.open_quote is not None:
                line = block.line + block.data.count(b"\n", 0, cells.open_quote)
                problem = "a quoted cell never ends, so the file is probably cut short"
                raise UnreadableInput(problem, f"line {line}")
            table = _Table(self, block.data, cells, editor)
            yield block.bom + table.edited(self.header_row if block.start == 0 else 0)

    def sample(self, stream: Stream, editor: Editor) -> None:
        for column in range(len(self.header)):
            editor.field(self.path(column))

    def records(self, stream: Stream) -> Iterator[Record]:
        names: list[str] = []
        number = 0
        for block in read_blocks(stream, Piece(), self._last_cut):
            for raw_row in rows_of(block.data, ord(self.delimiter)):
                number += 1
                row = list(map(readable, raw_row))
                if number == self.header_row:
                    names = unique_names(row)
                elif number > self.header_row:
                    if len(row) > len(names):
                        names = unique_names(names + [""] * (len(row) - len(names)))
                    yield dict(zip(names, row, strict=False))

    def _last_cut(self, data: bytes) -> int:
        return last_row_end(data, ord(self.delimiter))

    def path(self, column: int) -> FieldPath:
        """Columns without a header are named by their number."""
        named = column < len(self.header) and self.header[column].strip()
        return (named or str(column + 1),)


class _Table:
    """One block, as an Arrow array of its cells and the bytes between them."""

    def __init__(self, dialect: Csv, data: bytes, cells: Cells, editor: Editor) -> None:
        self._dialect = dialect
        self._data = data
        self._cells = cells
        self._editor = editor
        self._width = max(int(cells.columns.max()) + 1, len(dialect.header))
        offsets = np.column_stack((cells.starts, cells.ends)).ravel().astype(np.int64)
        self._slices = pa.Array.from_buffers(
            pa.large_binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        )
        # The output, as indices into the slices and then the new cells. -1 leaves a slice out.
        self._order = np.arange(len(self._slices))
        self._new: list[bytes] = []

    def edited(self, header_row: int) -> bytes:
        cells, editor = self._cells, self._editor
        rows = cells.row_starts
        body = int(rows[header_row]) if header_row < len(rows) else len(cells.starts)
        header = int(rows[header_row - 1]) if 0 < header_row <= len(rows) else body
        editor.count_records(max(len(rows) - header_row, 0))

        filled = np.flatnonzero(cells.ends > cells.starts)
        if len(title := filled[filled < header]):
            self._edit(title, editor.field(("#title",)))
        filled = filled[filled >= header]
        filled = filled[np.argsort(cells.columns[filled], kind="stable")]
        bounds = np.searchsorted(cells.columns[filled], np.arange(self._width + 1))
        dropped: list[int] = []
        for column in range(self._width):
            field = editor.field(self._dialect.path(column))
            found = filled[bounds[column] : bounds[column + 1]]
            if field.dropped and not field.needs:
                dropped.append(column)
                continue
            if len(found) and found[0] < body and not field.kept:
                self._edit_header(int(found[0]))
            if field.needs:
                self._edit_by_siblings(found[found >= body], column, field)
            else:
                self._edit(found[found >= body], field)
        if dropped:
            self._drop(dropped, header)
        if (self._order < 0).any():
            self._mark_emptied_rows()
        return self._joined()

    def _text(self, cell: int) -> str:
        return cell_text(self._data[self._cells.starts[cell] : self._cells.ends[cell]])

    def _edit(self, cells: Indices, field: Field) -> None:
        if field.kept or not len(cells):
            return
        encoded = self._slices.take(2 * cells).dictionary_encode()
        codes = encoded.indices.to_numpy()
        places = np.full(len(encoded.dictionary), -1)
        raws = encoded.dictionary.to_pylist()
        edited = self._editor.edit_all(
            field, list(map(cell_text, raws)), np.bincount(codes).tolist()
        )
        for code, text in enumerate(edited):
            if text is not None:
                places[code] = self._add(text, quoted=raws[code][:1] == b'"')
        chosen = places[codes]
        self._order[2 * cells[chosen >= 0]] = chosen[chosen >= 0]

    def _edit_by_siblings(self, cells: Indices, column: int, field: Field) -> None:
        names = {self._dialect.path(n)[0].lower(): n for n in range(self._width)}
        siblings = {name: names[name] for name in field.needs if name in names}
        if not siblings:
            return self._edit(cells, self._editor.field(self._dialect.path(column), {}))
        columns = self._cells.columns
        groups: dict[tuple[tuple[str, str], ...], list[int]] = {}
        for cell in cells.tolist():
            places = ((name, other, cell - column + other) for name, other in siblings.items())
            context = tuple(
                (name, readable(self._text(at)))
                for name, other, at in places
                if at < len(columns) and columns[at] == other
            )
            groups.setdefault(context, []).append(cell)
        for context, group in groups.items():
            resolved = self._editor.field(self._dialect.path(column), dict(context))
            if resolved.dropped:
                self._order[2 * np.array(group)] = -1
            else:
                self._edit(np.array(group), resolved)
        return None

    def _edit_header(self, cell: int) -> None:
        if edits := self._editor.edit_name(name := self._text(cell)):
            quoted = self._data.startswith(b'"', self._cells.starts[cell])
            self._order[2 * cell] = self._add(apply_edits(name, edits), quoted=quoted)

    def _add(self, text: str, *, quoted: bool) -> int:
        if quoted or text[:1] == '"' or any(c in text for c in (self._dialect.delimiter, *"\r\n")):
            text = '"' + text.replace('"', '""') + '"'
        self._new.append(encode(text))
        return len(self._slices) + len(self._new) - 1

    def _drop(self, dropped: list[int], first_cell: int) -> None:
        """Removes columns, each cell with the delimiter before it, or after it at a row's start."""
        columns = self._cells.columns
        cells = np.flatnonzero(np.isin(columns, dropped))
        cells = cells[cells >= first_cell]
        leading = next(n for n in range(len(dropped) + 1) if n not in dropped)
        self._order[2 * cells] = -1
        self._order[2 * cells[columns[cells] > leading] - 1] = -1
        first = cells[(columns[cells] < leading) & (cells + 1 < len(columns))]
        self._order[2 * first[columns[first + 1] > 0] + 1] = -1

    def _mark_emptied_rows(self) -> None:
        """A row with nothing left is written as `""`, since readers skip an empty line."""
        cells = self._cells
        sizes = np.ones(2 * len(cells.starts), np.intp)
        sizes[::2] = cells.ends - cells.starts
        sizes[1::2] = np.append(cells.columns[1:] > 0, False)
        sizes[:-1][self._order < 0] = 0
        rows = 2 * cells.row_starts
        if len(rows):
            self._order[rows[np.add.reduceat(sizes, rows) == 0]] = self._add("", quoted=True)

    def _joined(self) -> bytes:
        order = self._order[self._order >= 0]
        if not self._new and len(order) == len(self._order):
            return self._data
        if not len(order):
            return b""
        source: Any = pa.concat_arrays([self._slices, pa.array(self._new, pa.large_binary())])
        _, offsets, data = source.take(order).buffers()
        return bytes(data[: np.frombuffer(offsets, np.int64)[len(order)]])
