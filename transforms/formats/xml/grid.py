"""Tables of nameless cells in XML, as Excel 2003, DocBook and query tools write them."""

from collections.abc import Mapping

from ....schemas.labels import DOUBTFUL, heading_type
from ....schemas.paths import FieldPath
from ..common.layout import Layout

_ROWS = frozenset({"row", "tr", "table-row"})
_CELLS = frozenset({"cell", "c", "td", "th", "entry", "col", "column", "value", "table-cell"})
_MOST_COLUMNS = 16384
_LONGEST = 256


def is_cell(path: FieldPath) -> bool:
    return len(path) > 1 and path[-2].lower() in _ROWS and path[-1].lower() in _CELLS


class Grid:
    """Sees each cell once, so only the rows above it and the cell before it can label it."""

    def __init__(self) -> None:
        self._layout = Layout.start(has_header=False)
        self._row: FieldPath = ()
        self._texts: list[str] = []
        self.in_cell = False

    @property
    def in_table(self) -> bool:
        return bool(self._row)

    def start(self, path: FieldPath, attributes: Mapping[str, str]) -> None:
        if not is_cell(path):
            return
        self._row, self.in_cell = path[:-1], True
        # Excel leaves empty cells out, and numbers the one after them.
        index = attributes.get("index", "")
        column = min(int(index[:6]) if index.isdecimal() else 0, _MOST_COLUMNS)
        self._texts += [""] * max(column - len(self._texts), 1)

    def end(self, path: FieldPath) -> None:
        if path == self._row and self._texts:
            self._layout.next(self._texts)
            self._texts = []
        elif path[:-1] == self._row:
            self.in_cell = False
        elif path == self._row[:-1] and path[-1].lower() != "thead":
            self._layout, self._row = Layout.start(has_header=False), ()

    def caption(self, text: str) -> str:
        """For a text of the open cell."""
        columns, at = self._layout.columns, len(self._texts) - 1
        self._texts[at] = (self._texts[at] + text)[:_LONGEST]
        if heading_type(name := columns.name(at)):
            return name
        if (
            at
            and heading_type(before := self._texts[at - 1].strip())
            and heading_type(text) is None
        ):
            return DOUBTFUL + before
        return columns.caption(at) or (name and DOUBTFUL + name)
