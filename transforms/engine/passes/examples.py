"""Turns what is found into labelled texts, for training a model. They are in clear."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise

from ....schemas.passages import passage_starts
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import Edit
from ...detect.scanner import Scanner
from ..fields import Handling
from ..finder import find
from .base import Pass

Labels = list[tuple[int, int, str]]


class Examples(Pass):
    """Hands out each distinct cell once, and running text passage by passage."""

    def __init__(
        self, settings: Settings, scanner: Scanner, take: Callable[[str, Labels], None]
    ) -> None:
        super().__init__(settings)
        self._scanner = scanner
        self._take = take
        self._taken: set[bytes] = set()

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        if count and self._is_new(handling, text):
            text, spans, *_ = find(self._scanner, handling, text)
            starts = [span.start for span in spans]
            cuts = [
                at
                for at in ([0] if path else passage_starts(text))
                if not ((n := bisect_left(starts, at)) and spans[n - 1].end > at)
            ]
            for start, end in pairwise([*cuts, len(text)]):
                inside = spans[bisect_left(starts, start) : bisect_left(starts, end)]
                labels = [(span.start - start, span.end - start, span.type) for span in inside]
                passage = text[start:end].rstrip()
                if passage and self._is_new(labels, passage):
                    self._take(passage, [(a, min(b, len(passage)), kind) for a, b, kind in labels])
        return ()

    def _is_new(self, *about: object) -> bool:
        digest = hashlib.blake2b(ascii(about).encode(), digest_size=12).digest()
        new = digest not in self._taken
        self._taken.add(digest)
        return new
