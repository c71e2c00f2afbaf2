"""Unpacks a compressed or transcoded file once, so that workers can share its pieces.

The copy is in the workspace, in encrypted segments, and goes when the job ends.
"""

import io
from functools import partial
from typing import Any, NamedTuple

from ...schemas.errors import UnreadableInput
from ..formats.base import Format, Stream
from ..formats.limits import MIB
from ..io.sources import Source
from ..io.workspace import Workspace

_SEGMENT_BYTES = 2 * MIB


class Staged(NamedTuple):
    source: Source
    format: Format
    space: Workspace

    @property
    def stem(self) -> str:
        return self.space.name("staged", self.source)

    def size(self) -> int:
        """Makes the copy if it is not there, as when a refresh redoes one piece of an old file."""
        size: int | None = self.space.load(stem := self.stem)
        if size is None:
            with self.source.open() as stream, self.format.unwrapped(stream) as core:
                size = 0
                for n, segment in enumerate(iter(partial(core.read, _SEGMENT_BYTES), b"")):
                    self.space.save(f"{stem}.{n}", segment)
                    size += len(segment)
            self.space.save(stem, size)
        return size

    def open(self) -> Stream:
        return io.BufferedReader(_Segments(self.space, self.stem, self.size()))


class _Segments(io.RawIOBase):
    def __init__(self, space: Workspace, stem: str, size: int) -> None:
        self._space, self._stem, self._size = space, stem, size
        self._position, self._number, self._segment = 0, -1, memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, start = divmod(self._position, _SEGMENT_BYTES)
        if number != self._number:
            if (segment := self._space.load(f"{self._stem}.{number}")) is None:
                raise UnreadableInput("its unpacked copy in the workspace is damaged")
            self._number, self._segment = number, memoryview(segment)
        data = self._segment[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
