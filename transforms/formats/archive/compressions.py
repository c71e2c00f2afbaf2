"""Compressions as streams of chunks, in bounded memory."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

import zstandard

from ....schemas.errors import UnreadableInput
from ..base import Stream
from ..common.streams import CHUNK_BYTES, chunks_of, metered
from ..limits import MIB, WINDOW_BYTES, Budget

# The zstd reader takes no bound on its output, and four bytes can stand for 128 KiB.
_ZSTD_READ_BYTES = 512


class _Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...

    def flush(self) -> bytes: ...


class Compression(NamedTuple):
    name: str
    magic: bytes
    reader: Callable[[Stream], Iterator[bytes]]
    compressor: Callable[[], _Compressor]

    def unpack(self, stream: Stream) -> Iterator[bytes]:
        try:
            yield from self.reader(stream)
        except EOFError:
            raise UnreadableInput(f"the {self.name} stream is cut short") from None
        except (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            if isinstance(error, OSError) and error.errno:
                raise UnreadableInput(error.strerror or "cannot be read") from None
            if "memory" in str(error).lower():
                raise window_too_large() from None
            raise UnreadableInput(f"the {self.name} stream is corrupt") from None

    def unpack_all(self, stream: Stream, budget: Budget) -> Iterator[bytes]:
        stream.seek(0)
        return metered(self.unpack(stream), budget)

    def is_bare(self, data: bytes) -> bool:
        """Whether a stream has nothing that its reader skips, such as a name or a comment."""
        skipped = {"gzip": rb"\x1f\x8b\x08[^\0]", "zstd": rb"[\x50-\x5f]\x2a\x4d\x18"}
        return self.name not in skipped or not re.search(skipped[self.name], data)

    def pack(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        compressor = self.compressor()
        yield from map(compressor.compress, chunks)
        yield compressor.flush()


def window_too_large() -> UnreadableInput:
    return UnreadableInput(
        f"needs more than the limit of {WINDOW_BYTES // MIB} MiB to unpack. Unpack it first"
    )


def _read_gzip(stream: Stream) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=stream, mode="rb") as file:
        yield from chunks_of(file)


def _read_members(
    start: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor], stream: Stream
) -> Iterator[bytes]:
    """`BZ2File` and `LZMAFile` would take a damaged later member for the end."""
    data = b""
    while data or (data := stream.read(CHUNK_BYTES)):
        if not (data := data.lstrip(b"\0")):
            continue
        member = start()
        while not member.eof:
            if member.needs_input and not (data := data or stream.read(CHUNK_BYTES)):
                raise EOFError
            yield member.decompress(data, CHUNK_BYTES)
            data = b""
        data = member.unused_data


def _read_zstd(stream: Stream) -> Iterator[bytes]:
    """Reads frame by frame, since `stream_reader` accepts a truncated stream."""
    reader = zstandard.ZstdDecompressor(max_window_size=WINDOW_BYTES)
    data = b""
    while data or (data := stream.read(_ZSTD_READ_BYTES)):
        frame = reader.decompressobj()
        while not frame.eof:
            if not (data := data or stream.read(_ZSTD_READ_BYTES)):
                raise EOFError
            yield frame.decompress(data)
            data = b""
        data = frame.unused_data


def _read_deflate(window: int, stream: Stream) -> Iterator[bytes]:
    reader = zlib.decompressobj(window)
    while not reader.eof:
        data = reader.unconsumed_tail or stream.read(CHUNK_BYTES)
        if not ((chunk := reader.decompress(data, CHUNK_BYTES)) or data):
            raise EOFError
        yield chunk
    if reader.unused_data or stream.read(1):
        raise zlib.error


def _read_brotli(stream: Stream) -> Iterator[bytes]:
    import pyarrow as pa  # It is slow to import.

    yield from chunks_of(pa.CompressedInputStream(pa.BufferReader(stream.read()), "brotli"))


class _BrotliCompressor:
    def __init__(self) -> None:
        self._data = bytearray()

    def compress(self, data: bytes) -> bytes:
        self._data += data
        return b""

    def flush(self) -> bytes:
        import pyarrow as pa

        return bytes(pa.compress(self._data, "brotli", asbytes=True))


def _deflate(name: str, window: int) -> Compression:
    compressor = partial(zlib.compressobj, 3, wbits=window)
    return Compression(name, b"", partial(_read_deflate, window), compressor)


GZIP = Compression("gzip", rb"\x1f\x8b", _read_gzip, partial(zlib.compressobj, 3, wbits=31))
BZIP2 = Compression(
    "bzip2", rb"BZh", partial(_read_members, bz2.BZ2Decompressor), partial(bz2.BZ2Compressor, 1)
)
XZ = Compression(
    "xz",
    rb"\xfd7zXZ\x00",
    partial(_read_members, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ, WINDOW_BYTES)),
    partial(lzma.LZMACompressor, preset=1),
)
ZSTD = Compression(
    "zstd",
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    _read_zstd,
    lambda: zstandard.ZstdCompressor(level=3, write_checksum=True).compressobj(),
)
COMPRESSIONS = {compression.name: compression for compression in (GZIP, BZIP2, XZ, ZSTD)}
BROTLI = Compression("brotli", b"", _read_brotli, _BrotliCompressor)
_DEFLATES = (_deflate("zlib", zlib.MAX_WBITS), _deflate("deflate", -zlib.MAX_WBITS))


def marked_compression(head: bytes) -> Compression | None:
    return next((c for c in COMPRESSIONS.values() if re.match(c.magic, head)), None)


def compression_of(data: bytes) -> Compression | None:
    """Deflate has no mark, so it is tried: other data hardly ever is one whole stream of it."""
    for compression in () if (marked := marked_compression(data)) else _DEFLATES:
        with suppress(UnreadableInput):
            if sum(1 for chunk in islice(compression.unpack(io.BytesIO(data)), 8) if chunk):
                return compression
    return marked
