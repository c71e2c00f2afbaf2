"""An OpenDocument text as Markdown, with its notes, comments, pictures and embedded files."""

import posixpath
from collections.abc import Iterable, Iterator

from .....schemas.errors import UnreadableInput
from ... import limits
from ..appendix import Appendix
from ..charts import markdown_table
from ..markup import Element, attribute, local
from ..ole import unwrapped
from . import tables
from .package import Package
from .text import runs_of, text_of

_PROPERTIES = {
    "title": "Title",
    "subject": "Subject",
    "description": "Description",
    "keyword": "Keyword",
    "initial-creator": "Author",
    "creator": "Modified by",
    "printed-by": "Printed by",
}
_ASIDES = {"note": "Note", "annotation": "Comment", "deletion": "Deleted"}
_UNREAD = "an embedded file"
_NOT_SHOWN = ("automatic-styles", "styles", "font-face-decls", "scripts", "sequence-decls")


def lines_of_document(package: Package, appendix: Appendix | None) -> Iterator[str]:
    """Without an appendix, only the document's own text is wanted."""
    yield from _Reader(package, appendix, "").lines()
    if appendix and package.has_macros:
        yield appendix.editor.withhold("", "macros")


class _Reader:
    def __init__(self, package: Package, appendix: Appendix | None, folder: str) -> None:
        if folder.count("/") >= limits.FILES_IN_FILES:
            raise UnreadableInput(f"lies more than {limits.FILES_IN_FILES} files deep")
        self._package = package
        self._appendix = appendix
        self._folder = folder
        self._embedded: dict[Element, str] = {}

    def lines(self) -> Iterator[str]:
        for name in ("content.xml", "styles.xml", "meta.xml"):
            if (part := posixpath.join(self._folder, name)) in self._package.names:
                root = self._package.tree(part)
                self._embedded = dict(self._package.embedded(root, self._folder))
                yield from _properties(root) if name == "meta.xml" else self._blocks(root)

    def _blocks(self, elements: Iterable[Element]) -> Iterator[str]:
        for element in elements:
            name = local(element)
            if name in ("p", "h"):
                level = attribute(element, "outline-level", "1")[:1] * (name == "h")
                mark = "#" * int(level) + " " if level.isdecimal() else ""
                mark = mark or "- " * (local(element.getparent()) == "list-item")
                yield mark + text_of(runs_of(element))
                yield from self._inside(element)
            elif element.tag == tables.TABLE:
                yield from self._table(element)
            elif name in _ASIDES:
                yield from self._aside(element)
            elif element in self._embedded:
                yield from self._shown(element, self._embedded[element])
            elif name in ("title", "desc") and not len(element):
                yield element.text or ""
            elif name == "binary-data" and self._appendix:
                yield self._appendix.editor.withhold("", _UNREAD)
            elif name not in _NOT_SHOWN:
                yield from self._blocks(element)

    def _inside(self, paragraph: Element) -> Iterator[str]:
        """What a paragraph holds besides its own text."""
        for child in paragraph:
            name, link = local(child), attribute(child, "href")
            if name == "a" and link not in text_of(runs_of(child)) and not link.startswith("#"):
                yield f"Link: {link}"
            if name in _ASIDES:
                yield from self._aside(child)
            else:
                yield from (self._inside if ":text:" in child.tag else self._blocks)(child)

    def _aside(self, element: Element) -> Iterator[str]:
        yield from (f"Author: {author.text}" for author in element.iter("{*}creator"))
        yield f"{_ASIDES[local(element)]}: {' '.join(self._blocks(element))}"

    def _table(self, table: Element) -> Iterator[str]:
        rows = []
        after: list[str] = []
        for cells, *_ in tables.lines(table, 0):
            rows.append({cell.column: cell.text for cell in cells})
            for cell in cells:
                for child in cell.element:
                    is_text = local(child) in ("p", "h")
                    after += self._inside(child) if is_text else self._blocks([child])
        yield from ("", *markdown_table(rows), "", *after)

    def _shown(self, element: Element, path: str) -> Iterator[str]:
        if path not in self._package.names:
            if path.startswith(self._folder) and len(path) > len(self._folder) and path != ".":
                try:
                    yield from list(_Reader(self._package, self._appendix, path).lines())
                except UnreadableInput:
                    yield self._appendix.editor.withhold("", _UNREAD) if self._appendix else ""
        elif self._appendix and "ObjectReplacements/" not in path:
            data, place = self._package.read(path), self._package.place(path)
            if "image" in local(element):
                yield self._appendix.picture(data, place)
            else:
                yield self._appendix.file(unwrapped(data), place)


def _properties(root: Element) -> Iterator[str]:
    for element in root.iterfind("{*}meta/*"):
        name = local(element)
        label = attribute(element, "name") if name == "user-defined" else _PROPERTIES.get(name)
        if label and element.text:
            yield f"{label}: {element.text}"
