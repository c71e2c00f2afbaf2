"""A file for libraries to write to, whose bytes a generator hands on."""

import io
from typing import Any


class ChunkWriter(io.RawIOBase):
    def __init__(self) -> None:
        self._chunks: list[bytes] = []
        self._size = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._chunks.append(chunk := bytes(data))
        self._size += len(chunk)
        return len(chunk)

    def close(self) -> None:
        """Does nothing, because a writer abandoned after an error still writes when collected."""

    def tell(self) -> int:
        return self._size

    def take(self) -> bytes:
        """What was written since the last call."""
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)
