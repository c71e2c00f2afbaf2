"""Formats that wrap another: a text encoding, or a kind of line end."""

import codecs
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from ....schemas.errors import UnreadableInput
from ..base import Editor, Format, Piece, Record, Stream
from ..charset import is_wide, refuse_8_bit
from .blocks import BLOCK_BYTES
from .streams import budget_of, chunks_of, stream_of


@dataclass(frozen=True)
class _Wrapper(Format):
    inner: Format

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def has_fields(self) -> bool:
        return self.inner.has_fields

    @property
    def core(self) -> Format:
        return self.inner.core

    def unwrapped(self, stream: Stream) -> AbstractContextManager[Stream]:
        return self.inner.unwrapped(self._converted(stream))

    def rewrapped(self, output: Iterator[bytes]) -> Iterator[bytes]:
        return self._restored(self.inner.rewrapped(output))

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        return self._restored(self.inner.edit(self._converted(stream), piece, editor))

    def sample(self, stream: Stream, editor: Editor) -> None:
        self.inner.sample(self._converted(stream), editor)

    def records(self, stream: Stream) -> Iterator[Record]:
        return self.inner.records(self._converted(stream))

    @abstractmethod
    def _converted(self, stream: Stream) -> Stream:
        """The stream as the inner format reads it."""

    @abstractmethod
    def _restored(self, output: Iterator[bytes]) -> Iterator[bytes]: ...


@dataclass(frozen=True)
class Transcoded(_Wrapper):
    """A byte order mark is a character like any other, so it comes back if it was there."""

    encoding: str

    def _restored(self, output: Iterator[bytes]) -> Iterator[bytes]:
        return codecs.iterencode(codecs.iterdecode(output, "utf-8"), self.encoding, "replace")

    def _converted(self, stream: Stream) -> Stream:
        return stream_of(_utf8_chunks(stream, self.encoding), budget_of(stream))


class CarriageReturns(_Wrapper):
    """Lines that end in CR alone, for a format that knows only LF and CRLF."""

    def _restored(self, output: Iterator[bytes]) -> Iterator[bytes]:
        return (chunk.replace(b"\n", b"\r") for chunk in output)

    def _converted(self, stream: Stream) -> Stream:
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks_of(stream))
        return stream_of(chunks, budget_of(stream))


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
        if is_wide(encoding):
            refuse_8_bit(text, line)
        line += text.count("\n")
        yield text.encode()
