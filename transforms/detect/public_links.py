"""Links to public advisories and documentation, which the preset `training` keeps.

A vendor's domain also holds its customers' tenants, files and repositories. So a link stays only
where all of its host's name is the publisher's own.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

from ...schemas.entities import entity_type
from ...schemas.spans import Evidence, Span
from .domains import is_outside_name, judge, registered_domain
from .ip import addresses_in
from .resolve import resolve
from .sharing.hosts import hosts_others
from .sharing.urls import is_random, long_steps
from .site import SITE
from .slots import note_own, pin
from .vocabulary import is_public

_PUBLISHERS = frozenset(
    """arxiv.org bsi.bund.de cert-bund.de cert.br cert.org cert.ssi.gouv.fr cisa.gov cisecurity.org
    cve.org cvedetails.com dfn-cert.de enisa.europa.eu exploit-db.com first.org iana.org ietf.org
    jvn.jp kb.cert.org lwn.net marc.info mitre.org ncsc.gov.uk nessus.org nist.gov openwall.com
    osv.dev owasp.org packetstormsecurity.com pcisecuritystandards.org rfc-editor.org sans.org
    seclists.org securityfocus.com securitytracker.com ssllabs.com stackoverflow.com
    talosintelligence.com us-cert.gov vulners.com w3.org wikipedia.org
    zerodayinitiative.com""".split()
)
_OF_A_PUBLISHER = re.compile(
    r"""www\d? | [a-z]{2} | access | advisor(?:y|ies) | archives? | blogs? | bugs | bugzilla
      | bz | cwiki | dev | developers? | discuss | docs? | documentation | downloads? | errata
      | forums? | ftp | git | help | helpx | httpd | issues | kb | knowledge(?:base)? | learn
      | lists | mail-archives | man | msdn | msrc | news | psirt | rhn | sec
      | security(?:-tracker)? | secure | support | svn | technet | tools | tracker | usn | wiki""",
    re.VERBOSE,
)
_DOTTED = re.compile(r"(?<![\w.-])[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,10}")
_FORGES = ("github.com", "gitlab.com")
_URL = re.compile(r"(?is)(?:https?|ftp)://([\w.-]+)(?::(?:80|443))?([/?#].*)?")


@lru_cache(maxsize=1 << 14)
def is_public_host(host: str) -> bool:
    host = host.lower().rstrip(".")
    if not (is_outside_name(host) and (domain := registered_domain(host))):
        return False
    if any(f".{host}".endswith(f".{publisher}") for publisher in _PUBLISHERS):
        return True
    owner, _, suffix = domain.partition(".")
    labels = host.removesuffix(domain).split(".")[:-1]
    # A foundation names a host for each of its projects, and a company for each of its customers.
    own = suffix == "org" or all(map(_OF_A_PUBLISHER.fullmatch, labels))
    return own and is_public(owner) and suffix.count(".") < 1 and not hosts_others(host)


def is_public_link(url: str) -> bool:
    if not (parts := _URL.fullmatch(url)):
        return False
    host, rest = parts[1].lower().removeprefix("www."), parts[2] or ""
    if any(
        is_random(rest[start:end]) for start, end in long_steps(rest, 0, len(rest))
    ) and not re.search(r"(?i)CVE-|GHSA-|/commit/", rest):
        return False
    # A link to a public tool may say what it was pointed at.
    plain = unquote(rest)
    named = (name for name in _DOTTED.findall(plain) if judge(name) == "host")
    if "@" in plain or any(addresses_in(plain)) or not all(map(is_public_host, named)):
        return False
    if host in _FORGES:
        owner = [*rest.split("/"), ""][1].lower()
        return owner == "advisories" or is_public(owner)
    return is_public_host(parts[1])


def without_public_links(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """A secret, an address or a name of the run's still goes from inside one."""
    public = []
    judges: dict[str, Callable[[str], bool]] = {"URL": is_public_link, "HOSTNAME": is_public_host}
    for span in spans:
        if is_public_one := judges.get(span.type):
            if span.value is None:
                note_own(span.start, span.end, is_public_one)
            else:
                pin(text, span.start, span.end)
            if (
                span.found_by != SITE
                and span.evidence != Evidence.USER
                and is_public_one(span.value_in(text))
            ):
                public.append(span)
    links, kept = resolve(public), set(public)
    for span in (span for span in spans if span not in kept):
        at = bisect_right(links, span.start, key=lambda link: link.start) - 1
        if at < 0 or links[at].end < span.end or _shows_through(span, links[at], text):
            yield span


def _shows_through(span: Span, link: Span, text: str) -> bool:
    if span.found_by == SITE or span.evidence == Evidence.USER or span.type == "BRAND":
        return True
    # `verify` looks for the digests and ids that went elsewhere. In such a link they are public.
    if link.type != "URL" or span.found_by == "original":
        return False
    # A forge's name goes from a private repository's link, and is then a known name.
    if span.type == "HOSTNAME" and text.count("/", link.start, span.end) == 2:
        return False
    known = span.evidence == Evidence.KNOWN and span.type not in ("ORGANIZATION", "LOCATION")
    return (
        known
        or entity_type(span.type).secret
        or span.type in ("IP_ADDRESS", "EMAIL_ADDRESS", "USERNAME")
    )
