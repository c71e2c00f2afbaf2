"""Plain text and logs."""

import re
from collections.abc import Iterator

from ..passages import last_passage_end
from .base import Editor, Format, Piece, Record, Stream
from .blocks import last_line_end, read_blocks, split_blocks, take_bom
from .charset import decode, edited, readable

_LOOK_BACK = 1 << 17


class Text(Format):
    name = "text"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        return split_blocks(stream, _last_cut, size)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        field = editor.field(())
        for block in read_blocks(stream, piece, _last_cut):
            bom, data = take_bom(block)
            editor.count_records(data.count(b"\n") + (data[-1:] not in b"\n"))
            yield bom + edited(data, () if field.kept else editor.edit(field, decode(data)))

    def records(self, stream: Stream) -> Iterator[Record]:
        for block in read_blocks(stream, Piece(), last_line_end):
            for line in take_bom(block)[1].splitlines():
                yield {"text": readable(decode(line))}


def _last_cut(data: bytes) -> int:
    """A line end that no value, and no value's context, runs across."""
    # A key or certificate that is still open goes to the next block whole.
    opened = data.rfind(b"-----BEGIN ")
    end = opened if opened >= 0 and data.find(b"-----END ", opened) < 0 else len(data)
    if len(data) - end > 8 * _LOOK_BACK:
        end = len(data)
    start = max(end - _LOOK_BACK, 0)
    tail = data[start:end].decode("latin-1")
    cut = last_passage_end(tail)
    if not cut and len(data) > _LOOK_BACK:
        # Nothing but continued lines: any line end must do, or memory would have no bound.
        cut = max(
            (end.end() for end in re.finditer(r"(?<![!=\r])(?:\r?\n|\r(?=[^\n]))", tail)), default=0
        )
    return cut and start + cut
