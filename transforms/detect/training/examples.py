"""A training example, and the marks with which its text is written."""

import re
from typing import NamedTuple

ANY = "ANY"
"""An identifier whose type is not given."""
DOUBTED = "DOUBTED"
"""Unlabelled in a text whose labels are incomplete, so only probably no identifier."""
UNKNOWN = "UNKNOWN"
"""Nothing is learnt from it."""

_MARK = re.compile(r"«([A-Z_]+):([^«»]*)»")


class Example(NamedTuple):
    text: str
    spans: list[tuple[int, int, str]]
    heading: str = ""


def unmarked(marked: str) -> str:
    return _MARK.sub(r"\2", marked)


def parse(marked: str, heading: str = "") -> Example:
    """From text with its identifiers marked as «TYPE:value»."""
    spans, removed = [], 0
    for mark in _MARK.finditer(marked):
        start = mark.start() - removed
        spans.append((start, start + len(mark[2]), mark[1]))
        removed += len(mark[0]) - len(mark[2])
    return Example(unmarked(marked), spans, heading)
