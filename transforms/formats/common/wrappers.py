"""Formats that wrap another: a text encoding, or a kind of line end."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass

from ....schemas.errors import UnreadableInput
from ..base import Editor, Format, Piece, Record, Stream
from .blocks import BLOCK_BYTES
from .streams import budget_of, chunks_of, stream_of


@dataclass(frozen=True)
class Transcoded(Format):
    """A byte order mark is a character like any other, so it comes back if it was there."""

    inner: Format
    encoding: str

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def has_fields(self) -> bool:
        return self.inner.has_fields

    def sample(self, stream: Stream, editor: Editor) -> None:
        self.inner.sample(as_utf8(stream, self.encoding), editor)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        output = self.inner.edit(as_utf8(stream, self.encoding), piece, editor)
        return codecs.iterencode(codecs.iterdecode(output, "utf-8"), self.encoding, "replace")

    def records(self, stream: Stream) -> Iterator[Record]:
        return self.inner.records(as_utf8(stream, self.encoding))


@dataclass(frozen=True)
class CarriageReturns(Format):
    """Lines that end in CR alone, for a format that knows only LF and CRLF."""

    inner: Format

    @property
    def name(self) -> str:
        return self.inner.name

    def sample(self, stream: Stream, editor: Editor) -> None:
        self.inner.sample(_with_line_feeds(stream), editor)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        for chunk in self.inner.edit(_with_line_feeds(stream), piece, editor):
            yield chunk.replace(b"\n", b"\r")

    def records(self, stream: Stream) -> Iterator[Record]:
        return self.inner.records(_with_line_feeds(stream))


def _with_line_feeds(stream: Stream) -> Stream:
    chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks_of(stream))
    return stream_of(chunks, budget_of(stream))


def as_utf8(stream: Stream, encoding: str) -> Stream:
    return stream_of(_utf8_chunks(stream, encoding), budget_of(stream))


def _utf8_chunks(stream: Stream, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    line, block = 1, b"-"
    while block:
        block = stream.read(BLOCK_BYTES)
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding, "ignore").count("\n")
            raise UnreadableInput(
                f"not valid {encoding}. If it is in another encoding, name that with --encoding",
                f"line {line}",
            ) from None
        line += text.count("\n")
        yield text.encode()
