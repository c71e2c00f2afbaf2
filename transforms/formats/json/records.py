"""Reads valid JSON as records for export, without losing a digit or a member."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ....schemas.errors import UnreadableInput
from .. import limits
from ..base import Piece, Record, Stream
from ..charset import decode, readable
from ..common.blocks import last_line_end, read_blocks
from ..common.tabular import unique_names

_TOKEN_START = re.compile(r"[^\s,]")


def _members(pairs: list[tuple[str, Any]]) -> Record:
    """Keys repeat in some inputs, and wherever two spellings of a name got one token."""
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    keys, values = zip(*pairs, strict=True)
    return dict(zip(unique_names(keys), values, strict=True))


def _integer(digits: str) -> int | Decimal:
    """Python refuses to convert a very long string to `int`."""
    return int(digits) if len(digits) < 600 else Decimal(digits)


_DECODER = json.JSONDecoder(object_pairs_hook=_members, parse_float=Decimal, parse_int=_integer)


def line_records(stream: Stream) -> Iterator[Record]:
    for block in read_blocks(stream, Piece(), last_line_end):
        for line in filter(bytes.strip, block.data.splitlines()):
            yield _record(_DECODER.decode(readable(decode(line))))


def document_records(stream: Stream) -> Iterator[Record]:
    """The items of each top-level array, and each other top-level value."""
    text, tried, in_array = "", 0, False
    for block in read_blocks(stream, Piece(), _last_separator):
        text += readable(decode(block.data))
        if len(text) < 2 * tried and not block.last:
            continue
        done = 0
        while token := _TOKEN_START.search(text, done):
            if token[0] == ("]" if in_array else "["):
                done, in_array = token.end(), not in_array
                continue
            try:
                value, done = _DECODER.raw_decode(text, token.start())
            except json.JSONDecodeError:
                if block.last:
                    raise UnreadableInput("not valid JSON") from None
                break
            yield _record(value)
        text = text[done:]
        tried = len(text)
        if tried > limits.RECORD_BYTES:
            size = limits.RECORD_BYTES // limits.MIB
            raise UnreadableInput(f"one record would exceed {size} MiB. Save it as JSON Lines")


def _last_separator(data: bytes) -> int:
    """Cuts only at a separator, because half of a number would parse as a valid one."""
    return max(data.rfind(b","), data.rfind(b"\n")) + 1


def _record(value: Any) -> Record:
    return value if isinstance(value, dict) else {"value": value}
