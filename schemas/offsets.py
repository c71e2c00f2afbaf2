"""Text with its escapes undone, and the way back to where each character came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from .spans import Edit, apply_edits


class Decoded:
    """`raw`, with each escape replaced by what `meaning` makes of it."""

    def __init__(
        self, raw: str, escapes: Iterable[re.Match[str]], meaning: Callable[[re.Match[str]], str]
    ) -> None:
        self.raw = raw
        # Each escape's start and end in the decoded text, and its span in the raw one.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._spans: list[tuple[int, int]] = []
        edits: list[Edit] = []
        shift = 0
        for match in escapes:
            plain = meaning(match)
            if plain != match[0]:
                start, end = match.span()
                edits.append(Edit(start, end, plain))
                self._starts.append(start + shift)
                self._ends.append(start + shift + len(plain))
                self._spans.append((start, end))
                shift += len(plain) - (end - start)
        self.text = apply_edits(raw, edits)

    @property
    def differs(self) -> bool:
        return bool(self._spans)

    def to_raw(self, start: int, end: int) -> tuple[int, int]:
        """The shortest raw range that holds this decoded one. It never cuts an escape."""
        if (i := bisect_right(self._starts, start) - 1) >= 0:
            past = start - self._ends[i]
            start = self._spans[i][1] + past if past >= 0 else self._spans[i][0]
        if (i := bisect_left(self._starts, end) - 1) >= 0:
            end = self._spans[i][1] + max(end - self._ends[i], 0)
        return start, end

    def cuts_escape(self, raw_position: int) -> bool:
        i = bisect_left(self._spans, (raw_position, 0)) - 1
        return i >= 0 and raw_position < self._spans[i][1]

    def splice(self, edits: Iterable[Edit], escape: Callable[[str], str]) -> str:
        """Applies edits of the decoded text to the raw one, whose other escapes stay as spelt."""
        moved = (Edit(*self.to_raw(start, end), escape(text)) for start, end, text in edits)
        return apply_edits(self.raw, moved)
