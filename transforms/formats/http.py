"""Captured HTTP messages, whose bodies may be chunked and compressed."""

import io
import math
import re
from collections.abc import Callable, Iterator
from functools import partial

from ...schemas.errors import UnreadableInput
from ...schemas.settings import Settings
from .archive.compressions import BROTLI, compression_of
from .base import SAMPLE_BYTES, Editor, Format, Piece, Record, Stream
from .common.blocks import read_blocks
from .common.streams import budget_of
from .limits import Budget, TooLarge
from .text import Text

_HEAD = re.compile(
    rb"""(?:HTTP/\d(?:\.\d)?[ ]\d{3}[^\n]*+ | [A-Z-]{3,20}[ ]\S++[ ]HTTP/\d(?:\.\d)?\r?)\n
         (?:[^\r\n]++\r?\n)*+\r?\n""",
    re.VERBOSE,
)
_LENGTH = re.compile(rb"(?im)^(content-length:[ \t]*)(\d{1,12})")
_CHUNKED = re.compile(rb"(?im)^transfer-encoding:[^\n]*chunked")
_BROTLI = re.compile(rb"(?im)^content-encoding:[ \t]*br\b")
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,8})[ \t]*\r?\n")
_LINE_END = re.compile(rb"\r?\n")
_BOUNDARY = re.compile(rb"""(?im)^content-type:[ \t]*multipart/[^\n]*boundary="?([^\s";]+)""")
_PART_HEAD = re.compile(rb"(?:[^\r\n]++\r?\n)*+\r?\n")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")

Edit = Callable[[bytes], bytes]


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    return Http() if is_message(stream.read(SAMPLE_BYTES)) else None


class Http(Text):
    """A saved message with an encoded body. Any other is plain text."""

    name = "http"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        yield Piece()

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Each body is recognized on its own."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        budget, data = budget_of(stream), next(read_blocks(stream, piece, lambda _: 0)).data
        editor.count_records(1)
        edit = partial(editor.edit_content, editor.field(()), budget=budget)
        yield edit_messages(data, edit, Budget.of_encoded(len(data), budget))

    def records(self, stream: Stream) -> Iterator[Record]:
        parts: list[bytes] = []
        budget = Budget(math.inf)

        def take(part: bytes) -> bytes:
            packed = compression_of(part)
            parts.append(b"".join(packed.unpack_all(io.BytesIO(part), budget)) if packed else part)
            return part

        edit_messages(stream.read(), take, budget)
        return super().records(io.BytesIO(b"".join(parts)))


def is_message(data: bytes) -> bool:
    """A head alone is plain text."""
    return bool((head := _HEAD.match(data)) and head.end() < len(data))


def edit_messages(data: bytes, edit: Edit, budget: Budget) -> bytes:
    """`edit` takes any content, compressed or not. What it leaves unchanged keeps its bytes."""
    pieces: list[bytes] = []
    at = 0
    while found := _HEAD.match(data, at):
        head, at = found[0], found.end()
        length = _LENGTH.search(head)
        chunks = _chunks(data, at) if _CHUNKED.search(head) else None
        end = min(at + int(length[2]), len(data)) if length else at
        # Proxies decode a body and leave its old length, so only a message may follow it.
        end = chunks[1] if chunks else end if _HEAD.match(data, end) else len(data)
        body = chunks[0] if chunks else data[at:end]
        new_head = edit(head)
        new = _body(head, body, edit, budget) if body else body
        if new == body:
            new = data[at:end]
        elif chunks:
            new = b"%x\r\n%b\r\n0\r\n" % (len(new), new)
        elif length and int(length[2]) == len(body):
            new_head = _LENGTH.sub(rb"\g<1>%d" % len(new), new_head, 1)
        pieces += (new_head, new)
        at = end
    return b"".join(pieces) + (edit(data[at:]) if data[at:].strip() else data[at:])


def _chunks(data: bytes, at: int) -> tuple[bytes, int] | None:
    """The body and where its last chunk ends. A capture may be cut short, or decoded already."""
    parts = []
    while size := _CHUNK_SIZE.match(data, at):
        at = size.end() + int(size[1], 16)
        parts.append(data[size.end() : at])
        if at >= len(data) or at == size.end():
            return b"".join(parts), min(at, len(data))
        if not (line_end := _LINE_END.match(data, at)):
            return None
        at = line_end.end()
    return (b"".join(parts), at) if parts else None


def _body(head: bytes, body: bytes, edit: Edit, budget: Budget) -> bytes:
    # Brotli alone cannot be told by its first bytes.
    if _BROTLI.search(head) and not compression_of(body) and (plain := _unbrotli(body, budget)):
        return body if (new := edit(plain)) == plain else b"".join(BROTLI.pack([new]))
    # A form without files is one text, in which a part's name labels its value.
    if (boundary := _BOUNDARY.search(head)) and (_BINARY.search(body) or b"filename" in body):
        parts = re.split(rb"((?:\A|\r?\n)--%b(?:--)?(?:\r?\n|\Z))" % re.escape(boundary[1]), body)
        return b"".join(p if n % 2 or not p else _part(p, edit) for n, p in enumerate(parts))
    return edit(body)


def _part(part: bytes, edit: Edit) -> bytes:
    head = _PART_HEAD.match(part)
    if head and b"filename" in head[0] and head.end() < len(part):
        return edit(head[0]) + edit(part[head.end() :])
    return edit(part)


def _unbrotli(data: bytes, budget: Budget) -> bytes:
    try:
        return b"".join(BROTLI.unpack_all(io.BytesIO(data), budget))
    except TooLarge:
        raise
    except UnreadableInput:
        return b""
