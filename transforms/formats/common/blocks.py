"""Reads a stream in blocks that end where a record does."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..base import Piece, Stream
from ..limits import MIB, check_record

BLOCK_BYTES = 2 * MIB
BOM = b"\xef\xbb\xbf"


class Block(NamedTuple):
    bom: bytes
    """The byte order mark before `data`, in a file's first block."""
    data: bytes
    start: int
    line: int
    last: bool

    def piece(self, state: Any = None) -> Piece:
        return Piece(self.start, self.start + len(self.bom) + len(self.data), self.line, state)


def read_blocks(
    stream: Stream, piece: Piece, last_cut: Callable[[bytes], int], size: int | None = None
) -> Iterator[Block]:
    """`last_cut` gives the length of the longest run of whole records in some bytes, or 0."""
    size = size or BLOCK_BYTES
    start, line, held = piece.start, piece.line, b""
    while True:
        # A record longer than a block doubles the read, so that it is not searched over and over.
        wanted = max(size, len(held))
        left = None if piece.end is None else piece.end - start - len(held)
        more = stream.read(wanted if left is None else min(wanted, left))
        held += more
        last = len(more) < wanted or len(more) == left
        cut = len(held) if last else last_cut(held)
        if not (cut or last):
            check_record(len(held), line)
            continue
        data, held = held[:cut], held[cut:]
        bom = BOM if start == 0 and data.startswith(BOM) else b""
        yield Block(bom, data.removeprefix(bom), start, line, last)
        if last:
            return
        start, line = start + cut, line + data.count(b"\n")


def split_blocks(stream: Stream, last_cut: Callable[[bytes], int], size: int) -> Iterator[Piece]:
    return map(Block.piece, read_blocks(stream, Piece(), last_cut, size))


def last_line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
