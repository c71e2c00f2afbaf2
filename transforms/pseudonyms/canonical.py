"""One spelling per value, so that one host has one token.

Users' tokens depend on these functions: a change here changes tokens that they have stored.
"""

import ipaddress
import re
import unicodedata
from collections.abc import Callable

_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_DASHED_IPV4 = re.compile(r"\d{1,3}(?:[._-]\d{1,3}){3}")
_URL_ORIGIN = re.compile(r"([A-Za-z][\w+.-]*://)([^/?#@]*@)?([^/?#]*)")
_HEX_BYTES = re.compile(r"[0-9A-Fa-f: ]+")


def exact(value: str) -> str:
    """AnonShield's only normalization."""
    return " ".join(value.split())


def canonical(entity_type: str, value: str) -> str:
    value = exact(value)
    if not value.isascii():
        value = unicodedata.normalize("NFC", value)
    return speller(entity_type)(value) or value


def speller(entity_type: str) -> Callable[[str], str]:
    return _SPELLINGS.get(entity_type, str)


def _address(value: str) -> str:
    if _DASHED_IPV4.fullmatch(value):
        return ".".join(str(int(octet)) for octet in re.split(r"[._-]", value))
    try:
        if value.isdecimal():
            return str(ipaddress.IPv4Address(int(value)))
        address = ipaddress.IPv6Address(value)
    except ValueError:
        return value
    return str(address.ipv4_mapped or address)


def _url(value: str) -> str:
    origin = _URL_ORIGIN.match(value)
    if not origin:
        return value
    return origin[1].lower() + (origin[2] or "") + origin[3].lower() + value[origin.end() :]


def _mac(value: str) -> str:
    digits = _NOT_ALPHANUMERIC.sub("", value).lower()
    return ":".join(re.findall("..", digits)) if len(digits) in (12, 16) else value


def _hex(value: str) -> str:
    return re.sub("[: ]", "", value).lower() if _HEX_BYTES.fullmatch(value) else value


def _bare(value: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", value).upper()


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "IP_ADDRESS": _address,
    "HOSTNAME": lambda value: value.lower().rstrip("."),
    "URL": _url,
    "EMAIL_ADDRESS": str.lower,
    "USERNAME": str.lower,
    "UUID": str.lower,
    "CVE_ID": str.upper,
    "MAC_ADDRESS": _mac,
    "HASH": _hex,
    "CERT_SERIAL": _hex,
    "PHONE_NUMBER": lambda value: re.sub(r"[^\d+]", "", value),
    "CREDIT_CARD": _bare,
    "IBAN": _bare,
    "BR_CPF": _bare,
    "BR_CNPJ": _bare,
}
