"""The base classes of the formats that have pages: PDFs and pictures."""

import hashlib
import io
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, cast

from ....schemas.spans import apply_edits
from ..base import Editor, Format, Piece, Record, Stream
from .typeset import Typeset

OCR_COST = 20  # OCR of a page takes about as long as reading this many pages of text.

_PIECE_COST = 3 * OCR_COST
_LONGEST_TABLE = 10  # A piece looks back this many pages for the header of a table.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


class Page(NamedTuple):
    content: Typeset = Typeset()
    fault: str = ""
    """Why the page is rejected."""
    notes: tuple[str, ...] = ()


def digest_of(stream: Stream) -> bytes:
    stream.seek(0)
    return hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256").digest()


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
        pages = self._remembered(stream, numbers, editor)
        content = self._before(stream, numbers.start, pages[0].content, editor)
        for number, page in zip(numbers, pages, strict=True):
            place = f"page {number + 1}"
            if page.fault:
                editor.reject(place, page.fault)
            else:
                editor.count_records(1)
            for note in page.notes:
                editor.note(place, note)
            text = _UNPRINTABLE.sub(" ", page.content.text)
            content = page.content._replace(text=text).after(content)
            # A rejected page keeps its form feed, so that the others keep their numbers.
            yield apply_edits(text, content.edits(editor)).encode() + b"\f"

    def _remembered(self, stream: Stream, numbers: range, editor: Editor) -> list[Page]:
        asked = self.digest + ascii((numbers, self.languages)).encode()
        return editor.remembered(asked, partial(self.read, stream, numbers))

    def _before(self, stream: Stream, number: int, page: Typeset, editor: Editor) -> Typeset:
        """The page before a piece, which is read only if a table may go on from it."""
        earlier: list[Typeset] = []
        goes_on = any(edge.at_top for edge in page.edges)
        while goes_on and len(earlier) < min(number, _LONGEST_TABLE):
            last = number - len(earlier)
            earlier.append(self._remembered(stream, range(last - 1, last), editor)[0].content)
            goes_on = any(edge.at_top and edge.at_foot for edge in earlier[-1].edges)
        return reduce(lambda before, later: later.after(before), reversed(earlier), Typeset())

    def records(self, stream: Stream) -> Iterator[Record]:
        return page_records(stream.read().decode().split("\f")[:-1])
