"""A pentest report's scope: what names the customer goes, and what tells the attack stays."""

import ipaddress
import re
from collections.abc import Iterable, Iterator

from ...schemas.entities import PUBLIC_KNOWLEDGE
from ...schemas.spans import Span
from .domains import registered_domain
from .vocabulary import all_generic, is_public

NEVER = PUBLIC_KNOWLEDGE | {"URL", "LOCATION"}
"""The types that stay unless asked for. What identifies inside a URL still goes."""

_PUBLIC_RESOLVERS = frozenset(
    """8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 149.112.112.112 208.67.222.222 208.67.220.220
    2001:4860:4860::8888 2001:4860:4860::8844 2606:4700:4700::1111 168.63.129.16""".split()
)
_MADE_UP_DOMAIN = re.compile(
    r"""(?:.*\.)?(?: example(?:\.(?:com|org|net|edu))? | test | invalid | localhost
        | (?:test|vendor)\.local
        | (?:attacker|evil|victim|malicious)[\w-]*(?:\.\w+){1,2} | cluster\.local | google\.internal
        | burpcollaborator\.net | oastify\.com | oast\.\w+ | interact\.sh | webhook\.site )""",
    re.VERBOSE,
)
# Under these, the first labels are a tenant's or a resource's.
_PROVIDER = re.compile(
    r"""(?: (?:s3|execute-api|rds|elb|eks|dkr\.ecr|compute(?:-1)?)
        (?:[.-][\w-]+){0,2}\.amazonaws\.com
        | amazonaws\.com | cloudfront\.net | azure\w*\.(?:net|com|io) | windows\.net
        | onmicrosoft\.com
        | microsoftonline\.com | googleapis\.com | gserviceaccount\.com | firebase(?:io|app)\.com
        | appspot\.com | herokuapp\.com | githubusercontent\.com | auth0\.com )\Z""",
    re.VERBOSE,
)
_REGION = re.compile(r"[a-z]{2,6}-[a-z]+-?\d|s3|v\d")
_STOCK_NAME = re.compile(
    r"""(?i) alice | bob | eve | mallory | foo | bar | baz | user(?:name)? | pass(?:word)? | test
        | krbtgt | administra[dt]or | guest | convidado | root | system | www-data | nobody
        | anonymous
        | (?:victim|v[ií]t+ima|attacker|atacante|attaccante|mitm|lab|kali)[_-]?\d*""",
    re.VERBOSE,
)
# The digests of nothing: LM, NT, MD5, SHA-1 and SHA-256.
_EMPTY_DIGESTS = (
    "aad3b435b51404ee",
    "31d6cfe0d16ae931",
    "d41d8cd98f00b204",
    "da39a3ee5e6b4b0d",
    "e3b0c44298fc1c14",
)
_PACKAGE = re.compile(r"(?:com|org|net|io|[a-z]{2}\.(?:com?|org|gov))\.")


def within_scope(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """The spans, or the parts of them, that are the customer's."""
    spans = list(spans)
    shields = [s for s in spans if s.type == "EMAIL_ADDRESS" and _is_made_up(s.value_in(text))]
    for span in spans:
        value = span.value_in(text)
        if (
            any(s.start <= span.start and span.end <= s.end for s in shields)
            and span.type != "BRAND"
        ):
            continue
        if span.type == "HOSTNAME" and "." in value:
            yield from _own_part(span, value)
        elif span.found_by == "word-list" or not _stays(span.type, value):
            yield span


def _is_made_up(name: str) -> bool:
    return _MADE_UP_DOMAIN.fullmatch(name.rpartition("@")[2].lower().rstrip(".")) is not None


def _own_part(span: Span, host: str) -> Iterator[Span]:
    lower = host.lower().rstrip(".")
    if _is_made_up(lower) or (
        _PACKAGE.match(lower) and not lower.endswith((".com", ".net", ".org"))
    ):
        return
    domain = registered_domain(lower) or ""
    provider = _PROVIDER.search(lower)
    if not (provider or is_public(domain.partition(".")[0])) or span.value is not None:
        yield span
        return
    own = host[: provider.start() if provider else len(lower) - len(domain)]
    for label in re.finditer(r"[^.]+", own):
        if _is_chosen(label[0]):
            yield span._replace(start=span.start + label.start(), end=span.start + label.end())


def is_a_tenants(host: str) -> bool:
    """Whether a cloud's customer has chosen a part of this name."""
    provider = _PROVIDER.search(host := host.lower().rstrip("."))
    own = host[: provider.start()] if provider else ""
    return own.endswith(".") and any(map(_is_chosen, own.split(".")[:-1]))


def _is_chosen(label: str) -> bool:
    return not (all_generic(label) or _REGION.fullmatch(label))


def _stays(kind: str, value: str) -> bool:
    if kind == "IP_ADDRESS":
        try:
            address = ipaddress.ip_address(value)
        except ValueError:
            return False
        return not address.is_global or address.is_multicast or str(address) in _PUBLIC_RESOLVERS
    if kind == "PHONE_NUMBER":
        return (
            re.search(r"\A\+?1?(?:\d{3})?55501\d\d\Z|0000\d{3}\Z", re.sub(r"[^\d+]", "", value))
            is not None
        )
    if kind == "HASH":
        return value.lower().startswith(_EMPTY_DIGESTS) and ":" not in value
    if kind == "PASSWORD":
        return value.lower() in ("pass", "password", "bar", "baz")
    return kind in ("USERNAME", "HOSTNAME", "PERSON") and _STOCK_NAME.fullmatch(value) is not None
