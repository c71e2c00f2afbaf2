"""The paragraphs and tables of a Word or PowerPoint part as one text that can be edited."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....schemas.spans import Edit, apply_edits
from ..common.runs import by_line, merged, spread
from .markup import Element, attribute, local
from .runs import Find

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DELETED = ("del", "moveFrom")
_INSERTED = ("ins", "moveTo")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_WIDEST_SPAN = 64


class Run(NamedTuple):
    text: str
    element: Element = None
    """None for what only sets other runs apart."""


def text_runs(root: Element) -> Iterator[Run]:
    """As the part reads with its tracked changes accepted."""
    for child in root:
        if local(child) == "p":
            yield from (*_sentence(child, _DELETED), Run("\n"))
            yield from text_runs(child)  # Text boxes and phonetic guides hang in paragraphs.
        elif local(child) == "tbl":
            yield from _table(child)
        elif local(child) == "rt":
            yield from (*_sentence(child, ()), Run("\n"))
        else:
            yield from text_runs(child)


def _sentence(parent: Element, without: tuple[str, ...]) -> Iterator[Run]:
    for child in parent:
        name = local(child)
        if name in ("t", "delText"):
            yield Run(child.text or "", child)
        elif name in _CHARACTERS:
            yield Run(_CHARACTERS[name], child if name == "noBreakHyphen" else None)
        elif name not in ("p", "pPr", "rt", *without):
            yield from _sentence(child, without)


def _nearest(parent: Element, *names: str) -> Iterator[Element]:
    for child in parent:
        yield from [child] if local(child) in names else _nearest(child, *names)


def _table(table: Element) -> Iterator[Run]:
    """As Markdown, where the rules take a header as evidence for its column."""
    after: list[Run] = []
    ruled = False
    yield Run("\n")
    for row in _nearest(table, "tr"):
        cells = list(_nearest(row, "tc"))
        # A title that is merged across the top is not the header.
        if not ruled and sum(not cell.get("hMerge") for cell in cells) == 1 < _width(cells):
            yield from (*text_runs(row), Run("\n"))
            continue
        yield Run("|" + " |" * _span(row.find("{*}trPr/{*}gridBefore"), 0))
        for cell in cells:
            for block in _nearest(cell, "p", "tbl"):
                if local(block) == "p":
                    yield Run(" ")
                    for run in _sentence(block, _DELETED):
                        yield run._replace(text=run.text.replace("\n", " "))
                after += text_runs(block) if local(block) == "p" else _table(block)
            yield Run(" |" * _width([cell]))
        yield Run("\n" if ruled else "\n|" + " --- |" * _width(cells) + "\n")
        ruled = True
    yield from (Run("\n"), *after)


def _width(cells: list[Element]) -> int:
    return sum(_span(cell.find("{*}tcPr/{*}gridSpan"), 1) for cell in cells)


def _span(element: Element | None, default: int) -> int:
    value = "" if element is None else attribute(element, "val")
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else default


def _earlier_runs(root: Element) -> Iterator[Run]:
    """The paragraphs with tracked deletions, as they read before."""
    for paragraph in root.iter("{*}p"):
        if next(paragraph.iter("{*}del", "{*}moveFrom"), None) is not None:
            yield from (*_sentence(paragraph, _INSERTED), Run("\n"))
            for insertion in paragraph.iter("{*}ins", "{*}moveTo"):
                # What one author added and another struck out is in neither version.
                for deletion in insertion.iter("{*}del", "{*}moveFrom"):
                    yield from (*_sentence(deletion, ()), Run("\n"))


def _code_runs(root: Element) -> Iterator[Run]:
    for element in root.iter("{*}instrText", "{*}delInstrText", "{*}fldChar"):
        yield Run("\n") if local(element) == "fldChar" else Run(element.text or "", element)


def edit_passage(root: Element, find: Find, find_in_code: Find) -> set[Element]:
    """Edits the text in place, and gives the elements that it has read."""
    edits: dict[Element, list[Edit]] = defaultdict(list)
    for reading, finder in ((text_runs, find), (_earlier_runs, find), (_code_runs, find_in_code)):
        runs = list(reading(root))
        for run in runs:
            edits.setdefault(run.element, [])
        text = "".join(run.text for run in runs)
        for element, edit in _placed(by_line(text, finder(text)) if text.strip() else (), runs):
            edits[element].append(edit)
    for element, own in edits.items():
        if own:
            _rewrite(element, merged(own))
    return set(edits)


def _placed(edits: Iterable[Edit], runs: Sequence[Run]) -> Iterator[tuple[Element, Edit]]:
    """A replacement goes into the first run of its value that can hold text."""
    waiting = ""
    for index, own in spread(edits, [run.text for run in runs]).items():
        for edit in own:
            waiting += edit.text
            if (element := runs[index].element) is not None:
                yield element, edit._replace(text=waiting)
                waiting = ""


def _rewrite(element: Element, edits: list[Edit]) -> None:
    old = element.text or ""
    if local(element) == "noBreakHyphen":
        element.tag, old = element.tag.replace("noBreakHyphen", "t"), "-"
    element.text = apply_edits(old, edits)
    if "drawingml" not in element.tag:
        element.set(_SPACE, "preserve")
