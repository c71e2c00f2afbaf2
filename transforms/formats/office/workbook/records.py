"""A workbook's rows as records."""

import datetime
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ...base import Record
from ...common.layout import Layout
from ...common.tabular import unique_names
from ..markup import NUMBER
from .reader import Cell, Workbook, spread

_BUILT_IN_DATES = frozenset(map(str, (*range(14, 23), 45, 47)))
_NOT_CODES = re.compile(r'"[^"]*"|\\.|\[[^\]]*]')


def records_of(book: Workbook) -> Iterator[Record]:
    """Where several sheets have cells, `#sheet` says which one a record is from."""
    sheets = {n: p for n, p in book.sheets.items() if next(book.filled_rows(p), None)}
    value = cell_values(book)
    for sheet, part in sheets.items():
        header = book.headers(part).header
        names: list[str] = []
        layout, last = Layout.start(has_header=header.row > 0), 0
        columns = layout.columns
        for number, cells in book.filled_rows(part):
            if number > last + 1:
                layout.skip(gap=True)
            row, last = layout.next(spread(cells), header=number == header.row), number
            if row.columns.names != columns.names:
                columns, names = row.columns, []
            if number <= header.row or not row.is_record:
                continue
            if (width := max(cell.column for cell in cells) + 1) > len(names):
                names = unique_names(map(columns.name, range(width)))
            record: Record = {"#sheet": sheet} if len(sheets) > 1 else {}
            for cell in cells:
                record[names[cell.column]] = value(cell)
            yield record


def cell_values(book: Workbook) -> Callable[[Cell], Any]:
    dates = _date_styles(book)
    properties = book.root.find("{*}workbookPr")
    late = properties is not None and properties.get("date1904") in ("1", "true")
    epoch = datetime.datetime(1904, 1, 1) if late else datetime.datetime(1899, 12, 30)
    return lambda cell: _value(cell, epoch if cell.element.get("s", "0") in dates else None)


def _date_styles(book: Workbook) -> set[str]:
    """Only its format tells a date from a number."""
    for part in book.package.related(book.main, "styles"):
        root = book.package.tree(part)
        formats = _BUILT_IN_DATES | {
            entry.get("numFmtId")
            for entry in root.iterfind("{*}numFmts/{*}numFmt")
            if re.search("(?i)[ydh]", _NOT_CODES.sub("", entry.get("formatCode", "")))
        }
        styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        return {str(index) for index, style in styles if style.get("numFmtId") in formats}
    return set()


def _value(cell: Cell, epoch: datetime.datetime | None) -> Any:
    if cell.kind == "b":
        return cell.text in ("1", "true")
    if cell.kind != "n" or not NUMBER.fullmatch(cell.text):
        return cell.text
    number = float(cell.text)
    if epoch:
        with suppress(OverflowError):
            moment = epoch + datetime.timedelta(milliseconds=round(number * 86_400_000))
            if 0 <= number < 1:
                return moment.time().isoformat()
            return (moment.date() if number.is_integer() else moment).isoformat()
    return int(cell.text) if number.is_integer() else number
