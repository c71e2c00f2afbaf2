"""Writes a document's package, which keeps its pictures and embedded Office files."""

import io
import posixpath
from collections.abc import Iterator

from ....schemas.errors import UnreadableInput
from ....schemas.images import ImageUse
from ..base import Editor
from ..image.pictures import Edited, OutsideImage, Pictures, blank, digest
from .markup import Element, local
from .package import Package, is_usual
from .writer import Writer

_EMBEDDED = (".xlsx", ".xlsm", ".docx", ".pptx")
_UNMISSED = {
    "font": "an embedded font was removed",
    "hdphoto": "the unretouched copy of a picture was removed",
}
_EMU_PER_POINT = 12_700


class DocumentWriter(Writer):
    def __init__(self, package: Package, editor: Editor, languages: tuple[str, ...]) -> None:
        self.binaries: dict[str, bytes] = {}
        self._pictures = Pictures(editor, languages)
        self._images: dict[str, Edited] = {}
        self._blanked: set[str] = set()
        super().__init__(package, editor)

    def _bytes(self, part: str) -> bytes:
        return b"".join(self._package.chunks(part))

    def _unmissed(self, part: str, kind: str) -> str | None:
        if self._package.content_type(part) == "image/svg+xml" and self._has_fallback(part):
            return "a vector drawing was removed, and the bitmap that came with it is shown"
        return _UNMISSED.get(kind) or super()._unmissed(part, kind)

    def _has_fallback(self, part: str) -> bool:
        return any(
            link.id in blip.values()
            for owner in self.kinds
            for link in self._package.relationships(owner)
            if link.part == part
            for blip in self._package.tree(owner).iter("{*}svgBlip")
        )

    def _can_scan(self, part: str, kind: str) -> bool:
        suffix = posixpath.splitext(part)[1].lower()
        if kind == "image":
            self._images[part] = self._image(part)
            self.binaries[part] = self._images[part].data
            return True
        if kind == "package" and suffix in _EMBEDDED:
            name = f"embedded{len(self.binaries) - len(self._images) + 1}{suffix}"
            if member := self._editor.edit_file(name, io.BytesIO(self._bytes(part))):
                with member.content:
                    self.binaries[part] = member.content.read()
            return member is not None
        # Word would import such a part as it stands, whatever it is written in.
        return kind != "aFChunk" and super()._can_scan(part, kind)

    def _image(self, part: str) -> Edited:
        data, place = self._bytes(part), self._package.place(part)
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
        if part not in self.binaries:
            return super()._new_name(part)
        if is_usual(part) and part not in self._blanked:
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

    def write_binary(self, part: str) -> Iterator[bytes]:
        return self._write(self._names[part], [self.binaries[part]], head=b"")

    def list_images(self, part: str, root: Element) -> None:
        shown = {
            link.id: self._images[link.part]
            for link in self._package.relationships(part)
            if link.part in self._images
        }
        for element in root.iter() if shown else ():
            for key, value in element.items():
                if value in shown and ("relationships}" in key or key.endswith("relid")):
                    data, sha256, pixels, treatment = shown[value]
                    place, box = self._names[part], _box(element)
                    self._editor.list_image(
                        ImageUse(sha256, place, pixels, box, treatment, digest(data))
                    )


def _box(picture: Element) -> tuple[float, ...]:
    """In Word, the position counts from where the picture is anchored."""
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
