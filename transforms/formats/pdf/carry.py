"""Carries comments, form values and attached files into a PDF that keeps its layout.

They are edited before the file is pruned, and written as new objects at the end, so that nothing
else comes along with them.
"""

import io
from typing import Any, NamedTuple

from ....schemas.spans import apply_edits
from ..base import Editor
from .annotations import PARTS, extras_of
from .bindings import Object, object_at, trailer
from .document import add_object, attached_bytes

_CORNER = (0.0, 0.0, 18.0, 18.0)


class _Note(NamedTuple):
    page: int
    box: tuple[float, ...]
    entries: dict[str, str]


class Carried:
    def __init__(self, document: Any, editor: Editor) -> None:
        self._editor = editor
        self._notes: list[_Note] = []
        self._files: list[tuple[str, str, bytes]] = []
        self.values: list[list[tuple[str, str]]] = []
        """The form fields of each page, as they were."""
        for number in range(document.page_count):
            self._collect(document, number)

    def _collect(self, document: Any, number: int) -> None:
        editor, place, extras = self._editor, f"page {number + 1}", extras_of(document, number)
        for box, parts, is_media in extras.annotations:
            entries = {PARTS[label]: self._edited(text, label) for label, text in parts.items()}
            if entries:
                self._notes.append(_Note(number, box, entries))
            if is_media:
                self._add_note(number, editor.withhold(place, "a recording or 3D model"), box)
        self.values.append(extras.values)
        if lines := [self._edited(f"{name}: {value}") for name, value in extras.values]:
            self._add_note(number, "\n".join(lines))
        for name, description, xref in extras.files:
            data = attached_bytes(document, xref)
            if member := data is not None and editor.edit_file(name, io.BytesIO(data)):
                with member.content:
                    description = self._edited(description)
                    self._files.append((member.name, description, member.content.read()))
            else:
                self._add_note(number, editor.withhold(place, "an attachment that cannot be read"))

    def _add_note(self, page: int, text: str, box: tuple[float, ...] = _CORNER) -> None:
        self._notes.append(_Note(page, box, {"Contents": text}))

    def _edited(self, text: str, label: str = "") -> str:
        field = self._editor.field(("#comment", "author") if label == "Author" else (), {})
        return "" if field.dropped else apply_edits(text, self._editor.edit(field, text))

    def write(self, document: Any) -> None:
        for number, box, entries in self._notes:
            rect = " ".join(f"{edge:.2f}" for edge in box or _CORNER)
            source = f"<</Type/Annot/Subtype/Text/Rect[{rect}]>>"
            note = object_at(document, add_object(document, source))
            for key, text in entries.items():
                note[key] = text
            object_at(document, document.page_xref(number))["Annots"].append(note)
        specs: dict[str, Object] = {}
        for name, description, data in self._files:
            stream = add_object(document, "<</Type/EmbeddedFile>>", data)
            xref = add_object(document, f"<</Type/Filespec/EF<</F {stream} 0 R>>>>")
            spec = object_at(document, xref)
            spec["F"], spec["UF"], spec["Desc"] = name, name, description
            specs[f"{name} ({xref})" if name in specs else name] = spec
        if specs:
            root = trailer(document)["Root"]
            document.xref_set_key(root.xref, "Names", "<</EmbeddedFiles<</Names[]>>>>")
            names = root["Names"]["EmbeddedFiles"]["Names"]
            for name in sorted(specs):
                names.append(name)
                names.append(specs[name])
