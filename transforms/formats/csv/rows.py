"""Finds the few rows of delimited text that label other cells, without reading the others."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..charset import readable
from ..common.layout import Layout, Row, patterns
from .cells import cell_text, row_bounds


def marked_rows(
    data: bytes, delimiter: str, layout: Layout, header_row: int
) -> Iterator[tuple[int, Row]]:
    """Each such row after its offset. `layout` moves on to the end of the data."""
    bounds = row_bounds(data, ord(delimiter))
    buffers = [None, pa.py_buffer(bounds.astype(np.int64)), pa.py_buffer(data)]
    lines = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)

    def read(number: int) -> Iterator[tuple[int, Row]]:
        if line := data[bounds[number] : bounds[number + 1]].rstrip(b"\r\n"):
            header = layout.rows + 1 == header_row
            row = layout.read(_texts(line, delimiter), header=header)
            yield int(bounds[number]), row
            if layout.columns != row.columns:
                yield int(bounds[number + 1]), Row(layout.columns)
        else:
            layout.skip(gap=True)

    done = 0
    while done < len(lines) and (layout.early or layout.rows < header_row):
        yield from read(done)
        done += 1
    if done == len(lines):
        return
    rules = patterns(delimiter)
    gaps = pc.match_substring_regex(lines, rules.gap).to_numpy(zero_copy_only=False)
    marked = pc.match_substring_regex(lines, rules.anywhere).to_numpy(zero_copy_only=False)
    if layout.padded:
        marked |= pc.match_substring_regex(lines, rules.aside).to_numpy(zero_copy_only=False)
    below = np.flatnonzero(np.concatenate(([layout.after_gap], gaps[:-1])))
    if len(below):
        opening = pc.match_substring_regex(lines.take(below), rules.after_gap)
        marked[below] |= opening.to_numpy(zero_copy_only=False)
    for number in (np.flatnonzero(marked[done:]) + done).tolist():
        if number > done:
            layout.skip(gap=bool(gaps[number - 1]))
        yield from read(number)
        done = number + 1
    if done < len(lines):
        layout.skip(gap=bool(gaps[-1]))


def _texts(line: bytes, delimiter: str) -> list[str]:
    comma = delimiter.encode("latin-1")
    cells = _cell(comma).findall(comma + line) if b'"' in line else line.split(comma)
    return [readable(cell_text(cell)) for cell in cells]


@cache
def _cell(comma: bytes) -> re.Pattern[bytes]:
    return re.compile(rb'%b((?:"(?:[^"]|"")*+")?[^%b]*+)' % ((re.escape(comma),) * 2))
