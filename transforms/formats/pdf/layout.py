"""PDF, written back as PDF.

The file is saved and opened anew between the steps. Each step then sees what a reader of the file
would, and what the step before has unlinked is gone.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pymupdf

from ..base import Editor, Format, Piece, Record, Stream
from ..page.typeset import Typeset
from . import structure as pdf_structure
from .content import clean_page, flatten, glyphs_spared, strip_marks
from .format import locked, opened
from .glyphs import PageText, upright
from .images import edit_images
from .labels import Typesetter
from .page import check_pixels, complained
from .plan import plan
from .replace import replace

_OUTLINED_LETTERS = 100
"""Curves on a page without text, beyond which they are taken for letters."""


@dataclass(frozen=True)
class PdfLayout(Format):
    """One unit per file: its pages share their fonts, forms and images."""

    name = "pdf"
    has_fields = False

    languages: tuple[str, ...]

    def sample(self, stream: Stream, editor: Editor) -> None:
        editor.field((), blurred=True)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        with _document(stream.read()) as document:
            pdf_structure.prune(document, editor)
            with glyphs_spared(document):
                for page in document:
                    _prepare(page, editor)
            data = _saved(document)
        with _document(data) as document:
            strip_marks(document)
            pdf_structure.edit_strings(document, editor)
            data = _saved(document)
        with _document(data) as document:
            edit_images(document, editor, self.languages)
            _edit_text(document, editor)
            pdf_structure.restore_layers(document)
            editor.count_records(document.page_count)
            data = _saved(document)
        yield data

    def records(self, stream: Stream) -> Iterator[Record]:
        with _document(stream.read()) as document:
            texts = [PageText(page).text for page in document]
        return ({"page": number, "text": text} for number, text in enumerate(texts, 1))


@contextmanager
def _document(data: bytes) -> Iterator[Any]:
    with opened(io.BytesIO(data)) as document, locked("the PDF is corrupt, and cannot be edited"):
        yield document


def _saved(document: Any) -> bytes:
    data: bytes = document.tobytes(
        garbage=2, deflate=True, no_new_id=True, encryption=pymupdf.PDF_ENCRYPT_NONE
    )
    return data


def _prepare(page: Any, editor: Editor) -> None:
    """A page whose text cannot be had from its fonts becomes a picture, for OCR to read."""
    check_pixels((image[2], image[3]) for image in page.get_images())
    pymupdf.TOOLS.reset_mupdf_warnings()
    text = PageText(page)
    if complained():
        cause = "its content is malformed"
    elif text.is_garbled:
        cause = "a font does not say what its letters are"
    elif not text.text and not page.get_image_info() and _curves(page) > _OUTLINED_LETTERS:
        cause = "it has drawings in place of text"
    else:
        clean_page(page)
        return
    flatten(page)
    editor.note(f"page {page.number + 1}", f"the page became a picture, since {cause}")


def _curves(page: Any) -> int:
    return sum(item[0] == "c" for path in page.get_cdrawings() for item in path["items"])


def _edit_text(document: Any, editor: Editor) -> None:
    typesetter, drawn, content = Typesetter(document), [], Typeset()
    for number in range(document.page_count):
        with upright(document, number) as page:
            if any(kind.endswith("-path") for kind, _ in page.get_bboxlog()):
                drawn.append(number + 1)
            text = PageText(page)
            content = text.content.after(content)
            if change := plan(text, content, editor):
                replace(page, change, typesetter)
    if drawn:
        place = f"page {drawn[0]}" + (f" and {len(drawn) - 1} more" if drawn[1:] else "")
        editor.note(place, "vector drawings stay, and what they depict is not read")
