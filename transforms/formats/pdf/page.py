"""One page of a PDF: its own text, and OCR for whatever that does not cover."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import pymupdf
from PIL import Image

from ....schemas.errors import UnreadableInput
from .. import limits
from ..page import ocr
from ..page.fragments import Fragment
from ..page.paged import Page
from ..page.reading_order import typeset
from ..page.typeset import Typeset
from .lines import plain_lines

_SCALE = 300 / 72
_GOOD_SCAN_SCALE = 190 / 72
_LARGEST_SCALE = 600 / 72
_RENDERED_PIXELS = 50_000_000
_SMALLEST_PICTURE = 5
"""In points. No legible letter fits in less."""
_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_DAMAGE = re.compile(
    r"(?i)(?:syntax|format|library|zlib|read) error|premature end|not a stream|may not be correct"
)
UNMAPPED = re.compile("[\x00-\x08\x0b-\x1f\ufffd\ue000-\uf8ff]")
# TeX's bitmap fonts name no characters. These are their codes in the Cork encoding.
CORK = {
    **dict(enumerate("“”„«»–—", 0x10)),
    **dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 0x1B)),
    0x88: "•",
}

Direction = tuple[int, int]
_ACROSS = (1, 0)


class Rendering(NamedTuple):
    picture: Image.Image
    left: float
    top: float
    scale: float


class Extracted(NamedTuple):
    lines: dict[Direction, list[Fragment]]
    rendering: Rendering | None
    remarks: str
    malformed: bool
    notes: tuple[str, ...]


def extract(document: Any, number: int) -> Extracted:
    """All that needs MuPDF."""
    page = document[number]
    if document.xref_get_key(page.xref, "Type")[1] != "/Page" and not page.get_contents():
        raise UnreadableInput("the page is missing from the file")
    check_pixels((image[2], image[3]) for image in page.get_images())
    pymupdf.TOOLS.reset_mupdf_warnings()
    lines: dict[Direction, list[Fragment]] = defaultdict(list)
    covered, unread = [], []
    for text, box, direction in _lines(page):
        if _is_garbled(text):
            unread.append(box + (-2, -2, 2, 2))  # noqa: RUF005 (a rectangle, not a tuple)
        else:
            covered.append(box)
            upright = box * pymupdf.Matrix(direction[0], -direction[1], *direction[::-1], 0, 0)
            shown = UNMAPPED.sub(" ", text).strip()
            lines[direction].append(Fragment(upright.x0, upright.y0, upright.x1, upright.y1, shown))
    malformed = complained()
    images = page.get_image_info()
    check_pixels((image["width"], image["height"]) for image in images)
    scales = [_SCALE] if unread or malformed or not images else []
    for image in images:
        box = pymupdf.Rect(image["bbox"]) * page.rotation_matrix
        unread.append(box)
        # Stretching a good scan blurs it, so it is read at its own resolution.
        own = math.sqrt(image["width"] * image["height"] / max(box.get_area(), 1))
        scales.append(own if own >= _GOOD_SCAN_SCALE else _SCALE)
    if malformed or not covered:
        lines, covered, unread = {}, [], [page.rect]
    rendering = _render(page, unread, covered, min(max(scales), _LARGEST_SCALE))
    malformed = complained() or malformed
    attached = (number == 0 and document.embfile_count()) or any(
        kind == pymupdf.PDF_ANNOT_FILE_ATTACHMENT for _, kind, _ in page.annot_xrefs()
    )
    notes = ("attached files are left out",) if attached else ()
    return Extracted(lines, rendering, "".join(_remarks(page)), malformed, notes)


def finish(page: Extracted, languages: tuple[str, ...]) -> Page:
    lines = {_ACROSS: [], **page.lines}
    apart: list[Fragment] = []
    if page.rendering:
        picture, x, y, scale = page.rendering
        reading = ocr.read(picture, languages, scale * 72)
        (apart if reading.turned else lines[_ACROSS]).extend(
            Fragment(x + left / scale, y + top / scale, x + right / scale, y + bottom / scale, text)
            for left, top, right, bottom, text, _ in reading.fragments
        )
    content = reduce(Typeset.then, map(typeset, (*lines.values(), apart)))
    notes = page.notes
    if page.malformed:
        if not content.text:
            raise UnreadableInput("the page's content is malformed, and shows no text for OCR")
        notes += ("the content is malformed, so only what could be rendered was read by OCR",)
    return Page(content.then(Typeset(re.sub(r"\r\n?", "\n", page.remarks))), notes=notes)


def complained() -> bool:
    return bool(_DAMAGE.search(pymupdf.TOOLS.mupdf_warnings()))


def check_pixels(sizes: Iterator[tuple[int, int]]) -> None:
    if any(width * height > limits.PIXELS for width, height in sizes):
        raise UnreadableInput(f"a picture has more than the limit of {limits.PIXELS:,} pixels")


def _lines(page: Any) -> Iterator[tuple[str, Any, Direction]]:
    """Each line's text, with its box and direction on the page as it is shown."""
    lines = plain_lines(page, _FLAGS)
    texts = [line["text"] for line in lines]
    if any(map(UNMAPPED.search, texts)) and any(font[2] == "Type3" for font in page.get_fonts()):
        coded = plain_lines(page, _FLAGS | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE)
        if len(coded) == len(texts):
            texts = list(map(_with_ligatures, texts, (line["text"] for line in coded)))
    turn = page.rotation_matrix
    for text, line in zip(texts, lines, strict=True):
        if text.strip():
            x, y = pymupdf.Point(line["dir"]) * pymupdf.Matrix(page.rotation)
            along = (1 if x > 0 else -1, 0) if abs(x) >= abs(y) else (0, 1 if y > 0 else -1)
            yield text, pymupdf.Rect(line["bbox"]) * turn, along


def _with_ligatures(text: str, codes: str) -> str:
    if len(text) != len(codes):
        return text
    return UNMAPPED.sub(lambda glyph: CORK.get(ord(codes[glyph.start()]), glyph[0]), text)


def _is_garbled(text: str) -> bool:
    """Whether the font does not say what its letters are. A bullet on its own does not count."""
    return any(len(word) > 1 and UNMAPPED.search(word, 1) for word in text.split())


def _render(page: Any, unread: list[Any], covered: list[Any], scale: float) -> Rendering | None:
    """The unread areas, blank wherever the page's own text has said what is there."""
    areas = [area for box in unread if not (area := box & page.rect).is_empty]
    clip = pymupdf.Rect()
    for area in areas:
        clip |= area
    if min(clip.width, clip.height) < _SMALLEST_PICTURE:
        return None
    scale = min(
        scale,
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
    for line in covered:
        picture.paste(255, tuple((line * to_pixels).irect))
    return Rendering(picture, pixmap.x / scale, pixmap.y / scale, scale)


def _remarks(page: Any) -> Iterator[str]:
    """Annotations and form values, under labels that tell the rules what they are."""
    for annotation in page.annots():
        for label, key in (("Author", "title"), ("Subject", "subject"), ("Comment", "content")):
            if value := annotation.info.get(key):
                yield f"{label}: {value}\n"
    for widget in page.widgets():
        if widget.field_value:
            yield f"{widget.field_name}: {widget.field_value}\n"
