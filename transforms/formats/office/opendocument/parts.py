"""Edits an OpenDocument part in place. Text and attributes that no rule here knows are read too."""

import re
from collections.abc import Sequence

from .....schemas.paths import FieldPath
from .....schemas.spans import Edit, apply_edits
from ...base import Editor, Field
from ...common.layout import captioned
from ..markup import Element, attribute, local
from ..parts import label, without_brackets
from ..people import file_name
from . import tables
from .text import PARAGRAPHS, Run, lines_of, put_back, text_of

_PLAIN = re.compile(
    r"[-+]?\d*\.?\d+(?:[Ee][-+]?\d+|[a-z]{2,3}|%|\*)?|#[0-9A-Fa-f]{6}|true|false|[A-Za-z]{1,3}\d{1,4}"
    r"|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?|P[\dTYMDHS.]+|[0-9a-f]{8}"
)
_VALUES = ("value", "string-value", "date-value", "time-value", "boolean-value", "currency")
_PROSE = ("string-value", "current-value", "label", "title", "value", "condition")
_LITERAL = re.compile(r'"((?:[^"]|"")*+)"')
_PEOPLE = re.compile(r"(?:initial-)?creator|printed-by|author-name|sender-(?:first|last)name")
_UNREADABLE = re.compile(r".*initials|protection-key.*|password")


def _remove(element: Element, *names: str) -> None:
    for key in [key for key in element.attrib if key.rpartition("}")[2] in names]:
        del element.attrib[key]


class PartEditor:
    def __init__(self, editor: Editor, header_row: int | None, place: str) -> None:
        self._editor = editor
        self._header_row = header_row
        self._place = place
        self._done: set[tuple[Element, str]] = set()
        self._replaced: list[str] = []
        self._results: list[tables.Cell] = []

    def edit(self, root: Element) -> None:
        for element in root.iter():
            if _UNREADABLE.fullmatch(local(element)):
                element.text = ""
            elif _PEOPLE.fullmatch(local(element)) and element.text:
                element.text = self._value(element.text, ("#properties", "author"))
        for table in list(root.iter(tables.TABLE)):
            for line in tables.lines(table, self._header_row):
                self._edit_line(line)
        self._withhold_derived()
        runs = lines_of(p for p in root.iter(*PARAGRAPHS) if (p, "text") not in self._done)
        self._put(runs, self._edits(self._editor.field((), {}), text_of(runs)))
        for element in root.iter():
            self._edit_rest(element)

    def _edits(self, field: Field, text: str, times: int = 1) -> Sequence[Edit]:
        if field.dropped:
            return [Edit(0, len(text), "")] * bool(text)
        return self._editor.edit(field, text, times) if text.strip() else ()

    def _value(self, text: str, path: FieldPath) -> str:
        return apply_edits(text, self._edits(self._editor.field(path, {}), text))

    def _put(self, runs: Sequence[Run], edits: Sequence[Edit]) -> None:
        put_back(runs, edits)
        self._done.update((run.element, run.side.replace("space", "text")) for run in runs)

    def _edit_line(self, line: tables.Line) -> None:
        cells, row, times = line
        self._editor.count_records(row.is_record * times)
        for cell in cells:
            if cell.column in row.names:
                self._edit_cell(cell, self._editor.edit_name(cell.text))
                continue
            path = row.columns.path(cell.column)
            named = ((row.columns.path(other.column)[0].lower(), other.text) for other in cells)
            needs = self._editor.field(path).needs
            siblings = {name: text for name, text in named if name in needs} if needs else {}
            caption = row.captions.get(cell.column) or row.columns.caption(cell.column)
            context = captioned(caption, siblings)
            edits = self._edits(self._editor.field(path, context), cell.text, times)
            # A number's format may hide digits, or set them apart.
            stored = next(filter(None, (attribute(cell.element, name) for name in _VALUES[:2])), "")
            if not edits and stored not in ("", cell.text):
                is_number = stored == attribute(cell.element, "value")
                field = self._editor.field(path, context, number=is_number)
                if own := self._edits(field, stored, times):
                    edits = [Edit(0, len(cell.text), apply_edits(stored, own))]
            self._edit_cell(cell, edits)

    def _edit_cell(self, cell: tables.Cell, edits: Sequence[Edit]) -> None:
        self._put(cell.runs, edits)
        if edits:
            self._replaced += (cell.text[start:end].lower() for start, end, _ in edits)
            _remove(cell.element, *_VALUES, "formula")
            for key in (key for key in cell.element.attrib if key.endswith("}value-type")):
                cell.element.set(key, "string")
        elif attribute(cell.element, "formula") and not attribute(cell.element, "value"):
            self._results.append(cell)

    def _withhold_derived(self) -> None:
        """A formula may have cut a part out of a value, which then looks like nothing."""
        gone = "\n".join(set(self._replaced))
        for cell in self._results:
            if any(word in gone for word in re.findall(r"[^\W_]{3,}", cell.text.lower())):
                marker = self._editor.withhold(self._place, "a formula's result")
                put_back(cell.runs, [Edit(0, len(cell.text), marker)])
                _remove(cell.element, *_VALUES)

    def _edit_rest(self, element: Element) -> None:
        name = local(element)
        for side in ("text", "tail"):
            text = getattr(element, side) or ""
            done = (element, side) in self._done or (side == "text" and _PEOPLE.fullmatch(name))
            if text.strip() and not (done or (name != "user-defined" and _PLAIN.fullmatch(text))):
                own = attribute(element, "name") if name == "user-defined" else name
                setattr(element, side, new := self._value(text, ("#properties", label(own))))
                if new != text:
                    _remove(element, "value-type")
        for key, text in element.items():
            if _UNREADABLE.fullmatch(key.rpartition("}")[2]):
                del element.attrib[key]
            elif not _PLAIN.fullmatch(text):
                element.set(key, self._attribute(element, key.rpartition("}")[2], text))

    def _attribute(self, element: Element, name: str, text: str) -> str:
        if name == "href":
            if local(element) != "a":
                # A template or a linked file lies in a folder that is named after someone.
                text = text if re.match(r"(?:\./)?(?:Pictures/|Object )", text) else file_name(text)
            edits = self._edits(self._editor.field(("#link",), {}), text)
            return apply_edits(text, without_brackets(edits))
        if name in _PROSE and local(element) not in ("table-cell", "covered-table-cell"):
            return self._value(text, ())
        parts = _LITERAL.split(text) if name in ("formula", "expression") else [text]
        parts[1::2] = (f'"{self._value(literal, ("#formula",))}"' for literal in parts[1::2])
        # A sheet's name is cut out of a reference, so that it gets the edits that it has itself.
        parts[::2] = (re.sub(_step(name), self._name, part) for part in parts[::2])
        return "".join(parts)

    def _name(self, match: re.Match[str]) -> str:
        return apply_edits(match[0], self._editor.edit_name(match[0], brackets=False))


def _step(attribute_name: str) -> str:
    if re.search("formula|expression|address|range", attribute_name):
        return r"(?<=')[^']++(?='[.#])|(?<![^\s\[$:])[^\s\[\]$:.']++(?=\.)"
    return r"(?s).+"
