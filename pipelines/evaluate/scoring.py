"""Scores findings against labels, by the counting rules of the AnonShield paper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["missed", "partial", "wrong type", "not labelled"]


class Mark(NamedTuple):
    start: int
    end: int
    type: str = ""

    def overlaps(self, other: "Mark") -> bool:
        return self.start < other.end and other.start < self.end


class Error(NamedTuple):
    place: str
    kind: Kind
    mark: Mark
    text: str


@dataclass
class Score:
    tp: Counter[str] = field(default_factory=Counter)
    fp: Counter[str] = field(default_factory=Counter)
    fn: Counter[str] = field(default_factory=Counter)
    errors: list[Error] = field(default_factory=list)

    def add(
        self,
        place: str,
        text: str,
        labels: Sequence[Mark],
        optional: Sequence[Mark],
        found: Sequence[Mark],
    ) -> None:
        """A wrong type is one FP. A label that is partly replaced is one TP and one FN."""

        def error(kind: Kind, mark: Mark, counter: Counter[str]) -> None:
            counter[mark.type] += 1
            self.errors.append(Error(place, kind, mark, text[mark.start : mark.end]))

        credited: set[Mark] = set()
        for label in labels:
            hits = [mark for mark in found if mark.overlaps(label)]
            if not hits:
                error("missed", label, self.fn)
                continue
            right = {mark for mark in hits if mark.type == label.type}
            if not right:
                error("wrong type", label._replace(type=hits[0].type), self.fp)
            elif right - credited:
                # One token over several labels counts once, and so do several over one.
                self.tp[label.type] += 1
                credited |= right
            exposed = set(range(label.start, label.end)).difference(*(range(*m[:2]) for m in hits))
            if any(text[at].isalnum() for at in exposed):
                error("partial", label, self.fn)
        for mark in found:
            if not any(map(mark.overlaps, (*labels, *optional))):
                error("not labelled", mark, self.fp)

    @property
    def leaks(self) -> int:
        return self.fn.total()

    def rows(self) -> Iterator[tuple[str, dict[str, float]]]:
        """The figures for each type, and then for all."""
        for kind in sorted({*self.tp, *self.fp, *self.fn}):
            yield kind, _figures(self.tp[kind], self.fp[kind], self.fn[kind])
        yield "all", _figures(self.tp.total(), self.fp.total(), self.fn.total())


def _figures(tp: int, fp: int, fn: int) -> dict[str, float]:
    def ratio(part: int, whole: int) -> float:
        return round(part / whole, 4) if whole else 0.0

    ratios = {"precision": ratio(tp, tp + fp), "recall": ratio(tp, tp + fn)}
    return {"tp": tp, "fp": fp, "fn": fn, **ratios, "f1": ratio(2 * tp, 2 * tp + fp + fn)}
