"""The second pass: puts pseudonyms in place of what is found."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from typing import NamedTuple

from ....schemas.cache import Cache
from ....schemas.entities import PUBLIC_KNOWLEDGE, entity_type
from ....schemas.paths import FieldPath
from ....schemas.policy import Treatment
from ....schemas.records import Indicator, MappingRow
from ....schemas.settings import Settings
from ....schemas.spans import Edit, Evidence, Span, apply_edits
from ....schemas.suspects import Doubts, Suspect, Suspects, suspects_among
from ...detect.brands import BRAND
from ...detect.encoded.blob import Blob
from ...detect.known import KnownNames
from ...detect.memo import Memo
from ...detect.scanner import Scanner
from ...formats.base import Field, Stream
from ...formats.charset import readable
from ...pseudonyms.canonical import canonical
from ...pseudonyms.pins import Pins
from ...pseudonyms.surrogates.shapes import Surrogates
from ...pseudonyms.tokens import Pseudonymizer
from ..fields import Handling, PolicyField
from ..finder import find
from ..findings import NAME, Findings
from ..groups import Group
from ..known import Known
from ..spellings import as_found, in_same_bytes, like_the_original, literal_pins
from .bulk import whole_type
from .grouping import Grouping

_CACHE_BYTES = 48 << 20
_ROWS_IN_MEMORY = 50_000
_MOST_FIELDS = 2000
_ROWS_BYTES = 90 << 20
_OTHER_FIELDS = ("#other fields",)
_STAND_IN = Treatment(method="stand-in")


class Replaced(NamedTuple):
    edits: Sequence[Edit]
    rows: Sequence[MappingRow]
    """One for each occurrence."""
    payloads: Sequence[Blob] = ()
    suspects: Sequence[Suspect] = ()
    indicators: Sequence[Indicator] = ()


_UNCHANGED = Replaced((), ())


class Replacer:
    """Turns findings into edits. It serves all batches that have the same known names."""

    def __init__(
        self,
        settings: Settings,
        known: Known,
        scanner: Scanner,
        pseudonymizer: Pseudonymizer,
        surrogates: Surrogates | None,
    ) -> None:
        self.settings = settings
        self.known = known
        self.key = pseudonymizer.key
        self.scanner = scanner.knowing(KnownNames(known.names), notes=known.notes)
        if any(kind == "PORT" for kind, _ in known.swapped) and not (
            settings.shares or settings.customer_only
        ):
            # A port that stayed could not be told from the surrogate of another.
            self.scanner.selection = self.scanner.selection.with_ports()
        self.texts: Cache[tuple[Handling, str], Replaced] = Cache(_CACHE_BYTES)
        self._surrogates = surrogates
        self.pins = Pins(settings.pins)
        self._pseudonymizer = pseudonymizer
        self._treatments = scanner.selection.treatments
        self._rows: Cache[tuple[str, str, str, bool], MappingRow] = Cache(_CACHE_BYTES // 4)
        self._by_sort: dict[Span, dict[str, MappingRow]] = {}
        self._by_sort_bytes = 0

    def replace(self, found: Findings, handling: Handling, raw: str) -> Replaced:
        """`raw` is the text with its stray bytes."""
        rows: list[MappingRow] = []
        kept: list[Indicator] = []
        edits: Sequence[Edit] = self._edits(found, handling, rows, kept)
        if edits and not raw.isascii():
            edits = in_same_bytes(raw, edits)
        doubts = [Doubts(*suspect, [0], [found.text]) for suspect in found.suspects]
        suspects = suspects_among(doubts, [1]) if doubts else ()
        replaced = Replaced(edits, rows, found.payloads, suspects, kept)
        return replaced if any(replaced) else _UNCHANGED

    def rows(self, like: Span, spellings: Collection[str], handling: Handling) -> list[MappingRow]:
        """A row for each of the values that stand where a span does, in texts of its shape."""
        if self._by_sort_bytes > _ROWS_BYTES:
            self._by_sort, self._by_sort_bytes = {}, 0
        known = self._by_sort.setdefault(like, {})
        for spelt in [spelt for spelt in spellings if spelt not in known]:
            known[spelt] = self._row(like, spelt, handling)
            self._by_sort_bytes += 600 + 2 * len(spelt)
        return [*map(known.__getitem__, spellings)]

    def replace_whole(self, handling: Handling, texts: Sequence[str]) -> list[MappingRow] | None:
        """A row for each text, if they are all plain values that get plain tokens."""
        kind, selection = whole_type(handling, texts), self.scanner.selection
        if (
            not kind
            or kind in self._treatments
            or selection.has_allow_list
            or self._surrogates
            or self.pins
            or self.settings.site
            or (handling.action != "force" and self.known.has_type_for(texts))
        ):
            return None
        if not selection.replaces(kind, forced=handling.action == "force"):
            return None
        return self._pseudonymizer.rows(kind, texts)

    def indicator(self, kind: str, value: str, written: str = "") -> Indicator:
        """`written` is for one of which a part was replaced."""
        sharing = self.scanner.selection.sharing
        assert sharing
        shown = written or canonical(kind, value)
        return Indicator(kind, shown, sharing.is_hostile(kind, value), bool(written))

    def _edits(
        self, found: Findings, handling: Handling, rows: list[MappingRow], kept: list[Indicator]
    ) -> list[Edit]:
        edits = []
        for span in found.spans:
            if span.type in handling.stand_ins and self._pseudonymizer.made(
                span.value_in(found.text)
            ):
                continue
            rows.append(row := self._row(span, found.text[span.start : span.end], handling))
            edits.append(
                Edit(span.start, span.end, row.token if handling.brackets else bare(row.token))
            )
        for blob, inner in found.encoded:
            if hidden := self._edits(inner, Handling("rules"), rows, kept):
                edits.append(
                    Edit(blob.start, blob.end, blob.encode(apply_edits(blob.text, hidden)))
                )
        edits = sorted(edits) if found.encoded else edits
        for span in (span for span, stays in found.outside if stays):
            written = _as_written(found.text, span, edits)
            kept.append(self.indicator(span.type, span.value_in(found.text), written))
        return edits

    def _row(self, span: Span, spelt: str, handling: Handling) -> MappingRow:
        treatment = self._treatments.get(span.type)
        if span.type in handling.stand_ins:
            return self._pseudonymizer(span.type, spelt, span.value or spelt, _STAND_IN)
        if handling.unique and treatment and treatment.method in ("mask", "redact"):
            return self._pseudonymizer(span.type, spelt, span.value or spelt)
        type_is_forced = handling.action == "force" or span.evidence == Evidence.USER
        key = (span.type, spelt, span.value or spelt, type_is_forced or span.type == BRAND)
        return self._rows.get(key) or self._rows.put(
            key, self._new_row(*key, treatment), 400 + 2 * len(spelt)
        )

    def _new_row(
        self, kind: str, spelt: str, value: str, type_is_forced: bool, treatment: Treatment | None
    ) -> MappingRow:
        if pinned := self.pins.of(kind, value):
            return self._pseudonymizer.substitute(kind, spelt, *pinned)
        if self._surrogates and treatment is None and (text := self._surrogate(kind, spelt, value)):
            return self._pseudonymizer.substitute(kind, spelt, value, text)
        if treatment is None and self.known.is_second(kind, value):
            return self._pseudonymizer.verbatim(kind, spelt, value)
        if not (type_is_forced or treatment):
            first = self.known.first_type(kind, value)
            kind, value = (kind, value) if first[0] in self._treatments else first
        return self._pseudonymizer(kind, spelt, value, treatment)

    def _surrogate(self, kind: str, spelt: str, value: str) -> str | None:
        assert self._surrogates
        if (earlier := self.known.swapped.get((kind, value))) or kind in PUBLIC_KNOWLEDGE:
            return earlier
        if self.settings.shares:
            return like_the_original(self._surrogates, kind, spelt, value)
        return self._surrogates(kind, value)


def _as_written(text: str, span: Span, edits: Sequence[Edit]) -> str:
    """Empty if no edit touches it."""
    first = bisect_right(edits, span.start, key=lambda edit: edit.end)
    own = edits[first : bisect_left(edits, span.end, key=lambda edit: edit.start)]
    if not own:
        return ""
    at, end = min(span.start, own[0].start), max(span.end, own[-1].end)
    return apply_edits(text[at:end], (Edit(e.start - at, e.end - at, e.text) for e in own))


def bare(token: str) -> str:
    """A token for places where brackets are illegal or a nuisance: XML names, file names."""
    return token.strip("[]").replace(":", "-")


def sort_of(span: Span) -> Span:
    """With only what its mapping row depends on."""
    evidence = Evidence.USER if span.evidence == Evidence.USER else Evidence.SHAPE
    return Span(0, 0, span.type, "", evidence, span.value)


class Rewriting(Grouping):
    """A file's output goes to `out`. `spill` takes the mapping rows whenever there are many."""

    def __init__(
        self,
        replacer: Replacer,
        memo: Memo | None = None,
        out: Stream | None = None,
        spill: Callable[[set[MappingRow]], None] | None = None,
    ) -> None:
        super().__init__(replacer.settings, memo, replacer.key)
        self._replacer = replacer
        self._scanner = replacer.scanner.remembering(self.memo)
        self._out = out
        self._spill = spill
        self.rows: set[MappingRow] = set()
        self.suspects = Suspects()
        self.by_path: Counter[tuple[FieldPath, str]] = Counter()
        self.forced: set[tuple[str, str]] | None = None if self.settings.detects else set()
        """Types and values, under a policy that only forces and so needs no discovery."""

    def write(self, chunks: Iterable[bytes]) -> None:
        assert self._out
        self._out.writelines(chunks)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        self.tally.texts += count or 1
        replaced = self._replacer.texts.get((handling, text)) or self._search(handling, text)
        return (
            ()
            if replaced is _UNCHANGED and not self.settings.pins
            else self._apply(replaced, handling, text, count, path)
        )

    def treat_groups(
        self, field: PolicyField, groups: Sequence[Group], counts: Sequence[int]
    ) -> Iterable[tuple[int, str]]:
        handling, path = field.handling, field.path
        edited: list[Iterable[tuple[int, str]]] = []
        doubts: list[Doubts] = []
        values: dict[Span, Counter[str]] = defaultdict(Counter)
        tokens: dict[Span, dict[str, str]] = defaultdict(dict)
        staying: Counter[tuple[str, str]] = Counter()
        self.tally.searched += len(groups)
        once = max(counts) == 1
        for group in groups:
            found, numbers = group.found, group.numbers
            read = [found.text] if group.alone else group.texts
            doubts += (Doubts(*suspect, numbers, read) for suspect in found.suspects)
            kept = [span for span, stays in found.outside if stays]
            altered = any(s.start < k.end and k.start < s.end for k in kept for s in found.spans)
            if group.alone or altered or self.settings.pins or handling.stand_ins:
                edited.append(list(self._each_in(group, field, counts)))
                continue
            for span in kept:
                for number, value in zip(numbers, group.values(span), strict=True):
                    staying[span.type, span.value or value] += counts[number]
            columns: list[Iterable[str]] = []
            done = 0
            for span in found.spans:
                sort, spelt = sort_of(span), list(group.values(span))
                times = () if once else map(counts.__getitem__, numbers)
                values[sort].update(
                    spelt if once else chain.from_iterable(map(repeat, spelt, times))
                )
                columns += group.between(done, span.start), map(tokens[sort].__getitem__, spelt)
                done = span.end
            if columns:
                texts = map("".join, zip(*columns, group.between(done, None), strict=True))
                edited.append(zip(numbers, texts, strict=True))
        # The new texts are made when they are asked for, and so find these tokens.
        for sort, counted in values.items():
            rows = self._replacer.rows(sort, counted, handling)
            for row, count in zip(rows, counted.values(), strict=True):
                if row.type != sort.type:
                    self._count(path, row.type, count)
            if same := sum(compress(counted.values(), (row.type == sort.type for row in rows))):
                self._count(path, sort.type, same)
            tokens[sort].update(zip(counted, (row.token for row in rows), strict=True))
            self._keep(rows)
        for typed, count in staying.items():
            self.tally.indicators[self._replacer.indicator(*typed)] += count
        self.suspects.add(suspects_among(doubts, counts))
        return chain.from_iterable(edited)

    def _each_in(
        self, group: Group, field: PolicyField, counts: Sequence[int]
    ) -> Iterator[tuple[int, str]]:
        for number, text in zip(group.numbers, group.texts, strict=True):
            found = group.found._replace(text=readable(text), suspects=())
            replaced = self._replacer.replace(found, field.handling, text)
            if edits := self._apply(replaced, field.handling, text, counts[number], field.path):
                yield number, apply_edits(text, edits)

    def _apply(
        self, replaced: Replaced, handling: Handling, text: str, count: int, path: FieldPath
    ) -> Sequence[Edit]:
        edits, rows, payloads, suspects, indicators = replaced
        for indicator in indicators:
            self.tally.indicators[indicator] += count or 1
        if suspects:
            self.suspects.add(suspects, count or 1)
        if rows:
            kept = as_found(self._replacer.key, rows, edits, handling, text, path)
            for row in rows if count else set(kept) - self.rows:
                self._count(path, row.type, count or 1)
            if self.forced is not None and entity_type(rows[0].type).spreads:
                self.forced.add((rows[0].type, text.strip()))
            self._keep(kept)
        if self.settings.pins:
            self._keep(literal_pins(self._replacer.key, self._replacer.pins.texts, edits, text))
        if payloads:
            return sorted([*edits, *self.edit_payloads(payloads, handling, count, path)])
        return edits

    def _search(self, handling: Handling, text: str) -> Replaced:
        self.tally.searched += 1
        replaced = self._replacer.replace(find(self._scanner, handling, text), handling, text)
        size = len(text) + 500 * len(replaced.rows) + 300 * len(replaced.suspects)
        size += 200 * len(replaced.indicators)
        size += sum(len(blob.data) for blob in replaced.payloads)
        return self._replacer.texts.put((handling, text), replaced, size)

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        rows = self._replacer.replace_whole(field.handling, texts)
        if rows is None:
            return super().edit_all(field, texts, counts)
        kind = rows[0].type
        self.tally.texts += sum(counts)
        self.tally.searched += len(texts)
        self._count(field.path, kind, sum(counts))
        if self.forced is not None and entity_type(kind).spreads:
            self.forced.update((kind, text) for text in texts)
        self._keep(rows)
        return [row.token for row in rows]

    def _count(self, path: FieldPath, kind: str, count: int) -> None:
        if self.holder:
            path, count = self.holder.path, count * self.holder.times
        self.tally.entities[kind] += count
        room = len(self.by_path) < _MOST_FIELDS or (path, kind) in self.by_path
        self.by_path[path if room else _OTHER_FIELDS, kind] += count

    def _keep(self, rows: Sequence[MappingRow]) -> None:
        self.rows.update(rows)
        if self._spill and len(self.rows) > _ROWS_IN_MEMORY:
            self._spill(self.rows)
            self.rows = set()

    def place_of(self, path: FieldPath) -> str:
        return self.shown(path)

    def shown(self, path: FieldPath) -> str:
        """A field's name, fit for the manifest."""
        replaced = (self._replacer.texts.get((NAME, s)) or self._search(NAME, s) for s in path)
        steps = (apply_edits(step, r.edits) for step, r in zip(path, replaced, strict=True))
        return ".".join(steps) or "(text outside fields)"
