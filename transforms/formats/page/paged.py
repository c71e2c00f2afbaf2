"""What PDFs and pictures share: they come out as text, with a form feed after each page."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from ....schemas.spans import apply_edits
from ..base import Editor, Format, Piece, Record, Stream
from ..limits import MIB
from .typeset import Typeset

OCR_COST = 20
"""Of a page that goes through OCR, where a page of text costs 1."""

_PIECE_COST = 3 * OCR_COST
_LONGEST_TABLE = 10
"""In pages: how far before its own a piece looks for a header."""
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


class Page(NamedTuple):
    content: Typeset = Typeset()
    fault: str = ""
    """Why the page is rejected."""
    notes: tuple[str, ...] = ()


def digest_of(stream: Stream) -> bytes:
    stream.seek(0)
    digest = hashlib.sha256()
    while block := stream.read(MIB):
        digest.update(block)
    return digest.digest()


@dataclass(frozen=True)
class Paged(Format):
    digest: bytes
    pages: int
    languages: tuple[str, ...]

    @abstractmethod
    def read(self, stream: Stream, numbers: range) -> list[Page]:
        """These pages, counted from 0."""

    def costs(self, stream: Stream) -> list[int]:
        return [OCR_COST] * self.pages

    @property
    def has_fields(self) -> bool:
        return False

    def output_name(self, name: str) -> str:
        return f"{name}.txt"

    def sample(self, stream: Stream, editor: Editor) -> None:
        editor.field((), blurred=True)

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        page_bytes = stream.seek(0, 2) / self.pages
        first = spent = 0
        for end, cost in enumerate(self.costs(stream), 1):
            spent += cost
            if spent >= _PIECE_COST or (end - first) * page_bytes >= size or end == self.pages:
                yield Piece(state=range(first, end))
                first, spent = end, 0

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        field = editor.field((), blurred=True)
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
            content = page.content._replace(text=_UNPRINTABLE.sub(" ", page.content.text)).after(
                content
            )
            # A rejected page keeps its form feed, so that the others keep their numbers.
            yield apply_edits(content.text, content.edits(editor, field)).encode() + b"\f"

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
        number, rest = 0, b""
        while block := stream.read(MIB):
            *pages, rest = (rest + block).split(b"\f")
            for page in pages:
                number += 1
                yield {"page": number, "text": page.decode()}
