"""Presentations, to text."""

from collections.abc import Iterator

from ..base import Editor
from .docx import Docx, report_unread
from .markup import attribute
from .package import Package, damaged
from .passage import text_runs

_BESIDE_SLIDES = {"diagramData": "Diagram", "notesSlide": "Notes", "comments": "Comments"}


class Pptx(Docx):
    name = "pptx"

    def _lines(self, package: Package, editor: Editor | None) -> Iterator[str]:
        if not (main := package.main()):
            raise damaged()
        authors = {
            author.get("id"): author.get("name", "")
            for kind in ("commentAuthors", "authors")
            for part in package.related(main, kind)
            for author in package.tree(part)
        }
        parts = []
        for number, slide in enumerate(_slides(package, main), 1):
            parts.append(slide)
            yield from (f"## Slide {number}", "", _text(package, slide, authors), "")
            for kind, heading in _BESIDE_SLIDES.items():
                for part in package.related(slide, kind):
                    parts.append(part)
                    if text := _text(package, part, authors):
                        yield from (f"### {heading}", "", text, "")
        if editor:
            report_unread(package, parts, editor)


def _slides(package: Package, main: str) -> Iterator[str]:
    parts = {link.id: link.part for link in package.relationships(main)}
    for entry in package.tree(main).iterfind("{*}sldIdLst/{*}sldId"):
        link = next((value for key, value in entry.items() if key.endswith("}id")), "")
        if not (part := parts.get(link)):
            raise damaged(package.place(main))
        yield part


def _text(package: Package, part: str, authors: dict[str, str]) -> str:
    root = package.tree(part)
    lines = []
    for holder in root.findall("{*}cm") or [root]:
        if author := authors.get(attribute(holder, "authorId")):
            lines.append(f"Author: {author}")
        lines.append(holder.findtext("{*}text") or "".join(run.text for run in text_runs(holder)))
    links = (link.target for link in package.relationships(part) if link.external)
    lines += (f"(Link) {link}" for link in dict.fromkeys(links) if link not in "".join(lines))
    return "\n".join(filter(None, (line.strip("\n") for line in lines)))
