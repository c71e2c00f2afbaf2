"""Reads a page's lines of text, both for text output and for `--keep-layout`."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import pymupdf

from ..image.decoding import check_pixels

Point = tuple[float, float]
Span = dict[str, Any]
"""Characters in one font, as in PyMuPDF's "rawdict" output."""

UNMAPPED = re.compile("[\x00-\x08\x0b-\x1f\ufffd\ue000-\uf8ff]")
"""What comes out for a glyph whose font does not say which character it is."""

_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_PRESERVE_LIGATURES
_LIGATURE = re.compile("[\ufb00-\ufb06]")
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
        return list(chain.from_iterable(span["chars"] for span in self.spans))


def read_lines(page: Any) -> list[Line]:
    """The lines in the order in which they are drawn, with those beyond the page's edges."""
    # MuPDF may decode the page's images while it reads the text.
    check_pixels(image[2] * image[3] for image in page.get_images())
    pymupdf.TOOLS.reset_mupdf_warnings()
    blocks = _text_page(page, _FLAGS).extractRAWDICT()["blocks"]
    lines = [Line(line["spans"], line["dir"]) for b in blocks for line in b.get("lines", ())]
    chars = [char for line in lines for span in line.spans for char in span["chars"]]
    letters = "".join({char["c"] for char in chars})
    unknown = set(UNMAPPED.findall(letters))
    if unknown and any(font[2] == "Type3" for font in page.get_fonts()):
        # The same text with codes for unknown glyphs, as a string, which is cheap to make.
        coded = _text_page(page, _FLAGS | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE).extractText()
        codes = coded.replace(" ", "").replace("\n", "")
        inked = [char for char in chars if char["c"] not in " \n"]
        for char, code in zip(inked, codes, strict=True) if len(inked) == len(codes) else ():
            if char["c"] in unknown:
                char["c"] = _CORK.get(ord(code), char["c"])
    if ligatures := set(_LIGATURE.findall(letters)):
        for char in (char for char in chars if char["c"] in ligatures):
            char["c"] = unicodedata.normalize("NFKC", char["c"])
    # TeX draws no spaces at all, so there a wide gap is no sign of a new cell.
    if any(char["c"] == " " and not char["synthetic"] for char in chars):
        lines = [cell for line in lines for cell in _cells(line)]
    return [line for line in lines if any(char["c"].strip() for char in line.chars)]


def _text_page(page: Any, flags: int) -> Any:
    return page.get_textpage(pymupdf.INFINITE_RECT(), flags)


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
