"""Reads an Office package: its parts, their types and their relationships."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from ....schemas.errors import UnreadableInput
from ..base import Stream
from ..common.streams import budget_of
from .markup import Element, Reader, local

CONTENT_TYPES = "[Content_Types].xml"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)

_CHUNK_BYTES = 1 << 16
_STANDARD_NAME = re.compile(
    r"""\[Content_Types]\.xml | _rels/\.rels
      | (?:xl|word|ppt|docProps|customXml)/
        (?:(?:_rels|worksheets|chartsheets|drawings|charts|media|theme|tables|pivotCache|pivotTables
             |externalLinks|embeddings|printerSettings|threadedComments|persons|comments
             |slides|slideLayouts|slideMasters|notesSlides|notesMasters|diagrams)/)*
        (?:workbook|sheet|sharedStrings|styles|theme|comments?|drawing|vmlDrawing|chart|image|table
           |pivot(?:CacheDefinition|CacheRecords|Table)|externalLink|oleObject|printerSettings|person
           |threadedComment|calcChain|vbaProject|document|header|footer|footnotes|endnotes|core|app
           |custom|thumbnail|item|itemProps|presentation|slide(?:Layout|Master)?
           |notes(?:Slide|Master)|settings|numbering|media|font)\d{0,4}\.[a-z]{3,4}(?:\.rels)?""",
    re.VERBOSE,
)


def damaged(place: str = "") -> UnreadableInput:
    return UnreadableInput("this Office file is damaged or cut short", place)


def is_standard_name(name: str) -> bool:
    """Whether Office itself gives parts this name. Any other could hold an identifier."""
    return _STANDARD_NAME.fullmatch(name) is not None


def relationships_name(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Relationship(NamedTuple):
    id: str
    type: str
    target: str
    external: bool
    part: str | None
    """The part that it leads to, if the package has it."""

    @property
    def kind(self) -> str:
        return self.type.rpartition("/")[2]


class Package:
    def __init__(self, stream: Stream) -> None:
        try:
            self._archive = zipfile.ZipFile(stream)
        except ZIP_ERRORS:
            raise damaged() from None
        entries = [entry for entry in self._archive.infolist() if not entry.is_dir()]
        self.parts = {entry.filename: entry for entry in entries}
        self._spellings = {unquote(name).lower(): name for name in self.parts}
        self._relationships: dict[str, list[Relationship]] = {}
        if len(self._spellings) < len(entries):
            raise UnreadableInput("two parts of this Office file have one name")
        if any(entry.flag_bits & 1 for entry in entries):
            raise UnreadableInput("an encrypted Office file. Save it without its password")
        # The budget checks declared sizes, and zipfile keeps to those only with these methods.
        if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
            raise UnreadableInput("compressed in a way that Office files do not use")
        budget_of(stream).check(sum(entry.file_size for entry in entries))

    def place(self, part: str) -> str:
        """A part's name, fit for a message."""
        return part if is_standard_name(part) else f"part {list(self.parts).index(part) + 1}"

    def chunks(self, part: str) -> Iterator[bytes]:
        try:
            with self._archive.open(self.parts[part]) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    yield chunk
        except ZIP_ERRORS:
            raise damaged(self.place(part)) from None

    def read(self, part: str) -> bytes:
        return b"".join(self.chunks(part))

    def reader(self, part: str) -> Reader:
        chunks = self.chunks(part)
        if part.endswith(".vml"):
            # Excel leaves this tag open in the captions of controls.
            chunks = (chunk.replace(b"<br>", b"<br/>") for chunk in chunks)
        return Reader(chunks, self.place(part))

    def tree(self, part: str) -> Element:
        reader = self.reader(part)
        return reader.whole(reader.root)

    @cached_property
    def _types(self) -> dict[str, str]:
        """Content types, keyed by a part's name with a leading slash or by an extension."""
        types = {}
        for entry in self.tree(CONTENT_TYPES):
            key = entry.get("PartName" if local(entry) == "Override" else "Extension", "")
            types[unquote(key).lower()] = entry.get("ContentType", "")
        return types

    def content_type(self, part: str) -> str:
        name = unquote(part).lower()
        return self._types.get(f"/{name}") or self._types.get(name.rpartition(".")[2], "")

    def relationships(self, part: str) -> list[Relationship]:
        """Pass an empty `part` for the relationships of the package itself."""
        if part not in self._relationships:
            name = self._spellings.get(unquote(relationships_name(part)).lower())
            entries = self.tree(name) if name else ()
            self._relationships[part] = [self._relationship(part, entry) for entry in entries]
        return self._relationships[part]

    def _relationship(self, source: str, entry: Element) -> Relationship:
        target = entry.get("Target", "")
        external = entry.get("TargetMode") == "External" or target.startswith("#")
        path = posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/"))
        name = unquote(posixpath.normpath(path)).lstrip("/").lower()
        part = None if external else self._spellings.get(name)
        return Relationship(entry.get("Id", ""), entry.get("Type", ""), target, external, part)

    def related(self, part: str, kind: str) -> list[str]:
        """The targets of a part's relationships of one kind. A missing one is damage."""
        links = [link for link in self.relationships(part) if link.kind == kind]
        if any(link.part is None and not link.external for link in links):
            raise damaged(self.place(part) if part else "")
        return list(dict.fromkeys(link.part for link in links if link.part))

    def targets(self, part: str, path: str) -> Iterator[tuple[Element, str | None]]:
        """A part's elements at a path, each with the part that its `r:id` leads to."""
        parts = {link.id: link.part for link in self.relationships(part)}
        for element in self.tree(part).iterfind(path):
            ids = (value for key, value in element.items() if key.endswith("}id"))
            yield element, parts.get(next(ids, ""))

    def main(self) -> str:
        if not (parts := self.related("", "officeDocument")):
            raise damaged()
        return parts[0]
