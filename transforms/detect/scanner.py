"""Runs the detectors over a text and its disguises, and settles what they found."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ...schemas.settings import Settings
from ...schemas.spans import Edit, Evidence, Span, apply_edits
from ..cache import RecentCache
from ..offsets import Decoded
from ..passages import passage_starts
from .disguises import undisguised, unwrapped
from .domains import registered_domain
from .labels import VERSION, find_by_label
from .presidio import Presidio
from .resolve import resolve
from .rule import BLANK, Detector, RuleSet
from .rules import BLOCK_RULES, PASSAGE_RULES, URL_RULES
from .rules.identifiers import FILE_PATH
from .selection import Selection
from .user import CustomPatterns, WordLists

_CACHE_BYTES = 24 << 20
_DISGUISE_DEPTH = 2
_TRAILING_PORT = re.compile(
    r"""(?:%\w{1,16})?\]?[:\#](\d{1,5})(?!\w|[.:]\d) | (?:,(?=1433\b)|\((?=\d+\)))(\d{1,5})
      | /(?!(?:[12]?\d|3[0-2])\b)(\d{2,5})(?![\w/]|\.\d)""",
    re.VERBOSE,
)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Scanner:
    def __init__(self, settings: Settings, *known: Detector) -> None:
        self.selection = Selection(settings)
        paths = [FILE_PATH] if self.selection.replaces("FILE_PATH") else []
        self._blocks = RuleSet(BLOCK_RULES)
        self._urls = RuleSet(URL_RULES)
        self._rules = RuleSet([*PASSAGE_RULES, *paths])
        # What lies inside a URL goes with it, unless a user may have asked for the URL to stay.
        self._skips_urls = self.selection.replaces("URL")
        self._literal = list(known)
        if settings.strategy in ("presidio", "filtered", "hybrid"):
            self._second_opinion: Detector | None = Presidio(settings)
        else:
            self._second_opinion = None
        if settings.word_list:
            self._literal.append(WordLists(settings.word_list))
        if settings.custom_patterns:
            self._literal.append(CustomPatterns(settings.custom_patterns))
        types = "|".join(sorted(settings.known_types()))
        self._token = re.compile(
            rf"\[(?:(?:{types})(?:_[0-9a-f]{{1,64}})?|[A-Z][A-Z0-9_]{{0,63}}_[0-9a-f]{{8,64}})\]"
            rf"|(?:{types})_[0-9a-f]{{8,64}}(?![0-9a-f])"
        )
        self._cache: RecentCache[str, Sequence[Span]] = RecentCache(_CACHE_BYTES)

    def is_token(self, text: str) -> bool:
        return self._token.fullmatch(text) is not None

    def blank_tokens(self, text: str) -> str:
        return (
            self._token.sub(lambda token: BLANK * len(token[0]), text)
            if "_" in text or "[" in text
            else text
        )

    def scan(self, text: str, label: str | None = None) -> list[Span]:
        """What to replace, in order. `label` is the type that the field's name promises."""
        return self.settle(text, self.candidates(text, label))

    def scan_number(self, text: str, label: str | None) -> list[Span]:
        """A number has no shape that tells, so only its label or being known counts."""
        listed = (span for detector in self._literal for span in detector.find(text))
        whole = [span for span in listed if span.end - span.start == len(text)]
        return self.settle(text, [*_by_label(text, label), *whole])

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
        return self.settle(uri, spans)

    def settle(self, text: str, candidates: Iterable[Span]) -> list[Span]:
        return resolve(self.selection.choose(text, candidates))

    def candidates(self, text: str, label: str | None = None) -> list[Span]:
        """All that any detector found, overlaps and kept types included."""
        blanked = self.blank_tokens(text)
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

    def _in_text(self, text: str, label: str | None) -> list[Span]:
        spans = list(_by_label(text, label)) if label else []
        if "\n" in text or "-----" in text:
            spans += self._blocks.find(text)
        for start, end in pairwise([*passage_starts(text), len(text)]):
            passage = text[start:end]
            found = self._cache.get(passage)
            if found is None:
                found = self._in_passage(passage, _DISGUISE_DEPTH)
                self._cache.put(passage, found, len(passage) + 150 * len(found))
            spans += [span.shifted(start) for span in found] if start else found
        for detector in self._literal:
            spans += detector.find(text)
        return spans

    def _in_passage(self, text: str, depth: int) -> list[Span]:
        spans = self._urls.find(text)
        rest = _blanked(text, spans) if spans and self._skips_urls else text
        spans += self._rules.find(rest)
        if self._second_opinion:
            spans += self._second_opinion.find(rest)
        view = undisguised(text) if depth else None
        if view is None:
            return spans
        hidden = self._in_passage(view.text, depth - 1)
        for detector in self._literal:
            hidden += detector.find(view.text)
        hidden = list(_to_raw(view, hidden))
        # In `\nhost.com`, the `n` belongs to the escape.
        taken = resolve(hidden)
        cutting = (s for s in spans if view.cuts_escape(s.start) or view.cuts_escape(s.end))
        misread = {
            s for s in cutting if any(s.start < t.end and t.start < s.end for t in _near(taken, s))
        }
        return [*(span for span in spans if span not in misread), *hidden]


def _near(ordered: list[Span], span: Span) -> list[Span]:
    at = bisect_left(ordered, span.start, key=lambda other: other.start)
    return ordered[max(at - 1, 0) : at + 1]


def _by_label(text: str, label: str | None) -> Iterator[Span]:
    for start, end, entity_type in find_by_label(label, text) if label else ():
        yield Span(start, end, entity_type, "field-name", Evidence.CONTEXT)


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
