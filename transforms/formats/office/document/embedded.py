"""Carries the pictures, charts and files of a document or presentation into its text."""

import posixpath
from collections.abc import Iterator
from functools import cache

from ..appendix import Appendix, text_of_output
from ..charts import chart_table
from ..markup import RELATIONSHIP_KEY, Element, local
from ..ole import unwrapped
from ..package import Package, Relationship
from ..workbook.copies import copies_between
from .parts import DocumentPartEditor
from .story import Story, text_of

_FILES = ("oleObject", "package", "aFChunk")
_UNREAD = {
    **dict.fromkeys(("media", "audio", "video"), "a recording"),
    "control": "an ActiveX control",
    "model3d": "a 3D model",
    "vbaProject": "macros",
}
_CARRIED = ("image", "chart", "chartEx", *_FILES, *_UNREAD)


class Embedded:
    """Without an appendix, only the document's own text is wanted."""

    def __init__(self, package: Package, appendix: Appendix | None) -> None:
        self._package = package
        self._appendix = appendix
        self._references: dict[str, str] = {}
        self._carried = cache(self._links)

    def within(self, part: str, elements: Iterator[Element]) -> list[str]:
        """What stands for all that these elements of a part show."""
        links = self._carried(part)
        shown = [
            (element, links[value])
            for element in (elements if links else ())
            for key, value in element.items()
            if value in links and RELATIONSHIP_KEY.search(key)
        ]
        objects = {_object(element) for element, link in shown if link.kind in _FILES} - {None}
        for element, link in shown:
            # An SVG comes with a bitmap, and an object with a picture of itself.
            if link.kind == "image" and (
                local(element) == "svgBlip" or _object(element) in objects
            ):
                self._references.setdefault(str(link.part), "")
        return list(filter(None, dict.fromkeys(self._reference(link) for _, link in shown)))

    def others(self, part: str) -> list[str]:
        """What stands for all that a part holds and `within` has not met."""
        links = (link for link in self._carried(part).values() if link.part not in self._references)
        return list(map(self._reference, links))

    def _links(self, part: str) -> dict[str, Relationship]:
        links = self._package.relationships(part) if self._appendix else ()
        return {link.id: link for link in links if link.part and link.kind in _CARRIED}

    def _reference(self, link: Relationship) -> str:
        assert link.part and self._appendix
        if link.part not in self._references:
            self._references[link.part] = self._add(link.part, link.kind, self._appendix)
        return self._references[link.part]

    def _add(self, part: str, kind: str, appendix: Appendix) -> str:
        place = self._package.place(part)
        if kind in _UNREAD:
            return appendix.editor.withhold(place, _UNREAD[kind])
        if kind == "image":
            return appendix.picture(self._package.read(part), place)
        if kind in _FILES:
            suffix = "" if kind == "oleObject" else posixpath.splitext(part)[1]
            return appendix.file(unwrapped(self._package.read(part)), place, suffix)
        return appendix.add("Chart", "\n".join(self._chart(part, appendix)))

    def _chart(self, part: str, appendix: Appendix) -> Iterator[str]:
        package, editor = self._package, appendix.editor
        copies, sheets = None, []
        for book in package.related(part, "package"):
            if edited := appendix.edited("chart.xlsx", old := package.read(book)):
                copies = copies_between(old, edited[1], editor)
                sheets += ["", text_of_output(*edited)]
            else:
                sheets.append(editor.withhold(package.place(book), "an embedded file"))
            self._references[book] = ""
        for own in (part, *package.related(part, "chartUserShapes")):
            DocumentPartEditor(editor).edit_part(
                root := package.tree(own), package.place(own), copies
            )
            yield from filter(None, map(text_of, Story().lines(root)))
            yield from (v.text or "" for v in root.iterfind(".//{*}title/{*}tx/{*}txData/{*}v"))
            yield from ("", *chart_table(root), *self.others(own))
        yield from sheets


def _object(element: Element) -> Element | None:
    return next(element.iterancestors("{*}object", "{*}pict", "{*}graphicFrame"), None)
