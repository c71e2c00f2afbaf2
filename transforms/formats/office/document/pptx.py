"""The text of a presentation."""

from collections.abc import Iterator

from ..markup import attribute
from ..package import Package, damaged
from .embedded import Embedded
from .story import Story, text_of

_BESIDE_SLIDES = {"diagramData": "Diagram", "notesSlide": "Notes", "comments": "Comments"}


def lines(package: Package, embedded: Embedded) -> Iterator[str]:
    main = package.main()
    authors = {
        author.get("id"): author.get("name", "")
        for kind in ("commentAuthors", "authors")
        for part in package.related(main, kind)
        for author in package.tree(part)
    }
    for number, (_, slide) in enumerate(package.targets(main, "{*}sldIdLst/{*}sldId"), 1):
        if not slide:
            raise damaged(package.place(main))
        yield from (f"## Slide {number}", "", _text(package, slide, authors, embedded), "")
        for kind, heading in _BESIDE_SLIDES.items():
            for part in package.related(slide, kind):
                if text := _text(package, part, authors, embedded):
                    yield from (f"### {heading}", "", text, "")
    yield from embedded.others(main)


def _text(package: Package, part: str, authors: dict[str, str], embedded: Embedded) -> str:
    root = package.tree(part)
    texts = []
    for holder in root.findall("{*}cm") or [root]:
        if author := authors.get(attribute(holder, "authorId")):
            texts.append(f"Author: {author}")
        texts.append(holder.findtext("{*}text") or "\n".join(map(text_of, Story().lines(holder))))
    texts += (*embedded.within(part, root.iter()), *embedded.others(part))
    links = (link.target for link in package.relationships(part) if link.external)
    texts += (f"(Link) {link}" for link in dict.fromkeys(links) if link not in "".join(texts))
    return "\n".join(filter(None, (text.strip("\n") for text in texts)))
