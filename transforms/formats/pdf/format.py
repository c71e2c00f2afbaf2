"""Recognizes a PDF, and writes it as text unless its layout is to be kept."""

import io
from contextlib import suppress
from typing import Any

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Format, Stream, keeps_layout
from ..page.paged import OCR_COST, Page, PagesAsText, digest_of
from .document import attached_bytes, locked, opened, page_count
from .extraction import extract
from .layout import PdfLayout
from .structure import show_layers

_TAIL_BYTES = 4096


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(max(size - _TAIL_BYTES, 0))
    # MuPDF would read a truncated file, or its earlier revision, as if it were complete.
    _, marker, after = stream.read().rpartition(b"%%EOF")
    if not marker or b" obj" in after:
        raise UnreadableInput("the PDF is truncated: its end marker is missing", f"byte {size}")
    with opened(stream) as document, locked():
        pages = page_count(document)
    if keeps_layout(settings):
        return PdfLayout(settings.lang)
    return Pdf(settings.lang, digest_of(stream), pages)


class Pdf(PagesAsText):
    name = "pdf"

    def costs(self, stream: Stream) -> list[int]:
        with opened(stream) as document, locked():
            return [_cost(document, number) for number in range(self.pages)]

    def read(self, stream: Stream, numbers: range) -> list[Page]:
        with opened(stream) as document:
            with locked():
                show_layers(document)
            return [self._page(document, number) for number in numbers]

    def attached(self, stream: Stream, xref: int) -> bytes | None:
        with opened(stream) as document:
            return attached_bytes(document, xref)

    def _page(self, document: Any, number: int) -> Page:
        try:
            return extract(document, number, self.languages)
        except UnreadableInput as error:
            return Page(fault=error.cause)


def _cost(document: Any, number: int) -> int:
    with suppress(Exception):  # A corrupt page is reported when it is read.
        if document.get_page_fonts(number) and not document.get_page_images(number):
            return 1
    return OCR_COST
