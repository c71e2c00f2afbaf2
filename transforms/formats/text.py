"""Plain text and logs."""

import re
from collections.abc import Iterator

from ...schemas.passages import last_passage_end
from ...schemas.spans import apply_edits
from .base import Editor, Format, Piece, Record, Stream
from .charset import decode, encode, readable, refuse_utf16
from .common.blocks import last_line_end, read_blocks, split_blocks, take_bom

_LOOK_BACK = 1 << 17
_LONGEST_VALUE = 1 << 20
_LINE_END = re.compile(r"(?<![!=\r])(?:\r?\n|\r(?=[^\n]))")
_BASE64_LINES_BACKWARDS = re.compile(rb"(?:\n\r?[A-Za-z0-9+/]{40,}+)++")


class Text(Format):
    name = "text"
    has_fields = False

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        return split_blocks(stream, _last_cut, size)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        field = editor.field(())
        for bom, text in self.texts(stream, piece, editor):
            yield bom + encode(apply_edits(text, editor.edit(field, text)))

    def texts(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[tuple[bytes, str]]:
        """Each block's byte order mark, if it has one, and its text."""
        for block in read_blocks(stream, piece, _last_cut):
            bom, data = take_bom(block)
            refuse_utf16(data, block.line)
            editor.count_records(data.count(b"\n") + (data[-1:] not in b"\n"))
            yield bom, decode(data)

    def records(self, stream: Stream) -> Iterator[Record]:
        for block in read_blocks(stream, Piece(), last_line_end):
            for line in take_bom(block)[1].splitlines():
                yield {"text": readable(decode(line))}


def _last_cut(data: bytes) -> int:
    """A line end that no value, and no value's context, runs across."""
    end = len(data)
    while True:
        cut = _last_passage_end(data, end)
        end = _value_start(data, cut)
        if end == cut or len(data) - end >= _LONGEST_VALUE:
            return cut


def _value_start(data: bytes, cut: int) -> int:
    """Where the key, certificate or wrapped Base64 that is open at a cut starts, else the cut."""
    opened = data.rfind(b"-----BEGIN ", max(cut - _LONGEST_VALUE, 0), cut)
    if opened >= 0 and data.find(b"-----END ", opened, cut) < 0:
        return opened
    lines = _BASE64_LINES_BACKWARDS.match(data[max(cut - _LONGEST_VALUE, 0) : cut][::-1])
    return cut - lines.end() if lines else cut


def _last_passage_end(data: bytes, end: int) -> int:
    start = max(end - _LOOK_BACK, 0)
    # With the character after it, the last line end can be told from a continued line's.
    tail = data[start : end + 1].decode("latin-1")
    cut = last_passage_end(tail)
    if not cut and len(data) > _LOOK_BACK:
        # Nothing but continued lines: any line end must do, or memory would have no bound.
        cut = max((line_end.end() for line_end in _LINE_END.finditer(tail)), default=0)
    return cut and min(start + cut, end)
