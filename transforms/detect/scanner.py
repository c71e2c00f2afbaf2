"""Runs the detectors over a text and its disguises, and selects what to replace."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import methodcaller
from typing import Any, Self

from ...schemas.cache import Cache
from ...schemas.entities import entity_type
from ...schemas.labels import VERSION
from ...schemas.settings import Settings
from ...schemas.spans import LIKELY, SURE, Evidence, Span
from .brands import BRAND, Brands, forms_of
from .by_rules import ByRules
from .by_shape import ByShape
from .disguises import undisguised, unwrapped
from .domains import registered_domain
from .glued import slices
from .ip import with_prefixes
from .known import KnownNames
from .labels import labelled_in
from .memo import Memo
from .names import Name
from .own_tokens import OwnTokens
from .resolve import resolve
from .rule import Detector
from .rules.ports import trailing_ports
from .scorer.beside_rules import in_a_report, outside
from .scorer.columns import Raised
from .scorer.scorer import Scorer
from .selection import Selection
from .site import SITE, SiteDetector
from .slots import UNIQUE, cached, in_view, note_again
from .user import CustomPatterns, WordLists
from .views import DEPTH, through

_BEHIND_BYTES = 3 << 20
_SHAPES_BYTES = 64 << 20
_SHORTEST_GLUED = 4
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Scanner:
    def __init__(self, settings: Settings) -> None:
        self.selection = Selection(settings)
        self.rules = ByRules(settings, self.selection)
        self.tokens = OwnTokens(settings)
        self.scorer = Scorer()
        self.known: KnownNames | None = None
        self.least_score = SURE if settings.suspects == "keep" else LIKELY
        # Presidio and a report's scope note no slots.
        self.notes_slots = not (self.rules.second_opinion or settings.customer_only)
        self.findings: ByShape[Any] = ByShape(_SHAPES_BYTES, methodcaller("all_spans"))
        self._reads_reports = settings.customer_only
        self._literal: list[Detector] = []
        self._has_site = settings.site is not None
        self._takes_prefixes = settings.surrogates and "IP_ADDRESS" not in self.selection.treatments
        if settings.site:
            self._literal.append(SiteDetector(settings.site, settings.languages))
        if settings.word_list:
            self._literal.append(WordLists(settings.word_list))
        if settings.pins:
            self._literal.append(WordLists({"CUSTOM": list(settings.pins)}))
        if settings.brand:
            forms = (form for brand in settings.brand for form in forms_of(brand))
            self._literal.append(Brands(forms, Evidence.KNOWN))
        if settings.custom_patterns:
            self._literal.append(CustomPatterns(settings.custom_patterns))
        self._behind: Cache[tuple[str, bool], Any] = Cache(_BEHIND_BYTES)

    def knowing(self, known: KnownNames, *others: Detector, notes: Iterable[Name] = ()) -> Self:
        """A scanner that also finds these names. It shares this one's rules and their cache."""
        scanner = copy.copy(self)
        scanner.known, scanner._literal = known, [known, *others, *self._literal]
        scanner.selection = self.selection.knowing(notes)
        scanner._behind = Cache(_BEHIND_BYTES)
        scanner.findings = ByShape(_SHAPES_BYTES, methodcaller("all_spans"))
        return scanner

    def remembering(self, memo: Memo) -> Self:
        """A scanner that keeps its slow work in `memo`, so that it is done in one pass only."""
        scanner = copy.copy(self)
        scanner.rules, scanner.scorer = copy.copy(self.rules), copy.copy(self.scorer)
        scanner.rules.memo = scanner.scorer.memo = memo
        return scanner

    def scan(self, text: str, label: str | None = None) -> list[Span]:
        """What to replace, in order. `label` is the type that the field's name promises."""
        return self.select(text, self.candidates(text, label))

    def scan_number(self, text: str, label: str | None) -> list[Span]:
        """A number has no shape that tells, so only its label or being known counts."""
        whole = [span for span in self._listed(text) if span.end - span.start == len(text)]
        return self.select(text, [*_by_label(text, label), *whole])

    def scan_for_site(self, text: str) -> list[Span]:
        """For a text that would stay but for the site's profile."""
        found = self.candidates(text) if self._has_site else ()
        return self.select(text, (span for span in found if span.found_by == SITE))

    def scan_glued(self, name: str) -> list[Span]:
        """The known and listed names in a file's name, also where others are joined to them."""
        blanked = self.tokens.blanked(name)
        spans = [
            span.shifted(start)
            for start, end in slices(blanked)
            for span in self._listed(blanked[start:end])
            if span.end - span.start >= _SHORTEST_GLUED
        ]
        return self.select(name, [*self.candidates(name), *spans]) if spans else []

    def scan_namespace(self, uri: str) -> list[Span]:
        """Only what is the site's own: a schema's URI is no use once replaced."""
        spans = self._listed(uri)
        if not re.match(r"(?i)https?://|urn:(?:oasis|ietf|schemas|uuid)|-//|uuid:", uri):
            spans += self.candidates(uri)
        for host in re.finditer(r"(?<=://)[\w.-]+", uri):
            if "." in host[0] and not registered_domain(host[0]):
                spans += [
                    span.shifted(host.start()) for span in self.candidates(host[0], "HOSTNAME")
                ]
        return self.select(uri, spans)

    def select(self, text: str, candidates: Iterable[Span]) -> list[Span]:
        chosen = self.selection.choose(text, candidates)
        return resolve(with_prefixes(text, chosen) if self._takes_prefixes else chosen)

    def candidates(self, text: str, label: str | None = None) -> list[Span]:
        """All that any detector found, overlaps and kept types included."""
        blanked = self.tokens.blanked(text)
        look_alike = label and blanked != text and self.tokens.looks_like_one(value := text.strip())
        if look_alike:
            note_again([UNIQUE])
        if look_alike and not self.tokens.is_own(value) and (found := list(_by_label(text, label))):
            start = text.index(value)
            return [found[0]._replace(start=start, end=start + len(value))]
        spans = in_view(text, blanked, 0, self._in_blanked, label)
        if label == VERSION:
            spans = [span for span in spans if span.found_by != "ipv4"]
        if not spans:
            return spans
        if blanked != text:
            spans = [
                span for span in spans if _LETTER_OR_DIGIT.search(blanked, span.start, span.end)
            ]
        return [*spans, *trailing_ports(blanked, spans)]

    def scored(
        self, text: str, heading: str, candidates: Iterable[Span], raised: Raised | None = None
    ) -> list[Span]:
        """The scorer's spans in order, however unlikely, where no rule has a finding."""
        listed = (Evidence.KNOWN, Evidence.USER)
        by_rules = [
            span
            for span in candidates
            if span.evidence not in listed or span.type == BRAND or entity_type(span.type).kept
        ]
        spans = outside(by_rules, self.scorer.spans(self.tokens.blanked(text), heading, raised))
        return list(in_a_report(text, spans) if self._reads_reports else spans)

    def _in_blanked(self, text: str, label: str | None) -> list[Span]:
        view = unwrapped(text)
        return through(view, self._in_text, label) if view else self._in_text(text, label)

    def _in_text(self, text: str, label: str | None) -> list[Span]:
        by_rules, disguised = self.rules.find(text)
        spans = [*_by_label(text, label), *by_rules, *self._listed(text)]
        for start, end in disguised if self._literal else ():
            found = in_view(text, text[start:end], start, self._behind_disguises_once)
            spans += [span.shifted(start) for span in found]
        return spans

    def _listed(self, text: str) -> list[Span]:
        return [span for detector in self._literal for span in detector.find(text)]

    def _behind_disguises_once(self, text: str) -> Sequence[Span]:
        return cached(self._behind, text, lambda: self._behind_disguises(text, DEPTH), len(text))

    def _behind_disguises(self, text: str, depth: int) -> list[Span]:
        """The listed and known names that a disguise hides."""
        view = undisguised(text) if depth else None
        return through(view, self._in_undisguised, depth - 1) if view else []

    def _in_undisguised(self, text: str, depth: int) -> list[Span]:
        return [*self._listed(text), *self._behind_disguises(text, depth)]


def _by_label(text: str, label: str | None) -> Iterator[Span]:
    for start, end, kind in labelled_in(label, text, 0, len(text)) if label else ():
        yield Span(start, end, kind, "field-name", Evidence.CONTEXT)
