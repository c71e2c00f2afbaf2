"""gzip, bzip2, xz and zstd as streams of chunks, in bounded memory."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import zstandard

from ....schemas.errors import UnreadableInput
from ..base import Stream
from ..common.streams import CHUNK_BYTES, chunks_of
from ..limits import MIB, WINDOW_BYTES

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
