"""Writes an OpenDocument file anew, from the parts that were read and no others."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from .....schemas.errors import UnreadableInput
from ... import limits
from ...base import Editor
from ...image.pictures import OutsideImage, Pictures
from ..markup import DECLARATION, Element, attribute, local, serialized
from ..parts import edited_namespaces
from .package import MANIFEST, PARTS, Package
from .parts import PartEditor

_OF_MANIFESTS = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"
_LINK = "{http://www.w3.org/1999/xlink}href"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_TEXT_BOX = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}text-box"
_KIND = re.compile(r"application/vnd\.oasis\.opendocument\.[a-z-]{1,24}")


def written(
    package: Package, editor: Editor, header_row: int | None, languages: tuple[str, ...] | None
) -> Iterator[bytes]:
    """Without `languages` for OCR, pictures are withheld."""
    writer = _Writer(package, editor, header_row, languages)
    writer.add_document("", "", package.kind)
    if package.has_macros:
        editor.withhold("", "macros")
    editor.note("", "the thumbnail, the editor's settings and any signature were removed")
    yield writer.zipped()


class _Writer:
    def __init__(
        self,
        package: Package,
        editor: Editor,
        header_row: int | None,
        languages: tuple[str, ...] | None,
    ) -> None:
        self._package = package
        self._editor = editor
        self._header_row = header_row
        self._pictures = Pictures(editor, languages) if languages else None
        self._parts: dict[str, bytes] = {}
        self._kinds: dict[str, str] = {}
        self._renamed: dict[str, str | None] = {}
        self._version = ""
        listed = package.tree(MANIFEST) if MANIFEST in package.names else ()
        self._given = {attribute(e, "full-path"): attribute(e, "media-type") for e in listed}

    def add_document(self, folder: str, new_folder: str, kind: str) -> None:
        """The file's own, or a chart or document that it has in a folder."""
        if new_folder.count("/") >= limits.FILES_IN_FILES:
            raise UnreadableInput(f"lies more than {limits.FILES_IN_FILES} files deep")
        self._kinds[f"{new_folder}/"] = kind if _KIND.fullmatch(kind) else ""
        for name in PARTS:
            if (part := posixpath.join(folder, name)) not in self._package.names:
                continue
            root, place = self._package.tree(part), self._package.place(part)
            for script in list(root.iter("{*}scripts")):
                del script[:]
            for inline in root.iter("{*}binary-data"):
                self._editor.withhold(place, "an embedded file")
                inline.text = ""
            for element, path in list(self._package.embedded(root, folder)):
                self._relink(element, path, new_folder)
            PartEditor(self._editor, None if folder else self._header_row, place).edit(root)
            self._version = attribute(root, "version", self._version)
            data = DECLARATION + edited_namespaces(serialized(root), self._editor)
            self._add(posixpath.join(new_folder, name), data, "text/xml")

    def _add(self, name: str, data: bytes, kind: str) -> None:
        self._parts[name], self._kinds[name] = data, kind

    def _relink(self, element: Element, path: str, folder: str) -> None:
        """Embedded parts are numbered anew, since their names may be a user's."""
        if "ObjectReplacements/" in path:
            element.getparent().remove(element)  # It is a picture of the object as it was.
            return
        if path not in self._renamed:
            self._renamed[path] = None
            self._renamed[path] = self._carried(element, path, folder)
        if new := self._renamed[path]:
            element.set(_LINK, posixpath.relpath(new, folder or "."))
            return
        what = "a picture" if "image" in local(element) else "an embedded file"
        marker = self._editor.withhold("", what)
        if local(parent := element.getparent()) == "frame":
            etree.SubElement(box := etree.Element(_TEXT_BOX), _PARAGRAPH).text = marker
            parent.replace(element, box)
        else:
            parent.remove(element)

    def _carried(self, element: Element, path: str, folder: str) -> str | None:
        number = len(self._renamed)
        if path not in self._package.names:
            try:
                self._package.tree(f"{path}/content.xml")
            except UnreadableInput:
                return None
            new = posixpath.join(folder, f"Object {number}")
            self.add_document(path, new, self._given.get(f"{path}/", ""))
            return new
        if not (self._pictures and "image" in local(element)):
            return None
        try:
            edited = self._pictures.edit_file(self._package.read(path), "")
        except OutsideImage:
            raise
        except UnreadableInput:
            return None
        self._editor.list_image(edited.use("", ()))
        suffix = re.search(r"(?i)\.(?:png|jpe?g|gif|tiff?|bmp|webp)\Z", path)
        new = posixpath.join(folder, "Pictures", f"{number}{suffix[0] if suffix else ''}")
        self._add(new, edited.data, "")
        return new

    def zipped(self) -> bytes:
        own = f"{{{_OF_MANIFESTS}}}"
        manifest = etree.Element(f"{own}manifest", nsmap={"manifest": _OF_MANIFESTS})
        version = self._version
        manifest.attrib.update({f"{own}version": version} if version else {})
        for name, kind in self._kinds.items():
            about = {f"{own}full-path": name, f"{own}media-type": kind}
            about |= {f"{own}version": version} if name.endswith("/") and version else {}
            etree.SubElement(manifest, f"{own}file-entry", about)
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            # Readers tell the format by this member, which is the first and is not compressed.
            archive.writestr(zipfile.ZipInfo("mimetype"), self._package.kind)
            for name, data in {**self._parts, MANIFEST: DECLARATION + serialized(manifest)}.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return out.getvalue()
