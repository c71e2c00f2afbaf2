"""What discovery and the rewrite share: they take the lines or cells of one shape together."""

from collections.abc import Iterable, Sequence

from ....schemas.spans import apply_edits
from ...detect.scanner import Scanner
from ...formats.base import Field
from ..fields import PolicyField
from ..finder import find_in_cells, find_in_log
from ..groups import Group
from .decoding import Decoding

# A shorter text may come again as it is, and is then found in the cache of whole texts.
_SHORTEST_LOG = 1 << 15


class Grouping(Decoding):
    _scanner: Scanner

    def treat_groups(
        self, field: PolicyField, groups: Sequence[Group], counts: Sequence[int]
    ) -> Iterable[tuple[int, str]]:
        """The number and the new text of each that changes."""
        raise NotImplementedError

    def prepare(self, field: PolicyField, texts: Iterable[str]) -> None:
        """Comes before these are treated one by one."""

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        edited: list[str | None] = [None] * len(texts)
        if field.kept or field.dropped:
            return edited
        groups = find_in_cells(self._scanner, field.handling, texts)
        for number, new in self.treat_groups(field, groups, counts) if groups else ():
            edited[number] = new
        grouped = {number for group in groups for number in group.numbers}
        self.tally.texts += sum(map(counts.__getitem__, grouped))
        self.prepare(field, (text for n, text in enumerate(texts) if text and n not in grouped))
        treat, handling, path = self.treat, field.handling, field.path
        for number, text in enumerate(texts):
            if not text or number in grouped:
                continue
            if len(text) > _SHORTEST_LOG and (log := find_in_log(self._scanner, handling, text)):
                self.tally.texts += counts[number]
                entries = log.entries
                for at, new in self.treat_groups(
                    field, log.groups, [counts[number]] * len(entries)
                ):
                    entries[at] = edited[number] = new
                edited[number] = edited[number] and "".join(entries)
            elif edits := treat(handling, text, counts[number], path):
                edited[number] = apply_edits(text, edits)
        return edited
