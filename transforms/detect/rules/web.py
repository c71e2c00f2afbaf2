"""URLs and email addresses."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..domains import judge, registered_domain
from ..rule import BLANK, Found, Match, Rule, after, before
from ..vocabulary import is_public

# A comma or semicolon before another scheme separates two URLs.
# Chinese and Japanese leave no space after one, so their letters count only where a step starts.
_BODY = r"""(?:(?<=[/=?\#_+-])[\u3040-\u9fff\uac00-\ud7af]++
            |[^\s<>"`\\|,;“”«»\u2e80-\ud7af\uff00-\uffef]++
            |[,;|](?![A-Za-z]{2,10}://|\s))*+"""
_INSTANCE = re.compile(rf"\\\\?\w{{1,16}}(?=[:;]){_BODY}", re.VERBOSE)
_UNSPACED = "\u2e80-\ud7af"
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# SSH names its algorithms like addresses.
_ALGORITHM_DOMAINS = ("openssh.com", "libssh.org", "lysator.liu.se", "ssh.com", "tartarus.org")
_CIPHER = re.compile(r"(?:25519|nistp\d+|aes\d+|chacha20|kyber|hmac|ecdh|curve\d+|umac)\w*-\w")
_ALGORITHM = re.compile(
    r"(?i).*(?:\d|-).*|zlib|none|ping|hostkeys|keepalive|(?:f?statvfs|fsync|hardlink)"
)


def url_end(text: str, start: int, end: int) -> int:
    """Where a URL ends, once the punctuation of the sentence around it is left out."""
    url = text[start:end]
    if url[-1:].isalnum() and "&" not in url and "]" not in url and text[start - 1 : start] != "'":
        return end
    if text[start - 1 : start] == "'":
        url = url.partition("'")[0]
    url = (
        re.split(r"&(?:quot|lt|gt|nbsp|apos|#34|#39);|\]\((?=\w+://)|\]\]", url, maxsplit=1)[0]
        if "&" in url or "]" in url
        else url
    )
    surplus = {
        closer: url.count(closer) - url.count(opener)
        for closer, opener in _CLOSERS.items()
        if closer in url
    }
    length = len(url)
    while length and (url[length - 1] in ".,;:!?'*|" or surplus.get(url[length - 1], 0) > 0):
        length -= 1
        if url[length] in surplus:
            surplus[url[length]] -= 1
    return start + length


def _url(match: Match) -> Iterator[Found]:
    end = url_end(match.string, *match.span())
    if match[0].startswith("jdbc:") and (instance := _INSTANCE.match(match.string, end)):
        end = url_end(match.string, match.start(), instance.end())
    if re.search(r"[^\W_]", match.string[match.start("rest") : end]):
        yield match.start(), end, "URL"
    if (linked := match.string.find("](", end, match.end())) >= 0:
        # A Markdown link whose text is a URL too.
        yield linked + 2, url_end(match.string, linked + 2, match.end()), "URL"


def _bare_url(match: Match) -> Iterator[Found]:
    host = match["host"]
    if re.fullmatch(r"\d{1,3}(?:\.\d{1,3}){3}", host):
        is_url = re.match(r"/[A-Za-z~?]", match["path"]) and not re.match(
            r"/(?:tcp|udp)", match["path"]
        )
    else:
        # `host.com/tcp` is a service, and `a.com/b.com` a pair of hosts.
        paired = re.fullmatch(
            r"/(?:tcp|udp|[\d./]+|[\w.-]+\.(?:com|org|net|local|br))\W*", match["path"]
        )
        is_url = (
            judge(host) == "host"
            and not paired
            and not re.match(r"/\S*:\S*@|/[^/]*:'", match["path"])
        )
    end = url_end(match.string, *match.span())
    if is_url and end > match.start("path") + 1:
        yield match.start(), end, "URL"


def is_algorithm(preceding: str, domain: str) -> bool:
    local = preceding.endswith("@") and re.search(r"[\w.-]+(?=@\Z)", preceding)
    if not local:
        return False
    return bool(
        _CIPHER.search(local[0])
        or (domain in _ALGORITHM_DOMAINS and _ALGORITHM.fullmatch(local[0]))
    )


def _is_email(match: Match) -> bool:
    local, domain = match["local"], match["domain"].lower()
    if is_algorithm(f"{local}@", domain):
        return False
    suffix = domain.rpartition(".")[2]
    if not suffix[0].isalpha() or re.fullmatch(r"\dx\.\w+|v?\d+\.\d+\.\d+\.[a-z]+\d*", domain):
        return False  # `user@10.0.0.1`, `pkg@1.2.3`, `logo@2x.png`
    return suffix not in ("service", "socket", "timer", "target", "mount", "slice", "scope")


def _email(match: Match) -> Iterator[Found]:
    local = match["local"]
    start = match.start() + len(local) - len(local.lstrip("'.-+%"))
    # A sentence in Chinese or Japanese touches the address.
    if lead := re.match(rf".*[{_UNSPACED}](?=[A-Za-z\d][ -~]*\Z)", local):
        start = match.start() + lead.end()
    tail = re.search(rf"(?<=\.[A-Za-z]{{2}})[A-Za-z]*+([{_UNSPACED}].*)", match["domain"])
    # A bounce address holds the recipient's: `list+kim=acme.com@host`.
    if "." in local and (bounce := re.search(r"(?<=<)\w+[+-][\w.+-]+=\Z", before(match, 100))):
        start = match.start() - len(bounce[0])
    logs_in = re.search(
        r"\b(?:ssh|scp|sftp|rsync)\b[^\n@]*\Z", before(match)
    ) and not registered_domain(match["domain"])
    if logs_in or re.match(r":[~/]", after(match)):
        yield start, match.end("local"), "USERNAME"
        yield *match.span("domain"), "HOSTNAME"
    else:
        yield start, match.end() - (len(tail[1]) if tail else 0), "EMAIL_ADDRESS"


def _spelt_email(match: Match) -> Iterator[Found]:
    address = re.sub(
        r"(?i) dot | ponto ", ".", re.sub(r"(?i) at | arroba ", "@", match[0], count=1)
    )
    if registered_domain(address.partition("@")[2]) and not is_public(match["local"]):
        yield *match.span(), "EMAIL_ADDRESS", address


URL_RULES = (
    Rule(
        "url",
        trigger=r"://",
        pattern=rf"""(?<![A-Za-z0-9+])(?:jdbc:)?
                     (?:[A-Za-z][A-Za-z0-9]{{0,15}}+[+-])?+[A-Za-z][A-Za-z0-9]{{0,30}}+
                    ://(?P<rest>{_BODY})""",
        read=_url,
        by_shape=True,
        evidence=Evidence.CONTEXT,
        examples=(
            "see «URL:https://a.corp_net:8443/x_(y)?q=1&r=2#z». Or («URL:ftp://u:p@10.0.0.1/f»),",
            "«URL:http://a.example/1»,«URL:http://b.example/2» '«URL:ldap://dc/cn=x»' is",
            "[«URL:https://a.example»](«URL:https://b.example/p») the http:// scheme",
            f"«URL:http://{BLANK * 9}/private/path»",
        ),
    ),
    Rule(
        "url-without-scheme",
        trigger=r"\.[a-z0-9]+(?::\d+)?/",
        pattern=rf"""(?<![\w.@/\\-])(?P<host>[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+){{1,10}}+)
                     (?::\d{{1,5}})?(?P<path>/{_BODY})""",
        read=_bare_url,
        by_shape=True,
        evidence=Evidence.SHAPE,
        examples=(
            "open «URL:portal.acme.com/login?next=1» or «URL:10.0.0.1:8080/admin»",
            "10.0.0.0/24, HTTP/1.1, conf.d/site, Node.js/18",
        ),
    ),
)

EMAIL_RULES = (
    Rule(
        "login-in-url",
        trigger=r"://\S+@",
        # It shows only where URLs are kept. Elsewhere the whole URL goes.
        pattern=r"://(?P<USERNAME>[^\s:/@]{1,128}+)(?::(?P<PASSWORD>[^\s/]{1,128}))?@",
        examples=("ftp://«USERNAME:kim»:«PASSWORD:a@b»@10.0.0.1/ and http://a.example/@kim",),
    ),
    Rule(
        "email",
        trigger=r"@",
        pattern=r"""(?<![\w.%+'\u0300-\u036f-])(?P<local>[\w.%+'\u0300-\u036f-]{1,128}+)@
                    (?P<domain>[\w\u0300-\u036f-]{1,63}+(?:\.[\w\u0300-\u036f-]{1,63}+){1,10}+)""",
        confirm=_is_email,
        read=_email,
        examples=(
            "to <«EMAIL_ADDRESS:o'neil+x@mail.acme.ie»>, '«EMAIL_ADDRESS:zoë@açaí.com.br»'.",
            "«USERNAME:deploy»@«HOSTNAME:web.acme.lan»:/srv",
            "zlib@openssh.com aes128-gcm@openssh.com lodash@4.17.1 getty@tty1.service",
        ),
    ),
    Rule(
        "email-spelt-out",
        trigger=r" (?:dot|ponto) ",
        pattern=r"""(?i)(?<![\w.-])(?P<local>[\w.-]{1,64}+)
                    (?:[ ](?:dot|ponto)[ ][\w-]{1,64}+){0,3}[ ](?:at|arroba)[ ]
                    [\w-]{1,63}+(?:[ ](?:dot|ponto)[ ][\w-]{1,63}+){1,4}""",
        read=_spelt_email,
        examples=("write to «EMAIL_ADDRESS:kim at acme dot com» now", "look at the dot product"),
    ),
)
