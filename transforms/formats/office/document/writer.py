"""Writes a document's package, which keeps its pictures and embedded Office files."""

import io
import posixpath
from collections.abc import Iterable, Iterator

from .....schemas.errors import UnreadableInput
from .....schemas.images import ImageUse
from ...base import Editor
from ...image.pictures import Edited, OutsideImage, Pictures, blank, digest
from ..markup import Element, local, serialized
from ..package import Package, is_standard_name
from ..workbook.copies import Copies, copies_between
from ..writer import Writer, references
from .parts import DocumentPartEditor

_EMBEDDED = (".xlsx", ".xlsm", ".docx", ".pptx")
_DRAWINGS = ("{*}custGeom", "{*}contentPart", "{*}curve", "{*}polyline")
_EMU_PER_POINT = 12_700


class DocumentWriter(Writer):
    _parts: DocumentPartEditor

    def __init__(self, package: Package, editor: Editor, languages: tuple[str, ...]) -> None:
        self._binaries: dict[str, bytes] = {}
        self._pictures = Pictures(editor, languages)
        self._images: dict[str, Edited] = {}
        self._blanked: set[str] = set()
        super().__init__(package, editor)
        self._parts = DocumentPartEditor(editor)
        editor.count_records(list(self._kinds.values()).count("slide") or 1)

    def _content(self, part: str, kind: str) -> Iterable[bytes]:
        return [self._binaries[part]] if part in self._binaries else super()._content(part, kind)

    def _edited_xml(self, part: str, kind: str) -> Iterator[bytes]:
        root, place = self._package.tree(part), self._package.place(part)
        self._remove_whereabouts(part, root)
        self._mark_losses(part, root)
        _remove_references(root, self._lost_links(part))
        self._list_images(part, root)
        if next(root.iter(*_DRAWINGS), None) is not None:
            self._editor.note(place, "vector drawings stay, and what they depict is not read")
        self._parts.edit_part(root, place, self._chart_source(part, kind))
        yield self._parts.namespaces(serialized(root))

    def _chart_source(self, part: str, kind: str) -> Copies | None:
        for link in self._package.relationships(part) if kind in ("chart", "chartEx") else ():
            if link.kind == "package" and link.part in self._binaries:
                old = self._package.read(link.part)
                return copies_between(old, self._binaries[link.part], self._editor)
        return None

    def _removal_note(self, part: str, kind: str) -> str | None:
        if self._package.content_type(part) == "image/svg+xml" and self._has_fallback(part):
            return "a vector drawing was removed, and the bitmap that came with it is shown"
        return super()._removal_note(part, kind)

    def _has_fallback(self, part: str) -> bool:
        return any(
            link.id in blip.values()
            for owner in self._kinds
            for link in self._package.relationships(owner)
            if link.part == part
            for blip in self._package.tree(owner).iter("{*}svgBlip")
        )

    def _can_scan(self, part: str, kind: str) -> bool:
        suffix = posixpath.splitext(part)[1].lower()
        if kind == "image":
            self._images[part] = self._image(part)
            self._binaries[part] = self._images[part].data
            return True
        if kind == "package" and suffix in _EMBEDDED:
            name = f"embedded{len(self._binaries) - len(self._images) + 1}{suffix}"
            if member := self._editor.edit_file(name, io.BytesIO(self._package.read(part))):
                with member.content:
                    self._binaries[part] = member.content.read()
            return member is not None
        return super()._can_scan(part, kind)

    def _image(self, part: str) -> Edited:
        data, place = self._package.read(part), self._package.place(part)
        try:
            return self._pictures.edit_file(data, place)
        except OutsideImage:
            raise
        except UnreadableInput:
            decision = self._editor.image_decision(digest(data))
        if decision.keep:
            return Edited(data, digest(data), (0, 0), "kept")
        if not decision.regions:
            cause = "a vector drawing or damaged picture cannot be scanned, and was blanked"
            self._editor.reject(place, cause)
        self._blanked.add(part)
        return Edited(blank(), digest(data), (1, 1), "blanked")

    def _new_name(self, part: str) -> str:
        if part not in self._binaries:
            return super()._new_name(part)
        if is_standard_name(part) and part not in self._blanked:
            return part
        suffix = ".png" if part in self._blanked else posixpath.splitext(part)[1]
        top = part.partition("/")[0]
        folder = "media/image" if part in self._images else "embeddings/oleObject"
        stem = f"{top if top in ('word', 'ppt') else 'word'}/{folder}"
        taken = {name.lower() for name in (*self._package.parts, *self._names.values())}
        names = (f"{stem}{number}{suffix[:5]}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name.lower() not in taken)

    def _content_type(self, part: str) -> str:
        return "image/png" if part in self._blanked else super()._content_type(part)

    def _list_images(self, part: str, root: Element) -> None:
        shown = {
            link.id: self._images[link.part]
            for link in self._package.relationships(part)
            if link.part in self._images
        }
        for element, key in references(root, shown):
            data, sha256, pixels, treatment = shown[element.get(key)]
            place, box = self._names[part], _box(element)
            self._editor.list_image(ImageUse(sha256, place, pixels, box, treatment, digest(data)))


def _remove_references(root: Element, lost: set[str]) -> None:
    """Removes what refers to parts that are gone, and leaves their preview pictures in place."""
    for element in dict(references(root, lost)):
        name = local(element)
        if name == "oleObj":
            _leave_preview(element)
            continue
        if name in ("videoFile", "audioFile", "media"):
            # PowerPoint refuses an animation whose recording is missing.
            for timing in root.findall("{*}timing"):
                root.remove(timing)
        gone = next(element.iterancestors("{*}ext", "{*}embeddedFont"), element)
        if (parent := gone.getparent()) is not None:
            parent.remove(gone)


def _leave_preview(embedding: Element) -> None:
    frame = next(embedding.iterancestors("{*}graphicFrame"), embedding)
    if (parent := frame.getparent()) is None:
        return
    if (preview := frame.find(".//{*}pic")) is None:
        parent.remove(frame)
    else:
        parent.replace(frame, preview)


def _box(picture: Element) -> tuple[float, ...]:
    """Its position and size in points. In Word the position is relative to its anchor."""
    for holder in picture.iterancestors("{*}pic", "{*}sp"):
        corner, size = (holder.find(f"{{*}}spPr/{{*}}xfrm/{{*}}{name}") for name in ("off", "ext"))
        if corner is None or size is None:
            break
        numbers = [corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy")]
        for frame in holder.iterancestors("{*}inline", "{*}anchor"):
            for child in frame:
                if local(child) == "extent":
                    numbers[2:] = child.get("cx"), child.get("cy")
                elif local(child) in ("positionH", "positionV"):
                    numbers[local(child) == "positionV"] = child.findtext("{*}posOffset")
            break
        whole = (int(n) if n and n.lstrip("-").isdecimal() else 0 for n in numbers)
        return tuple(round(number / _EMU_PER_POINT, 1) for number in whole)
    return ()
