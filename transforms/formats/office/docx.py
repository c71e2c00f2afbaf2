"""Word documents, to text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..base import Editor, Format, Piece, Record, Stream
from ..common.streams import stream_of
from ..text import Text
from .markup import Element, Reader, attribute, local
from .package import Package, damaged

_STORIES = {
    "header": "Headers",
    "footer": "Footers",
    "footnotes": "Footnotes",
    "endnotes": "Endnotes",
    "comments": "Comments",
    "diagramData": "Diagrams",
}
_NOT_IN_TEXT = {"image": "images", "chart": "charts", "chartEx": "charts", "media": "recordings"}
_UNREAD = {
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "aFChunk": "an imported file",
}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REFERENCES = {"footnoteReference": "^", "endnoteReference": "^e"}
_PROPERTIES = ("pPr", "rPr", "sdtPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "rt")
_LINK_FIELD = re.compile(r'HYPERLINK\s+(?:"([^"]+)"|([^\s\\]\S*))')
_WIDEST_SPAN = 64

Children = Callable[[Element], Iterable[Element]]


class Docx(Format):
    name = "docx"
    has_fields = False

    def output_name(self, name: str) -> str:
        return f"{name}.txt"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Running text has no fields to recognize."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        return Text().edit(self.text(stream, editor), Piece(), editor)

    def text(self, stream: Stream, editor: Editor | None = None) -> Stream:
        """The editor is told what the text leaves out."""
        return stream_of(f"{line}\n".encode() for line in self._lines(Package(stream), editor))

    def _lines(self, package: Package, editor: Editor | None) -> Iterator[str]:
        return _lines(package, editor)

    def records(self, stream: Stream) -> Iterator[Record]:
        return Text().records(stream)


def _lines(package: Package, editor: Editor | None) -> Iterator[str]:
    if not (main := package.main()):
        raise damaged()
    parts = [main]
    yield from _Story(package, main).lines()
    for kind, heading in _STORIES.items():
        parts += (found := package.related(main, kind))
        # Sections repeat their headers.
        texts = dict.fromkeys("\n".join(_Story(package, p).lines()).strip("\n") for p in found)
        if any(texts):
            yield from ("", f"## {heading}", "", *filter(None, texts))
    if editor:
        report_unread(package, parts, editor)


def report_unread(package: Package, parts: list[str], editor: Editor) -> None:
    kinds = {link.part: link.kind for p in parts for link in package.relationships(p) if link.part}
    left_out = Counter(_NOT_IN_TEXT[kind] for kind in kinds.values() if kind in _NOT_IN_TEXT)
    for what, count in left_out.items():
        editor.note("", f"{what} are not in the text ({count})")
    for part, kind in kinds.items():
        if kind in _UNREAD:
            editor.reject(package.place(part), f"{_UNREAD[kind]} is not read. Save it on its own")


def _one_version(element: Element) -> Iterable[Element]:
    """Word writes a text box twice, the second time for older readers."""
    if local(element) != "AlternateContent":
        return (child for child in element if local(child) not in _PROPERTIES)
    return [version for version in element if "".join(version.itertext()).strip()][:1]


class _Story:
    """The text of one part."""

    def __init__(self, package: Package, part: str) -> None:
        self._reader: Reader = package.reader(part)
        self._links = {
            link.id: link.target for link in package.relationships(part) if link.external
        }

    def lines(self) -> Iterator[str]:
        return self._blocks(self._reader.root, self._reader.children)

    def _blocks(self, parent: Element, children: Children) -> Iterator[str]:
        for child in children(parent):
            yield from self._block(child, children)

    def _block(self, element: Element, children: Children) -> Iterator[str]:
        name = local(element)
        if name == "p":
            yield from self._paragraph(self._reader.whole(element))
        elif name == "tbl":
            yield from self._table(element, children)
        elif name == "AlternateContent":
            yield from self._blocks(self._reader.whole(element), _one_version)
        elif name in ("footnote", "endnote"):
            if text := "\n".join(self._blocks(element, children)).strip():
                yield f"[{_REFERENCES[f'{name}Reference']}{attribute(element, 'id')}] {text}"
        else:
            if name == "comment" and (author := attribute(element, "author")):
                yield f"Author: {author}"
            yield from self._blocks(element, children)

    def _paragraph(self, paragraph: Element) -> Iterator[str]:
        """What is not part of the sentence follows it, so that no value is cut or run together."""
        now: list[str] = []
        before: list[str] = []
        codes: list[str] = []
        links: list[str] = []
        boxes: list[Element] = []
        stack: list[tuple[Element, tuple[list[str], ...]]] = [(paragraph, (now, before))]
        deleted = False
        while stack:
            element, versions = stack.pop()
            name, text = local(element), ""
            if name == "txbxContent":
                boxes.append(element)
                continue
            if name in ("t", "delText"):
                text = element.text or ""
            elif name in _REFERENCES:
                text = f"[{_REFERENCES[name]}{attribute(element, 'id')}]"
            elif name == "textpath":
                text = attribute(element, "string")
            elif name in ("instrText", "delInstrText"):
                codes.append(element.text or "")
            elif name in ("fldSimple", "fldChar"):
                codes.append(f" {attribute(element, 'instr')} ")
            elif name in ("hyperlink", "hlinkClick"):
                links.append(self._links.get(attribute(element, "id"), ""))
            elif name in ("ins", "moveTo"):
                versions = (now,)
            elif name in ("del", "moveFrom"):
                versions, deleted = (before,), True
            for version in versions:
                version.append(text or _CHARACTERS.get(name, ""))
            stack += ((child, versions) for child in reversed(list(_one_version(element))))
        yield "".join(now)
        if deleted and "".join(before).strip():
            yield f"(Before tracked changes) {''.join(before)}"
        links += (quoted or bare for quoted, bare in _LINK_FIELD.findall("".join(codes)))
        shown = "".join(now)
        yield from (f"(Link) {link}" for link in dict.fromkeys(links) if link not in shown)
        for box in boxes:
            yield from self._blocks(box, iter)

    def _table(self, table: Element, children: Children) -> Iterator[str]:
        """As Markdown, where the rules take a header as evidence for its column."""
        nested: list[str] = []
        ruled = False
        yield ""
        for row in _inside(table, "tr", children):
            skipped = self._reader.whole(row).find("{*}trPr/{*}gridBefore")
            cells = [""] * _span(skipped, 0)
            for cell in _inside(row, "tc", iter):
                lines: list[str] = []
                for block in cell:
                    (nested if local(block) == "tbl" else lines).extend(self._block(block, iter))
                cells.append(re.sub(r"\s*\n\s*", " ", "\n".join(lines).strip()).replace("|", r"\|"))
                cells += [""] * (_span(cell.find("{*}tcPr/{*}gridSpan"), 1) - 1)
            # A title that is merged across the top is not the header.
            if not ruled and len(cells) > 1 == len(list(_inside(row, "tc", iter))):
                yield from ("".join(cells), "")
                continue
            yield f"| {' | '.join(cells)} |"
            if not ruled:
                yield "|" + " --- |" * len(cells)
                ruled = True
        yield from nested or [""]


def _inside(parent: Element, name: str, children: Children) -> Iterator[Element]:
    """Content controls can wrap rows and cells."""
    for child in children(parent):
        if local(child) == name:
            yield child
        else:
            yield from _inside(child, name, children)


def _span(element: Element | None, default: int) -> int:
    value = "" if element is None else attribute(element, "val")
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else default
