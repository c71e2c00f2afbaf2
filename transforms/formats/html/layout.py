"""Gathers a page's text as a reader sees it: in flows, and in cells with their headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ....schemas.offsets import Decoded
from ..charset import readable
from .syntax import Token, unescaped

_BREAKS = frozenset(
    """address article aside blockquote body br button caption center dd details div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html img input
    label legend li main nav ol option p pre section select summary table tbody td text
    textarea tfoot th thead title tr ul""".split()
)
_HEADING = re.compile(r"[^\W\d_](?:[^\W\d]|[ /()#-]){0,40}")
_LONGEST_HEADING = 80


class Run(NamedTuple):
    start: int
    content: Decoded | None
    """None for the line break that a tag makes."""

    @property
    def text(self) -> str:
        return self.content.text if self.content else "\n"


@dataclass
class Flow:
    runs: list[Run] = field(default_factory=list)
    heading: str = ""
    is_heading: bool = False
    width: int = 1
    height: int = 1

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def label(self) -> str:
        text = " ".join(readable(self.text).split())
        return text if len(text) <= _LONGEST_HEADING else ""


@dataclass
class _Table:
    outside: Flow
    rows: list[list[Flow]] = field(default_factory=lambda: [[]])
    in_head: bool = False


class Layout:
    def __init__(self, page: str) -> None:
        self._page = page
        self._flow = self._body = Flow()
        self._flows = [self._body]
        self._tables: list[_Table] = []
        self._term: Flow | None = None

    def feed(self, token: Token) -> None:
        if token.kind == "text":
            content = unescaped(self._page[token.start : token.end])
            self._flow.runs.append(Run(token.start, content))
        elif token.kind in ("open", "close") and token.name in _BREAKS:
            self._flow.runs.append(Run(token.start, None))
            self._tag(token, opens=token.kind == "open")

    def flows(self) -> Iterator[Flow]:
        while self._tables:
            _give_headings(self._tables.pop().rows)
        return (flow for flow in self._flows if flow.text.strip())

    def _tag(self, token: Token, opens: bool) -> None:
        table = self._tables[-1] if self._tables else None
        if token.name == "table" and opens:
            self._tables.append(_Table(self._flow))
        elif token.name in ("dl", "dt", "dd") and not table:
            self._flow = self._body
            if opens and token.name == "dt":
                self._term = self._begin(Flow())
            elif opens and token.name == "dd" and self._term:
                self._begin(Flow(heading=self._term.label.rstrip(": ")))
        elif table and token.name in ("table", "thead", "tbody", "tr", "td", "th"):
            self._flow = table.outside
            if token.name == "table":
                _give_headings(self._tables.pop().rows)
            elif token.name in ("thead", "tbody"):
                table.in_head = opens and token.name == "thead"
            elif token.name == "tr":
                table.rows.append([])
            elif opens:
                tag = self._page[token.start : token.end]
                cell = Flow(is_heading=table.in_head or token.name == "th")
                cell.width, cell.height = _span("col", tag), _span("row", tag)
                table.rows[-1].append(self._begin(cell))

    def _begin(self, flow: Flow) -> Flow:
        self._flows.append(flow)
        self._flow = flow
        return flow


def _span(side: str, tag: str) -> int:
    given = re.search(rf"""(?i)\s{side}span\s*=\s*["']?(\d{{1,3}})""", tag)
    return max(int(given[1]), 1) if given else 1


def _give_headings(rows: list[list[Flow]]) -> None:
    columns: dict[int, str] = {}
    spanned_until: dict[int, int] = {}
    for number, row in enumerate(filter(None, rows)):
        heads = all(cell.is_heading for cell in row) or (number == 0 and _looks_like_headings(row))
        column = 0
        for index, cell in enumerate(row):
            while spanned_until.get(column, 0) > number:
                column += 1
            for spanned in range(column, column + cell.width):
                spanned_until[spanned] = number + cell.height
                if heads:
                    # A cell that is alone in its row is a title.
                    columns[spanned] = cell.label if len(row) > 1 or cell.width == 1 else ""
            if not heads and not cell.is_heading:
                beside = _label_beside(row[index - 1], len(row)) if index else ""
                cell.heading = (columns.get(column) or beside).rstrip(": ")
                # In a table of settings it is the cell before that says what a value is.
                if beside and cell.heading.lower() in ("value", "valor"):
                    cell.heading = beside.rstrip(": ")
            column += cell.width


def _label_beside(before: Flow, cells: int) -> str:
    return before.label if before.is_heading or cells == 2 or before.label.endswith(":") else ""


def _looks_like_headings(row: list[Flow]) -> bool:
    """Stricter for a row of two cells, which could also be a label and its value."""
    labels = [cell.label for cell in row]
    if len(row) < 2 or any(cell.is_heading for cell in row):
        return False
    capitals = all(_HEADING.fullmatch(label) and label[0].isupper() for label in labels)
    return capitals and (len(row) > 2 or " " not in labels[1])
