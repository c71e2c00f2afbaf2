"""Reads a page's lines of text, both for text output and for `--keep-layout`."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf

from ..image.decoding import check_pixels

Point = tuple[float, float]
Span = dict[str, Any]
"""Characters in one font, as in PyMuPDF's "rawdict" output."""

UNMAPPED = re.compile("[\x00-\x08\x0b-\x1f\ufffd\ue000-\uf8ff]")
"""What comes out for a glyph whose font does not say which character it is."""

_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_PRESERVE_LIGATURES
_CELL_GAP = 0.4  # As a share of the font size.
# TeX's bitmap fonts name no characters, so these are looked up by their code in the Cork encoding.
_CORK = {
    **dict(enumerate("“”„«»–—", 0x10)),
    **dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)),
    0x88: "•",
}


class Line(NamedTuple):
    """A line of text, or the part of one that lies in one table cell."""

    spans: list[Span]
    direction: Point

    @property
    def chars(self) -> list[dict[str, Any]]:
        return [char for span in self.spans for char in span["chars"]]

    @property
    def text(self) -> str:
        return "".join([char["c"] for char in self.chars])


def read_lines(page: Any, *, off_page: bool) -> list[Line]:
    """The lines in the order in which they are drawn, with those beyond the page if asked."""
    # MuPDF may decode the page's images while it reads the text.
    check_pixels(image[2] * image[3] for image in page.get_images())
    pymupdf.TOOLS.reset_mupdf_warnings()
    clip = pymupdf.INFINITE_RECT() if off_page else None
    flags = _FLAGS if off_page else _FLAGS | pymupdf.TEXT_MEDIABOX_CLIP
    lines = _lines(page, clip, flags)
    chars = [char for line in lines for char in line.chars]
    unknown = set(UNMAPPED.findall("".join(line.text for line in lines)))
    unmapped = [char for char in chars if char["c"] in unknown]
    if unmapped and any(font[2] == "Type3" for font in page.get_fonts()):
        coded = _lines(page, clip, flags | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE)
        codes = {char["origin"]: ord(char["c"]) for line in coded for char in line.chars}
        for char in unmapped:
            char["c"] = _CORK.get(codes.get(char["origin"], 0), char["c"])
    for ligature in (char for char in chars if "\ufb00" <= char["c"] <= "\ufb06"):
        ligature["c"] = unicodedata.normalize("NFKC", ligature["c"])
    # TeX draws no spaces at all, so there a wide gap is no sign of a new cell.
    if any(char["c"] == " " and not char["synthetic"] for char in chars):
        lines = [cell for line in lines for cell in _cells(line)]
    return [line for line in lines if line.text.strip()]


def _lines(page: Any, clip: Any, flags: int) -> list[Line]:
    blocks = page.get_textpage(clip, flags).extractRAWDICT()["blocks"]
    return [Line(line["spans"], line["dir"]) for block in blocks for line in block.get("lines", ())]


def _cells(line: Line) -> Iterator[Line]:
    """Splits a level line at the wide spaces that MuPDF makes up for the padding between cells."""
    spans: list[Span] = []
    for span in line.spans:
        chars, start = span["chars"], 0
        for at, char in enumerate(chars):
            wide = (
                char["synthetic"] and char["bbox"][2] - char["bbox"][0] > span["size"] * _CELL_GAP
            )
            if wide and line.direction[0] >= 0.99:
                yield Line([*spans, {**span, "chars": chars[start:at]}], line.direction)
                spans, start = [], at + 1
        spans.append({**span, "chars": chars[start:]})
    yield Line(spans, line.direction)
