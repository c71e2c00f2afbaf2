"""CSV, TSV and other delimited text."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ....schemas.errors import UnreadableInput
from ....schemas.spans import apply_edits
from ..base import Editor, Field, Format, Piece, Record, Stream
from ..charset import encode, readable, refuse_utf16
from ..common.blocks import BOM, read_blocks
from ..common.header import find_header
from ..common.layout import Columns, Layout, Row, captioned
from ..common.tabular import unique_names
from ..limits import MIB
from .cells import Cells, Indices, cell_text, find_cells, last_row_end, rows_of
from .dialect import sample
from .rows import marked_rows

# Each distinct cell is edited once per block, so a block is large enough for a whole unit.
_BLOCK_BYTES = 17 * MIB
_NAME = -1


@dataclass(frozen=True)
class Csv(Format):
    name = "csv"

    delimiter: str
    header: tuple[str, ...]
    header_row: int
    """Counted from 1 among the rows that are not empty lines; 0 if there is no header."""

    @classmethod
    def from_head(cls, head: bytes, delimiter: str, header_row: int | None, *, whole: bool) -> Self:
        rows = sample(head, delimiter, whole=whole)
        if header_row is None:
            header_row = find_header(rows)
        elif header_row > len(rows):
            raise UnreadableInput("--header-row is past the rows at the start of the file")
        header = tuple(map(readable, rows[header_row - 1])) if header_row else ()
        return cls(delimiter, header, header_row)

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        layout = Layout.start(has_header=self.header_row > 0)
        for block in read_blocks(stream, Piece(), self._last_cut, max(size, len(BOM) + 1)):
            yield block.piece(layout.copy())
            if not block.last:
                deque(marked_rows(block.data, self.delimiter, layout, self.header_row), maxlen=0)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        layout = piece.state.copy() if piece.state else Layout.start(has_header=self.header_row > 0)
        for block in read_blocks(stream, piece, self._last_cut, max(_BLOCK_BYTES, len(BOM) + 1)):
            refuse_utf16(block.data, block.line)
            cells = find_cells(block.data, ord(self.delimiter))
            if cells.open_quote is not None:
                line = block.line + block.data.count(b"\n", 0, cells.open_quote)
                problem = "a quoted cell never ends, so the file is probably cut short"
                raise UnreadableInput(problem, f"line {line}")
            above = layout.columns
            marked = marked_rows(block.data, self.delimiter, layout, self.header_row)
            yield block.bom + _Table(self, block.data, cells, editor).edited(above, marked)

    def sample(self, stream: Stream, editor: Editor) -> None:
        for name in self.header:
            editor.field((name.strip(),))

    def records(self, stream: Stream) -> Iterator[Record]:
        return self.events(stream, Piece())

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        layout = piece.state.copy() if piece.state else Layout.start(has_header=self.header_row > 0)
        header, number = layout.columns.names, self.header_row if piece.start else 0
        names = unique_names(header or ())
        for block in read_blocks(stream, piece, self._last_cut):
            marked = dict(marked_rows(block.data, self.delimiter, layout, self.header_row))
            cuts = sorted({0, *marked, len(block.data)})
            for start, end in pairwise(cuts):
                is_record = start not in marked or marked[start].is_record
                if start in marked and marked[start].columns.names != header:
                    names = unique_names((header := marked[start].columns.names) or ())
                for raw_row in rows_of(block.data[start:end], ord(self.delimiter)):
                    number += 1
                    if is_record and number > self.header_row:
                        if len(raw_row) > len(names):
                            names = unique_names(names + [""] * (len(raw_row) - len(names)))
                        yield dict(zip(names, map(readable, raw_row), strict=False))
                    is_record = True

    def _last_cut(self, data: bytes) -> int:
        return last_row_end(data, ord(self.delimiter))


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
        # For each cell `_NAME`, or the number of the caption beside it.
        self._roles = np.zeros(len(cells.starts), np.int32)
        self._captions = {"": 0}

    def edited(self, above: Columns, marked: Iterable[tuple[int, Row]]) -> bytes:
        tables, table_of = self._lay_out(above, marked)
        cells, width = self._cells, self._width
        filled = np.flatnonzero(cells.ends > cells.starts)
        groups = table_of[filled] * width + cells.columns[filled]
        order = np.argsort(groups, kind="stable")
        filled = filled[order]
        bounds = np.searchsorted(groups[order], np.arange(len(tables) * width + 1))
        for number, columns in enumerate(tables):
            dropped: list[int] = []
            for column in range(width):
                group = number * width + column
                found = filled[bounds[group] : bounds[group + 1]]
                if len(found) or columns.name(column):
                    field = self._editor.field(columns.path(column))
                    if field.dropped and not field.needs:
                        dropped.append(column)
                    else:
                        self._edit_column(found, columns, column, field)
            if dropped:
                self._drop(dropped, table_of == number)
        if (self._order < 0).any():
            self._mark_emptied_rows()
        return self._joined()

    def _lay_out(
        self, above: Columns, marked: Iterable[tuple[int, Row]]
    ) -> tuple[list[Columns], Indices]:
        """The distinct headers in force, and each cell's index among them."""
        cells = self._cells
        tables, firsts, numbers = {above: 0}, [0], [0]
        records = len(cells.row_starts)
        for offset, row in marked:
            first = int(cells.starts.searchsorted(offset))
            if (number := tables.setdefault(row.columns, len(tables))) != numbers[-1]:
                firsts.append(first)
                numbers.append(number)
            for column in row.names:
                self._roles[first + column] = _NAME
            for column, caption in row.captions.items():
                self._roles[first + column] = self._captions.setdefault(
                    caption, len(self._captions)
                )
            records -= not row.is_record
        self._editor.count_records(records)
        return list(tables), np.repeat(numbers, np.diff(firsts, append=len(cells.starts)))

    def _edit_column(self, cells: Indices, columns: Columns, column: int, field: Field) -> None:
        roles, captions = self._roles[cells], list(self._captions)
        for role in np.unique(roles).tolist() if roles.any() else [0]:
            found = cells[roles == role]
            if role == _NAME:
                for cell in () if field.kept else found.tolist():
                    self._edit_header(cell)
                continue
            caption = captions[role] or columns.caption(column)
            for siblings, group in self._by_siblings(found, columns, column, field.needs):
                resolved = self._editor.field(columns.path(column), captioned(caption, siblings))
                if resolved.dropped:
                    self._order[2 * group] = -1
                else:
                    self._edit(group, resolved)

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

    def _by_siblings(
        self, cells: Indices, header: Columns, column: int, needs: frozenset[str]
    ) -> list[tuple[dict[str, str], Indices]]:
        """The cells, grouped by the values beside them that their field depends on."""
        names = {header.path(n)[0].lower(): n for n in range(self._width)} if needs else {}
        siblings = {name: names[name] for name in needs if name in names}
        if not siblings:
            return [({}, cells)]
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
        return [(dict(context), np.array(group)) for context, group in groups.items()]

    def _edit_header(self, cell: int) -> None:
        if edits := self._editor.edit_name(name := self._text(cell)):
            quoted = self._data.startswith(b'"', self._cells.starts[cell])
            self._order[2 * cell] = self._add(apply_edits(name, edits), quoted=quoted)

    def _add(self, text: str, *, quoted: bool) -> int:
        if quoted or text[:1] == '"' or any(c in text for c in (self._dialect.delimiter, *"\r\n")):
            text = '"' + text.replace('"', '""') + '"'
        self._new.append(encode(text))
        return len(self._slices) + len(self._new) - 1

    def _drop(self, dropped: list[int], within: Any) -> None:
        """Removes columns, each cell with the delimiter before it, or after it at a row's start."""
        columns = self._cells.columns
        cells = np.flatnonzero(np.isin(columns, dropped) & within)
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
