"""The parts of a URL that are judged on their own."""

import re
from collections.abc import Iterator

from ....schemas.labels import MAYBE_SECRET
from ....schemas.spans import Evidence, Span
from ..disguises import undisguised
from ..labels import find_by_label
from ..vocabulary import all_generic

_HOST = re.compile(
    r"(?:(?P<scheme>\w+)://|\A(?![\w+:-]+://))(?:[^\s/?#]*@)?"
    r"(?:\[(?P<address>[0-9A-Fa-f:.]+)\]|(?P<name>[\w-]+(?:\.[\w-]+)*))"
)
_ON_A_NETWORK = re.compile(r"(?i)h..ps?|.?f.ps?|wss?|ssh|smb|cifs|ldaps?|file|\w*sql\w*|s3")
_STEP = re.compile(r"(?<=[/=#?])[\w-]{16,200}+(?![\w%+-])")


def hosts_in(text: str, url: Span) -> Iterator[Span]:
    """Its own first, and then those of the URLs in its query."""
    raw = text[url.start : url.end]
    view = undisguised(raw)
    for match in _HOST.finditer(view.text if view else raw):
        group = "address" if match["address"] else "name"
        host = match[group]
        if not _ON_A_NETWORK.fullmatch(match["scheme"] or "http") and all_generic(host):
            continue  # An app's own scheme, with a command in the place of a host.
        start, end = view.to_raw(*match.span(group)) if view else match.span(group)
        numeric = group == "address" or re.fullmatch(r"[0-9]+(?:\.[0-9]+){3}", host)
        kind, value = "IP_ADDRESS" if numeric else "HOSTNAME", None
        if raw[start:end] != host:
            value = host
        yield Span(url.start + start, url.start + end, kind, "url-host", Evidence.CONTEXT, value)


def long_steps(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The steps of a path, and the values of a query, that are long enough to be a secret."""
    return (step.span() for step in _STEP.finditer(text, start, end))


def is_random(step: str) -> bool:
    """As the id of a shared document is, or the secret of a webhook."""
    return any(find_by_label(MAYBE_SECRET, step))
