"""What a finding teaches about the rest of the run: the names to look for everywhere."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ...schemas.entities import PUBLIC_KNOWLEDGE, entity_type
from ...schemas.labels import type_of_label
from ...schemas.spans import SURE, Evidence, Span
from .domains import is_machine_like, registered_domain
from .labels import find_by_label
from .lexicon import WORDS, Listed, lists_of
from .phrases import fold
from .scorer.features import is_vocabulary
from .scorer.scoring import FOUND_BY
from .scorer.weighing import FOR_SOFTWARE
from .vocabulary import all_ordinary, is_public

PUBLIC = ""
"""The type of a word that the run has seen to be public: a CPE's vendor or product."""

_LONGEST = 512
# What the rules would not find again by its shape.
_SHAPELESS = re.compile(r"(?![0-9A-Fa-f-]{32}|CVE-)(?=.*\d)[\w+=-]{7,128}")
_VERSION_LIKE = re.compile(r"[1-3]?\d\.\d+\.\d+\.[1-9]")
_URL = re.compile(
    r"(?:[\w+.:-]+://)?(?:(?P<user>[^:@/]*)(?::(?P<password>[^/]*))?@)?(?P<host>[\w.-]*)"
)
_PARTICLES = frozenset(
    """da de di do das dos del della van von der den bin ibn the and junior filho neto""".split()
)


class Name(NamedTuple):
    text: str
    type: str
    inferred: bool = False
    """A part of a finding, or a model's guess. It yields to evidence that the word is public."""
    context: str = ""
    """For a guess that an operator should review: the text in which it was made."""
    suspect: bool = False
    """Only likely. It goes wherever it stands in this run, and no later run hears of it."""


def _is_labelled(span: Span) -> bool:
    """Its field or label has given it away, and elsewhere it may stand without one."""
    by_label = span.evidence <= Evidence.CONTEXT and span.type not in PUBLIC_KNOWLEDGE
    return by_label or span.found_by in ("policy", "field-name")


def sort_of_names(span: Span) -> Hashable:
    """What the names of a finding depend on, apart from its value. None if it gives none."""
    labelled = _is_labelled(span)
    vouched = span.type == "IP_ADDRESS" and span.evidence <= Evidence.CONTEXT
    if span.evidence == Evidence.MODEL or span.score < SURE:
        return span.type, span.found_by, span.score < SURE, span.score < FOR_SOFTWARE
    if labelled or span.type in ("CPE_STRING", "URL") or entity_type(span.type).spreads:
        return span.type, labelled, vouched
    return None


def names_from_span(span: Span, value: str, with_parts: bool) -> Iterator[Name]:
    if span.score < SURE:
        if not is_vocabulary(value):
            yield Name(value, span.type, inferred=True, suspect=True)
        return
    if span.found_by == FOUND_BY:
        if span.score < FOR_SOFTWARE and Listed.SOFTWARE in lists_of(value):
            return
        for name in names_from(span.type, value):
            # What it takes for a dotted host may be a metric's name, whose parts are plain words.
            if span.type != "HOSTNAME" or name.text == value or not is_vocabulary(name.text):
                yield name._replace(inferred=True)
        return
    # An address that its field vouches for must not pass as a version elsewhere.
    if (
        span.type == "IP_ADDRESS"
        and span.evidence <= Evidence.CONTEXT
        and _VERSION_LIKE.match(value)
    ) or (
        _is_labelled(span) and not entity_type(span.type).spreads and _SHAPELESS.fullmatch(value)
    ):
        yield Name(value, span.type)
    yield from names_from(span.type, value, with_parts=with_parts)


def names_from_values(values: Iterable[tuple[str, str]]) -> Iterator[Name]:
    """For replaced values, given with their types, whose fields are no longer known."""
    for kind, value in values:
        yield from names_from(kind, value, with_parts=kind != "URL")


def names_from(kind: str, value: str, *, with_parts: bool = True) -> Iterator[Name]:
    """`with_parts` also gives a host's short name, a person's surname and so on."""
    if kind == "CPE_STRING":
        words = re.findall(
            r"[a-z][a-z0-9-]+",
            " ".join(re.sub(r"(?i).*?cpe:(?:/|2\.3:)", "", value).lower().split(":")[1:3]),
        )
        yield from (Name(word, PUBLIC) for word in words)
    elif kind == "URL":
        yield from _from_url(value, with_parts)
    elif entity_type(kind).spreads and len(value) <= _LONGEST:
        yield Name(value, kind)
        if with_parts and (parts := _PARTS.get(kind)):
            yield from parts(value)


def _from_url(url: str, with_parts: bool) -> Iterator[Name]:
    parts = _URL.match(url)
    assert parts
    if parts["user"]:
        yield Name(unquote(parts["user"]), "USERNAME")
    if parts["password"]:
        yield Name(unquote(parts["password"]), "PASSWORD")
    for label, value in re.findall(r"[?&;]([\w.-]{1,40})=([^&#;]+)", url) if "=" in url else ():
        if (kind := type_of_label((label,))) in ("PASSWORD", "AUTH_TOKEN", "USERNAME"):
            value = unquote(value)
            yield from (Name(value[s:e], found, True) for s, e, found in find_by_label(kind, value))
    host = parts["host"].strip(".")
    if not re.search(r"[A-Za-z]", host) or (
        not url.lower().startswith(_NETWORK_SCHEMES) and "." not in host
    ):
        return
    # Most public URLs are references, and their domains are the names of products.
    if registered_domain(host) is None:
        yield from names_from("HOSTNAME", host, with_parts=with_parts)
    elif with_parts and host.count(".") > 1 and is_machine_like(first := host.partition(".")[0]):
        yield Name(first, "HOSTNAME", True)


_NETWORK_SCHEMES = (
    "http",
    "ftp",
    "ssh",
    "smb",
    "ldap",
    "jdbc",
    "postgres",
    "mysql",
    "mongo",
    "redis",
)


def _host_parts(host: str) -> Iterator[Name]:
    labels = host.lower().strip(".").split(".")
    if len(labels) < 2 or not re.search(r"[a-z]", labels[-1]):
        return
    domain = registered_domain(host)
    if domain is None:
        # Under a private suffix the site's own name is the last label, or the one before it.
        domain = (
            labels[-1]
            if not all_ordinary(labels[-1]) and len(labels[-1]) > 4
            else ".".join(labels[-2:])
        )
    owner = domain.partition(".")[0]
    if is_public(owner) and labels[0] == owner:
        return
    yield Name(labels[0], "HOSTNAME", True)
    if not is_public(owner):
        yield Name(domain, "HOSTNAME", True)
        yield Name(owner, "HOSTNAME", True)


def _email_parts(address: str) -> Iterator[Name]:
    local, _, domain = address.rpartition("@")
    yield Name(local.partition("+")[0], "USERNAME", True)
    yield from names_from("HOSTNAME", domain)


def _person_parts(name: str) -> Iterator[Name]:
    first, *others = re.findall(r"[a-z]+", fold(name)) or [""]
    # The accounts that the person is likely to have, where no dot sets the surname apart.
    for last in others[-2:]:
        if len(last) > 4 and last not in _PARTICLES:
            for account in (first[0] + last, first + last):
                if not lists_of(account) & WORDS:
                    yield Name(account, "USERNAME", True)
    for word in re.findall(r"[^\W\d_][\w\u0300-\u036f'’-]{2,}", name):
        for part in {word, *word.split("-")}:
            if part != name and len(part) > 2 and part.lower() not in _PARTICLES:
                yield Name(part, "PERSON", True)


def _organization_parts(name: str) -> Iterator[Name]:
    short = re.sub(
        r"(?i),? (?:Ltda?|LLC|Inc|GmbH|PLC|Pty Ltd|Limited|Corp(?:oration)?|S[./]A)\.?$", "", name
    )
    if short != name:
        yield Name(short, "ORGANIZATION", True)


def _account_spellings(number: str) -> Iterator[Name]:
    """AWS's console writes an account's twelve digits in three groups."""
    if found := re.fullmatch(r"(\d{4})-?(\d{4})-?(\d{4})", number):
        yield from (Name(gap.join(found.groups()), "CLOUD_ID") for gap in ("", "-"))


def _latitude_and_longitude(place: str) -> Iterator[Name]:
    return (Name(degrees, "COORDINATES") for degrees in re.findall(r"\d+[.,]\d{4,}", place))


_PARTS = {
    "COORDINATES": _latitude_and_longitude,
    "CLOUD_ID": _account_spellings,
    "HOSTNAME": _host_parts,
    "EMAIL_ADDRESS": _email_parts,
    "PERSON": _person_parts,
    "ORGANIZATION": _organization_parts,
}
