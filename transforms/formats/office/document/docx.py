"""The text of a Word document."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ..markup import Element, attribute, local
from ..package import Package
from .embedded import Embedded
from .story import DELETED, INSERTED, Children, Line, Run, Story, runs, text_of

_STORIES = {
    "header": "Headers",
    "footer": "Footers",
    "footnotes": "Footnotes",
    "endnotes": "Endnotes",
    "comments": "Comments",
    "diagramData": "Diagrams",
}
_NOTE_MARKS = {"footnote": "^", "endnote": "^e", "footnoteReference": "^", "endnoteReference": "^e"}
_PROPERTIES = ("pPr", "rPr", "sdtPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "rt")
_LINK_FIELD = re.compile(r'HYPERLINK\s+(?:"([^"]+)"|([^\s\\]\S*))')


def lines(package: Package, embedded: Embedded) -> Iterator[str]:
    yield from _text(package, main := package.main(), embedded)
    for kind, heading in _STORIES.items():
        parts = package.related(main, kind)
        # Sections repeat their headers.
        texts = dict.fromkeys("\n".join(_text(package, p, embedded)).strip("\n") for p in parts)
        if any(texts):
            yield from ("", f"## {heading}", "", *filter(None, texts))


def _text(package: Package, part: str, embedded: Embedded) -> Iterator[str]:
    reader = package.reader(part)
    story = _AnnotatedStory(reader.whole)
    story.links = {link.id: link.target for link in package.relationships(part) if link.external}
    story.embedded = partial(embedded.within, part)
    yield from map(text_of, story.lines(reader.root, reader.children))
    yield from embedded.others(part)


class _AnnotatedStory(Story):
    """Also spells out what plain text would lose: note marks, authors, deletions and links."""

    links: dict[str, str]
    embedded: Callable[[Iterator[Element]], list[str]]

    def _block(self, element: Element, children: Children) -> Iterator[Line]:
        name = local(element)
        if name == "AlternateContent":
            yield from self.lines(self._whole(element), _shown)
        elif name == "altChunk":
            yield from ([Run(text)] for text in self.embedded(iter([element])))
        elif name in ("footnote", "endnote"):
            if text := "\n".join(map(text_of, self.lines(element, children))).strip():
                yield [Run(f"{_mark(element)} {text}")]
        else:
            if name == "comment" and (author := attribute(element, "author")):
                yield [Run(f"Author: {author}")]
            yield from super()._block(element, children)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        line: Line = []
        code, links, boxes, has_deletion = "", [], [], False
        for run in runs(paragraph, lambda e: () if local(e) == "txbxContent" else _shown(e)):
            name = "" if (element := run.element) is None else local(element)
            has_deletion |= name in ("del", "moveFrom")
            if run.text:
                line.append(run)
            elif name in _NOTE_MARKS:
                line.append(run._replace(text=_mark(element)))
            elif name == "textpath":
                line.append(run._replace(text=attribute(element, "string")))
            elif name in ("instrText", "delInstrText"):
                code += element.text or ""
            elif name in ("fldSimple", "fldChar"):
                code += f" {attribute(element, 'instr')} "
            elif name in ("hyperlink", "hlinkClick"):
                links.append(self.links.get(attribute(element, "id"), ""))
            elif name == "txbxContent":
                boxes.append(element)
        now = text_of(run for run in line if DELETED not in run.changes[-1:])
        before = text_of(run for run in line if INSERTED not in run.changes[-1:])
        own = (
            e
            for e in paragraph.iterdescendants()
            if next(e.iterancestors(paragraph.tag)) is paragraph
        )
        yield [Run(" ".join(filter(None, (now, *self.embedded(own)))))]
        if has_deletion and before.strip():
            yield [Run(f"(Before tracked changes) {before}")]
        links += (quoted or bare for quoted, bare in _LINK_FIELD.findall(code))
        yield from ([Run(f"(Link) {link}")] for link in dict.fromkeys(links) if link not in now)
        for box in boxes:
            yield from self.lines(box)

    def _title(self, cells: list[Element], after: list[Line]) -> list[Line]:
        return [[Run(text_of(self._cell(cells[0], after)).lstrip())]]

    def _cell(self, cell: Element, after: list[Line]) -> Iterator[Run]:
        own: list[Line] = []
        for block in cell:
            (after if local(block) == "tbl" else own).extend(self._block(block, iter))
        text = re.sub(r"\s*\n\s*", " ", "\n".join(map(text_of, own)).strip())
        yield Run(" " + text.replace("|", r"\|"))


def _mark(note: Element) -> str:
    return f"[{_NOTE_MARKS[local(note)]}{attribute(note, 'id')}]"


def _shown(element: Element) -> Iterable[Element]:
    """Word writes a text box twice, the second time for older readers, so only one is read."""
    if local(element) != "AlternateContent":
        return (child for child in element if local(child) not in _PROPERTIES)
    return [version for version in element if "".join(version.itertext()).strip()][:1]
