"""Spots the columns that need no search: each value is one plain identifier of one type."""

import re
from collections.abc import Sequence

from ..fields import Handling

_PLAIN = {
    # No white space to trim and nothing that could be a token already.
    "force": re.compile(r"(?:[0-9A-Za-z.:@/-]++\n)++"),
    "expect": re.compile(r"(?:(?!0{8}|f{8})[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\n)++"),
}
# With fewer values a column repeats them, and the caches do better.
_FEWEST = 256


def whole_type(handling: Handling, texts: Sequence[str]) -> str | None:
    plain = _PLAIN.get(handling.action)
    if not plain or len(texts) < _FEWEST or len(handling.types) != 1 or handling.stand_ins:
        return None
    if handling.action == "expect" and handling.types != ("UUID",):
        return None
    joined = "\n".join(texts) + "\n"
    return (
        handling.types[0] if joined.count("\n") == len(texts) and plain.fullmatch(joined) else None
    )
