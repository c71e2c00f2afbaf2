"""The lexical side of JSON: where its strings are, where it can be cut, and whether it is valid."""

import json
import re
from collections import deque
from collections.abc import Sequence
from json.decoder import scanstring  # type: ignore[attr-defined]

import ijson
import numpy as np

from ....schemas.errors import UnreadableInput
from ....schemas.offsets import Decoded
from ....schemas.spans import Edit, Number, apply_edits
from ..charset import HIGH_BYTES_AS_X, decode, encode
from ..limits import MIB, too_deep

Stack = tuple[bytes | None, ...]
"""The open containers, outermost first: an object's current key, or None for an array."""

# Valid JSON holds no raw control characters, so this can stand for an escaped quote.
_HIDDEN_QUOTE = b"\x02"
_NO_QUOTE = b"\x04"
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
# A member can decide how its siblings are treated, so smaller objects are never cut.
_WHOLE_OBJECT_BYTES = 4 * MIB
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"{[")], _STEPS[list(b"}]")] = 1, -1


def mask(data: bytes) -> bytes:
    """Bytes of the same length in which every quote starts or ends a string."""
    array = np.frombuffer(data, np.uint8)
    slashes = np.flatnonzero(array[:-1] == ord("\\"))
    # Of a run of backslashes, the first, the third and so on start an escape.
    order = np.arange(len(slashes))
    run_start = np.maximum.accumulate(np.where(np.diff(slashes, prepend=-2) > 1, order, 0))
    escaped = slashes[(order - run_start) & 1 == 0] + 1
    quotes = escaped[array[escaped] == ord('"')]
    if not len(quotes):
        return data
    masked = array.copy()
    masked[quotes] = _HIDDEN_QUOTE[0]
    return masked.tobytes()


def unmask(data: bytes) -> bytes:
    if _NO_QUOTE in data:
        data = data.replace(b'"' + _NO_QUOTE, b"").replace(_NO_QUOTE + b'"', b"")
    return data.replace(_HIDDEN_QUOTE, b'"')


def string_text(masked: bytes) -> str:
    raw = decode(unmask(masked))
    return scanstring(f'{raw}"', 0)[0] if "\\" in raw else raw


def is_plainly_escaped(masked: bytes) -> bool:
    """Whether `masked_string` would spell its text the same way."""
    return b"\\u" not in masked and b"\\/" not in masked


def masked_string(text: str) -> bytes:
    if type(text) is Number:
        return _NO_QUOTE + text.encode() + _NO_QUOTE
    return encode(_escaped(text)).replace(b'"', _HIDDEN_QUOTE)


def edited_string(masked: bytes, text: str, edits: Sequence[Edit]) -> bytes:
    if is_plainly_escaped(masked):
        return masked_string(apply_edits(text, edits))
    raw = decode(unmask(masked))
    decoded = Decoded(raw, _ESCAPE.finditer(raw), lambda escape: json.loads(f'"{escape[0]}"'))
    return encode(decoded.splice(edits, _escaped)).replace(b'"', _HIDDEN_QUOTE)


def _escaped(text: str) -> str:
    return json.encoder.encode_basestring(text)[1:-1]


class Splitter:
    """Cuts after the shallowest commas, so that a record's members stay together if they can."""

    def __init__(self, stack: Stack, *, anywhere: bool = False) -> None:
        self._anywhere = anywhere
        self.stack = stack
        """The containers that are open at the last cut."""

    def __call__(self, data: bytes) -> int:
        masked = mask(data)
        array = np.frombuffer(masked, np.uint8)
        quotes = np.flatnonzero(array == ord('"'))
        folded = array | 0x20  # Turns [ into { and ] into }.
        marks = np.flatnonzero((folded == ord("{")) | (folded == ord("}")) | (array == ord(",")))
        marks = marks[np.searchsorted(quotes, marks) & 1 == 0]
        steps = _STEPS[array[marks]]
        depths = np.cumsum(steps) + len(self.stack)
        commas = np.flatnonzero((steps == 0) & (marks >= len(data) // 2) & (depths > 0))
        if not len(commas) or depths.min() < 0:
            return 0
        cut = commas[depths[commas] == depths[commas].min()][-1]

        depths, steps = depths[: cut + 1], steps[: cut + 1]
        stack = list(self.stack[: depths.min()])
        # From here on, each open container is the last one opened at its depth.
        for depth in range(len(stack) + 1, min(int(depths[-1]), 1000) + 1):
            opener = marks[np.flatnonzero((steps > 0) & (depths == depth))[-1]]
            closing = np.searchsorted(quotes, opener) - 1
            if stack and stack[-1] is not None and closing > 0:
                stack[-1] = masked[quotes[closing - 1] + 1 : quotes[closing]]
            stack.append(b"" if array[opener] == ord("{") else None)
        if stack[-1] is not None and len(data) < _WHOLE_OBJECT_BYTES and not self._anywhere:
            return 0
        self.stack = tuple(stack)
        return int(marks[cut]) + 1


def check(data: bytes, before: Stack, after: Stack, line: int) -> None:
    """Checks a block's syntax, with the containers that are open at its ends made whole."""
    opening = b"".join(b"[" if key is None else b'{"":' for key in before)
    closing = b"".join(b"]" if key is None else b"}" for key in reversed(after))
    if before:
        opening += b"0,"
    if after:
        closing = (b"0" if after[-1] is None else b'"":0') + closing
    whole = opening + (data if data.isascii() else data.translate(HIGH_BYTES_AS_X)) + closing
    try:
        deque(ijson.basic_parse(whole, multiple_values=True), maxlen=0)
    except (ijson.JSONError, ValueError, ArithmeticError, SystemError):
        # ijson tells no position, and refuses the NaN and Infinity that Python programs write.
        _locate_error(whole.decode("ascii"), line)


def _locate_error(text: str, line: int) -> None:
    decoder = json.JSONDecoder(parse_int=str)
    start = re.compile(r"[^ \t\r\n]")
    end = 0
    try:
        while value := start.search(text, end):
            end = decoder.raw_decode(text, value.start())[1]
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the file is cut short" if cut_short else error.msg.removesuffix(" at").lower()
        place = f"line {line + error.lineno - 1}"
        raise UnreadableInput(f"not valid JSON ({cause})", place) from None
    except RecursionError:
        raise too_deep(line) from None
