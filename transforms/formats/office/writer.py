"""Writes an edited package: the parts that stay, and relationships and types to match."""

import io
import posixpath
import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import Any, cast
from urllib.parse import quote

from lxml import etree

from ....schemas.errors import UnreadableInput
from ....schemas.spans import apply_edits
from ..base import Editor, Piece
from ..common.chunk_writer import ChunkWriter
from ..limits import MIB
from ..xml.format import Xml
from .kinds import CONTENT, DISPENSABLE, READ
from .markers import mark
from .markup import DECLARATION, RELATIONSHIP_KEY, Element, local, serialized
from .package import CONTENT_TYPES, Package, Relationship, is_standard_name, relationships_name
from .parts import PartEditor
from .people import LINKS_TO_FILES, file_name, remove_whereabouts

_OPC = "http://schemas.openxmlformats.org/package/2006/"
_RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
# Links to these go with the elements that `remove_whereabouts` takes out.
_SOURCES = ("attachedTemplate", "mailMergeSource", "mailMergeHeaderSource", "transform")
# Cells and charts show a pivot cache's items, and shared strings are known after the last cell.
_ORDER = {"pivotCacheDefinition": -1, "sharedStrings": 1}
_SHAREPOINT = re.compile(r"\{http://schemas\.microsoft\.com/(?:sharepoint|office/2006/metadata)/")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{60,}+\s*+){3}|[A-Za-z0-9+/]{200}")


class Writer(ABC):
    """Decides which parts stay, and reports the others, when it is made."""

    _parts: PartEditor

    def __init__(self, package: Package, editor: Editor) -> None:
        self._package = package
        self._editor = editor
        self._kinds: dict[str, str] = {}
        """The parts that stay, each with the kind of relationship that leads to it."""
        self._names: dict[str, str] = {"": ""}
        self._markers: dict[str | None, str] = {}
        removed: set[str] = set()
        queue = [""]
        for source in queue:
            for link in self._package.relationships(source):
                if link.part is None or link.part in self._kinds or link.part in removed:
                    continue
                place = package.place(link.part)
                if note := self._removal_note(link.part, link.kind):
                    editor.note(place, note)
                elif link.kind not in READ and link.kind not in CONTENT:
                    self._markers[link.part] = editor.withhold(place, "a part of an unknown kind")
                elif self._can_scan(link.part, link.kind):
                    self._kinds[link.part] = link.kind
                    self._names[link.part] = self._new_name(link.part)
                    queue.append(link.part)
                    continue
                else:
                    what = CONTENT.get(link.kind, "binary data")
                    self._markers[link.part] = editor.withhold(place, what)
                    editor.reject(place, f"{what} cannot be scanned, and was removed")
                removed.add(link.part)
        known = {CONTENT_TYPES, *self._kinds, *removed}
        for part in package.parts:
            if part not in known and not part.endswith(".rels"):
                editor.note(package.place(part), "a part that nothing uses was removed")

    def chunks(self) -> Iterator[bytes]:
        sink = ChunkWriter()
        with zipfile.ZipFile(cast(Any, sink), "w") as archive:
            for name, size, content in self._entries():
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.create_system = zipfile.ZIP_DEFLATED, 0
                # Excel may refuse ZIP64, so only parts that tokens could grow past 2 GiB use it.
                with archive.open(entry, "w", force_zip64=size > 400 * MIB) as stream:
                    for chunk in content:
                        stream.write(chunk)
                        if data := sink.take():
                            yield data
        yield sink.take()

    def _entries(self) -> Iterator[tuple[str, int, Iterable[bytes]]]:
        """Each entry's name, its size in the input and its new content."""
        for name, root in self._types_and_relationships():
            yield name, 0, (DECLARATION, serialized(root))
        for part, kind in sorted(self._kinds.items(), key=lambda item: _ORDER.get(item[1], 0)):
            yield self._names[part], self._package.parts[part].file_size, self._content(part, kind)

    def _content(self, part: str, kind: str) -> Iterable[bytes]:
        if kind == "customXml":
            data = io.BytesIO(serialized(self._package.tree(part)))
            return chain([DECLARATION], Xml().edit(data, Piece(), self._editor))
        return chain([DECLARATION], self._edited_xml(part, kind))

    def _remove_whereabouts(self, part: str, root: Element) -> None:
        if remove_whereabouts(root):
            self._editor.note(self._package.place(part), DISPENSABLE["classificationlabels"])

    def _mark_losses(self, part: str, root: Element) -> None:
        links = self._package.relationships(part)
        markers = {
            link.id: self._markers[link.part] for link in links if link.part in self._markers
        }
        for element, key in references(root, markers):
            # A recording is referred to twice, and needs one marker.
            if local(element) != "media":
                mark(element, markers[element.get(key)])

    @abstractmethod
    def _edited_xml(self, part: str, kind: str) -> Iterator[bytes]: ...

    def _removal_note(self, part: str, kind: str) -> str | None:
        """The note for a part whose removal loses nothing, or None for any other part."""
        if kind == "customXml" and self._package.content_type(part).endswith("xml"):
            is_library = _SHAREPOINT.match(self._package.reader(part).root.tag)
            return "SharePoint's record of the file was removed" if is_library else None
        return DISPENSABLE.get(kind)

    def _content_type(self, part: str) -> str:
        return self._edited_type(self._package.content_type(part), "application/vnd.")

    def _can_scan(self, part: str, kind: str) -> bool:
        content_type = self._package.content_type(part)
        if kind not in READ or not content_type.endswith(("xml", "vmlDrawing")):
            return False
        # Power Query and add-ins keep whole ZIP files in custom XML, as Base64.
        return kind != "customXml" or not any(
            map(_BASE64.search, self._package.tree(part).itertext())
        )

    def _new_name(self, part: str) -> str:
        stem, suffix = posixpath.splitext(part)
        if is_standard_name(part) or not any(
            self._editor.edit_name(step, brackets=False) for step in (*stem.split("/"), suffix)
        ):
            return part
        return f"parts/part{len(self._names)}.xml"

    def _lost_links(self, part: str) -> set[str]:
        return {link.id for link in self._package.relationships(part) if not self._stays(link)}

    def _stays(self, link: Relationship) -> bool:
        return link.kind not in _SOURCES if link.external else link.part in self._kinds

    def _types_and_relationships(self) -> Iterator[tuple[str, Element]]:
        types = etree.Element("Types", xmlns=f"{_OPC}content-types")
        etree.SubElement(types, "Default", Extension="rels", ContentType=_RELATIONSHIPS_TYPE)
        etree.SubElement(types, "Default", Extension="xml", ContentType="application/xml")
        for part in self._kinds:
            name = "/" + quote(self._names[part], "/%")
            etree.SubElement(types, "Override", PartName=name, ContentType=self._content_type(part))
        yield CONTENT_TYPES, types
        for part, name in self._names.items():
            root = etree.Element("Relationships", xmlns=f"{_OPC}relationships")
            for link in filter(self._stays, self._package.relationships(part)):
                if not re.fullmatch(r"rId\d+", link.id) and self._editor.edit_name(link.id):
                    raise UnreadableInput("a relationship is named by an identifier")
                entry = etree.SubElement(root, "Relationship", Id=link.id)
                entry.set("Type", self._edited_type(link.type, "http://schemas."))
                if link.part:
                    path, folder = f"/{self._names[link.part]}", posixpath.dirname(f"/{name}")
                    entry.set("Target", quote(posixpath.relpath(path, folder), "/%"))
                else:
                    target = file_name(link.target) if link.kind in LINKS_TO_FILES else link.target
                    entry.set("Target", self._parts.link(target))
                    if not link.target.startswith("#"):
                        entry.set("TargetMode", "External")
            if len(root):
                yield relationships_name(name), root

    def _edited_type(self, name: str, prefix: str) -> str:
        standard = re.match(rf"{prefix}(?:openxmlformats|microsoft\.com/|ms-)", name)
        return name if standard else apply_edits(name, self._editor.edit_namespace(name))


def references(root: Element, ids: Container[str]) -> Iterator[tuple[Element, str]]:
    """Each element that refers to one of these relationships, with the attribute's name."""
    for element in list(root.iter()) if ids else ():
        for key, value in element.items():
            if value in ids and RELATIONSHIP_KEY.search(key):
                yield element, key
