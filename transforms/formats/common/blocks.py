"""Reads a stream in blocks that end where a record does."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..base import Piece, Stream
from ..limits import MIB, check_record

BLOCK_BYTES = 2 * MIB
BOM = b"\xef\xbb\xbf"


class Block(NamedTuple):
    data: bytes
    start: int
    line: int
    last: bool
    """Whether it ends the piece."""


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
        if len(more) < wanted or len(more) == left:
            yield Block(held, start, line, True)
            return
        if cut := last_cut(held):
            data, held = held[:cut], held[cut:]
            yield Block(data, start, line, False)
            start, line = start + cut, line + data.count(b"\n")
        else:
            check_record(len(held), line)


def split_blocks(stream: Stream, last_cut: Callable[[bytes], int], size: int) -> Iterator[Piece]:
    for block in read_blocks(stream, Piece(), last_cut, size):
        yield Piece(block.start, block.start + len(block.data), block.line)


def last_line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1


def take_bom(block: Block) -> tuple[bytes, bytes]:
    """The byte order mark, if the file starts with one here, and the rest."""
    has_bom = block.start == 0 and block.data.startswith(BOM)
    return (BOM, block.data[len(BOM) :]) if has_bom else (b"", block.data)
