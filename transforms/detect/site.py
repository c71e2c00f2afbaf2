"""Finds all that a site profile covers."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from ...schemas.site import Site, pattern_of
from ...schemas.spans import Evidence, Span
from . import ip
from .known import KnownName, KnownNames, Reach, choose_names
from .names import Name, names_from
from .phrases import Phrases, fold
from .shapes import any_digits, digits_masked, ids_in
from .slots import is_noting, note_own
from .vocabulary import all_generic, is_common

SITE = "site"
"""What has found a span that no scope or preserved type leaves in clear."""
_JOINED = re.compile(r"[\w.-]*")
_LONGEST = 100


def brands_of(site: Site) -> Iterator[str]:
    """The listed ones, and for each domain its first label that is no ordinary word."""
    yield from site.brands
    for domain in site.domains:
        labels = (label for label in domain.split(".")[:-1] or [domain] if len(label) > 3)
        if owner := next((s for s in labels if not (all_generic(s) or is_common(s))), None):
            yield owner


def entries_of(site: Site) -> Iterator[tuple[str, str]]:
    """The names that it lists one by one, each before its type."""
    for kind, entries in _with_patterns(site):
        yield from ((entry, kind) for entry in entries if not pattern_of(entry))
    yield from ((name, "PERSON") for name in site.people)
    yield from ((value, kind) for kind, values in site.values.items() for value in values)


def _with_patterns(site: Site) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return ("HOSTNAME", site.hosts), ("USERNAME", site.accounts), ("STAFF_ID", site.staff_numbers)


class SiteDetector:
    """Its brands are found with those of `--brand`."""

    def __init__(self, site: Site, languages: tuple[str, ...]) -> None:
        self._networks = ip.Networks(site.networks)
        holds = lru_cache(maxsize=1 << 16)(self._holds)
        self._judges = [partial(holds, reverse) for reverse in (False, True)]
        self._suffixes = tuple(map(fold, site.domains))
        self._domains = KnownNames(
            KnownName(Name(domain, "HOSTNAME"), Reach.ANY_CASE) for domain in site.domains
        )
        listed = list(entries_of(site))
        self._phrases = Phrases(listed)
        parts = {n for text, kind in listed for n in names_from(kind, text) if n.inferred}
        # A mail address's domain may be anyone's.
        parts -= {
            part
            for text, kind in listed
            if kind == "EMAIL_ADDRESS"
            for part in names_from("HOSTNAME", text.rpartition("@")[2])
        }
        self._parts = KnownNames(choose_names(parts, languages))
        self._patterns = [
            (kind, re.compile(rf"(?<![^\W_])(?:{pattern})(?<![\W_])(?![^\W_])", re.IGNORECASE))
            for kind, entries in _with_patterns(site)
            for pattern in filter(None, map(pattern_of, entries))
        ]
        self._with_any_digits = [
            re.compile(any_digits(p.pattern), p.flags) for _, p in self._patterns
        ]
        self._in_word = lru_cache(maxsize=1 << 14)(self._matches)

    def find(self, text: str) -> Iterator[Span]:
        for start, end, reverse in ip.shaped_like_addresses(text) if self._networks else ():
            note_own(start, end, judge := self._judges[reverse])
            if judge(text[start:end]):
                value = str(ip.read(text[start:end], reverse)) if reverse else None
                yield Span(start, end, "IP_ADDRESS", SITE, Evidence.USER, value)
        for span in self._domains.find(text):
            if fold(text[span.start : span.end]).endswith(self._suffixes):
                yield span._replace(found_by=SITE, evidence=Evidence.USER)
        for start, end, kind in self._phrases.find(text):
            yield Span(start, end, kind, SITE, Evidence.USER)
        yield from (span._replace(found_by=SITE) for span in self._parts.find(text))
        if self._patterns:
            self._note_patterns(text)
            yield from self._matches(text)

    def _note_patterns(self, text: str) -> None:
        """Where one would match with other digits, and the ids, whose letters are masked too."""
        masked = digits_masked(text) if is_noting() else ""
        places = [m.span() for pattern in self._with_any_digits for m in pattern.finditer(masked)]
        for start, end in (*places, *ids_in(masked)):
            before = _JOINED.match(masked[max(start - _LONGEST, 0) : start][::-1])
            after = _JOINED.match(masked, end, end + _LONGEST)
            assert before and after
            note_own(start - before.end(), after.end(), self._in_word)

    def _holds(self, reverse: bool, text: str) -> bool:
        return ip.read(text, reverse) in self._networks

    def _matches(self, text: str) -> tuple[Span, ...]:
        return tuple(
            Span(*match.span(), kind, SITE, Evidence.USER)
            for kind, pattern in self._patterns
            for match in pattern.finditer(text)
            if match[0]
        )
