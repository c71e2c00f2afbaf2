"""Plain text and logs."""

import re
from collections.abc import Iterator

from ...schemas.passages import last_passage_end
from .base import Editor, Format, Piece, Record, Stream
from .charset import decode, encode, readable, refuse_utf16
from .common.blocks import last_line_end, read_blocks, split_blocks

_LOOK_BACK = 1 << 17
_LONGEST_KEY = 1 << 20
_LINE_END = re.compile(r"(?<![!=\r])(?:\r?\n|\r(?=[^\n]))")
_LONGEST_ENCODED = 1 << 25
# A line that is all base64 or hex, or a row of a hex dump.
ENCODED_LINE = re.compile(
    rb"""[ \t>\#"]*+[\w+/-]{16,}+[ !\\"+]{0,3}\r?$ | \*\r?$
       | [^\n]{0,80}?(?:(?:0x|\\x)?(?:[0-9A-Fa-f]{2}){1,4}(?:[ :]|,[ ]?|(?=\\x))){8}""",
    re.VERBOSE | re.MULTILINE,
)


class Text(Format):
    name = "text"
    has_fields = False

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        return split_blocks(stream, _last_cut, size)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        for block in read_blocks(stream, piece, _last_cut):
            refuse_utf16(block.data, block.line)
            editor.count_records(block.data.count(b"\n") + (block.data[-1:] not in b"\n"))
            yield block.bom + encode(self.edit_text(decode(block.data), editor))

    def edit_text(self, text: str, editor: Editor) -> str:
        return editor.edit_all(editor.field(()), [text], [1])[0] or text

    def records(self, stream: Stream) -> Iterator[Record]:
        for block in read_blocks(stream, Piece(), last_line_end):
            for line in block.data.splitlines():
                yield {"text": readable(decode(line))}


def _last_cut(data: bytes) -> int:
    """The last line end that splits neither a value nor the words that identify it."""
    end = len(data)
    while True:
        cut = _last_passage_end(data, end)
        end = _value_start(data, cut)
        if end == cut or len(data) - end >= _LONGEST_ENCODED:
            return cut


def _value_start(data: bytes, cut: int) -> int:
    """Where the key, certificate, base64 or hex that is open at a cut starts, else the cut."""
    opened = data.rfind(b"-----BEGIN ", max(cut - _LONGEST_KEY, 0), cut)
    if opened >= 0 and data.find(b"-----END ", opened, cut) < 0:
        return opened
    while cut:
        before = data.rfind(b"\n", 0, cut - 1) + 1
        if not (ENCODED_LINE.match(data, before) or ENCODED_LINE.match(data, cut)):
            break
        cut = before
    return cut


def _last_passage_end(data: bytes, end: int) -> int:
    start = max(end - _LOOK_BACK, 0)
    # One more byte shows whether the last line continues on the next.
    tail = data[start : end + 1].decode("latin-1")
    cut = last_passage_end(tail)
    if not cut and len(data) > _LOOK_BACK:
        # If every line continues, cut at any line end, so that memory stays bounded.
        cut = max((line_end.end() for line_end in _LINE_END.finditer(tail)), default=0)
    return cut and min(start + cut, end)
