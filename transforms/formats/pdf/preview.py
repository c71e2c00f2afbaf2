"""A page as a reader sees it, for a reviewer."""

from typing import Any, NamedTuple

import pymupdf

from ..base import Stream
from .document import locked, opened

_WIDTH = 1100


class Shown(NamedTuple):
    pages: int
    ratio: float
    """Its height by its width."""
    words: list[tuple[float, float, float, float, str]]
    """Left, top, width and height as shares of the page's, and the text."""


def words_on(stream: Stream, number: int) -> Shown:
    with opened(stream) as document, locked():
        page, words = document[min(number, len(document) - 1)], []
        width, height = page.rect.width, page.rect.height
        for word in page.get_text("words", sort=True):
            box: Any = pymupdf.Rect(word[:4]) * page.rotation_matrix
            words.append(
                (box.x0 / width, box.y0 / height, box.width / width, box.height / height, word[4])
            )
        return Shown(len(document), height / width, words)


def texts_of(stream: Stream) -> list[str]:
    with opened(stream) as document, locked():
        return [page.get_text() for page in document]


def as_png(stream: Stream, number: int) -> bytes:
    with opened(stream) as document, locked():
        page = document[min(number, len(document) - 1)]
        zoom = _WIDTH / max(page.rect.width, page.rect.height / 2)
        return bytes(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"))
