"""The first pass: collects names, and text for the model. It changes nothing."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from ....schemas.cache import Cache
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import SURE, Edit, Span
from ...detect import slm
from ...detect.brand_hints import hints_in
from ...detect.by_shape import whole_shape
from ...detect.disguises import may_be_disguised
from ...detect.encoded.blob import Blob
from ...detect.glued import slices
from ...detect.known import as_blurred
from ...detect.memo import Memo
from ...detect.names import Name, names_from_span, sort_of_names
from ...detect.ner.models import Model
from ...detect.ner.segments import segments
from ...detect.occurrence import plain_words_in, words_in
from ...detect.resolve import resolve
from ...detect.scanner import Scanner
from ...detect.sharing.events import notes_in_record
from ...detect.sharing.evidence import notes_in_text
from ...detect.sharing.notes import PRIVATE, is_note, notes_on
from ...detect.sharing.scope import INDICATORS
from ...formats.base import Field, Record
from ...pseudonyms.keys import Key
from ..fields import Handling, PolicyField
from ..finder import find, weigh_ahead
from ..findings import FILE_NAME, Findings
from ..groups import Group
from .bulk import whole_type
from .grouping import Grouping


class InText(NamedTuple):
    names: frozenset[Name]
    segments: frozenset[str]
    words: frozenset[str]
    payloads: Sequence[Blob] = ()


_NOTHING = InText(frozenset(), frozenset(), frozenset())

TextCache = Cache[Hashable, InText]


class Discovering(Grouping):
    """`cache` outlives the pass, so a text that repeats is read once for each worker."""

    def __init__(
        self,
        settings: Settings,
        memo: Memo | None,
        scanner: Scanner,
        model: Model | None,
        cache: TextCache,
        with_words: bool,
        key: Key,
    ) -> None:
        super().__init__(settings, memo, key)
        self._scanner = scanner.remembering(self.memo)
        self._model = model
        self._cache = cache
        self._with_words = with_words
        self._seen: dict[Hashable, set[str]] = defaultdict(set)
        self.names: set[Name] = set()
        self.segments: set[str] = set()
        self.words: set[str] = set()

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        if field.handling.action == "expect" and whole_type(field.handling, texts):
            # A column of UUIDs gives no names, so it need not be searched.
            self.words |= words_in(" ".join(texts)) if self._with_words else set()
            return [None] * len(texts)
        return super().edit_all(field, texts, counts)

    def take_events(self, events: Iterable[Record]) -> None:
        if sharing := self._scanner.selection.sharing:
            for event in events:
                self.names.update(notes_in_record(event, sharing))

    def prepare(self, field: PolicyField, texts: Iterable[str]) -> None:
        key = field.handling, self._with_words
        new = (text for text in texts if self._cache.get((text, key)) is None)
        weigh_ahead(self._scanner, field.handling, new)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        key = text, (handling, self._with_words)
        if (found := self._cache.get(key)) is None:
            found = self._read(handling, find(self._scanner, handling, text))
            size = 150 * (len(found.names) + len(found.segments)) + 80 * len(found.words)
            size += sum(len(blob.data) for blob in found.payloads)
            self._cache.put(key, found, len(text) + sum(map(len, found.segments)) + size)
        if found is not _NOTHING:
            self._take(found, handling, count, path)
        return ()

    def treat_groups(
        self, field: PolicyField, groups: Sequence[Group], counts: Sequence[int]
    ) -> Iterable[tuple[int, str]]:
        handling = field.handling
        for group in groups:
            if group.alone:
                found = self._read(handling, group.found)
                self._take(found, handling, counts[group.numbers[0]], field.path)
                continue
            for span in group.found.spans:
                if sort := sort_of_names(span):
                    with_parts = _has_parts(handling, group.found, span)
                    seen = self._seen[sort, with_parts]
                    values = {span.value} if span.value else set(group.values(span))
                    for value in values - seen:
                        self.names.update(names_from_span(span, value, with_parts))
                    seen |= values
            self.names.update(_notes(group))
            self.segments |= self._prose(handling, group.found, group.texts)
            if self._with_words:
                self.words |= self._words(group)
        return ()

    def _take(self, found: InText, handling: Handling, count: int, path: FieldPath) -> None:
        self.names |= found.names
        self.segments |= found.segments
        self.words |= found.words
        if found.payloads:
            self.edit_payloads(found.payloads, handling, count, path)

    def _words(self, group: Group) -> set[str]:
        sample = group.found.text
        if self._scanner.tokens.blanked(sample) == sample and not may_be_disguised(sample):
            return plain_words_in("\n".join(group.texts))
        return set[str]().union(*(words_in(self._scanner.tokens.blanked(t)) for t in group.texts))

    def _prose(self, handling: Handling, found: Findings, texts: Iterable[str]) -> frozenset[str]:
        """What the models have to read of some texts that have these findings."""
        if not (self._model and handling.action == "detect" and not handling.number):
            return frozenset()
        if self._model.finds_only_names and self.settings.strategy != "slm":
            # Their numbers are masked, so one text of a group stands for all.
            return frozenset().union(*map(self._segments_once, found.samples or [found]))
        prose: set[str] = set()
        for text in map(self._scanner.tokens.blanked, texts):
            prose.update(segments(text, _sure(found), names_only=self._model.finds_only_names))
            if self.settings.strategy == "slm":
                prose.update(slm.MARK + chunk for chunk in slm.chunks(text))
        return frozenset(prose)

    def _segments_once(self, found: Findings) -> frozenset[str]:
        shape = whole_shape(self._scanner.tokens.blanked(found.text))
        key = shape, *(sure := _sure(found))
        if (known := self._cache.get(key)) is None:
            known = _NOTHING._replace(segments=frozenset(segments(shape, sure)))
            self._cache.put(key, known, 2 * len(shape) + 150 * (len(key) + len(known.segments)))
        return known.segments

    def _read(self, handling: Handling, findings: Findings) -> InText:
        names: set[Name] = set()
        prose: set[str] = set()
        words: set[str] = set()
        for layer in findings.layers():
            for span in layer.spans:
                value = span.value_in(layer.text)
                names.update(names_from_span(span, value, _has_parts(handling, layer, span)))
                if self.settings.shares and span.found_by == "policy" and span.type in INDICATORS:
                    names.update(notes_on(PRIVATE, span.type, value))
            names.update(_notes(Group(layer, [0], [layer.text])))
            if self._with_words:
                blanked = self._scanner.tokens.blanked(layer.text)
                words |= words_in(blanked, blurred=handling.blurred)
                for start, end in slices(blanked) if handling == FILE_NAME else ():
                    words |= words_in(blanked[start:end])
            prose |= self._prose(handling, layer, [layer.text])
        if self.settings.customer_only:
            names.update(hints_in(findings.text))
        if handling.blurred:
            names = {name if name.context or is_note(name) else as_blurred(name) for name in names}
        found = InText(frozenset(names), frozenset(prose), frozenset(words), findings.payloads)
        return found if any(found) else _NOTHING


def _has_parts(handling: Handling, found: Findings, span: Span) -> bool:
    """Under `rules` a field holds public text, whose hosts' parts are products' names.

    Nor are those of an outside value ours, though it may go in doubt.
    """
    at = bisect_left(found.outside, span[:2], key=lambda item: item[0][:2])
    is_outside = at < len(found.outside) and found.outside[at][0][:2] == span[:2]
    return handling.action != "rules" and not is_outside


def _notes(group: Group) -> Iterator[Name]:
    """The texts of a group have the same words, and so say the same of their values."""
    found = group.found
    outside = [span for span, _ in found.outside]
    for note, span, account in notes_in_text(found.text, outside, found.spans):
        values = repeat(span.value) if span.value else group.values(span)
        accounts = group.values(account) if account else repeat("", len(group.texts))
        for value, name in set(zip(values, accounts, strict=False)):
            yield from notes_on(note, span.type, value, name)


def _sure(found: Findings) -> list[Span]:
    sure = [span for span in found.spans if span.score >= SURE]
    return resolve([*sure, *(span for span, _ in found.outside)]) if found.outside else sure
