"""Windows event logs, which come out as JSON lines."""

import io
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from evtx import PyEvtxParser

from ...schemas.errors import UnreadableInput
from ...schemas.settings import Settings
from .base import Editor, Format, Piece, Record, Stream
from .common.streams import stream_of
from .json.format import JsonLines

_HEADER_BYTES, _CHUNK_BYTES = 4096, 65536
# It means nothing in JSON, where it would be taken for a URL.
_NAMESPACE = re.compile(r'(?<=\{)"#attributes":\{"xmlns":"[^"\\]*"\},')
_CHUNK_COUNT = struct.Struct("<42xH")
_RECORD_NUMBERS = struct.Struct("<8xQQ")


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    header, size = stream.read(_HEADER_BYTES), stream.seek(0, io.SEEK_END)
    chunks, rest = divmod(size - _HEADER_BYTES, _CHUNK_BYTES)
    if rest or chunks < 0 or chunks < _CHUNK_COUNT.unpack_from(header)[0]:
        raise UnreadableInput("this event log is cut short")
    return Evtx()


class _Chunk(NamedTuple):
    number: int
    lines: bytes
    is_whole: bool


class Evtx(Format):
    """Each chunk of 64 KiB has its own names and templates, and so can be read alone."""

    name = "evtx"

    def output_name(self, name: str) -> str:
        return f"{name}.jsonl"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """No template applies. The fields' names say what they hold."""

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        end, step = stream.seek(0, io.SEEK_END), -(-size // _CHUNK_BYTES) * _CHUNK_BYTES
        starts = [0, *range(_HEADER_BYTES + step, end, step)]
        return map(Piece, starts, [*starts[1:], end])

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        def lines() -> Iterator[bytes]:
            for chunk in _chunks(stream, piece):
                if not chunk.is_whole:
                    editor.reject(f"part {chunk.number}", "has events that cannot be read")
                yield chunk.lines

        return JsonLines().edit(stream_of(lines()), Piece(), editor)

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        lines = stream_of(chunk.lines for chunk in _chunks(stream, piece))
        return JsonLines().events(lines, Piece())

    def records(self, stream: Stream) -> Iterator[Record]:
        return JsonLines().records(stream)


def _chunks(stream: Stream, piece: Piece) -> Iterator[_Chunk]:
    stream.seek(0)
    header = stream.read(_HEADER_BYTES)
    at = stream.seek(max(piece.start, _HEADER_BYTES))
    while (piece.end is None or at < piece.end) and (data := stream.read(_CHUNK_BYTES)):
        at += _CHUNK_BYTES
        if data.strip(b"\0"):  # Windows makes the file larger than its events need.
            yield _Chunk(at // _CHUNK_BYTES, *_parsed(header, data))


def _parsed(header: bytes, data: bytes) -> tuple[bytes, bool]:
    """A log that was copied while in use has stale checksums, so its events are counted."""
    lines, faults = [], 0
    events = PyEvtxParser(io.BytesIO(header + data), 1, indent=False).records_json()
    while faults < _CHUNK_BYTES // 24:
        try:
            event = next(events, None)
        except RuntimeError:
            faults += 1
            continue
        if event is None:
            break
        lines.append(f"{_NAMESPACE.sub('', event['data'])}\n".encode())
    first, last = _RECORD_NUMBERS.unpack_from(data)
    expected = last - first + 1 if 0 < first <= last < 1 << 63 else 0
    return b"".join(lines), not faults and len(lines) >= expected and data.startswith(b"ElfChnk")
