"""Removes the members that the walk marked, and keeps the commas right."""

import re

from .syntax import mask, unmask

DROPPED_KEY = b"\x03"
"""No valid key holds a raw control character."""

_MARKED = b'"' + DROPPED_KEY + b'"'
_TOKEN = re.compile(rb'(\s*)("[^"]*"|[{}\[\],:]|[^\s"{}\[\],:]+)|\s+')


class Dropper:
    """Takes a file's blocks in order, since a dropped value can span many."""

    def __init__(self) -> None:
        self._depth: int | None = None
        """How deep inside a dropped value the last token was."""
        self._comma = b""
        """Held back until it is clear that the member after it stays."""
        self._first = False

    def __call__(self, block: bytes, *, last: bool) -> bytes:
        if self._depth is None and DROPPED_KEY not in block:
            block, self._comma, self._first = self._comma + block, b"", False
            if block.endswith(b","):
                end = len(block[:-1].rstrip())
                block, self._comma = block[:end], block[end:]
        else:
            block = unmask(b"".join(map(self._pass, _TOKEN.finditer(mask(block)))))
        return block + self._comma if last else block

    def _pass(self, match: re.Match[bytes]) -> bytes:
        token = match[2]
        if token is None:
            return match[0]
        if self._depth is not None:
            if self._depth or token not in b",}":
                self._depth += (token in b"{[") - (token in b"}]")
                return b""
            self._depth = None
        if token == b",":
            self._comma = self._comma if self._first else match[0]
            return b""
        if token == _MARKED:
            self._depth = 0
            return b""
        comma, self._comma = self._comma, b""
        self._first = token == b"{"
        return match[0] if token == b"}" else comma + match[0]
