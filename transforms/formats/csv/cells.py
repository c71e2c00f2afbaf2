"""Finds the cells of delimited text with array operations, as Python's csv module would."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..charset import decode
from ..common.blocks import BOM

Indices = NDArray[np.intp]

_QUOTE, _LF, _CR = b'"\n\r'
_QUOTED = re.compile(r'"((?:[^"]+|"")*+)"?(.*)', re.DOTALL)


class Cells(NamedTuple):
    """Cell `n` is `data[starts[n]:ends[n]]`, and one byte, a delimiter or line end, follows it.

    The CR and LF of a CRLF each end a row, so an empty one lies between them.
    """

    starts: Indices
    ends: Indices
    columns: Indices
    row_starts: Indices
    """The first cell of each row that is not an empty line."""
    open_quote: int | None


def find_cells(data: bytes, delimiter: int) -> Cells:
    """A last cell without a line end is included."""
    array = np.frombuffer(data, np.uint8)
    quotes = _quotes(array, delimiter)
    runs = np.diff(quotes, prepend=0, append=len(array))
    unquoted = np.repeat(np.arange(len(runs)) & 1 == 0, runs)
    marks = np.flatnonzero(((array == delimiter) | (array == _LF) | (array == _CR)) & unquoted)
    starts = np.concatenate(([0], marks + 1))
    ends = np.concatenate((marks, [len(data)]))
    begins_row = np.concatenate(([True], array[marks] != delimiter))
    firsts = np.flatnonzero(begins_row)
    widths = np.diff(firsts, append=len(starts))
    columns = np.arange(len(starts)) - np.repeat(firsts, widths)
    filled = (widths > 1) | (ends[firsts] > starts[firsts])
    open_quote = int(quotes[-1]) if len(quotes) & 1 else None
    return Cells(starts, ends, columns, firsts[filled], open_quote)


def last_row_end(data: bytes, delimiter: int) -> int:
    skip = len(BOM) if data.startswith(BOM) else 0
    quotes = _quotes(np.frombuffer(data, np.uint8, offset=skip), delimiter) + skip
    for line_end in (b"\n", b"\r"):
        end = len(data) - (line_end == b"\r")
        while (end := data.rfind(line_end, 0, end)) >= 0:
            before = int(np.searchsorted(quotes, end))
            if before & 1 == 0:
                return end + 1
            end = int(quotes[before - 1])
    return 0


def row_bounds(data: bytes, delimiter: int) -> Indices:
    """Where each row starts, an empty line too, and where the last one ends."""
    array = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(array == _LF)
    if b"\r" in data:
        returns = np.flatnonzero(array[:-1] == _CR)
        ends = np.sort(np.concatenate((ends, returns[array[returns + 1] != _LF])))
    if b'"' in data:
        ends = ends[np.searchsorted(_quotes(array, delimiter), ends) & 1 == 0]
    return np.concatenate(([0], ends[ends + 1 < len(data)] + 1, [len(data)]))


def _quotes(array: Any, delimiter: int) -> Indices:
    """The quotes that open and close cells. One amid a bare cell, as in `5" disk`, is text."""
    quotes = np.flatnonzero(array == _QUOTE)
    before = array[quotes - 1]
    starts_cell = (before == delimiter) | (before == _LF) | (before == _CR) | (quotes == 0)
    if (starts_cell | (before == _QUOTE))[::2].all():
        return quotes
    real: list[int] = []
    for position, may_open in zip(quotes.tolist(), starts_cell.tolist(), strict=True):
        if len(real) & 1 or may_open or (real and real[-1] == position - 1):
            real.append(position)
    return np.array(real, np.intp)


def cell_text(cell: bytes) -> str:
    text = decode(cell)
    if text[:1] != '"':
        return text
    if text.count('"') == 2 and text[-1] == '"':
        return text[1:-1]
    match = _QUOTED.match(text)
    assert match
    return match[1].replace('""', '"') + match[2]


def rows_of(data: bytes, delimiter: int) -> list[list[str]]:
    """The texts of each row that is not an empty line."""
    cells = find_cells(data, delimiter)
    spans = zip(cells.starts.tolist(), cells.ends.tolist(), strict=True)
    texts = [cell_text(data[start:end]) for start, end in spans]
    bounds = [*np.flatnonzero(cells.columns == 0).tolist(), len(texts)]
    filled = set(cells.row_starts.tolist())
    return [texts[first:end] for first, end in pairwise(bounds) if first in filled]
