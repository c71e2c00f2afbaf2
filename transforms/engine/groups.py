"""Groups the lines or cells that have the same findings, and searches one of each group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from ...schemas.spans import Span
from ..detect.by_shape import read_masked, whole_shape
from ..detect.scanner import Scanner
from ..detect.scorer.columns import Raised, raised_in
from ..formats.charset import readable
from .fields import Handling
from .findings import Findings, searched


class Group(NamedTuple):
    found: Findings
    """In a text like these."""
    numbers: Sequence[int]
    """Where each stood among all texts."""
    texts: Sequence[str]
    alone: bool = False
    """It is one text, with encoded content or stray bytes, and `found` is of that very text."""

    def values(self, span: Span) -> Iterator[str]:
        return self.between(span.start, span.end)

    def between(self, start: int, end: int | None) -> Iterator[str]:
        return map(itemgetter(slice(start, end)), self.texts)


class Shapes:
    """Searches the texts of one field by their shapes."""

    def __init__(self, scanner: Scanner, handling: Handling) -> None:
        self._scanner, self._handling = scanner, handling

    def of_one(self, text: str) -> Findings:
        """The findings in this text, or in another of its group."""
        key = self._handling, whole_shape(self._scanner.tokens.blanked(text)), None
        found: Findings = self._scanner.findings.get(
            key, text, partial(searched, self._scanner, self._handling)
        )
        return found

    def of_cells(self, texts: Sequence[str], masked: Sequence[str], fewest: int) -> list[Group]:
        """Only for the shapes that several of the texts have."""
        shapes = {s: own for s, own in self._by_shape(texts, masked).items() if len(own) >= fewest}
        if self._handling.action == "detect":
            self._scanner.scorer.weighed(shapes, self._handling.heading)
        return [g for shape, own in shapes.items() for g in self._groups(shape, None, own, texts)]

    def of_entries(self, texts: Sequence[str], masked: Sequence[str]) -> list[Group]:
        """Each entry of a log is searched on its own. Only the scorer's columns run through all."""
        shapes = self._by_shape(texts, masked)
        raised: Sequence[Raised] = [()] * len(shapes)
        if self._handling.action == "detect":
            raised = raised_in(self._scanner.scorer.weighed(shapes, self._handling.heading))
        return [
            group
            for (shape, numbers), own in zip(shapes.items(), raised, strict=True)
            for group in self._groups(shape, own, numbers, texts)
        ]

    def _by_shape(self, texts: Sequence[str], masked: Sequence[str]) -> dict[str, list[int]]:
        alike: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(masked):
            alike[each].append(number)
        tokens = self._scanner.tokens
        shapes: dict[str, list[int]] = defaultdict(list)
        for each, numbers in alike.items():
            known = read_masked(readable(each))
            if tokens.may_be_in(known.shape):
                for number in numbers:
                    shapes[whole_shape(tokens.blanked(readable(texts[number])))].append(number)
            elif known.escapes:
                for number in numbers:
                    shapes[known.shape_of(readable(texts[number]))].append(number)
            else:
                shapes[known.shape] += numbers
        return shapes

    def _groups(
        self, shape: str, raised: Raised | None, numbers: list[int], every: Sequence[str]
    ) -> Iterator[Group]:
        key, cache = (self._handling, shape, raised), self._scanner.findings
        search = partial(searched, self._scanner, self._handling, raised=raised)
        texts = [*map(every.__getitem__, numbers)]
        if shape.isascii() or all(readable(text) is text for text in texts):
            yield from map(Group._make, cache.parts(key, numbers, texts, search))
            return
        for number, text in zip(numbers, texts, strict=True):
            found = cache.get(key, clean := readable(text), search)
            yield Group(found._replace(text=clean), [number], [text], alone=True)
