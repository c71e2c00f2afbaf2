"""Reads a picture's text and where each word is, for text output and for `--keep-layout`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image, ImageFont, ImageOps, ImageStat

from ....schemas.images import Region
from ....schemas.spans import Edit
from ..page import ocr
from ..page.fragments import Fragment
from ..page.reading_order import typeset
from ..page.typeset import Typeset

_SMALLEST = 8  # No legible letter fits in fewer pixels.
# Screenshots are enlarged, since Tesseract wants letters twice as high as a screen shows them.
_SCREEN_DPI = 150
_SCREEN_PIXELS = 2_500_000
_USUAL_DPI = 300
_FONT = ImageFont.load_default(40)


class PictureText(NamedTuple):
    content: Typeset = Typeset()
    words: tuple[tuple[int, Fragment], ...] = ()
    """Each word, with its offset in the text."""
    turned: int = 0
    scale: float = 1

    def regions(self, edit: Edit, size: tuple[int, int]) -> Iterator[Region]:
        boxes: list[Fragment] = []
        for start, word in self.words:
            if start < edit.end and edit.start < start + len(word.text):
                box = _part(word, max(edit.start - start, 0), min(edit.end - start, len(word.text)))
                if boxes and box.top < boxes[-1].middle < box.bottom:
                    # Words on one line share a bar, so that their lengths do not show.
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
    dpi = float(picture.info.get("dpi", (0, 0))[0])
    small = not dpi >= _SCREEN_DPI and picture.width * picture.height <= _SCREEN_PIXELS
    scale = min(2 if small else 1, ocr.LONGEST_SIDE / max(picture.size))
    size = (max(int(picture.width * scale), 1), max(int(picture.height * scale), 1))
    grey = _grey(picture).resize(size, Image.Resampling.LANCZOS)
    if ImageStat.Stat(grey).median[0] < 110:  # Tesseract reads dark text on light best.
        grey = ImageOps.invert(grey)
    lines, turned = ocr.read(grey, languages, dpi if dpi >= _SCREEN_DPI else _USUAL_DPI)
    content = typeset(line.fragment for line in lines)
    placed = zip(content.starts, lines, strict=True)
    words = {start + at: word for start, line in placed for at, word in line.words.items()}
    return PictureText(content, tuple(sorted(words.items())), turned, grey.width / picture.width)


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # A plain conversion would clip all above 255 to white.
        deep = picture.convert("F")
        lightest = deep.getextrema()[1]
        assert not isinstance(lightest, tuple)
        return deep.point(lambda value: value * (255 / (lightest or 1))).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    shade, alpha = picture.convert("RGBA").convert("LA").split()
    shown = shade.histogram(alpha)
    # Light letters on a transparent background would vanish on a white page.
    light = sum(shown[128:]) > sum(shown[:128])
    page = Image.new("L", picture.size, 0 if light else 255)
    page.paste(shade, mask=alpha)
    return page


def _part(word: Fragment, start: int, end: int) -> Fragment:
    """OCR boxes only whole words, so this estimates where some letters are, in any kind of font."""
    whole = _FONT.getlength(word.text) or 1

    def shares(at: int) -> tuple[float, float]:
        return at / len(word.text), _FONT.getlength(word.text[:at]) / whole

    slack, width = 0.6 / len(word.text), word.right - word.left
    return word._replace(
        left=word.left + width * max(min(shares(start)) - slack, 0),
        right=word.left + width * min(max(shares(end)) + slack, 1),
    )
