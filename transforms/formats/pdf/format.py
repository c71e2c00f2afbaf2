"""PDF, to text. This module opens and checks the file, and `pdf_page` reads a page."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pymupdf

from ....schemas.errors import ScanveilError, UnreadableInput
from ....schemas.settings import Settings
from ..base import Format, Stream, keeps_layout
from ..page.paged import OCR_COST, Page, Paged, digest_of
from .page import extract, finish

_TAIL_BYTES = 4096
# MuPDF is not thread-safe, and keeps one list of warnings for the process.
_mupdf = threading.RLock()

# Its messages quote the file.
pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(max(size - _TAIL_BYTES, 0))
    # MuPDF would show what is left, or an earlier revision, as if it were all.
    _, marker, after = stream.read().rpartition(b"%%EOF")
    if not marker or b" obj" in after:
        raise UnreadableInput("the PDF is truncated: its end marker is missing", f"byte {size}")
    digest = digest_of(stream)
    with opened(stream) as document, locked():
        pages = _page_count(document)
    if keeps_layout(settings):
        from .layout import PdfLayout  # It builds on this module.

        return PdfLayout(settings.lang)
    return Pdf(digest, pages, settings.lang)


class Pdf(Paged):
    name = "pdf"

    def costs(self, stream: Stream) -> list[int]:
        with opened(stream) as document, locked():
            return [_cost(document, number) for number in range(self.pages)]

    def read(self, stream: Stream, numbers: range) -> list[Page]:
        with opened(stream) as document:
            return [self._page(document, number) for number in numbers]

    def _page(self, document: Any, number: int) -> Page:
        try:
            with locked("the page is corrupt, and can be neither read nor rendered"):
                extracted = extract(document, number)
            # OCR takes most of the time, and needs no lock.
            return finish(extracted, self.languages)
        except UnreadableInput as error:
            return Page(fault=error.cause)


@contextmanager
def locked(cause: str = "the PDF is corrupt") -> Iterator[None]:
    with _mupdf:
        try:
            yield
        except (ScanveilError, MemoryError):
            raise
        except Exception:  # MuPDF's errors have no common class.
            raise UnreadableInput(cause) from None
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()


@contextmanager
def opened(stream: Stream) -> Iterator[Any]:
    file = getattr(stream, "raw", None)
    stream.seek(0)
    if isinstance(file, io.FileIO) and isinstance(file.name, str):
        source: dict[str, object] = {"filename": file.name}
    else:
        source = {"stream": stream.read()}
    with locked():
        document = pymupdf.open(**source, filetype="pdf")
    try:
        with locked():
            if document.needs_pass:
                raise UnreadableInput(
                    "the PDF is encrypted. Remove its password first, as with `qpdf --decrypt`"
                )
        yield document
    finally:
        with _mupdf:
            document.close()


def _page_count(document: Any) -> int:
    stated = document.xref_get_key(document.pdf_catalog(), "Pages/Count")[1]
    pages: int = document.page_count
    if not pages:
        raise UnreadableInput("the PDF is corrupt: it has no pages")
    if document.is_repaired or stated != str(pages) or _has_more_pages(document):
        objects = sum(_is_page(document, xref) for xref in range(1, document.xref_length()))
        if stated != str(pages) or objects > pages:
            raise UnreadableInput(
                "the PDF is corrupt: some of its pages cannot be reached", "page tree"
            )
    return pages


def _has_more_pages(document: Any) -> bool:
    kids = document.xref_get_key(document.pdf_catalog(), "Pages/Kids")[1]
    return bool(kids.count(" R") > document.page_count)


def _is_page(document: Any, xref: int) -> bool:
    try:
        return bool(document.xref_get_key(xref, "Type")[1] == "/Page")
    except Exception:  # A free or broken entry. A page that needs it is rejected when it is read.
        return False


def _cost(document: Any, number: int) -> int:
    try:
        plain = document.get_page_fonts(number) and not document.get_page_images(number)
    except Exception:  # Reading the page reports it.
        plain = False
    return 1 if plain else OCR_COST
