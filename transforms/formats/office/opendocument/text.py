"""The running text of an OpenDocument part, which formatting splits into runs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from .....schemas.spans import Edit, apply_edits
from ...common.runs import by_line, spread
from ..markup import Element, attribute, local, sibling_tag

PARAGRAPHS = ("{*}p", "{*}h")
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_MOST_SPACES = 200
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


class Run(NamedTuple):
    text: str
    element: Element = None
    side: Literal["text", "tail", "space"] = "space"


def runs_of(paragraph: Element) -> Iterator[Run]:
    """Without those of its notes, comments and frames, which have paragraphs of their own."""
    yield Run(paragraph.text or "", paragraph, "text")
    for child in paragraph:
        if space := _SPACES.get(local(child)):
            times = attribute(child, "c", "1")
            yield Run(space * min(int(times[:4]) if times.isdecimal() else 1, _MOST_SPACES), child)
        elif child.tag.startswith(_TEXT) and local(child) != "note":
            yield from runs_of(child)
        yield Run(child.tail or "", child, "tail")


def lines_of(paragraphs: Iterable[Element]) -> list[Run]:
    return [run for p in paragraphs for run in (Run("\n"), *runs_of(p))][1:]


def text_of(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def put_back(runs: Sequence[Run], edits: Iterable[Edit]) -> None:
    """A replacement goes into the first run of its value that can hold text."""
    pending = ""
    for at, own in spread(by_line(text_of(runs), edits), [run.text for run in runs]).items():
        text, element, side = runs[at]
        if element is None:
            pending += "".join(edit.text for edit in own)
            continue
        new, pending = pending + apply_edits(text, own), ""
        if side == "space":
            element.tag, side = sibling_tag(element, "span"), "text"
            element.attrib.clear()
        setattr(element, side, new)
