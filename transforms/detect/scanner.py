"""Runs the detectors over a text and its disguises, and selects what to replace."""

import copy
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from itertools import pairwise
from typing import Any, Self

from ...schemas.cache import Cache
from ...schemas.entities import TYPE_PATTERN, entity_type
from ...schemas.labels import VERSION
from ...schemas.offsets import Decoded
from ...schemas.passages import passage_starts
from ...schemas.settings import Settings
from ...schemas.spans import LIKELY, SURE, Edit, Evidence, Span, apply_edits
from .brands import BRAND, Brands, forms_of
from .disguises import may_be_disguised, undisguised, unwrapped
from .domains import registered_domain
from .glued import slices
from .known import KnownNames
from .labels import find_by_label
from .presidio import Presidio
from .resolve import resolve
from .rule import BLANK, Detector, RuleSet
from .rules import BLOCK_RULES, PASSAGE_RULES, REPORT_RULES, URL_RULES
from .rules.identifiers import FILE_PATH
from .scorer.beside_rules import in_a_report, outside, scored_behind_disguises
from .selection import Selection
from .user import CustomPatterns, WordLists

_CACHE_BYTES = 24 << 20
_DISGUISE_DEPTH = 2
_SHORTEST_GLUED = 4
_SHORTEST_IN_MEMO = 40
_TRAILING_PORT = re.compile(
    r"""(?:%\w{1,16})?\]?[:\#](\d{1,5})(?!\w|[.:]\d)
      | (?:,(?=14[3-9]\d\b|\d{4,5};)|\((?=\d+\)))(\d{1,5})
      | /(?!(?:[12]?\d|3[0-2])\b)(\d{2,5})(?![\w/]|\.\d)""",
    re.VERBOSE,
)
_DEFANGED = re.compile(r"[\[({][.d]|xxp|XXP|fxp|&amp;")
_BRACKETED = re.compile(r"\[[A-Z]")
_SLUG = re.compile(r"_[0-9a-f]{8}")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

_Scanned = tuple[list[Span], list[tuple[int, int]]]
"""What the rules found in a text, and its passages that have disguises."""


@cache
def _rule_sets(paths: bool, reports: bool) -> tuple[RuleSet, RuleSet, RuleSet]:
    rules = [*PASSAGE_RULES, *[FILE_PATH] * paths, *(REPORT_RULES if reports else ())]
    return RuleSet(BLOCK_RULES), RuleSet(URL_RULES), RuleSet(rules)


class Scanner:
    def __init__(self, settings: Settings) -> None:
        self.selection = Selection(settings)
        self._blocks, self._urls, self._rules = _rule_sets(
            self.selection.replaces("FILE_PATH"), settings.customer_only
        )
        # What lies inside a URL goes with it, unless a user may have asked for the URL to stay.
        self._skips_urls = self.selection.replaces("URL")
        self._reads_reports = settings.customer_only
        self.known: KnownNames | None = None
        self._literal: list[Detector] = []
        self._memo: Cache[bytes, Any] | None = None
        self.least_score = SURE if settings.suspects == "keep" else LIKELY
        if settings.strategy in ("presidio", "filtered", "hybrid"):
            self._second_opinion: Detector | None = Presidio(settings)
        else:
            self._second_opinion = None
        if settings.word_list:
            self._literal.append(WordLists(settings.word_list))
        if settings.pins:
            self._literal.append(WordLists({"CUSTOM": list(settings.pins)}))
        if settings.brand:
            forms = (form for brand in settings.brand for form in forms_of(brand))
            self._literal.append(Brands(forms, Evidence.KNOWN))
        if settings.custom_patterns:
            self._literal.append(CustomPatterns(settings.custom_patterns))
        types = "|".join(sorted(settings.known_types()))
        slug = f"_[0-9a-f]{{{settings.slug_length}}}" if settings.slug_length else ""
        # Only names get tokens without brackets, and a chosen password can look like one.
        bare = max(settings.slug_length, 8)
        self._own_token = re.compile(
            rf"\[(?:{types})\]|\[{TYPE_PATTERN}{slug}\]|(?:{types})_[0-9a-f]{{{max(bare, 16)}}}"
        )
        self._token = re.compile(
            rf"\[(?:(?:{types})(?:_[0-9a-f]{{1,64}})?|[A-Z][A-Z0-9_]{{0,63}}_[0-9a-f]{{8,64}})\]"
            rf"|(?:{types})_(?:[0-9a-f]{{{bare}}}|[0-9a-f]{{16}}|[0-9a-f]{{64}})(?![0-9a-f])"
            r"(?:@pseudonym\.invalid)?"
        )
        self._cache: Cache[str, tuple[list[Span], bool]] = Cache(_CACHE_BYTES)
        self._behind: Cache[str, list[Span]] = Cache(_CACHE_BYTES // 8)

    def knowing(self, known: KnownNames, *others: Detector) -> Self:
        """A scanner that also finds these names. It shares this one's rules and their cache."""
        scanner = copy.copy(self)
        scanner.known, scanner._literal = known, [known, *others, *self._literal]
        scanner._behind = Cache(_CACHE_BYTES // 8)
        return scanner

    def remembering(self, memo: Cache[bytes, Any]) -> Self:
        """A scanner that keeps the rules' findings in `memo`, so that they run in one pass only."""
        scanner = copy.copy(self)
        scanner._memo = memo
        return scanner

    def is_token(self, text: str) -> bool:
        """Whether a run with these settings, under any key, could have written this value."""
        return self._own_token.fullmatch(text) is not None

    def blank_tokens(self, text: str) -> str:
        return (
            self._token.sub(lambda token: BLANK * len(token[0]), text)
            if ("[" in text and _BRACKETED.search(text)) or ("_" in text and _SLUG.search(text))
            else text
        )

    def scan(self, text: str, label: str | None = None) -> list[Span]:
        """What to replace, in order. `label` is the type that the field's name promises."""
        return self.select(text, self.candidates(text, label))

    def scan_number(self, text: str, label: str | None) -> list[Span]:
        """A number has no shape that tells, so only its label or being known counts."""
        listed = (span for detector in self._literal for span in detector.find(text))
        whole = [span for span in listed if span.end - span.start == len(text)]
        return self.select(text, [*_by_label(text, label), *whole])

    def scan_glued(self, name: str) -> list[Span]:
        """The known and listed names in a file's name, also where others are joined to them."""
        blanked = self.blank_tokens(name)
        spans = [
            span.shifted(start)
            for start, end in slices(blanked)
            for detector in self._literal
            for span in detector.find(blanked[start:end])
            if span.end - span.start >= _SHORTEST_GLUED
        ]
        return self.select(name, [*self.candidates(name), *spans]) if spans else []

    def scan_namespace(self, uri: str) -> list[Span]:
        """Only what is the site's own: a schema's URI is no use once replaced."""
        spans = [span for detector in self._literal for span in detector.find(uri)]
        if not re.match(r"(?i)https?://|urn:(?:oasis|ietf|schemas|uuid)|-//|uuid:", uri):
            spans += self.candidates(uri)
        for host in re.finditer(r"(?<=://)[\w.-]+", uri):
            if "." in host[0] and not registered_domain(host[0]):
                spans += [
                    span.shifted(host.start()) for span in self.candidates(host[0], "HOSTNAME")
                ]
        return self.select(uri, spans)

    def select(self, text: str, candidates: Iterable[Span]) -> list[Span]:
        return resolve(self.selection.choose(text, candidates))

    def candidates(self, text: str, label: str | None = None) -> list[Span]:
        """All that any detector found, overlaps and kept types included."""
        blanked = self.blank_tokens(text)
        look_alike = label and blanked != text and self._token.fullmatch(value := text.strip())
        if look_alike and not self.is_token(value) and (found := list(_by_label(text, label))):
            start = text.index(value)
            return [found[0]._replace(start=start, end=start + len(value))]
        if view := unwrapped(blanked):
            spans = list(_to_raw(view, self._in_text(view.text, label)))
        else:
            spans = self._in_text(blanked, label)
        if label == VERSION:
            spans = [span for span in spans if span.found_by != "ipv4"]
        if not spans:
            return spans
        if blanked != text:
            spans = [
                span for span in spans if _LETTER_OR_DIGIT.search(blanked, span.start, span.end)
            ]
        return [*spans, *_trailing_ports(blanked, spans)]

    def scored(self, text: str, heading: str, candidates: Iterable[Span]) -> list[Span]:
        """The scorer's spans in order, however unlikely, where no rule has a finding."""
        listed = (Evidence.KNOWN, Evidence.USER)
        by_rules = [
            span
            for span in candidates
            if span.evidence not in listed or span.type == BRAND or entity_type(span.type).kept
        ]
        spans = outside(by_rules, self._scored_once(self.blank_tokens(text), heading))
        return list(in_a_report(text, spans) if self._reads_reports else spans)

    def _scored_once(self, text: str, heading: str) -> list[Span]:
        if self._memo is None:
            return scored_behind_disguises(text, heading)
        key = sha256(f"scored {heading}\0{text}".encode()).digest()[:16]
        if (found := self._memo.get(key)) is not None:
            return list(map(Span._make, found))
        spans = scored_behind_disguises(text, heading)
        self._memo.put(key, list(map(tuple, spans)), 150 * len(spans))
        return spans

    def _in_text(self, text: str, label: str | None) -> list[Span]:
        spans, disguised = self._by_rules_once(text, label)
        for detector in self._literal:
            spans += detector.find(text)
        for start, end in disguised if self._literal else ():
            passage = text[start:end]
            found = self._behind.get(passage)
            if found is None:
                found = self._behind_disguises(passage, _DISGUISE_DEPTH)
                self._behind.put(passage, found, len(passage))
            spans += [span.shifted(start) for span in found]
        return spans

    def _by_rules_once(self, text: str, label: str | None) -> _Scanned:
        if self._memo is None or len(text) < _SHORTEST_IN_MEMO:
            return self._by_rules(text, label)
        key = sha256(f"{label} {text}".encode()).digest()[:16]
        if found := self._memo.get(key):
            return list(map(Span._make, found[0])), found[1]
        spans, disguised = self._by_rules(text, label)
        # Plain tuples pickle several times faster.
        self._memo.put(key, (list(map(tuple, spans)), disguised), 150 * len(spans))
        return spans, disguised

    def _by_rules(self, text: str, label: str | None) -> _Scanned:
        spans = list(_by_label(text, label)) if label else []
        disguised = []
        if "\n" in text or "-----" in text or "(" in text:
            spans += self._blocks.find(text)
        for start, end in pairwise([*passage_starts(text), len(text)]):
            passage = text[start:end]
            known = self._cache.get(passage)
            if known is None:
                known = self._in_passage(passage, _DISGUISE_DEPTH)
                self._cache.put(passage, known, len(passage) + 150 * len(known[0]))
            found, has_disguise = known
            if found:
                spans += [span.shifted(start) for span in found] if start else found
            if has_disguise:
                disguised.append((start, end))
        return spans, disguised

    def _in_passage(self, text: str, depth: int) -> tuple[list[Span], bool]:
        """What the rules find, and whether the text has a disguise."""
        spans = self._urls.find(text) if "/" in text else []
        rest = _blanked(text, spans) if spans and self._skips_urls else text
        spans += self._rules.find(rest)
        if self._second_opinion:
            spans += self._second_opinion.find(rest)
        # Inside a URL, percent signs and ampersands are its own spelling.
        plain = rest is not text and not may_be_disguised(rest) and not _DEFANGED.search(text)
        view = undisguised(text) if depth and not plain else None
        if view is None:
            return spans, False
        hidden = list(_to_raw(view, self._in_passage(view.text, depth - 1)[0]))
        # In `\nhost.com`, the `n` belongs to the escape.
        taken = resolve(hidden)
        cutting = (s for s in spans if view.cuts_escape(s.start) or view.cuts_escape(s.end))
        misread = {
            s for s in cutting if any(s.start < t.end and t.start < s.end for t in _near(taken, s))
        }
        return [*(span for span in spans if span not in misread), *hidden], True

    def _behind_disguises(self, text: str, depth: int) -> list[Span]:
        """The listed and known names that a disguise hides."""
        view = undisguised(text) if depth else None
        if view is None:
            return []
        found = [span for detector in self._literal for span in detector.find(view.text)]
        return list(_to_raw(view, [*found, *self._behind_disguises(view.text, depth - 1)]))


def _near(ordered: list[Span], span: Span) -> list[Span]:
    at = bisect_left(ordered, span.start, key=lambda other: other.start)
    return ordered[max(at - 1, 0) : at + 1]


def _by_label(text: str, label: str | None) -> Iterator[Span]:
    for start, end, kind in find_by_label(label, text) if label else ():
        yield Span(start, end, kind, "field-name", Evidence.CONTEXT)


def _to_raw(view: Decoded, spans: Iterable[Span]) -> Iterator[Span]:
    for span in spans:
        start, end = view.to_raw(span.start, span.end)
        value = span.value_in(view.text)
        yield span._replace(
            start=start, end=end, value=None if value == view.raw[start:end] else value
        )


def _blanked(text: str, spans: list[Span]) -> str:
    return apply_edits(
        text, (Edit(s.start, s.end, BLANK * (s.end - s.start)) for s in resolve(spans))
    )


def _trailing_ports(text: str, spans: list[Span]) -> Iterator[Span]:
    for span in spans:
        if span.type in ("IP_ADDRESS", "HOSTNAME") and (
            port := _TRAILING_PORT.match(text, span.end)
        ):
            group = port.lastindex or 0
            # After a slash it may be a prefix's length, or a version after a name.
            slashed = group == 3 and (
                span.type == "HOSTNAME" or (":" in span.value_in(text) and int(port[3]) <= 128)
            )
            if int(port[group]) < 65536 and not slashed:
                yield Span(*port.span(group), "PORT", "port-after-host", Evidence.CONTEXT)
