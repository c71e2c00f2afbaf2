"""Writes an edited package: the parts that stay, and relationships and types to match."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote

from lxml import etree

from ....schemas.errors import UnreadableInput
from ....schemas.spans import apply_edits
from ..base import Editor
from ..common.sink import Sink
from ..limits import MIB
from .markup import DECLARATION, Element, local, serialized
from .package import CONTENT_TYPES, Package, Relationship, is_usual, relationships_name

_OPC = "http://schemas.openxmlformats.org/package/2006/"
_RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
_UNMISSED = {
    "thumbnail": "the thumbnail was removed",
    "printerSettings": "printer settings were removed",
    "origin": "the digital signature was removed",
}
_REMOVED = {"image": "an image", "vbaProject": "macros", "customXml": "custom XML with binary data"}
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{60,}+\s*+){3}|[A-Za-z0-9+/]{200}")
# What is left without purpose once the part that it shows is gone, outermost first.
_HOLDERS = ("AlternateContent", "pic", "graphicFrame", "blipFill", "shape", "oleObject", "control")
_NEVER_EMPTY = ("oleObjects", "controls", "customProperties", "externalReferences")
_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor", "relSizeAnchor")


class Writer:
    """Decides which parts stay. It reports the others when it is made."""

    def __init__(self, package: Package, editor: Editor) -> None:
        self._package = package
        self._editor = editor
        self._sink = Sink()
        sink: Any = self._sink
        self._archive = zipfile.ZipFile(sink, "w")
        self.kinds: dict[str, str] = {}
        """The parts that stay, each with the kind of relationship that leads to it."""
        self._names: dict[str, str] = {"": ""}
        removed: set[str] = set()
        self._follow("", self.kinds, removed)
        self._report_orphans(removed)

    def _follow(self, start: str, kinds: dict[str, str], removed: set[str]) -> None:
        queue = [start]
        for source in queue:
            for link in self._package.relationships(source):
                if link.part is None or link.part in kinds or link.part in removed:
                    continue
                if unmissed := self._unmissed(link.part, link.kind):
                    self._editor.note(self._package.place(link.part), unmissed)
                elif self._can_scan(link.part, link.kind):
                    kinds[link.part] = link.kind
                    self._names[link.part] = self._new_name(link.part)
                    queue.append(link.part)
                    continue
                else:
                    what = _REMOVED.get(link.kind, "embedded binary data")
                    cause = f"{what} cannot be scanned, and was removed"
                    self._editor.reject(self._package.place(link.part), cause)
                removed.add(link.part)

    def _unmissed(self, part: str, kind: str) -> str | None:
        """The note for a part that goes without loss."""
        return _UNMISSED.get(kind)

    def _content_type(self, part: str) -> str:
        return self._checked(self._package.content_type(part), "application/vnd.")

    def _can_scan(self, part: str, kind: str) -> bool:
        content_type = self._package.content_type(part)
        if kind == "image" or not content_type.endswith(("xml", "vmlDrawing")):
            return False
        # Power Query and add-ins keep whole ZIP files there.
        return kind != "customXml" or not any(
            map(_BASE64.search, self._package.tree(part).itertext())
        )

    def _report_orphans(self, removed: set[str]) -> None:
        known = {CONTENT_TYPES, *self.kinds, *removed}
        for part in self._package.parts:
            if part not in known and not part.endswith(".rels"):
                self._editor.note(self._package.place(part), "a part that nothing uses was removed")

    def _new_name(self, part: str) -> str:
        stem, suffix = posixpath.splitext(part)
        if is_usual(part) or not any(
            self._editor.edit_name(step, brackets=False) for step in (*stem.split("/"), suffix)
        ):
            return part
        return f"parts/part{len(self._names)}.xml"

    def lost_links(self, part: str) -> set[str]:
        return {link.id for link in self._package.relationships(part) if not self._stays(link)}

    def _stays(self, link: Relationship) -> bool:
        return link.external or link.part in self.kinds

    def write(self, part: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        # Excel is wary of ZIP64, so it is used only where tokens could make a part need it.
        large = self._package.parts[part].file_size > 400 * MIB
        return self._write(self._names[part], chunks, large)

    def _write(
        self, name: str, chunks: Iterable[bytes], large: bool = False, head: bytes = DECLARATION
    ) -> Iterator[bytes]:
        entry = zipfile.ZipInfo(name)
        entry.compress_type, entry.create_system = zipfile.ZIP_DEFLATED, 0
        with self._archive.open(entry, "w", force_zip64=large) as stream:
            stream.write(head)
            for chunk in chunks:
                stream.write(chunk)
                if data := self._sink.take():
                    yield data

    def start(self, edit_target: Callable[[str], str]) -> Iterator[bytes]:
        """The types and the relationships."""
        types = etree.Element("Types", xmlns=f"{_OPC}content-types")
        etree.SubElement(types, "Default", Extension="rels", ContentType=_RELATIONSHIPS_TYPE)
        etree.SubElement(types, "Default", Extension="xml", ContentType="application/xml")
        for part in self.kinds:
            name = "/" + quote(self._names[part], "/%")
            etree.SubElement(types, "Override", PartName=name, ContentType=self._content_type(part))
        yield from self._write(CONTENT_TYPES, [serialized(types)])
        for part, name in self._names.items():
            root = etree.Element("Relationships", xmlns=f"{_OPC}relationships")
            for link in filter(self._stays, self._package.relationships(part)):
                if not re.fullmatch(r"rId\d+", link.id) and self._editor.edit_name(link.id):
                    raise UnreadableInput("a relationship is named by an identifier")
                entry = etree.SubElement(root, "Relationship", Id=link.id)
                entry.set("Type", self._checked(link.type, "http://schemas."))
                if link.part:
                    path = posixpath.relpath(
                        f"/{self._names[link.part]}", posixpath.dirname(f"/{name}")
                    )
                    entry.set("Target", quote(path, "/%"))
                else:
                    entry.set("Target", edit_target(link.target))
                    if not link.target.startswith("#"):
                        entry.set("TargetMode", "External")
            if len(root):
                yield from self._write(relationships_name(name), [serialized(root)])

    def _checked(self, name: str, usual: str) -> str:
        standard = re.match(rf"{usual}(?:openxmlformats|microsoft\.com/|ms-)", name)
        return name if standard else apply_edits(name, self._editor.edit_namespace(name))

    def finish(self) -> bytes:
        self._archive.close()
        return self._sink.take()


def unlink(root: Element, lost: set[str]) -> bool:
    """Removes what refers to relationships that are gone. False if `root` itself has to go."""
    for element in list(root.iter()) if lost else ():
        names = [
            k for k, v in element.items() if v in lost and re.search("relationships}|relid", k)
        ]
        for name in names:
            del element.attrib[name]
        if not names or local(element) == "pageSetup":
            continue
        lineage = [element, *element.iterancestors()]
        lineage = lineage[: lineage.index(root) + 1] if root in lineage else []
        gone = next((e for name in _HOLDERS for e in lineage if local(e) == name), element)
        while gone is not root and (parent := gone.getparent()) is not None:
            parent.remove(gone)
            if local(parent) not in _ANCHORS and (len(parent) or local(parent) not in _NEVER_EMPTY):
                break
            gone = parent
        if gone is root:
            return False
    return True
