"""Edits the running text of a part in place, however formatting has split it into runs."""

from collections.abc import Iterator

from .....schemas.spans import Edit, apply_edits
from ...common.runs import by_line, merged, spread
from ..markup import XML_SPACE, Element, local
from ..parts import Find
from .story import INSERTED, Run, Story, sentence, text_of


def edit_story(root: Element, find: Find, find_in_code: Find) -> set[Element]:
    """Returns the elements whose text it has scanned."""
    now, before = (
        [run for line in lines for run in (*line, Run("\n"))]
        for lines in (Story().lines(root), _lines_before_changes(root))
    )
    edits: dict[Element, list[Edit]] = {}
    for runs, finder in ((now, find), (before, find), (list(_field_codes(root)), find_in_code)):
        edits = {run.element: [] for run in runs} | edits
        text, pending = text_of(runs), ""
        found = by_line(text, finder(text)) if text.strip() else ()
        for index, own in spread(found, [run.text for run in runs]).items():
            for edit in own:
                # A replacement goes into the first run of its value that can hold text.
                pending += edit.text
                if (element := runs[index].element) is not None:
                    edits[element].append(edit._replace(text=pending))
                    pending = ""
    for element, own in edits.items():
        if own:
            _rewrite(element, merged(own))
    return set(edits)


def _lines_before_changes(root: Element) -> Iterator[list[Run]]:
    for paragraph in root.iter("{*}p"):
        if next(paragraph.iter("{*}del", "{*}moveFrom"), None) is not None:
            yield sentence(paragraph, INSERTED)
            for insertion in paragraph.iter("{*}ins", "{*}moveTo"):
                # What one author added and another struck out is in neither version.
                for deletion in insertion.iter("{*}del", "{*}moveFrom"):
                    yield sentence(deletion, None)


def _field_codes(root: Element) -> Iterator[Run]:
    for element in root.iter("{*}instrText", "{*}delInstrText", "{*}fldChar"):
        yield Run("\n") if local(element) == "fldChar" else Run(element.text or "", element)


def _rewrite(element: Element, edits: list[Edit]) -> None:
    old = element.text or ""
    if local(element) == "noBreakHyphen":
        element.tag, old = element.tag.replace("noBreakHyphen", "t"), "-"
    element.text = apply_edits(old, edits)
    if "drawingml" not in element.tag:
        element.set(XML_SPACE, "preserve")
