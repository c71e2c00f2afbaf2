"""The user's own word lists and patterns."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import re2

from ...schemas.settings import CustomPattern
from ...schemas.spans import Evidence, Span
from .phrases import Phrases


class WordLists:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self._phrases = Phrases((term, kind) for kind, terms in lists.items() for term in terms)

    def find(self, text: str) -> Iterator[Span]:
        for start, end, entity_type in self._phrases.find(text):
            yield Span(start, end, entity_type, "word-list", Evidence.USER)


class CustomPatterns:
    """As in AnonShield, case is ignored, a dot matches a line end, and the whole match counts."""

    def __init__(self, patterns: Sequence[CustomPattern]) -> None:
        ranked = sorted(enumerate(patterns, 1), key=lambda item: -item[1].score)
        self._patterns = [(n, given.entity_type, _compile(given)) for n, given in ranked]

    def find(self, text: str) -> Iterator[Span]:
        for number, entity_type, pattern in self._patterns:
            for match in pattern.finditer(text):
                if match.end() > match.start():
                    start, end = match.span()
                    yield Span(start, end, entity_type, f"custom-pattern-{number}", Evidence.USER)


def _compile(given: CustomPattern) -> Any:
    flags = "ism" if "multiline" in str(given.flags).lower() else "is"
    options = re2.Options()
    options.log_errors = False  # It would print the pattern.
    backtracking = re.compile(given.pattern, re.I | re.S | (re.M if "m" in flags else 0))
    try:
        return re2.compile(f"(?{flags}){_with_unicode(given.pattern)}", options)
    except re2.error:
        return backtracking


def _with_unicode(pattern: str) -> str:
    r"""RE2's `\w` is ASCII only, and would leave the rest of an accented word behind."""
    pieces = re.findall(r"\\.|.", pattern, re.DOTALL)
    in_class = False
    for at, piece in enumerate(pieces):
        if piece == r"\w":
            pieces[at] = r"\pL\pN_" if in_class else r"[\pL\pN_]"
        in_class = piece == "[" or (in_class and piece != "]")
    return "".join(pieces)


def warn_of_backtracking(patterns: Sequence[CustomPattern]) -> None:
    for number, given in enumerate(patterns, 1):
        if isinstance(_compile(given), re.Pattern):
            logging.getLogger("scanveil").warning(
                "Custom pattern %d uses look-around or back-references, so it is not certain to "
                "take linear time.",
                number,
            )
