"""Looks through output for what should have gone."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from ....schemas.cache import Cache
from ....schemas.entities import entity_type
from ....schemas.paths import FieldPath
from ....schemas.settings import Settings
from ....schemas.spans import SURE, Edit, Evidence, Span, apply_edits
from ...detect.encoded.blob import Blob
from ...detect.phrases import Phrases
from ...detect.resolve import resolve
from ...detect.scanner import Scanner
from ...detect.slots import judged_whole
from ...detect.versions import is_version
from ...formats.charset import readable
from ...pseudonyms.tokens import Pseudonymizer
from ..fields import Handling, PolicyField
from ..finder import find
from ..findings import NAME, Findings
from .decoding import Decoding

_SHORTEST_ORIGINAL = 7
_MOST_PER_TEXT = 200
_AROUND = 100
_DROPPED = Handling("force", ("DROPPED_FIELD",))


class Verdict(Enum):
    LEAK = "that this run replaced elsewhere"
    OTHER_RUN = "that another run replaced"
    LIKELY = "that no run has replaced"


class _Seen(NamedTuple):
    verdict: Verdict
    type: str
    at: int | None
    """Its place in the text, unless it is inside base64."""
    stray: str
    """The text of a leak that no rule had to see in the input: its context gives it away."""


class Sighting(NamedTuple):
    verdict: Verdict
    type: str
    field: str
    line: int
    """In a text file. Otherwise 0."""
    stray: bool


class Originals:
    """Finds a run's originals as literal text, whatever the rules make of their surroundings.

    It leaves out names, which the known names cover, and ports, zeros and other values that mean
    nothing out of context.
    """

    def __init__(self, originals: Iterable[tuple[str, str]]) -> None:
        self._phrases = Phrases(
            (text, kind)
            for kind, text in originals
            if not entity_type(kind).spreads
            and len(text) >= _SHORTEST_ORIGINAL
            and re.search(r"[\d:/]", text)
            and len(set(filter(str.isalnum, text))) > 1
        )

    def find(self, text: str) -> Sequence[Span]:
        return judged_whole(text, self._all)

    def _all(self, text: str) -> tuple[Span, ...]:
        return tuple(self._found(text))

    def _found(self, text: str) -> Iterator[Span]:
        for start, end, kind in self._phrases.find(text):
            before, after = text[max(start - 100, 0) : start], text[end : end + 60]
            if re.search(r"\d\.\Z", before) or re.match(r"\.\d", after):
                continue
            dotted = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)\.(\d+)", text[start:end])
            if not (dotted and is_version(list(map(int, dotted.groups())), before, after)):
                yield Span(start, end, kind, "original", Evidence.KNOWN)


class LeakFinder(NamedTuple):
    own: Scanner
    """Knows this run's names and originals."""
    others: Scanner | None
    """Knows the names that only other runs found."""
    pseudonymizer: Pseudonymizer
    own_hashes: frozenset[str]
    other_hashes: frozenset[str]
    stand_ins: Phrases[None]

    def leaks_in(self, handling: Handling, text: str) -> tuple[list[_Seen], Sequence[Blob]]:
        """What a text shows, and the payloads in it that have yet to be read."""
        found: dict[tuple[str, int], _Seen] = {}
        own = find(self.own, handling, text)
        others = find(self.others, handling, text) if self.others else None
        for findings, if_known in ((own, Verdict.LEAK), (others, Verdict.OTHER_RUN)):
            for layer in findings.layers() if findings else ():
                for span in self._sure_spans(layer):
                    spelt = layer.text[span.start : span.end]
                    digest, _ = self.pseudonymizer.hash(span.type, spelt, span.value_in(layer.text))
                    if digest in self.own_hashes or span.found_by == "policy":
                        verdict = Verdict.LEAK
                    elif span.evidence in (Evidence.KNOWN, Evidence.USER):
                        verdict = if_known
                    else:
                        verdict = (
                            Verdict.OTHER_RUN if digest in self.other_hashes else Verdict.LIKELY
                        )
                    at = span.start if len(layer.text) == len(text) else None
                    as_text = verdict == Verdict.LEAK and layer.text == text
                    stray = spelt if as_text and not self._is_plain(span, text) else ""
                    seen = _Seen(verdict, span.type, at, stray)
                    found.setdefault((layer.text, span.start), seen)
        return list(found.values()), own.payloads

    def _is_plain(self, span: Span, text: str) -> bool:
        """Whether its field or its shape gives it away."""
        start = max(span.start - _AROUND, 0)
        by_rules, _ = self.own.rules.find(text[start : span.end + _AROUND])
        shaped = (s.shifted(start)[:2] for s in by_rules if s.evidence == Evidence.SHAPE)
        return span.found_by == "policy" or span[:2] in shaped

    def _sure_spans(self, layer: Findings) -> Iterator[Span]:
        """No suspects, and nothing of a stand-in, which has the shape of an identifier."""
        written = self.stand_ins.find(layer.text) if layer.spans else ()
        # Short text in hex has the shape of a digest.
        encoded = (b for b, _ in layer.encoded if any(self.stand_ins.find(readable(b.text))))
        covers = resolve(Span(start, end, "", "") for start, end, *_ in (*written, *encoded))
        for span in layer.spans:
            # A made-up word also makes the word that it is a part of look like a host's name.
            guessed = span.evidence == Evidence.MODEL or span.value_in(layer.text).endswith(
                ".example"
            )
            first, last = (span.end - 1, span.start + 1) if guessed else (span.start, span.end)
            at = bisect_right(covers, first, key=lambda cover: cover.start)
            covered = at and covers[at - 1].end >= last
            if span.score >= SURE and not (covered or self._is_stand_in(span.value_in(layer.text))):
                yield span

    def _is_stand_in(self, value: str) -> bool:
        """After an escape such as `%2F`, one does not start a word of the text."""
        return any(end - start == len(value) for start, end, _ in self.stand_ins.find(value))


class Verifying(Decoding):
    def __init__(self, settings: Settings, finder: LeakFinder) -> None:
        super().__init__(settings)
        self._finder = finder
        self._cache: Cache[tuple[Handling, str], tuple[list[_Seen], Sequence[Blob]]]
        self._cache = Cache(32 << 20)
        self._lines = 0
        self.sightings: dict[Sighting, int] = {}
        self.strays: set[str] = set()

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> PolicyField:
        """Whatever stands in a field that was to be dropped is a leak."""
        field = super().field(path, context, markup=markup, number=number, blurred=blurred)
        return field._replace(dropped=False, handling=_DROPPED) if field.dropped else field

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        found, payloads = self._cache.get((handling, text)) or self._cache.put(
            (handling, text), self._finder.leaks_in(handling, text), 2 * len(text)
        )
        self.edit_payloads(payloads, handling, max(count, 1), path)
        if self.holder:
            path, count = self.holder.path, count * self.holder.times
        self.strays.update(seen.stray for seen in found if seen.stray)
        ranked = sorted(found, key=lambda seen: (seen.verdict != Verdict.LEAK, bool(seen.stray)))
        for verdict, kind, at, stray in ranked[:_MOST_PER_TEXT]:
            line = 0 if path or at is None else self._lines + text.count("\n", 0, at) + 1
            sighting = Sighting(
                verdict, kind, self.place_of(path), line, bool(stray) and not self.holder
            )
            self.sightings[sighting] = self.sightings.get(sighting, 0) + max(count, 1)
        self._lines += 0 if path else text.count("\n")
        return ()

    def place_of(self, path: FieldPath) -> str:
        return ".".join(map(self.shown, path))

    def unread(self, what: str) -> str:
        """A run leaves nothing that it cannot read."""
        self.reject("", f"holds {what} in base64 or hex")
        return ""

    def shown(self, name: str) -> str:
        """A name without the identifiers that may have been left in it."""
        for scanner in filter(None, (self._finder.own, self._finder.others)):
            spans = find(scanner, NAME, name).spans
            name = apply_edits(
                name, (Edit(span.start, span.end, f"[{span.type}]") for span in spans)
            )
        return name
