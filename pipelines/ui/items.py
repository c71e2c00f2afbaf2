"""What there is to review, grouped by value, the riskiest first."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ...schemas.settings import Settings
from ...transforms.vault.decisions import applying
from ...transforms.vault.review import Item
from ..common.indicators import listed
from .places import counts
from .result import Result

Kind = Literal["left", "indicator", "hostile", "replaced", "finding", "marked", "kept"]

# What is in clear comes before what may have gone without need.
_ORDER: tuple[Kind, ...] = ("left", "indicator", "hostile", "replaced", "finding", "marked", "kept")


class Entry(NamedTuple):
    value: str
    type: str
    kind: Kind
    score: float = 0
    occurrences: int = 0
    context: str = ""
    files: tuple[str, ...] = ()


class Items:
    def __init__(self, result: Result) -> None:
        self._result = result
        self.entries: dict[str, Entry] = {}
        for entry in sorted(self._found(), key=lambda entry: _ORDER.index(entry.kind)):
            self.entries.setdefault(entry.value.lower(), entry)
        self.pseudonyms = result.written_for(self.entries)
        uncounted = [value for value, entry in self.entries.items() if not entry.occurrences]
        written = {v: self.pseudonyms.get(v) or [self.entries[v].value] for v in uncounted}
        found, self.counted_all = counts(result, written)
        for value in uncounted:
            entry = self.entries[value]
            # The queue and the decisions also hold what other runs have met.
            if entry.kind == "kept" or value in self.pseudonyms:
                self.entries[value] = entry._replace(occurrences=found[value])
            else:
                del self.entries[value]

    def _found(self) -> Iterator[Entry]:
        result = self._result
        for value, kind, score, replaced, context, occurrences, files in result.run.suspects:
            yield Entry(
                value, kind, "replaced" if replaced else "left", score, occurrences, context, files
            )
        for (kind, value, hostile, _), occurrences, names in listed(result.outcomes):
            files = tuple(names.split("; "))
            yield Entry(
                value, kind, "hostile" if hostile else "indicator", 0, occurrences, "", files
            )
        with result.state.vault() as vault, vault.review() as review:
            for item in review.waiting(result.run.settings.project):
                yield Entry(item.text, item.type, "finding", context=item.context)
        for item in self._decisions().values():
            yield Entry(item.text, item.type, "kept" if item.decision == "keep" else "marked")

    def _decisions(self) -> dict[str, Item]:
        settings = self._result.run.settings
        without_lists = Settings(project=settings.project)
        with self._result.state.vault() as vault, vault.review() as review:
            return {item.text.lower(): item for item in applying(without_lists, review)}

    def listing(self) -> list[dict[str, Any]]:
        """With the decisions as they stand now, also those that the result does not have yet."""
        decisions = self._decisions()

        def risk(entry: Entry) -> tuple[int, float, int, str]:
            # Of those replaced, the least likely is the likeliest mistake.
            score = entry.score if entry.kind == "replaced" else -entry.score
            return _ORDER.index(entry.kind), round(score, 1), -entry.occurrences, entry.value

        return [
            {
                "value": entry.value,
                "type": decided.type if decided else entry.type,
                "kind": entry.kind,
                "score": round(entry.score, 2),
                "count": entry.occurrences,
                "decision": decided.decision if decided else "",
            }
            for entry in sorted(self.entries.values(), key=risk)
            for decided in [decisions.get(entry.value.lower())]
        ]
