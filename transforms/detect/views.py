"""Searches a text with its escapes undone, and takes the findings back to the text itself."""

from collections.abc import Callable, Iterable
from typing import Any

from ...schemas.offsets import Decoded
from ...schemas.spans import Span
from .disguises import numbered_escapes
from .shapes import digits_masked
from .slots import in_view, is_noting, pin

DEPTH = 2
"""How many disguises are undone, one inside another."""


def through(view: Decoded, find: Callable[..., Iterable[Span]], *arguments: Any) -> list[Span]:
    spans = []
    for span in in_view(view.raw, view.text, view.to_raw, _in_view, find, *arguments):
        start, end = view.to_raw(span.start, span.end)
        value = span.value_in(view.text)
        spans.append(
            span._replace(
                start=start, end=end, value=None if value == view.raw[start:end] else value
            )
        )
    return spans


def _in_view(text: str, find: Callable[..., Iterable[Span]], *arguments: Any) -> list[Span]:
    # A shape has the digits of the outer escapes, but not of those that these hide.
    for start, end in numbered_escapes(digits_masked(text)) if is_noting() else ():
        pin(text, start, end)
    return list(find(text, *arguments))
