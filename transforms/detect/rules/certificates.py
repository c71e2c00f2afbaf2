"""Distinguished names, alternative names and serial numbers."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import BLANK, Found, Match, Rule, before, each
from ..vocabulary import all_generic, is_generic

_KEYS = (
    "CN|OU?|L|ST?|C|DC|E|UID|emailAddress|serialNumber|commonName|organizationName"
    "|organizationalUnitName|[0-9.]{5,30}"
)
# A comma ends a value unless it is escaped or a legal form follows it.
_VALUE = (
    rf"""(?:\\[,+]|,[ ](?:Inc|LLC|Ltd|S\.A)\b\.?|/(?!(?:{_KEYS}|\w{{1,20}}Name)=)"""
    rf"""|[^,/\n\r"<>|;{BLANK}\\]){{1,128}}+"""
)
_VALUE_END = re.compile(
    r"""\s\(|\s{2}|\t|\s-\w|\s\w+[=:]|'(?!\w)|[)\]}]+(?:\s|$)|(?<=[a-z]{4})\.(?:\s|$)"""
)


def _name_part(match: Match) -> Iterator[Found]:
    start, key = match.start("value"), match["key"].upper()
    value = _VALUE_END.split(match["value"], maxsplit=1)[0].rstrip()
    words = value.split()
    if not words or is_placeholder(value) or value.lower() == "localhost":
        return
    end = start + len(value)
    if key in ("CN", "COMMONNAME"):
        if re.fullmatch(r"[\w*-]+(?:\.[\w-]+)+\.?", words[0]) or (
            len(words) > 1 and words[1].islower() and len(words[1]) > 3
        ):
            value = words[0].rstrip(".")
            yield start + (2 if value.startswith("*.") else 0), start + len(value), "HOSTNAME"
        elif "@" not in value and not all_generic(value):
            is_name = len(words) > 1 and not any(map(is_generic, (w for w in words if len(w) > 3)))
            yield start, end, "PERSON" if is_name and not re.search(r"\d", value) else "HOSTNAME"
    elif key == "DC":
        if not all_generic(words[0]) and len(words[0]) > 2:
            yield start, start + len(words[0].rstrip(".")), "HOSTNAME"
    elif key in ("OU", "ORGANIZATIONALUNITNAME"):
        if not all_generic(value):
            yield start, end, "ORGANIZATION"
    # A lone `O=` may be anything, so it has to stand among other parts.
    elif key != "O" or (
        not words[0].isdigit()
        and re.search(rf"\b(?:{_KEYS})[ ]?=", before(match, 150) + match.string[end : end + 150])
    ):
        host = re.search(r" on (\S+)\Z", value)
        yield start, start + (host.start() if host else len(value)), "ORGANIZATION"
        if host:
            yield start + host.start(1), end, "HOSTNAME"


def _hex_email(match: Match) -> Iterator[Found]:
    address = re.search(rb"[\w.+-]+@\w[\w.-]+", bytes.fromhex(match["hex"]))
    if address:
        yield *match.span("hex"), "EMAIL_ADDRESS", address[0].decode()


def _alternative_names(match: Match) -> Iterator[Found]:
    for found in each(
        r"(?<![\w.@-])[A-Za-z0-9][\w.-]*+(?![:@]|[ ]Address)", match, "names", "HOSTNAME"
    ):
        name = match.string[found[0] : found[1]]
        if not (
            is_placeholder(name) or all_generic(name) or re.fullmatch(r"[\d.]+|localhost", name)
        ):
            yield found


RULES = (
    Rule(
        "distinguished-name",
        trigger=r"\b(?:cn|ou?|dc|\w+name) ?=",
        pattern=rf"""(?<![\w.-])(?P<key>CN|cn|OU?|ou|DC|dc|commonName|organizationName
                     |organizationalUnitName)
                    [ ]?=[ ]?"?(?P<value>{_VALUE})""",
        read=_name_part,
        examples=(
            "CN=«HOSTNAME:orion»,O=«ORGANIZATION:Zorvia, Inc.»,L=Springfield,ST=Ohio,C=US",
            "/C=BR/O=«ORGANIZATION:Banco Zorvia»/CN=*.«HOSTNAME:zorvia.com»",
            "CN=«PERSON:Kim Okafor»,CN=Users,DC=«HOSTNAME:zorvia»,DC=local",
            "set O=2 in the file, or use CN=localhost",
        ),
    ),
    Rule(
        "email-in-hex",
        trigger=r"=#[0-9a-f]{6}",
        pattern=r"=\#(?P<hex>(?:[0-9A-Fa-f]{2}){3,}+)",
        read=_hex_email,
        examples=("1.2.840.113549.1.9.1=#«EMAIL_ADDRESS:6B696D406F72696F6E»,CN=x", "color=#404040"),
    ),
    Rule(
        "alternative-names",
        trigger=r"alternative name|altname|dns:",
        pattern=r"""(?: (?i:subject[ ]?alt(?:ernative)?[ ]?names?)
                    (?:[ ]\(SAN\))?[ \t]{0,40}[:|=]\s{0,20} | \bDNS:(?![ ]) )
                    (?P<names>[^\s,]++(?:,[ ]?[^\s,]++)*+)""",
        read=_alternative_names,
        examples=("Subject Alternative Name: DNS:«HOSTNAME:orion», DNS:«HOSTNAME:vega»",),
    ),
    Rule(
        "serial-number",
        trigger=r"serial|s[^ ]{1,2}rie|:(?:rsa|dsa|ec\w*):",
        pattern=r"""(?: (?i:(?<![a-z])(?:serial(?:[ _-]?(?:number|no\.?))?
                    |n[úu]mero[ ]de[ ]s[ée]rie))(?:[ \t"']{0,40}[:|=\#][\s"']{0,20}|[ ](?=\S{8}))
                      | \d:(?:RSA|DSA|ECDSA|EC): )
                    (?P<CERT_SERIAL>(?:[A-Za-z]{2,10}-)?[0-9A-Fa-f]{2}
                      (?:[: -][0-9A-Fa-f]{2}\b){3,40}+
                      | (?=[A-Za-z-]{0,20}\d)[A-Za-z0-9][A-Za-z0-9-]{1,63}+)(?!\w|\.\d)""",
        examples=(
            "serial | «CERT_SERIAL:00C4F1», Serial Number: «CERT_SERIAL:0a:1b:2c:3d»",
            "2048:RSA:«CERT_SERIAL:7F01AB»:CN=x",
            "serial port 2, serial: unknown",
        ),
    ),
)
