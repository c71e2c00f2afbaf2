"""Notes, field by field, what a rewrite would replace and why. It changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ....schemas.paths import FieldPath
from ....schemas.policy import Policy
from ....schemas.settings import Settings
from ....schemas.spans import Edit
from ...detect.memo import Memo
from ...detect.scanner import Scanner
from ...formats.base import Field
from ...pseudonyms.keys import Key
from ..fields import Handling, PolicyField
from ..finder import find
from ..findings import NAME
from .decoding import Decoding

_EXAMPLES = 3


class Place(NamedTuple):
    path: FieldPath
    """With `*` for a step that holds an identifier."""
    policy: str
    rule: int | None
    action: str


@dataclass
class Seen:
    values: int = 0
    found: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By type and what found it."""
    examples: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    whole: Counter[str] = field(default_factory=Counter)
    """The values that are nothing but one identifier, by its type."""


class Previewing(Decoding):
    def __init__(self, settings: Settings, scanner: Scanner, memo: Memo, key: Key) -> None:
        super().__init__(settings, memo, key)
        self._scanner = scanner
        self._places: dict[tuple[str, PolicyField], Place] = {}
        self._outer: Place | None = None
        """The field whose encoded content is being read."""
        self.seen: dict[Place, Seen] = defaultdict(Seen)
        self.policies: dict[str, Policy] = {}

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> PolicyField:
        """Notes kept and dropped fields here, because a format hands out none of their text."""
        found = super().field(path, context, markup=markup, number=number, blurred=blurred)
        if (found.kept or found.dropped) and path and not (found.needs or self._outer):
            self.seen.setdefault(self._place(found), Seen())
        return found

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        assert isinstance(field, PolicyField)
        if text.strip() and not (field.kept or field.dropped):
            self._note(self._outer or self._place(field), field.handling, text, count)
        return ()

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        for text, count in zip(texts, counts, strict=True):
            self.edit(field, text, count)
        return [None] * len(texts)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        """For keys, headers, file names and decoded text. Values go through `edit`."""
        if self._outer or find(self._scanner, handling, text).spans:
            self._note(Place(path, "", None, handling.action), handling, text, 1)
        return ()

    def _place(self, field: PolicyField) -> Place:
        policy = self.fields.policy
        if (policy.name, field) not in self._places:
            self.policies[policy.name] = policy
            path = tuple("*" if find(self._scanner, NAME, s).spans else s for s in field.path)
            action = " ".join((field.handling.action, *field.handling.types))
            self._places[policy.name, field] = Place(path, policy.name, field.rule, action)
        return self._places[policy.name, field]

    def _note(self, place: Place, handling: Handling, text: str, count: int) -> None:
        if self._outer and self.holder:
            place, count = self._outer, count * self.holder.times
        seen = self.seen[place]
        seen.values += 0 if self._outer else count
        found = find(self._scanner, handling, text)
        for layer in found.layers():
            for span in layer.spans:
                finding, value = (span.type, span.found_by), layer.text[span.start : span.end]
                seen.found[finding] += count
                seen.whole[span.type] += count * (value == text.strip() and not self._outer)
                examples = seen.examples.setdefault(finding, [])
                if len(examples) < _EXAMPLES and value not in examples:
                    examples.append(value)
        outer, self._outer = self._outer, place
        self.edit_payloads(found.payloads, handling, count, place.path)
        self._outer = outer
