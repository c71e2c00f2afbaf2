"""What only a pentest report's policy looks for, since elsewhere a URL goes whole."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..disguises import blobs
from ..rule import Found, Match, Rule
from ..vocabulary import all_generic, is_generic, is_unheard_of

_SCHEMES = frozenset(
    """about android-app blob chrome content data dict expect file ftp ftps gopher http https intent
    jar javascript mailto market mongodb netdoc phar php sip sips socks5 tel urn view-source ws wss
    zip amqp gs s3 abfss wasbs exp itms-services fb""".split()
)
_EXPLOIT = re.compile(
    r"<script|<\?php|/bin/|\bbash\b|powershell|IEX|/etc/passwd|\bselect\b", re.IGNORECASE
)


def _is_own_scheme(match: Match) -> bool:
    scheme = match["BRAND"].lower()
    return scheme not in _SCHEMES and not (is_generic(scheme) or is_generic(scheme.rstrip("s")))


def _url_host(match: Match) -> Iterator[Found]:
    host = match["host"]
    if match["bucket"]:
        yield *match.span("host"), "CLOUD_ID"
    elif "." in host or is_unheard_of(host) or not (host.isalpha() or all_generic(host)):
        yield *match.span("host"), "HOSTNAME"


def _random(match: Match) -> Iterator[Found]:
    """A whole run, or else the steps of a path."""
    in_path = match[0].startswith("/") or match.string[match.start() - 1 : match.start()] in (
        ".",
        ":",
    )
    if not (in_path and "/" in match[0]) and _is_random(match[0]):
        yield *match.span(), "AUTH_TOKEN"
    elif "/" in match[0]:
        for step in re.compile(r"[\w+-]{18,}").finditer(match.string, *match.span()):
            if _is_random(step[0]):
                yield *step.span(), "AUTH_TOKEN"


def _is_random(text: str) -> bool:
    """Words, however they are joined, change their class of character less often."""
    switches = len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", text))
    words = sum(
        len(word) for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text) if is_generic(word)
    )
    payload = text.startswith("rO0AB") or any(_EXPLOIT.search(blob.text) for blob in blobs(text))
    mixed = (
        re.search(r"\d|=", text)
        and not (text.islower() and re.search(r"[/_-]", text))
        and not text.isupper()
    )
    if re.fullmatch(r"(?:0x)?[0-9A-Fa-f-]+", text):
        return False  # Digests and UUIDs have their own rules, and addresses stay.
    return bool(mixed) and switches * 5 > len(text) and words * 3 < len(text) and not payload


RULES = (
    Rule(
        "deep-link",
        trigger=r"://",
        pattern=r"(?<![\w.+:-])(?P<BRAND>[A-Za-z][A-Za-z0-9-]{2,40}+)://",
        confirm=_is_own_scheme,
        examples=("«BRAND:zorvia-app»://pay?x=1, ldaps://dc and gopher://a",),
    ),
    Rule(
        "host-in-url",
        trigger=r"://",
        pattern=r"""(?i)\b(?:(?P<bucket>s3|gs)|https?|s?ftp|wss?|ldaps?|smb|ssh|postgres(?:ql)?
                    |mysql|redis|sqlserver)://
                    (?:[^\s/@]{1,200}+@)?(?P<host>(?=[\d.]*[a-z])[a-z\d][\w.-]{0,250}+)(?<![.-])""",
        read=_url_host,
        examples=(
            "http://«HOSTNAME:zorvia-wiki»/a s3://«CLOUD_ID:logs-z»/b http://localhost "
            "http://10.0.0.1",
        ),
    ),
    Rule(
        "random-text",
        trigger=r"[a-z0-9+/_-]{18}",
        pattern=r"(?<![\w+/%$-])[\w+/-]{18,}+={0,2}",
        read=_random,
        evidence=Evidence.SHAPE,
        examples=(
            "sent «AUTH_TOKEN:k9Xq4Lm27VbT0sWd83Hn5» to /hook/«AUTH_TOKEN:9Zq4Lm27VbT0sWd83Hn5»",
            "PBKDF2WithHmacSHA256 TLS_AES_128_GCM_SHA256 src/main/java/v2/Base64Util",
        ),
    ),
    Rule(
        "account-number",
        trigger=r"\d{4}-?\d{4}-?\d{4}",
        pattern=r"""(?<![\w.+=/-])(?<!\d[ ])(?!(?:19|20)\d\d[01]\d[0-3]\d)
                    (?P<CLOUD_ID>\d{12}|\d{4}-\d{4}-\d{4})(?![\w-]|[ .,]\d)""",
        confirm=lambda match: len(set(match[0])) > 4 and match[0] != "123456789012",
        evidence=Evidence.SHAPE,
        examples=("| «CLOUD_ID:5096-5531-1842» | at 202401051030, 123456789012, 000000000000",),
    ),
    Rule(
        "short-hex",
        trigger=r"[0-9a-f]{16}",
        pattern=r"""(?<![\w-])(?=\d{0,15}[A-Fa-f])(?=[A-Fa-f]{0,15}\d)(?P<HASH>[0-9A-Fa-f]{16,31}+)
                    (?![\w-])""",
        confirm=lambda match: len(set(match[0])) > 6,
        evidence=Evidence.SHAPE,
        examples=("key «HASH:9f3c41be07aa52d8», at 0x00007ffd5e3a1b2c, 4141414141414141",),
    ),
)
