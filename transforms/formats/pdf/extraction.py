"""Extracts the text of a page: its own lines, and OCR for whatever those do not cover."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf
from PIL import Image

from ....schemas.errors import UnreadableInput
from ..image.decoding import check_pixels
from ..page import ocr
from ..page.fragments import Fragment
from ..page.paged import Page
from ..page.reading_order import typeset
from .annotations import Extras, extras_of
from .document import damage_reported, locked
from .reader import UNMAPPED, Line, read_lines

_SCALE = 300 / 72
_GOOD_SCAN_SCALE = 190 / 72
_LARGEST_SCALE = 600 / 72
_RENDERED_PIXELS = 50_000_000
_SMALLEST_PICTURE = 5  # No legible letter fits in fewer points.
_ACROSS = (1, 0)

_Box = tuple[float, float, float, float]


class Rendering(NamedTuple):
    picture: Image.Image
    left: float
    top: float
    scale: float


def extract(document: Any, number: int, languages: tuple[str, ...]) -> Page:
    with locked("the page is corrupt, and can be neither read nor rendered"):
        page = document[number]
        if document.xref_get_key(page.xref, "Type")[1] != "/Page" and not page.get_contents():
            raise UnreadableInput("the page is missing from the file")
        lines = read_lines(page)
        malformed = damage_reported()
        by_direction: dict[tuple[int, int], list[Fragment]] = {_ACROSS: []}
        covered, garbled, withheld = [], [], []
        turn, edge = tuple(page.rotation_matrix), page.rect
        for line in () if malformed else lines:
            chars = line.chars
            text, box = "".join([char["c"] for char in chars]), _turned(_box(chars), *turn)
            # An unmapped glyph at the start of a word is only a bullet.
            if UNMAPPED.search(text) and any(UNMAPPED.search(word, 1) for word in text.split()):
                garbled.append(pymupdf.Rect(box) + (-2, -2, 2, 2))  # noqa: RUF005 (not a tuple)
                if not edge.contains(box):
                    withheld = ["text beyond the page's edge, in a font that names no letters"]
                continue
            if box[0] < edge.x1 and box[1] < edge.y1 and min(box[2:]) > 0:
                covered.append(box)
            x, y = _direction(line, turn)
            fragment = Fragment(*_turned(box, x, -y, y, x), UNMAPPED.sub(" ", text).strip())
            by_direction.setdefault((x, y), []).append(fragment)
        rendering = _render(page, garbled, covered, malformed)
        malformed = damage_reported() or malformed
        extras = extras_of(document, number)
        del page  # Freeing a page calls MuPDF, which needs the lock.
    # OCR takes most of the time, so it runs outside the lock.
    sideways: list[Fragment] = []
    if rendering:
        picture, x0, y0, scale = rendering
        found, turned = ocr.read(picture, languages, scale * 72)
        (sideways if turned else by_direction[_ACROSS]).extend(
            Fragment(
                x0 + left / scale, y0 + top / scale, x0 + right / scale, y0 + low / scale, text
            )
            for (left, top, right, low, text, _), _ in found
        )
    content = typeset(*by_direction.values(), sideways)
    notes = []
    if malformed:
        if not content.text:
            raise UnreadableInput("the page's content is malformed, and shows no text for OCR")
        notes.append("the content is malformed, so only what could be rendered was read by OCR")
    text = "\n".join(filter(None, (content.text, "".join(_remarks(extras, content.text)))))
    withheld += ("a recording or 3D model" for item in extras.annotations if item.is_media)
    return Page(
        content._replace(text=text),
        notes=tuple(notes),
        withheld=tuple(withheld),
        files=tuple(extras.files),
        values=tuple(extras.values),
    )


def _box(chars: list[dict[str, Any]]) -> _Box:
    boxes = [char["bbox"] for char in chars if not char["c"].isspace()]
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def _turned(box: _Box, a: float, b: float, c: float, d: float, e: float = 0, f: float = 0) -> _Box:
    """For matrices of quarter turns. PyMuPDF's own geometry is too slow to use on every line."""
    left, top, right, bottom = box
    x0, x1 = sorted((left * a + top * c + e, right * a + bottom * c + e))
    y0, y1 = sorted((left * b + top * d + f, right * b + bottom * d + f))
    return x0, y0, x1, y1


def _direction(line: Line, turn: tuple[float, ...]) -> tuple[int, int]:
    """The nearest of the four directions, on the page as it is shown."""
    dx, dy = line.direction
    x, y = dx * turn[0] + dy * turn[2], dx * turn[1] + dy * turn[3]
    return (1 if x > 0 else -1, 0) if abs(x) >= abs(y) else (0, 1 if y > 0 else -1)


def _render(page: Any, garbled: list[Any], covered: list[Any], malformed: bool) -> Rendering | None:
    """The areas that need OCR, left blank where the page's own text covers them."""
    images = page.get_image_info()
    check_pixels(image["width"] * image["height"] for image in images)
    unread, scales = list(garbled), [_SCALE] if garbled or malformed or not images else []
    for image in images:
        unread.append(box := pymupdf.Rect(image["bbox"]) * page.rotation_matrix)
        # Stretching a good scan blurs it, so it is read at its own resolution.
        own = math.sqrt(image["width"] * image["height"] / max(box.get_area(), 1))
        scales.append(own if own >= _GOOD_SCAN_SCALE else _SCALE)
    unread = unread if covered else [page.rect]
    areas = [area for box in unread if not (area := box & page.rect).is_empty]
    clip = pymupdf.Rect()
    for area in areas:
        clip |= area
    if min(clip.width, clip.height) < _SMALLEST_PICTURE:
        return None
    scale = min(
        max(scales),
        _LARGEST_SCALE,
        math.sqrt(_RENDERED_PIXELS / clip.get_area()),
        ocr.LONGEST_SIDE / max(clip.width, clip.height),
    )
    zoom = pymupdf.Matrix(scale, scale)
    pixmap = page.get_pixmap(matrix=zoom, clip=clip, colorspace=pymupdf.csGRAY)
    whole = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
    to_pixels = zoom * pymupdf.Matrix(1, 0, 0, 1, -pixmap.x, -pixmap.y)
    picture = Image.new("L", whole.size, 255)
    for area in areas:
        box = tuple((area * to_pixels).irect & (0, 0, *whole.size))
        picture.paste(whole.crop(box), box)
    for area in covered:
        picture.paste(255, tuple((pymupdf.Rect(area) * to_pixels).irect))
    return Rendering(picture, pixmap.x / scale, pixmap.y / scale, scale)


def _remarks(extras: Extras, printed: str) -> Iterator[str]:
    """Annotations and form values, under labels that tell the rules what they are."""
    for annotation in extras.annotations:
        yield from (f"{label}: {text}\n" for label, text in annotation.parts.items())
    yield from (f"{name}: {value}\n" for name, value in extras.values)
    unspaced = "".join(printed.split()) if extras.links else ""
    yield from (f"Link: {link}\n" for link in dict.fromkeys(extras.links) if link not in unspaced)
