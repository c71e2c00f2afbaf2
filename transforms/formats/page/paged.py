"""The base classes of the formats that have pages: PDFs and pictures."""

import base64
import hashlib
import io
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, cast

from ....schemas.spans import apply_edits
from ..base import Editor, Format, Piece, Record, Stream
from ..common.runs import merged
from .breaks import edits_by_page
from .fields import field_edits
from .typeset import Typeset

OCR_COST = 20  # OCR of a page takes about as long as reading this many pages of text.

_PIECE_COST = 6 * OCR_COST  # A piece also reads the page before it and the page after it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


class Attached(NamedTuple):
    name: str
    description: str
    xref: int
    """Where the file stores it."""


class Page(NamedTuple):
    content: Typeset = Typeset()
    fault: str = ""
    """Why the page is rejected."""
    notes: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    files: tuple[Attached, ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    """Of form fields, with their names."""


def digest_of(stream: Stream) -> bytes:
    stream.seek(0)
    return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").digest()


def _as_text(data: bytes) -> str:
    """A file that is not UTF-8 text, such as a workbook, becomes a `data:` URL."""
    with suppress(UnicodeDecodeError):
        text = data.decode("utf-8-sig").replace("\f", "\n")
        if "\0" not in text:
            return text
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


def page_records(texts: Iterable[str]) -> Iterator[Record]:
    return ({"page": number, "text": text} for number, text in enumerate(texts, 1))


@dataclass(frozen=True)
class PageFormat(Format):
    has_fields = False

    languages: tuple[str, ...]

    def sample(self, stream: Stream, editor: Editor) -> None:
        editor.field((), blurred=True)


@dataclass(frozen=True)
class PagesAsText(PageFormat):
    """Writes the text of each page, with a form feed after it."""

    digest: bytes
    pages: int

    @abstractmethod
    def read(self, stream: Stream, numbers: range) -> list[Page]:
        """These pages, counted from 0."""

    def attached(self, stream: Stream, xref: int) -> bytes | None:
        """The bytes of an attached file, or None if they are damaged."""
        return None

    def costs(self, stream: Stream) -> list[int]:
        return [OCR_COST] * self.pages

    def output_name(self, name: str) -> str:
        return f"{name}.txt"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        page_bytes = stream.seek(0, 2) / self.pages
        first = spent = 0
        for end, cost in enumerate(self.costs(stream), 1):
            spent += cost
            if spent >= _PIECE_COST or (end - first) * page_bytes >= size or end == self.pages:
                yield Piece(state=range(first, end))
                first, spent = end, 0

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        numbers: range = piece.state or range(self.pages)
        near = range(max(numbers.start - 1, 0), min(numbers.stop + 1, self.pages))
        pages = dict(zip(near, self._remembered(stream, near, editor), strict=True))

        @cache
        def read(number: int) -> Typeset:
            if not 0 <= number < self.pages:
                return Typeset()
            page = (
                pages.get(number) or self._remembered(stream, range(number, number + 1), editor)[0]
            )
            return page.content._replace(text=_UNPRINTABLE.sub(" ", page.content.text))

        for number, edits in zip(numbers, edits_by_page(read, numbers, editor), strict=True):
            place, page = f"page {number + 1}", pages[number]
            if page.fault:
                editor.reject(place, page.fault)
            else:
                editor.count_records(1)
            for note in page.notes:
                editor.note(place, note)
            text = read(number).text
            text = apply_edits(text, merged(edits, field_edits(page.values, text, editor)))
            text += "".join(f"{editor.withhold(place, what)}\n" for what in page.withheld)
            text += "".join(self._attachment(stream, file, place, editor) for file in page.files)
            # A rejected page keeps its form feed, so that the others keep their numbers.
            yield text.encode() + b"\f"

    def _remembered(self, stream: Stream, numbers: range, editor: Editor) -> list[Page]:
        asked = self.digest + ascii((numbers, self.languages)).encode()
        return editor.remembered(asked, partial(self.read, stream, numbers))

    def _attachment(self, stream: Stream, file: Attached, place: str, editor: Editor) -> str:
        data = self.attached(stream, file.xref)
        if not (member := data is not None and editor.edit_file(file.name, io.BytesIO(data))):
            return f"\n{editor.withhold(place, 'an attachment that cannot be read')}\n"
        about = _UNPRINTABLE.sub(" ", file.description) * (file.description != file.name)
        about = apply_edits(about, editor.edit(editor.field(()), about))
        with member.content:
            body = _as_text(member.content.read())
        lines = (f"Attachment: {_UNPRINTABLE.sub(' ', member.name)}", about, body.rstrip("\n"))
        return "\n" + "".join(f"{line}\n" for line in lines if line)

    def records(self, stream: Stream) -> Iterator[Record]:
        return page_records(stream.read().decode().split("\f")[:-1])
