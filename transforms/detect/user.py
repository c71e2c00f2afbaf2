"""The user's own word lists and patterns."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ...schemas.settings import CustomPattern
from ...schemas.spans import Evidence, Span
from .phrases import Phrases
from .slots import judged_whole
from .wildcards import Wildcards


class WordLists:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        listed = [(term, kind) for kind, terms in lists.items() for term in terms]
        self._phrases, self._wildcards = Phrases(listed), Wildcards(listed)

    def find(self, text: str) -> Iterator[Span]:
        for start, end, entity_type in (*self._phrases.find(text), *self._wildcards.find(text)):
            yield Span(start, end, entity_type, "word-list", Evidence.USER)


class CustomPatterns:
    """As in AnonShield, case is ignored, a dot matches a line end, and the whole match counts."""

    def __init__(self, patterns: Sequence[CustomPattern]) -> None:
        ranked = sorted(enumerate(patterns, 1), key=lambda item: -item[1].score)
        self._patterns = [(n, given.entity_type, _compile(given)) for n, given in ranked]

    def find(self, text: str) -> Sequence[Span]:
        return judged_whole(text, self._all)

    def _all(self, text: str) -> tuple[Span, ...]:
        return tuple(self._found(text))

    def _found(self, text: str) -> Iterator[Span]:
        for number, entity_type, pattern in self._patterns:
            for match in pattern.finditer(text):
                if match.end() > match.start():
                    start, end = match.span()
                    yield Span(start, end, entity_type, f"custom-pattern-{number}", Evidence.USER)


def _compile(given: CustomPattern) -> re.Pattern[str]:
    multiline = re.MULTILINE if "multiline" in str(given.flags).lower() else re.NOFLAG
    return re.compile(given.pattern, re.IGNORECASE | re.DOTALL | multiline)
