"""The second pass: puts pseudonyms in place of what is found."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...schemas.paths import FieldPath
from ...schemas.policy import Policy
from ...schemas.records import MappingRow
from ...schemas.spans import Edit, Span, apply_edits
from ..cache import RecentCache
from ..detect.scanner import Scanner
from ..pseudonyms.tokens import Pseudonymizer
from .base import Pass
from .fields import Handling
from .finder import NAME, Findings, find

_CACHE_BYTES = 48 << 20
_ROWS_IN_MEMORY = 50_000


class Replaced(NamedTuple):
    edits: Sequence[Edit]
    rows: Sequence[MappingRow]
    """One for each occurrence."""


_UNCHANGED = Replaced((), ())


class Replacer:
    """Lives as long as its worker, so a text or value that repeats is worked on once."""

    def __init__(self, scanner: Scanner, pseudonymizer: Pseudonymizer) -> None:
        self.scanner = scanner
        self._pseudonymizer = pseudonymizer
        self._treatments = scanner.selection.treatments
        self._texts: RecentCache[tuple[Handling, str], Replaced] = RecentCache(_CACHE_BYTES)
        self._rows: RecentCache[tuple[str, str, str], MappingRow] = RecentCache(_CACHE_BYTES // 4)

    def replace(self, handling: Handling, text: str) -> Replaced:
        if replaced := self._texts.get((handling, text)):
            return replaced
        rows: list[MappingRow] = []
        edits = self._edits(find(self.scanner, handling, text), handling.brackets, rows)
        replaced = Replaced(edits, rows) if edits else _UNCHANGED
        return self._texts.put((handling, text), replaced, len(text) + 500 * len(rows))

    def _edits(self, found: Findings, brackets: bool, rows: list[MappingRow]) -> list[Edit]:
        edits = []
        for span in found.spans:
            rows.append(row := self._row(span, found.text))
            edits.append(Edit(span.start, span.end, row.token if brackets else bare(row.token)))
        for blob, inner in found.encoded:
            if hidden := self._edits(inner, True, rows):
                edits.append(
                    Edit(blob.start, blob.end, blob.encode(apply_edits(blob.text, hidden)))
                )
        return sorted(edits) if found.encoded else edits

    def _row(self, span: Span, text: str) -> MappingRow:
        spelt = text[span.start : span.end]
        key = (span.type, spelt, span.value or spelt)
        return self._rows.get(key) or self._rows.put(
            key, self._pseudonymizer(*key, self._treatments.get(span.type)), 400 + 2 * len(spelt)
        )


def bare(token: str) -> str:
    """A token for places where brackets are illegal or a nuisance: XML names, file names."""
    return token.strip("[]").replace(":", "-")


class Rewriting(Pass):
    """`spill` takes mapping rows off its hands when there are many."""

    def __init__(
        self,
        policy: Policy,
        replacer: Replacer,
        spill: Callable[[set[MappingRow]], None] | None = None,
    ) -> None:
        super().__init__(policy)
        self._replacer = replacer
        self._spill = spill
        self.rows: set[MappingRow] = set()

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        edits, rows = self._replacer.replace(handling, text)
        if rows:
            entities = self.tally.entities
            for row in rows if count else ():
                entities[row.type] += count
            self.rows.update(rows)
            if self._spill and len(self.rows) > _ROWS_IN_MEMORY:
                self._spill(self.rows)
                self.rows = set()
        return edits

    def shown(self, text: str) -> str:
        """A name from the input, fit for the manifest."""
        return apply_edits(text, self.treat(NAME, text, 0, ()))

    def finish(self) -> None:
        """Completes the tally."""
        kept = self.fields.kept
        if len(kept) > 1:
            # A path that only leads to others holds nothing of its own.
            kept = kept - {path[:n] for path in kept for n in range(len(path))}
        self.tally.kept_fields = {".".join(map(self.shown, path)) or "(all text)" for path in kept}
        self.tally.matched_rules = self.fields.matched_rules
