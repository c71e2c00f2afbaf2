"""Tokens, keys, cookies and hashes."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..labels import is_placeholder
from ..rule import Found, Match, Rule, before
from ..slots import judged
from ..vocabulary import all_generic

_HEX2 = "[0-9A-Fa-f]{2}"
_COOKIE_ATTRIBUTES = (
    "path",
    "domain",
    "expires",
    "max-age",
    "samesite",
    "version",
    "comment",
    "priority",
)
_SESSION_COOKIE = re.compile(r"(?i)sess|sid|auth|token|jwt|csrf|xsrf|login|remember|key|id$")


def _cookies(match: Match) -> Iterator[Found]:
    pairs = re.compile(r"""(?<![^\s;,:"'])([^\s=;,]++)="?([^\s;,"\\]++)""")
    for pair in pairs.finditer(match.string, *match.span("cookies")):
        name, value = pair.groups()
        telling = _SESSION_COOKIE.search(name) or (len(value) >= 12 and not all_generic(value))
        if telling and name.lower() not in _COOKIE_ATTRIBUTES and not is_placeholder(value):
            yield *pair.span(2), "AUTH_TOKEN"


def _is_credential(match: Match) -> bool:
    value = match["AUTH_TOKEN"]
    mixed = re.search(r"[\d=]|[a-z][A-Z].*[a-z][A-Z]", value)
    return (
        not is_placeholder(value)
        and (bool(mixed) or bool(match["header"]))
        and not all_generic(value)
    )


def _is_random(match: Match) -> bool:
    """Names of algorithms and settings have digits too, but between whole words."""
    value = match["AUTH_TOKEN"]
    runs = re.findall(r"[a-z]+|[A-Z][a-z]*|\d+", value)
    numbers = sum(map(str.isdigit, runs))
    shaped = re.fullmatch(r"[0-9a-fA-F-]{32,}|[A-Z\d]+(?:[_-][A-Z\d]+)+", value)
    return not shaped and numbers > 2 and len(value) < 2.5 * len(runs)


def _is_digest(digits: str) -> bool:
    return not digits.isdigit() and len(set(digits)) > 4 and re.search(r"\d", digits) is not None


def _byte_run(match: Match) -> Iterator[Found]:
    count = len(re.findall(_HEX2, match[0]))
    if len(set(match[0])) > 4 and not before(match, 4).endswith("MAC="):
        yield *match.span(), "MAC_ADDRESS" if count == 8 and "ff" in match[0].lower() else "HASH"


RULES = (
    Rule(
        "jwt",
        trigger=r"ey[ja]",
        pattern=r"""(?<![\w-])(?P<AUTH_TOKEN>ey(?:J|A(?=[\w-]++\.ey))[\w-]{8,}+
                    \.[\w-]*+(?:\.[\w-]++){0,3})""",
        examples=(
            "t=«AUTH_TOKEN:eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln».",
            "«AUTH_TOKEN:eyAiYWxnIjoxfQ.eyJhIjoxfQ.c2ln»",
        ),
    ),
    Rule(
        "vendor-token",
        trigger=r"a[ks]ia|gh[pousr]_|github_pat|gl[a-z]+-|xox|[srp]k[_-]|aiza|ya29|npm_|hf_|sg\."
        r"|hv[sb]\.|pypi-|whsec_|dop_|shpat_|\d:aa|1//0",
        pattern=r"""(?<![\w-])(?P<AUTH_TOKEN>A[KS]IA[A-Z0-9]{12,}+
                    | (?:gh[pousr]|github_pat|npm|hf|whsec|dop_v1|shpat)_(?=\w*\d)\w{20,}+
                      | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+ | xox[abeprs]-[\w-]{10,}+
                      | [srp]k_(?:live|test)_\w{10,}+
                      | sk-(?=[\w-]{0,40}[A-Z])[\w-]{20,}+ | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+
                      | SG\.[\w-]{16,}+\.[\w-]{16,}+
                      | (?:bot)?\d{8,10}:AA[\w-]{30,}+ | 1//0[\w-]{20,}+
                      | hv[sb]\.[\w-]{20,}+ | pypi-[\w-]{50,}+)""",
        examples=(
            "«AUTH_TOKEN:AKIA0000FAKE0000FAKE» «AUTH_TOKEN:xoxb-00-fake-token»",
            "sk-learn hf_hub",
        ),
    ),
    Rule(
        "authorization",
        trigger=r"bearer|basic |negotiate |ntlm |authorization",
        pattern=r"""(?: (?P<header>
                    (?i:authorization)\\?["']?[ ]?[:=][ ]?\\?["']?)[A-Za-z][\w-]{1,20}+
                      | \b(?:[Bb]earer|Basic|Negotiate|NTLM) )
                    [ ](?P<AUTH_TOKEN>[\w.~+/-]{6,}+={0,2}+)(?![\w"]*=|(?<==)["\w]{2})""",
        confirm=_is_credential,
        examples=(
            "Authorization: Basic «AUTH_TOKEN:a2ltOmZha2U=» and Bearer «AUTH_TOKEN:f4ke-t0ken»",
            'Basic authentication, Bearer tokens, Basic realm="x", Basic Constraints',
        ),
    ),
    Rule(
        "token-in-prose",
        trigger=r"(?:key|token|secret|chave|segredo)[a-z ,\x80-\xff]{1,24}[\"'`]?[a-z_-]*\d",
        pattern=r"""(?i:\b(?:key|token|secret|chave|segredo)(?:[ ]de[ ](?:api|acesso|sessão))?
                      (?:[ ](?:is|was|é|era|value|used)){0,2}),?[ ]["'`]?
                    (?P<AUTH_TOKEN>[\w+/-]{12,256}+={0,2}+)(?![.:(]\w)""",
        confirm=_is_random,
        examples=(
            "the API key is «AUTH_TOKEN:7f3k9s2l0d8h4j6m», the token «AUTH_TOKEN:9aB3xK7pQ2mN5»",
            "the key ECDHE-RSA-AES128-GCM-SHA256, key x25519mlkem768, key DisableIPv6SourceRouting",
        ),
    ),
    Rule(
        "cookie",
        trigger=r"cookie",
        pattern=r"""(?i)\bcookies?\\?["']?[ ]?[:=][ ]?(?P<cookies>[^\n]++)""",
        read=_cookies,
        examples=(
            "Set-Cookie: sid=«AUTH_TOKEN:abc123»; Path=/; lang=en; x=«AUTH_TOKEN:9f8e7d6c5b4a3»",
        ),
    ),
    Rule(
        "snmp-community",
        trigger=r"communit|comunidade|snmp",
        pattern=r"""(?i)(?: \b(?:community(?:[ ](?:string|name)s?)|comunidade(?:[ ]snmp)?)
                    (?:[ ]is)?(?::\s{0,8}|[ ](?=["']))
                      | \bcommunity[ ](?=["']) | \bsnmp[ ]community(?:[ ]string)?
                        (?:[ ]is[ ]|:[ ]|[ ](?=\S*[\d_]))
                      | (?:snmp-server|set[ ]snmp)[ ]community[ ] | \br[ow]community6?[ ]
                      | \bsnmp(?:walk|get|set|bulkwalk)\b[^\n]{0,80}?[ ]-c[ ]? )
                    ["']?(?P<AUTH_TOKEN>[^\s"',;]{0,127}[^\s"',;.])""",
        confirm=lambda match: not is_placeholder(match["AUTH_TOKEN"]),
        examples=(
            "with the community name:\n\n«AUTH_TOKEN:private»",
            "snmpwalk -v2c -c «AUTH_TOKEN:n0c» host",
            "change the default community string. The community edition",
        ),
    ),
    Rule(
        "device-key",
        trigger=r"key|md5 |auth plain|wpa-psk|ap password",
        pattern=r"""(?: \b(?:(?:tacacs|radius)-server[ ](?:host[ ]\S{1,64}+[ ])?key | isakmp[ ]key
                    | key-string | pre-shared-key(?:[ ](?:local|remote|ascii-text))?
                           | wpa-psk[ ](?:ascii|hex) | (?:chap|pap)[ ]password
                           | authentication-key | md5(?=[ ][07][ ])
                           | ^[ ]{1,4}key(?=[ ][067][ ]) )[ ](?:[0-9][ ])?"?
                      | \bAUTH[ ]PLAIN[ ](?=\S{12}) )(?P<AUTH_TOKEN>[^\s";]{4,256}+)""",
        confirm=lambda match: not all_generic(match["AUTH_TOKEN"]),
        examples=("tacacs-server key 7 «AUTH_TOKEN:0822FAKE»", "the pre-shared-key option"),
    ),
    Rule(
        "ssh-public-key",
        trigger=r"aaaa[bce]",
        pattern=r"""(?<![\w+/])(?P<CRYPTOGRAPHIC_KEY>AAAA
                    (?:B3Nza|C3Nza|E2Vj)[A-Za-z0-9+/]{16,}+={0,2})""",
        examples=("ssh-ed25519 «CRYPTOGRAPHIC_KEY:AAAAC3NzaC1lZDI1NTE5AAAAIGZha2U=»",),
    ),
    Rule(
        "der-in-base64",
        trigger=r"mii",
        pattern=r"""(?<![\w+/])(?P<CERTIFICATE>MII[A-Za-z0-9+/]{57,}+(?:\r?\n[A-Za-z0-9+/]{40,}+)*+
                    (?:\r?\n[A-Za-z0-9+/]{1,39}+(?==))?={0,2})""",
        evidence=Evidence.SHAPE,
        examples=(f"x509:«CERTIFICATE:MII{'Ab1+' * 20}»",),
    ),
    Rule(
        "password-hash",
        trigger=r"\$[0-9a-z-]+\$|\{s?(?:sha|md5)|pbkdf2",
        pattern=r"""(?<![\w$])(?P<HASH>\$(?:[1256y7PH]|2[abxy]|apr1|argon2\w{1,2}|krb5\w{3,5}|DCC2
                    |pbkdf2[\w-]{0,8})\$[\w$./+=,*\#@~-]{12,}+
                      | \{S?(?:SHA|MD5)\d{0,3}\}[\w+/=]{16,}+
                      | pbkdf2_sha\d{1,3}\$[\w$+/=]{16,}+)""",
        examples=("kim:«HASH:$6$salt$c2FsdGVkaGFzaA.x/»:19000:0", "costs $1$ or $5"),
    ),
    Rule(
        "digest",
        trigger=r"[0-9a-f]{32}",
        pattern=r"(?<![^\W_])(?:\dx)?(?P<HASH>[0-9A-Fa-f]{32,}+)(?![^\W_])",
        confirm=lambda match: judged(match.string, *match.span("HASH"), _is_digest),
        by_shape=True,
        evidence=Evidence.SHAPE,
        examples=("md5 «HASH:0123456789abcdef0123456789abcdef».", "A" * 40 + " " + "0" * 40),
    ),
    Rule(
        "digest-in-base64",
        trigger=r"(?:sha\d*|md5)[:=-]",
        pattern=r"""(?i:\b(?:sha(?:1|256|384|512)|md5))[:=-]
                    (?P<HASH>(?=[a-z0-9+/]{0,30}[A-Z])[A-Za-z0-9+/]{22,}+={0,2})""",
        examples=(f"RSA SHA256:«HASH:{'aB3/' * 10}xyz»",),
    ),
    Rule(
        "fingerprint",
        trigger=r"(?:[0-9a-f]{2}[: -]){7}[0-9a-f]{2}|(?:[0-9a-f]{4}  ?){9}",
        pattern=rf"""(?<![^\W_])(?<!\b{_HEX2}:)
                    (?: {_HEX2}(?::(?:\r?\n[ \t]{{0,20}})?{_HEX2}){{7,}}+
                      | {_HEX2}(?:-{_HEX2}){{15,}}+
                      | (?:[0-9A-F]{{4}}[ ]{{1,2}}){{9}}[0-9A-F]{{4}}
                      | (?:(?<=print:[ ])|(?<=print[ ]:[ ])){_HEX2}(?:[ ]{_HEX2}){{15,63}}+ )
                        (?![^\W_])""",
        read=_byte_run,
        evidence=Evidence.SHAPE,
        examples=(
            f"MD5:«HASH:{'0a:1b:2c:3d:' * 3}4e:5f:60:71»",
            f"«HASH:{'1A2B 3C4D ' * 4}5E6F 7081»",
        ),
    ),
    Rule(
        "commit",
        trigger=r"commit|revision|changeset",
        pattern=r"""\b(?i:commit|revision|changeset)(?:[ ]id)?[ :=\#'\"]{1,3}
                    (?P<HASH>(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,31})\b""",
        examples=("in commit «HASH:3fa9c01»", "commit 1234567 or commit deadbeef"),
    ),
)
