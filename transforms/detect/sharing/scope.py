"""Tells ours from theirs. An indicator stays on evidence, and what is in doubt goes."""

import copy
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import filterfalse
from typing import NamedTuple, Self

from ....schemas.entities import CATALOGUE, PUBLIC_KNOWLEDGE, entity_type
from ....schemas.settings import Settings
from ....schemas.site import Site
from ....schemas.spans import SURE, Evidence, Span
from .. import ip
from ..brands import BRAND, letters_of
from ..customer import is_a_tenants
from ..domains import has_private_suffix, is_outside_name
from ..lexicon import WORDS, is_frequent_name, is_name, lists_of
from ..names import Name, names_from
from ..site import SITE, entries_of
from ..slots import note_own, pin
from ..vocabulary import is_generic
from .hosts import Imitations, JoinedNames, domain_of, is_everyones, is_free_mail
from .notes import FILE_HASH, HOSTILE, PRIVATE, SENDER, SIGNED_IN, Notes, host_of, spelling
from .tunnels import smuggled
from .urls import hosts_in, is_random, long_steps

NEVER = frozenset(
    {*PUBLIC_KNOWLEDGE, "URL", *(n for n, of in CATALOGUE.items() if of.source == "cyber model")}
)
"""The types that stay unless asked for. What identifies inside a URL still goes."""
INDICATORS = ("IP_ADDRESS", "HOSTNAME", "EMAIL_ADDRESS", "HASH")
DIGEST = re.compile(r"(?i)(?:[0-9a-f]{2}:?){16}(?:(?:[0-9a-f]{2}:?){4})*|\d+:[\w+/]+:[\w+/]+")
_PART = "look-alike"
"""What has found a part of an outside name."""
# Attackers name their domains after well-known companies and places.
_NOT_OURS_ALONE = ("ORGANIZATION", "LOCATION")
# Every system has these, and the reader needs to know that it was `root`.
_BUILT_IN = frozenset("root admin administrator system guest krbtgt nobody www-data".split())
_PUBLIC_VALUES: dict[str, Callable[[str], bool]] = {
    "USERNAME": lambda name: name.lower() in _BUILT_IN,
    # The ids of Microsoft's own applications end in zeros.
    "UUID": lambda uuid: uuid.endswith("-000000000000"),
}


class Whose(Enum):
    OURS = auto()
    DOUBTFUL = auto()
    """From outside, but it may be one of our people's."""
    THEIRS = auto()
    NOBODYS = auto()


class Verdict(NamedTuple):
    whose: Whose
    parts: tuple[tuple[int, int, str], ...] = ()
    """Those of an outside name that are ours, with their types."""
    contested: bool = False
    """It stays as an attacker's, though someone signed in from it."""


class Sorted(NamedTuple):
    ours: list[Span]
    """With the doubtful ones."""
    theirs: list[Span]
    doubtful: list[Span]


class Sharing:
    def __init__(self, settings: Settings) -> None:
        site = settings.site or Site()
        self._networks = ip.Networks(site.networks)
        self._private = ip.Networks(ip.PRIVATE)
        self._domains = tuple(f".{domain}" for domain in site.domains)
        self._imitations = Imitations(settings.brand)
        listed = (name for text, kind in entries_of(site) for name in names_from(kind, text))
        self._joined = JoinedNames(listed, self._imitations.owners)
        self._with_surrogates = settings.surrogates
        self._notes: Notes | None = None
        self._start_judges()

    def _start_judges(self) -> None:
        self.verdict = lru_cache(maxsize=1 << 16)(self._verdict)
        self._judges = {kind: partial(self.verdict, kind) for kind in INDICATORS}

    def knowing(self, notes: Iterable[Name]) -> Self:
        sharing = copy.copy(self)
        sharing._notes = Notes(notes)
        sharing._start_judges()
        return sharing

    def concluded(self, notes: Iterable[Name]) -> list[Name]:
        """What the rewrite needs of a job's notes."""
        known = Notes(notes)
        senders = (note.text for note in known.all(SENDER))
        of_attackers = (
            Name(sender, HOSTILE)
            for sender in senders
            if known.say(HOSTILE, domain_of(host := sender.rpartition("@")[2]))
            or self._imitates(host)
        )
        return sorted({*known.all(HOSTILE, PRIVATE, SIGNED_IN, FILE_HASH), *of_attackers})

    def is_hostile(self, kind: str, value: str) -> bool:
        host = host_of(value) if kind == "URL" else value.rpartition("@")[2]
        if kind == "HASH" or ip.parsed(host):
            return self._say(HOSTILE, spelling("HASH" if kind == "HASH" else "IP_ADDRESS", host))
        if is_everyones(host):
            steps = (value[start:end] for start, end in long_steps(value, 0, len(value)))
            own = kind == "EMAIL_ADDRESS" or is_a_tenants(host)
            names = [*steps, *[value if kind != "URL" else host] * own]
            return any(self._say(HOSTILE, name.lower()) for name in names)
        return self._say(HOSTILE, domain_of(host)) or self._imitates(host)

    def is_ours(self, kind: str, value: str) -> bool:
        return kind not in INDICATORS or self.verdict(kind, value).whose == Whose.OURS

    def without_outside_parts(self, names: set[Name]) -> set[Name]:
        """A job without this preset has taken an attacker's host apart, as if it were ours."""
        whole = {name for name in names if not name.inferred}
        outside = {name for name in whole if not self.is_ours(name.type, name.text)}
        parts = {part for name in outside for part in names_from(name.type, name.text)}
        parts -= {part for name in whole - outside for part in names_from(name.type, name.text)}
        return names - (parts - outside)

    def private_names(self, names: Iterable[Name]) -> Iterator[Name]:
        """Our people's outside addresses and accounts, which discovery could not tell as such."""
        for note in self._notes.all(SIGNED_IN, PRIVATE) if self._notes else ():
            if (
                not note.text.isalnum()
                and (address := ip.parsed(note.text))
                and self._goes(address)
            ):
                yield Name(note.text, "IP_ADDRESS")
        for text, kind, *_ in names:
            if kind == "EMAIL_ADDRESS" and self.verdict(kind, text).whose == Whose.DOUBTFUL:
                yield from (n for n in names_from(kind, text) if n.type == "USERNAME")

    def sort(self, text: str, found: Iterable[Span]) -> Sorted:
        spans = list(found)
        # Of two readings of one URL, that without its disguise is the later.
        urls = {s.start: s for s in sorted(spans, key=_is_disguised) if s.type == "URL"}
        hosts = {url: list(hosts_in(text, url)) for url in urls.values()}
        # A URL's login and host look like a mail address.
        ends = {host.end for own in hosts.values() for host in own}
        spans = [s for s in spans if s.type != "EMAIL_ADDRESS" or s.end not in ends]
        whose: dict[Span, Whose] = {}
        for span in dict.fromkeys([*spans, *(host for own in hosts.values() for host in own)]):
            whose[span], parts, _ = self._judged(text, span)
            # The places of a disguised name's parts are not known, so all of it goes.
            if parts and span.value is not None:
                whose[span] = Whose.DOUBTFUL
            for start, end, kind in parts if span.value is None else ():
                whose[Span(span.start + start, span.start + end, kind, _PART)] = Whose.OURS
        for span in whose:
            if whose[span] == Whose.THEIRS and _is_a_persons(text, span, whose):
                whose[span] = Whose.DOUBTFUL

        def of(*owners: Whose) -> list[Span]:
            return [span for span, owner in whose.items() if owner in owners]

        outside = [url for url, own in hosts.items() if own and whose[own[0]] == Whose.THEIRS]
        shielded, in_outside_url = _inside(of(Whose.THEIRS, Whose.NOBODYS)), _inside(outside)
        ours = [
            span
            for span in of(Whose.OURS, Whose.DOUBTFUL)
            if (_shows_through(span) or not shielded(span))
            and not (_is_likely_theirs(text, span) and in_outside_url(span))
        ]
        for url, own in hosts.items():
            ours += filterfalse(shielded, self._secrets_in(text, url, own[:1]))
        going = [span for span in ours if span.type not in NEVER]
        if self._with_surrogates and self._notes:
            ours += _ends_of_imitations(text, _outermost(of(Whose.THEIRS)), going)
        doubtful = [span for span in going if whose.get(span) == Whose.DOUBTFUL]
        surely_goes = _inside(set(going) - set(doubtful))
        return Sorted(
            ours,
            list(filterfalse(_inside(going), [*_outermost(of(Whose.THEIRS)), *outside])),
            list(filterfalse(surely_goes, _outermost(doubtful))),
        )

    def _judged(self, text: str, span: Span) -> Verdict:
        if span.found_by == SITE or span.evidence == Evidence.USER:
            return Verdict(Whose.OURS)
        if span.type not in INDICATORS:
            # In discovery, an attempt on `root` has to count as one on an account.
            if self._notes is None or not (is_public := _PUBLIC_VALUES.get(span.type)):
                return Verdict(Whose.OURS)
            note_own(span.start, span.end, is_public)
            return Verdict(Whose.NOBODYS if is_public(span.value_in(text)) else Whose.OURS)
        if span.value is None:
            note_own(span.start, span.end, self._judges[span.type])
        else:
            pin(text, span.start, span.end)
        return self.verdict(span.type, span.value_in(text))

    def _secrets_in(self, text: str, url: Span, hosts: Sequence[Span]) -> Iterator[Span]:
        """Not in discovery, which would make them known before it has all the evidence."""
        if self._notes is None:
            return
        steps = list(long_steps(text, hosts[0].end if hosts else url.start, url.end))
        if steps and hosts:
            pin(text, hosts[0].start, hosts[0].end)
            if self.is_hostile(hosts[0].type, hosts[0].value_in(text)):
                return
        for start, end in steps:
            note_own(start, end, self._is_secret)
            if self._is_secret(text[start:end]):
                yield Span(start, end, "AUTH_TOKEN", "url-secret")

    def _is_secret(self, step: str) -> bool:
        return is_random(step) and not self._say(HOSTILE, step.lower())

    def _say(self, note: str, value: str) -> bool:
        return self._notes is not None and self._notes.say(note, value)

    def _imitates(self, host: str) -> bool:
        return any(self._imitations.within(domain_of(host)))

    def _verdict(self, kind: str, value: str) -> Verdict:
        plain = spelling(kind, value)
        if kind == "HASH":
            if self._say(PRIVATE, plain) or not DIGEST.fullmatch(value):
                return Verdict(Whose.OURS)
            vouched = self._say(FILE_HASH, plain) or self._say(HOSTILE, plain)
            return Verdict(Whose.THEIRS if vouched else Whose.DOUBTFUL)
        if kind == "IP_ADDRESS":
            whose = self._of_address(ip.parsed(value))
            return Verdict(whose, contested=whose == Whose.THEIRS and self._say(SIGNED_IN, plain))
        local, _, host = plain.rpartition("@")
        whose = self._of_host(host)
        if kind == "EMAIL_ADDRESS" and whose != Whose.OURS:
            whose = self._of_mailbox(local, host)
        if whose != Whose.THEIRS:
            return Verdict(whose)
        parts = [(*part, BRAND) for part in self._imitations.within(host)]
        parts += [(*part, "AUTH_TOKEN") for part in smuggled(host)]
        parts += [(*part, "USERNAME") for part in self._joined.within(host)]
        at = len(local) + bool(local)
        return Verdict(whose, tuple((at + start, at + end, kind) for start, end, kind in parts))

    def _of_address(self, address: ip.Address | None) -> Whose:
        if address is None or address in self._networks or address in self._private:
            return Whose.OURS
        if address.is_loopback or address.is_multicast or address.is_unspecified:
            return Whose.NOBODYS
        plain = str(address)
        signed_in = self._say(SIGNED_IN, plain) and not self._say(HOSTILE, plain)
        return Whose.DOUBTFUL if signed_in or self._say(PRIVATE, plain) else Whose.THEIRS

    def _of_host(self, host: str) -> Whose:
        if host == "localhost":
            return Whose.NOBODYS
        if not is_outside_name(host) or f".{host}".endswith(self._domains):
            return Whose.OURS
        # Our own name under another suffix is as likely ours as an imitator's.
        owner = letters_of(domain_of(host).partition(".")[0])
        if owner in self._imitations.owners or self._say(PRIVATE, host):
            return Whose.OURS
        if any(map(self._goes, _addresses_of(host))):
            return Whose.DOUBTFUL
        in_doubt = is_a_tenants(host) and not self._say(HOSTILE, host)
        return Whose.DOUBTFUL if in_doubt else Whose.THEIRS

    def _goes(self, address: ip.Address) -> bool:
        return self._of_address(address) in (Whose.OURS, Whose.DOUBTFUL)

    def _of_mailbox(self, local: str, host: str) -> Whose:
        if self._say(PRIVATE, address := f"{local}@{host}"):
            return Whose.DOUBTFUL
        if self._say(HOSTILE, address):
            return Whose.THEIRS
        if is_free_mail(host) or is_a_tenants(host):
            return Whose.DOUBTFUL
        words = re.findall(r"[^\W\d_]+", local)
        of_a_role = all(map(_names_a_role, words)) and bool(words)
        of_a_person = any(is_name(word) or is_name(word[1:]) for word in words if len(word) > 3)
        vouched = of_a_role or (self.is_hostile("HOSTNAME", host) and not of_a_person)
        return Whose.THEIRS if vouched else Whose.DOUBTFUL


def _names_a_role(word: str) -> bool:
    plain = is_generic(word) or lists_of(word) & WORDS or word in ("noreply", "donotreply")
    return bool(plain) and len(word) > 1 and (is_generic(word) or not is_frequent_name(word))


def _addresses_of(host: str) -> Iterator[ip.Address]:
    """A provider names a line after its address, either way round."""
    for start, end, _ in ip.shaped_like_addresses(host):
        numbers = re.findall("[0-9]+", host[start:end])
        yield from filter(None, (ip.parsed(".".join(n)) for n in (numbers, numbers[::-1])))


def _ends_of_imitations(text: str, theirs: list[Span], going: list[Span]) -> Iterator[Span]:
    """With a surrogate in it, a domain could be a bystander's. So it gets a reserved suffix."""
    covers, is_covered = _outermost(going), _inside(going)
    for span in (span for span in theirs if span.type in ("HOSTNAME", "EMAIL_ADDRESS")):
        labels = domain_of(span.value_in(text).rpartition("@")[2]).split(".")
        start = span.start + text[span.start : span.end].lower().rfind(labels[0])
        after = bisect_right(covers, start, key=lambda cover: cover.end)
        altered = after < len(covers) and covers[after].start < span.end
        end = Span(span.end - len(labels[-1]), span.end, "DOMAIN_SUFFIX", _PART)
        spelt = text[end.start : end.end].lower() == labels[-1]
        if altered and spelt and labels[-1] != "example" and not is_covered(end):
            yield end


def _is_disguised(span: Span) -> bool:
    return span.value is not None


def _inside(others: Iterable[Span]) -> Callable[[Span], bool]:
    """Tells whether one of these covers a span."""
    ordered = _outermost(others)

    def is_inside(span: Span) -> bool:
        at = bisect_right(ordered, span.start, key=lambda other: other.start)
        return at > 0 and span.end <= ordered[at - 1].end

    return is_inside


def _outermost(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.value is None)):
        if not found or span.end > found[-1].end:
            found.append(span)
    return found


def _shows_through(span: Span) -> bool:
    """Whether it goes even from inside an outside name, where a shape or a guess is not enough."""
    if span.type in (BRAND, "IP_ADDRESS") or span.found_by in (SITE, _PART):
        return True
    known = span.evidence == Evidence.KNOWN and span.score >= SURE
    return (
        span.evidence == Evidence.USER
        or entity_type(span.type).secret
        or (known and span.type not in _NOT_OURS_ALONE)
    )


def _is_likely_theirs(text: str, span: Span) -> bool:
    """In an outside URL. A step of its path that has a host's shape is a file's name."""
    in_path = re.search(r"[^/]/\Z", text[max(span.start - 2, 0) : span.start])
    is_file = span.found_by == "host-dotted" and in_path is not None
    return span.type in _NOT_OURS_ALONE or (is_file and not has_private_suffix(span.value_in(text)))


def _is_a_persons(text: str, span: Span, others: Iterable[Span]) -> bool:
    """A free mailbox that is named after one of our people is more likely theirs."""
    return (
        span.type == "EMAIL_ADDRESS"
        and is_free_mail(span.value_in(text).rpartition("@")[2])
        and any(
            other.type in ("PERSON", "USERNAME") and _shows_through(other)
            for other in others
            if span.start <= other.start and other.end <= span.end
        )
    )
