"""Readable streams over chunks of bytes."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ....schemas.errors import UnreadableInput
from ..base import Stream
from ..limits import MIB, Budget

CHUNK_BYTES = 1 << 18
_HEAD_BYTES = 2 * MIB


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


class _Replayable(io.RawIOBase):
    """Keeps the first bytes in memory, so that only a seek back from later needs a spool file."""

    def __init__(self, source: Callable[[], Iterable[bytes]]) -> None:
        self._source = source
        self._chunks = filter(None, source())
        self._held = bytearray()
        self._held_at = 0
        self._position = 0
        self._file: Stream | None = None
        self._failure: UnreadableInput | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._spooled().seek(0, io.SEEK_END)
        elif whence == io.SEEK_CUR:
            offset += self._position
        if offset < 0:
            raise OSError("seek before the start")
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        data: bytes | bytearray
        if self._file or self._position < self._held_at:
            file = self._spooled()
            file.seek(self._position)
            data = file.read(len(buffer))
        else:
            while self._position >= self._held_at + len(self._held) and (chunk := self._next()):
                if len(self._held) >= _HEAD_BYTES:
                    self._held_at += len(self._held)
                    self._held.clear()
                self._held += chunk
            start = self._position - self._held_at
            data = self._held[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def finish(self) -> None:
        while self._next():
            pass

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()

    def _next(self) -> bytes:
        # A reader may swallow the error. What follows must not then look like a clean end.
        if self._failure:
            raise self._failure
        try:
            return next(self._chunks, b"")
        except UnreadableInput as error:
            self._failure = error
            raise

    def _spooled(self) -> Stream:
        if self._file is None:
            if self._held_at:
                self._chunks, self._held = filter(None, self._source()), bytearray()
            # It has no name on disk, so nothing of it can be left behind.
            self._file = tempfile.SpooledTemporaryFile(_HEAD_BYTES)  # noqa: SIM115
            self._file.write(self._held)
        self._file.seek(0, io.SEEK_END)
        while chunk := self._next():
            self._file.write(chunk)
        return self._file


class _Inner(io.BufferedReader):
    """Bytes from inside an input. They carry its budget to the formats further in."""

    def __init__(self, raw: io.RawIOBase, budget: Budget | None) -> None:
        super().__init__(raw)
        self.budget = budget


class View(_Inner):
    """A seekable stream over chunks that `source` can give again from the start."""

    def __init__(
        self,
        source: Callable[[], Iterable[bytes]],
        budget: Budget,
        layers: int = 0,
        *,
        measured: bool = False,
    ) -> None:
        self._replayable = _Replayable(source)
        super().__init__(self._replayable, budget)
        self.layers = layers
        """How many compressions lie directly around it."""
        self.measured = measured
        """Whether it was part of a check of what its container unpacks to."""

    def finish(self) -> None:
        """Reads what is left, since checksums come last."""
        self._replayable.finish()


def stream_of(chunks: Iterable[bytes], budget: Budget | None = None) -> Stream:
    return _Inner(_Chunks(chunks), budget)


def chunks_of(stream: Stream | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK_BYTES), b"")


def metered(chunks: Iterable[bytes], budget: Budget) -> Iterator[bytes]:
    for chunk in chunks:
        budget.spend(len(chunk))
        yield chunk


def budget_of(stream: Stream) -> Budget:
    """The budget of the input that holds this stream, or a new one if the stream is the input."""
    if isinstance(stream, _Inner) and stream.budget:
        return stream.budget
    if not stream.seekable():
        return Budget(0)
    position = stream.tell()
    size = stream.seek(0, io.SEEK_END)
    stream.seek(position)
    return Budget(size)
