"""PDF, written back as PDF.

The file is saved and opened anew between the steps. Each step then sees what a reader of the file
would, and what the step before has unlinked is gone.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import pymupdf

from ..base import Editor, Piece, Record, Stream
from ..common.runs import merged
from ..page.breaks import edits_by_page
from ..page.fields import field_edits
from ..page.paged import PageFormat, page_records
from ..page.typeset import Typeset
from . import structure
from .carry import Carried
from .content import clean_page, flatten, strip_marks, type3_glyphs_restored
from .document import damage_reported, locked, opened
from .glyphs import PageText
from .images import edit_images
from .labels import Typesetter
from .plan import plan
from .replace import replace

_OUTLINED_LETTERS = 100  # More curves on a page without text are taken for outlined letters.


class PdfLayout(PageFormat):
    """A file is never split, since its pages share their fonts, forms and images."""

    name = "pdf"

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        with _document(stream.read()) as document:
            carried = Carried(document, editor)
            structure.prune(document, editor)
            with type3_glyphs_restored(document):
                for page in document:
                    _prepare(page, editor)
            data = _saved(document)
        with _document(data) as document:
            strip_marks(document)
            structure.edit_strings(document, editor)
            data = _saved(document)
        with _document(data) as document:
            edit_images(document, editor, self.languages)
            _edit_text(document, editor, carried)
            carried.write(document)
            structure.restore_layers(document)
            editor.count_records(document.page_count)
            data = _saved(document)
        yield data

    def records(self, stream: Stream) -> Iterator[Record]:
        with _document(stream.read()) as document:
            return page_records([PageText(page).content.text for page in document])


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
    text = PageText(page)
    if damage_reported():
        cause = "its content is malformed"
    elif text.is_garbled:
        cause = "a font does not say what its letters are"
    elif not (text.glyphs or page.get_image_info()) and _curves(page) > _OUTLINED_LETTERS:
        cause = "it has drawings in place of text"
    else:
        clean_page(page)
        return
    flatten(page)
    editor.note(f"page {page.number + 1}", f"the page became a picture, since {cause}")


def _curves(page: Any) -> int:
    return sum(item[0] == "c" for path in page.get_cdrawings() for item in path["items"])


@contextmanager
def _upright(document: Any, number: int) -> Iterator[Any]:
    """The page without its rotation and scale, which PyMuPDF's coordinates follow only in part."""
    xref = document.page_xref(number)
    before = {key: document.xref_get_key(xref, key) for key in ("Rotate", "UserUnit")}
    changed = {key: value for key, (kind, value) in before.items() if kind != "null"}
    for key in changed:
        document.xref_set_key(xref, key, "0" if key == "Rotate" else "1")
    yield document[number]
    for key, value in changed.items():
        document.xref_set_key(xref, key, value)


def _edit_text(document: Any, editor: Editor, carried: Carried) -> None:
    typesetter, drawn, numbers = Typesetter(document), [], range(document.page_count)
    unedited: dict[int, PageText] = {}

    @cache
    def read(number: int) -> Typeset:
        if number not in numbers:
            return Typeset()
        with _upright(document, number) as page:
            unedited[number] = PageText(page)
        return unedited[number].content

    for number, edits in enumerate(edits_by_page(read, numbers, editor)):
        with _upright(document, number) as page:
            if any(kind.endswith("-path") for kind, _ in page.get_bboxlog()):
                drawn.append(number + 1)
            text = unedited.pop(number)
            filled = field_edits(carried.values[number], text.content.text, editor)
            if values := list(plan(text, merged(edits, filled))):
                replace(page, text, values, typesetter)
    if drawn:
        place = f"page {drawn[0]}" + (f" and {len(drawn) - 1} more" if drawn[1:] else "")
        editor.note(place, "vector drawings stay, and what they depict is not read")
