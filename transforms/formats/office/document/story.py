"""Reads the paragraphs and tables of a part, both for text output and for editing in place."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..markup import Element, attribute, local

INSERTED, DELETED = "inserted", "deleted"

_CHANGES = {"ins": INSERTED, "moveTo": INSERTED, "del": DELETED, "moveFrom": DELETED}
_WHITESPACE = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n"}
_WIDEST_SPAN = 64


class Run(NamedTuple):
    text: str
    element: Element = None
    """None for separators, which cannot be edited."""
    changes: tuple[str, ...] = ()
    """The tracked changes that enclose it, outermost first."""


Line = list[Run]
Children = Callable[[Element], Iterable[Element]]


def text_of(line: Iterable[Run]) -> str:
    return "".join(run.text for run in line)


def runs(parent: Element, children: Children, changes: tuple[str, ...] = ()) -> Iterator[Run]:
    """A run for each element inside a paragraph, empty for those that show no text."""
    for child in children(parent):
        name = local(child)
        if name in ("t", "delText"):
            yield Run(child.text or "", child, changes)
        elif name in _WHITESPACE:
            yield Run(_WHITESPACE[name], None, changes)
        else:
            yield Run("-" if name == "noBreakHyphen" else "", child, changes)
            inner = (*changes, _CHANGES[name]) if name in _CHANGES else changes
            yield from runs(child, children, inner)


def sentence(paragraph: Element, without: str | None = DELETED) -> Line:
    """The paragraph's own text, less one kind of tracked change."""
    return [run for run in runs(paragraph, _inline) if run.text and without not in run.changes]


def _inline(parent: Element) -> Iterator[Element]:
    return (child for child in parent if local(child) not in ("p", "pPr", "rt"))


def nearest(parent: Element, *names: str, children: Children = iter) -> Iterator[Element]:
    """The outermost descendants with these names, since content controls can wrap them."""
    for child in children(parent):
        yield from [child] if local(child) in names else nearest(child, *names, children=children)


class Story:
    """Reads a part as lines, with its tracked changes accepted.

    To stream a part, pass the `whole` and the `children` of its `markup.Reader`.
    """

    def __init__(self, whole: Callable[[Element], Element] = lambda element: element) -> None:
        self._whole = whole

    def lines(self, parent: Element, children: Children = iter) -> Iterator[Line]:
        for child in children(parent):
            yield from self._block(child, children)

    def _block(self, element: Element, children: Children) -> Iterator[Line]:
        name = local(element)
        if name == "p":
            yield from self._paragraph(self._whole(element))
        elif name == "tbl":
            yield from self._table(element, children)
        elif name == "rt":
            yield sentence(element, None)
        else:
            yield from self.lines(element, children)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        """Its text boxes and phonetic guides follow it, so that they cut no value in two."""
        yield sentence(paragraph)
        yield from self.lines(paragraph)

    def _table(self, table: Element, children: Children) -> Iterator[Line]:
        """As Markdown, because the detectors take a header as evidence for its column."""
        after: list[Line] = []
        has_header = False
        yield []
        for row in map(self._whole, nearest(table, "tr", children=children)):
            skipped = _span(row.find("{*}trPr/{*}gridBefore"), 0)
            cells = list(nearest(row, "tc"))
            spans = [max(_span(cell.find("{*}tcPr/{*}gridSpan"), 1), 1) for cell in cells]
            width = skipped + sum(spans)
            # A title that is merged across the top is not the header.
            if not has_header and sum(not cell.get("hMerge") for cell in cells) == 1 < width:
                yield from (*self._title(cells, after), [])
                continue
            line = [Run("|" + "  |" * skipped)]
            for cell, span in zip(cells, spans, strict=True):
                line += (*self._cell(cell, after), Run(" |" + "  |" * (span - 1)))
            yield line
            if not has_header:
                yield [Run("|" + " --- |" * width)]
                has_header = True
        yield from after if after[:1] == [[]] else [[], *after]

    def _title(self, cells: list[Element], after: list[Line]) -> list[Line]:
        return [line for cell in cells for line in self.lines(cell)]

    def _cell(self, cell: Element, after: list[Line]) -> Iterator[Run]:
        """Its text on one line. Nested tables and text boxes are added to `after`."""
        for block in nearest(cell, "p", "tbl"):
            lines = self._block(block, iter)
            if local(block) == "p":
                yield Run(" ")
                yield from (run._replace(text=run.text.replace("\n", " ")) for run in next(lines))
            after += lines


def _span(element: Element | None, default: int) -> int:
    value = "" if element is None else attribute(element, "val")
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else default
