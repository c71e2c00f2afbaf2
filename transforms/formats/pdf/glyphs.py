"""A page's text in reading order, with the glyph behind each character."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pymupdf

from ..page.fragments import Fragment
from ..page.reading_order import as_typeset, in_order
from ..page.typeset import Gap
from .lines import characters, raw_lines
from .page import CORK, UNMAPPED

# Not clipped to the page, so that text beyond its edges is read too.
_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_PRESERVE_LIGATURES
_BREAK = Gap("\n", "\n")
_UNKNOWN = "\ufffd"
_GARBLED = re.compile(rf"{_UNKNOWN}{{3}}|\w{_UNKNOWN}+\w|{_UNKNOWN}[a-z]{{2}}")
_FILLED, _STROKED = 16, 32
_FIXED_WIDTH = re.compile(r"(?i)mono|cour|consol|menlo|code|typewr|cmtt|sftt")
_SANS = re.compile(r"(?i)sans|arial|helv|calibri|carlito|aptos|segoe|verdana|tahoma|roboto|inter")
_SERIF = re.compile(r"(?i)serif|times|roman|georgia|cambria|garamond|palat|charis|cmr|cmbx|^F\d+$")


class Style(NamedTuple):
    font: str
    """The nearest of the fonts that every reader has, by PyMuPDF's name."""
    size: float
    colour: int
    visible: bool
    direction: tuple[float, float]


class Glyph(NamedTuple):
    text: str
    origin: tuple[float, float]
    box: tuple[float, float, float, float]
    style: Style

    @property
    def advance(self) -> float:
        """The box is upright, whichever way the glyph is turned."""
        along, across = map(abs, self.style.direction)
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        if abs(along - across) < 0.2:
            return self.style.size * 0.6
        return max((width * along - height * across) / (along**2 - across**2), 0)


@contextmanager
def upright(document: Any, number: int) -> Iterator[Any]:
    """The page without its rotation and scale, which PyMuPDF's coordinates follow only in part."""
    xref = document.page_xref(number)
    before = {key: document.xref_get_key(xref, key) for key in ("Rotate", "UserUnit")}
    changed = {key: value for key, (kind, value) in before.items() if kind != "null"}
    for key in changed:
        document.xref_set_key(xref, key, "0" if key == "Rotate" else "1")
    yield document[number]
    for key, value in changed.items():
        document.xref_set_key(xref, key, value)


class PageText:
    def __init__(self, page: Any) -> None:
        self._lines = list(_lines(page))
        self.glyphs = [glyph for line in self._lines for glyph in line if glyph]
        self._fragments = [_fragment(line) for line in self._lines]
        by_direction: dict[tuple[int, ...], list[Fragment]] = defaultdict(list)
        for line, fragment in zip(self._lines, self._fragments, strict=True):
            direction = next(filter(None, line)).style.direction
            by_direction[tuple(round(d * 4) for d in direction)].append(fragment)
        order = [part for own in by_direction.values() for part in (*in_order(own), _BREAK)][:-1]
        content = as_typeset(order)
        self.content = content._replace(text=content.text.replace(_UNKNOWN, " "))
        self.text = self.content.text
        lines = dict(zip(map(id, self._fragments), self._lines, strict=True))
        self.behind: list[Glyph | None] = []
        """A glyph for each character. None for white space that the page does not draw."""
        for part in order:
            for glyph in lines.get(id(part)) or [None] * len(part.text):
                self.behind += [glyph] * (len(glyph.text) if glyph else 1)

    @property
    def is_garbled(self) -> bool:
        return any(_GARBLED.search(fragment.text) for fragment in self._fragments)


def _raw_lines(page: Any, flags: int) -> list[dict[str, Any]]:
    return raw_lines(page.get_textpage(clip=pymupdf.INFINITE_RECT(), flags=flags))


def _characters(lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [char for line in lines for char in characters(line)]


def _lines(page: Any) -> Iterator[list[Glyph | None]]:
    lines = _raw_lines(page, _FLAGS)
    unmapped = [char for char in _characters(lines) if UNMAPPED.match(char["c"])]
    codes = {}
    if unmapped and any(font[2] == "Type3" for font in page.get_fonts()):
        coded = _raw_lines(page, _FLAGS | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE)
        codes = {char["origin"]: ord(char["c"]) for char in _characters(coded)}
    for char in unmapped:
        char["c"] = CORK.get(codes.get(char["origin"], 0), _UNKNOWN)
    for line in lines:
        glyphs: list[Glyph | None] = []
        for span in line["spans"]:
            style = _style(span, line["dir"])
            for char in span["chars"]:
                text = char["c"]
                if "\ufb00" <= text <= "\ufb06":
                    text = unicodedata.normalize("NFKC", text)
                glyph = Glyph(" " if text.isspace() else text, char["origin"], char["bbox"], style)
                glyphs.append(None if char["synthetic"] else glyph)
        if drawn := [index for index, glyph in enumerate(glyphs) if glyph and glyph.text != " "]:
            yield glyphs[drawn[0] : drawn[-1] + 1]


def _style(span: dict[str, Any], direction: tuple[float, float]) -> Style:
    name, flags = span["font"], span["flags"]
    widths = {char["c"]: round(char["bbox"][2] - char["bbox"][0], 1) for char in span["chars"]}
    letters = [width for char, width in widths.items() if char.isalpha()]
    even = len(letters) > 5 and len(set(letters)) == 1 and abs(direction[0]) > 0.99
    if flags & pymupdf.TEXT_FONT_MONOSPACED or _FIXED_WIDTH.search(name) or even:
        family = ("cour", "cobo", "coit", "cobi")
    # MuPDF takes any font that does not say otherwise for one with serifs.
    elif _SERIF.search(name) and not _SANS.search(name):
        family = ("tiro", "tibo", "tiit", "tibi")
    else:
        family = ("helv", "hebo", "heit", "hebi")
    bold, italic = flags & pymupdf.TEXT_FONT_BOLD, flags & pymupdf.TEXT_FONT_ITALIC
    visible = bool(span["alpha"] and span["char_flags"] & (_FILLED | _STROKED))
    font = family[bool(bold) + 2 * bool(italic)]
    # A bitmap font can state any size, and draw its glyphs to another scale.
    size, widest = span["size"], max(widths.values(), default=0)
    size = widest * 1.5 if widest > 3 * size else size
    return Style(font, size, span["color"], visible, direction)


def _fragment(line: list[Glyph | None]) -> Fragment:
    """Turned so that it reads across. Fonts misstate their height, so their size gives it."""
    glyphs = list(filter(None, line))
    dx, dy = glyphs[0].style.direction
    starts = [glyph.origin[0] * dx + glyph.origin[1] * dy for glyph in (glyphs[0], glyphs[-1])]
    middle = glyphs[len(glyphs) // 2]
    base = middle.origin[1] * dx - middle.origin[0] * dy
    size = max(glyph.style.size for glyph in glyphs)
    text = "".join(glyph.text if glyph else " " for glyph in line)
    right = max(starts) + glyphs[-1].advance
    return Fragment(min(starts), base - size * 0.9, right, base + size * 0.3, text)
