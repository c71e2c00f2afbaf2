"""Where a pivot table's values come from, and where it shows them."""

from typing import NamedTuple

from ..markup import Element
from .copies import Copies
from .reader import Workbook, corners
from .references import OUTSIDE, Columns, References, joined
from .strings import unescaped


class PivotField(NamedTuple):
    name: str
    references: References
    stored: bool
    """Whether it is a column of the source, and not computed or grouped from one."""


def pivot_fields(definition: Element, copies: Copies) -> list[PivotField]:
    sources = definition.iter("{*}worksheetSource", "{*}rangeSet")
    whole = joined(_source(source, copies) for source in sources)
    whole = whole if whole.columns else OUTSIDE
    fields = definition.findall("{*}cacheFields/{*}cacheField")
    stored = [field for field in fields if field.get("databaseField") not in ("0", "false")]
    own = dict.fromkeys(fields, whole)
    for sheet, first, last in whole.columns if len(whole.columns) == 1 else ():
        for column, field in enumerate(stored if last - first + 1 == len(stored) else (), first):
            own[field] = whole._replace(columns=frozenset([Columns(sheet, column, column)]))
    return [PivotField(unescaped(f.get("name", "")).strip(), own[f], f in stored) for f in fields]


def _source(source: Element, copies: Copies) -> References:
    if any(key.endswith("}id") for key in source.attrib):
        return OUTSIDE
    sheet = unescaped(source.get("sheet", "")).replace("'", "''")
    return copies.references(source.get("name") or f"'{sheet}'!{source.get('ref')}")


def pivot_areas(book: Workbook, sheet: str) -> list[list[tuple[int, int]]]:
    """The corners of each pivot table on a sheet, with the filters above it."""
    areas = []
    for table in map(book.package.tree, book.package.related(sheet, "pivotTable")):
        above = len(table.findall("{*}pageFields/*")) + 1
        for location in table.iter("{*}location"):
            if ends := corners(location.get("ref", "")):
                areas.append([(ends[0][0] - above, ends[0][1]), (ends[-1][0], ends[-1][1] + 1)])
    return areas
