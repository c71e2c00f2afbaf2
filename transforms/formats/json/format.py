"""JSON documents of any size, and JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..base import SAMPLE_BYTES, Editor, Format, Piece, Record, Stream
from ..charset import decode, readable
from ..common.blocks import Block, last_line_end, read_blocks
from ..limits import MIB, NESTING, too_deep
from .drop import Dropper
from .records import document_records, line_records
from .sample import Sampler
from .syntax import Splitter, check
from .walk import Tables, Walk

_BLOCK_BYTES = 17 * MIB
_ROWS = re.compile(rb"\[\s*\[(?:\s*[\"\d-]|\s*null)")


class Json(Format):
    name = "json"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        if drops:
            # A dropped value, and the comma beside it, could lie across a cut.
            yield Piece()
            return
        splitter = Splitter(())
        stack, has_rows = splitter.stack, False
        pieces: list[tuple[Piece, bool]] = []
        for block in read_blocks(stream, Piece(), splitter, size):
            after = () if block.last else splitter.stack
            has_rows = has_rows or after[-2:] == (None, None) or bool(_ROWS.search(block.data))
            in_list = after[-1:] == (None,) and after[-2:] != (None, None)
            after_record = in_list and block.data[-200:-1].rstrip().endswith(b"}")
            pieces.append((block.piece((stack, after)), block.last or after_record))
            stack = after
        first = None
        for piece, whole in pieces:
            first = first or piece
            # An array of arrays stays in one piece with its header.
            if whole or not has_rows:
                yield first._replace(end=piece.end, state=(first.state[0], piece.state[1]))
                first = None

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        stack, final = piece.state or ((), ())
        splitter, drop = Splitter(stack), Dropper()
        tables: Tables = {}
        for block in read_blocks(stream, piece, splitter, _BLOCK_BYTES):
            after = final if block.last else splitter.stack
            check(block.data, stack, after, block.line)
            edited = Walk(block.data, editor, block.line, tables).edited(stack)
            yield block.bom + drop(edited, last=block.last)
            stack = after

    def sample(self, stream: Stream, editor: Editor) -> None:
        splitter, sampler = Splitter((), anywhere=True), Sampler(editor)
        stack = splitter.stack
        for block in read_blocks(stream, Piece(), splitter, SAMPLE_BYTES):
            after = () if block.last else splitter.stack
            if sampler.wants(block):
                check(block.data, stack, after, block.line)
                if sampler.recognizes(block.data, stack):
                    return
            stack = after

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        """The first piece has those of all, since a record may lie across a cut."""
        return iter(()) if piece.start else document_records(stream)

    def records(self, stream: Stream) -> Iterator[Record]:
        return document_records(stream)


class JsonLines(Format):
    name = "jsonl"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        for block in read_blocks(stream, Piece(), last_line_end, size):
            if block.start == 0 and block.data.lstrip().startswith(b"["):
                # Lines that are arrays stay in one piece with their header.
                yield Piece()
                return
            yield block.piece()

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        tables: Tables = {}
        for block in read_blocks(stream, piece, last_line_end, _BLOCK_BYTES):
            data = _valid_lines(block, editor)
            yield block.bom + Dropper()(Walk(data, editor, block.line, tables).edited(), last=True)

    def sample(self, stream: Stream, editor: Editor) -> None:
        sampler = Sampler(editor)
        for block in read_blocks(stream, Piece(), last_line_end, SAMPLE_BYTES):
            if sampler.wants(block) and sampler.recognizes(_valid_lines(block, editor), ()):
                return

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        for block in read_blocks(stream, piece, last_line_end):
            for line in block.data.splitlines():
                with suppress(ValueError, RecursionError):  # `edit` has rejected this line.
                    yield {"": json.loads(readable(decode(line)), parse_int=str)}

    def records(self, stream: Stream) -> Iterator[Record]:
        return line_records(stream)


_CHECKER = json.JSONDecoder(parse_int=str, parse_float=str)


def _valid_lines(block: Block, editor: Editor) -> bytes:
    """A bad line is rejected alone."""
    lines = block.data.splitlines(keepends=True)
    for n, line in enumerate(lines):
        try:
            if line.strip(b" \t\r\n"):
                value = _CHECKER.decode(line.decode("latin-1"))
                if line.count(b"[") + line.count(b"{") > NESTING and _deeper(value, NESTING):
                    raise RecursionError
            continue
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg.removesuffix(' at').lower()})"
        except RecursionError:
            cause = too_deep(0).cause
        editor.reject(f"line {block.line + n}", cause)
        lines[n] = b""
    return b"".join(lines)


def _deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper(child, levels - 1) for child in children)
