"""A page's text in reading order, with the glyph behind each character."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import pymupdf

from ..page.fragments import Fragment
from ..page.reading_order import typeset
from .reader import UNMAPPED, Line, Point, Span, read_lines

_UNKNOWN = "\ufffd"
_GARBLED = re.compile(rf"{_UNKNOWN}{{3}}|\w{_UNKNOWN}+\w|{_UNKNOWN}[a-z]{{2}}")
_FILLED, _STROKED = 16, 32
_FIXED_WIDTH = re.compile(r"(?i)mono|cour|consol|menlo|code|typewr|cmtt|sftt")
_SANS = re.compile(r"(?i)sans|arial|helv|calibri|carlito|aptos|segoe|verdana|tahoma|roboto|inter")
_SERIF = re.compile(r"(?i)serif|times|roman|georgia|cambria|garamond|palat|charis|cmr|cmbx|^F\d+$")


class Style(NamedTuple):
    font: str  # PyMuPDF's name for the nearest of the standard fonts.
    size: float
    colour: int
    visible: bool
    direction: Point


class Run(NamedTuple):
    """One glyph, or a stretch of text on one baseline."""

    text: str
    origin: Point
    advance: float
    style: Style


class PageText:
    def __init__(self, page: Any) -> None:
        self.glyphs: list[Run] = []
        by_direction: dict[tuple[int, ...], list[list[Run | None]]] = defaultdict(list)
        for line in read_lines(page):
            glyphs = list(_glyphs(line))
            ink = [at for at, glyph in enumerate(glyphs) if glyph and glyph.text != " "]
            glyphs = glyphs[ink[0] : ink[-1] + 1]
            self.glyphs += filter(None, glyphs)
            by_direction[tuple(round(d * 4) for d in line.direction)].append(glyphs)
        groups = [list(map(_fragment, lines)) for lines in by_direction.values()]
        self.is_garbled = any(_GARBLED.search(fragment.text) for fragment in chain(*groups))
        content = typeset(*groups)
        self.content = content._replace(text=content.text.replace(_UNKNOWN, " "))
        self.behind: list[Run | None] = [None] * len(content.text)
        """The glyph for each character, or None for white space that the page does not draw."""
        for start, glyphs in zip(content.starts, chain(*by_direction.values()), strict=True):
            by_char = [glyph for glyph in glyphs for _ in (glyph.text if glyph else " ")]
            self.behind[start : start + len(by_char)] = by_char


def _glyphs(line: Line) -> Iterator[Run | None]:
    for span in line.spans:
        style = _style(span, line.direction)
        for char in span["chars"]:
            text = UNMAPPED.sub(_UNKNOWN, char["c"])
            advance = _advance(char["bbox"], style)
            glyph = Run(" " if text.isspace() else text, char["origin"], advance, style)
            yield None if char["synthetic"] else glyph


def _advance(box: tuple[float, ...], style: Style) -> float:
    """A glyph's width along its line, from MuPDF's box, which is upright even for turned text."""
    along, across = map(abs, style.direction)
    if abs(along - across) < 0.2:
        return style.size * 0.6
    width, height = box[2] - box[0], box[3] - box[1]
    return max((width * along - height * across) / (along**2 - across**2), 0)


def _style(span: Span, direction: Point) -> Style:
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


def _fragment(line: list[Run | None]) -> Fragment:
    """The line turned to read across, with a height from its size, since fonts misstate theirs."""
    glyphs = list(filter(None, line))
    dx, dy = glyphs[0].style.direction
    starts = [glyph.origin[0] * dx + glyph.origin[1] * dy for glyph in (glyphs[0], glyphs[-1])]
    middle = glyphs[len(glyphs) // 2]
    base = middle.origin[1] * dx - middle.origin[0] * dy
    size = max(glyph.style.size for glyph in glyphs)
    text = "".join(glyph.text if glyph else " " for glyph in line)
    right = max(starts) + glyphs[-1].advance
    return Fragment(min(starts), base - size * 0.9, right, base + size * 0.3, text)
