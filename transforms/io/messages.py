"""A Kafka message, and whether its value is JSON, text or binary."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..formats.charset import decode, readable

# The last are the first bytes of a map or list in MessagePack and CBOR, which no text starts with.
_BINARY = re.compile(rb"[\x00-\x06\x08\x0e-\x1a\x1c-\x1f]|\A[\x80-\xbf\xdc-\xdf]")


class Message(NamedTuple):
    offset: int
    value: bytes | None
    """None in a tombstone."""
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes | None]] = ()
    milliseconds: int = 0


def is_binary(value: bytes) -> bool:
    """Binary formats join a length to each string, which would hide the names in it."""
    if _BINARY.search(value):
        return True
    # A short protobuf may have no control character but its first, which is a line feed.
    return (value.startswith(b"\n") or decode(value) != readable(decode(value))) and _parses(value)


def _parses(value: bytes) -> bool:
    from google.protobuf import empty_pb2, message

    try:
        empty_pb2.Empty().ParseFromString(value)
    except message.DecodeError:
        return False
    return len(value) > 2


def as_object(value: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(decode(value), parse_int=str)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def on_one_line(value: bytes) -> bytes:
    """For JSON, where a line end is only ever white space."""
    return value.replace(b"\n", b" ").replace(b"\r", b" ") + b"\n"


def as_line(value: bytes) -> bytes:
    """As JSON Lines. A binary one is no JSON, so that it is rejected and counted."""
    if as_object(value) is not None:
        return on_one_line(value)
    if is_binary(value):
        return b"binary\n"
    return json.dumps({"text": readable(decode(value))}).encode() + b"\n"
