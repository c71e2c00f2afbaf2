"""Finds where in a picture the identifiers are."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageFont, ImageOps, ImageStat

from ....schemas.images import Region
from ....schemas.spans import Edit
from ..page import ocr
from ..page.fragments import Fragment
from ..page.reading_order import as_typeset, in_order
from ..page.typeset import Typeset
from .format import legible

_SMALLEST = 8
"""In pixels. No legible letter fits in less."""


class Word(NamedTuple):
    start: int
    box: Fragment


class PictureText(NamedTuple):
    content: Typeset = Typeset()
    words: tuple[Word, ...] = ()
    turned: int = 0
    scale: float = 1

    def regions(self, edit: Edit, size: tuple[int, int]) -> Iterator[Region]:
        boxes: list[Fragment] = []
        for start, word in self.words:
            if start < edit.end and edit.start < start + len(word.text):
                box = _part(word, max(edit.start - start, 0), min(edit.end - start, len(word.text)))
                if boxes and box.top < boxes[-1].middle < box.bottom:
                    # One bar, so that the lengths of the words do not show.
                    a = boxes.pop()
                    box = Fragment(
                        a.left, min(a.top, box.top), box.right, max(a.bottom, box.bottom), ""
                    )
                boxes.append(box)
        return (self._region(box, *size) for box in boxes)

    def _region(self, box: Fragment, width: int, height: int) -> Region:
        margin = box.height / self.scale * 0.15 + 1
        left, top = box.left / self.scale - margin, box.top / self.scale - margin
        right, bottom = box.right / self.scale + margin, box.bottom / self.scale + margin
        left, top, right, bottom = {
            0: (left, top, right, bottom),
            90: (width - bottom, left, width - top, right),
            180: (width - right, height - bottom, width - left, height - top),
            270: (top, height - right, bottom, height - left),
        }[self.turned]
        x, y = max(int(left), 0), max(int(top), 0)
        return Region(box=(x, y, max(math.ceil(right) - x, 1), max(math.ceil(bottom) - y, 1)))


def read_picture(picture: Image.Image, languages: tuple[str, ...]) -> PictureText:
    """Positions are in the stored pixels, whichever way up the metadata shows them."""
    if min(picture.size) < _SMALLEST:
        return PictureText()
    bare = picture.copy()
    bare.info = {key: value for key, value in bare.info.items() if key in ("dpi", "transparency")}
    grey, dpi = legible(bare)
    if ImageStat.Stat(grey).median[0] < 110:  # A terminal, or a dark theme.
        grey = ImageOps.invert(grey)
    reading = ocr.read(grey, languages, dpi)
    remaining = iter(reading.words)
    words_of: dict[int, list[Word]] = {}
    for fragment in reading.fragments:
        own = words_of[id(fragment)] = []
        at = 0
        while at < len(fragment.text):
            own.append(Word(at, word := next(remaining)))
            at += len(word.text) + 1
    order, words, start = list(in_order(reading.fragments)), list[Word](), 0
    for part in order:
        words += (Word(start + at, box) for at, box in words_of.get(id(part), ()))
        start += len(part.text)
    return PictureText(as_typeset(order), tuple(words), reading.turned, grey.width / picture.width)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(40)


def _part(word: Fragment, start: int, end: int) -> Fragment:
    """OCR boxes whole words. This covers the letters in a font of fixed or of varying width."""
    whole = _font().getlength(word.text) or 1

    def shares(at: int) -> tuple[float, float]:
        return at / len(word.text), _font().getlength(word.text[:at]) / whole

    slack, width = 0.6 / len(word.text), word.right - word.left
    return word._replace(
        left=word.left + width * max(min(shares(start)) - slack, 0),
        right=word.left + width * min(max(shares(end)) + slack, 1),
    )
