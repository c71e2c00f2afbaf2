"""IP addresses in any spelling, and which of them lie inside a site."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from ...schemas.spans import Span
from .slots import judged

Address = IPv4Address | IPv6Address

# Python's `is_private` takes in the ranges for documentation too, which stand for outsiders.
PRIVATE = (
    *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16"),
    *("fc00::/7", "fe80::/10"),
)
_SHAPE = re.compile(
    r"""[0-9](?<![0-9].)(?<![0-9][._-].)[0-9]{0,2}+
          (?P<gap>[._-])[0-9]{1,3}+(?:(?P=gap)[0-9]{1,3}+){2,40}+(?![0-9])
          (?P<reverse>\.(?i:in-addr)\.)?""",
    re.VERBOSE,
)
_RANGE_END = re.compile(r"(?<=[0-9]-)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?![0-9]|\.[0-9])")
_IPV6 = re.compile(r"(?<![0-9A-Fa-f])(?:[0-9A-Fa-f]{1,4}:){2}(?:[0-9A-Fa-f]{0,4}:?){1,7}(?!\w)")
_SHORT_IPV6 = re.compile(r"(?<![\w:])[0-9A-Fa-f]{4}::(?:[0-9A-Fa-f]{1,4}:?){0,6}(?!\w)")
_PREFIX = re.compile(r"/[0-9]{2,3}(?![\w/]|\.[0-9])")
# An OID of SNMP ends with the address that it is about.
_NUMBERS_OF_AN_INDEX = 10


def parsed(text: str) -> Address | None:
    """Also with padded, dashed or underscored numbers, or as one integer."""
    try:
        if ":" in text:
            address = IPv6Address(text.partition("%")[0])
            return address.ipv4_mapped or address
        if text.isdecimal():
            return ip_address(int(text))
        return IPv4Address(bytes(map(int, re.split("[._-]", text))))
    except ValueError:
        return None


def shaped_like_addresses(text: str) -> Iterator[tuple[int, int, bool]]:
    """Where one could stand, whatever its digits are, and whether it would be in reverse."""
    for run in _SHAPE.finditer(text):
        numbers = [n.span() for n in re.compile("[0-9]+").finditer(text, *run.span())]
        yield numbers[0][0], numbers[3][1], bool(run["reverse"]) and len(numbers) == 4
        if len(numbers) >= _NUMBERS_OF_AN_INDEX:
            yield numbers[-4][0], numbers[-1][1], False
    if "-" in text:
        yield from ((*end.span(), False) for end in _RANGE_END.finditer(text))
    if text.count(":") > 1:
        for match in (*_IPV6.finditer(text), *_SHORT_IPV6.finditer(text)):
            yield match.start(), match.end() - bool(re.search(r"\w:\Z", match[0])), False


def read(text: str, reverse: bool) -> Address | None:
    """For a place that `shaped_like_addresses` gave. With dashes, padding is a date's."""
    if "." not in text and ":" not in text and re.search(r"(?<![0-9])0[0-9]", text):
        return None
    return parsed(".".join(text.split(".")[::-1]) if reverse else text)


def addresses_in(text: str) -> Iterator[Address]:
    places = shaped_like_addresses(text)
    return filter(None, (read(text[start:end], reverse) for start, end, reverse in places))


def with_prefixes(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """A network's address takes its prefix length along, so that its surrogate is one too."""
    for span in spans:
        plain = span.type == "IP_ADDRESS" and span.value is None
        prefix = _PREFIX.match(text, span.end) if plain else None
        if prefix and judged(text, span.start, prefix.end(), is_subnet):
            span = span._replace(end=prefix.end())
        yield span


def is_subnet(text: str) -> bool:
    try:
        network = ip_network(text)
    except ValueError:
        return False
    return (12 if network.version == 4 else 32) <= network.prefixlen < network.max_prefixlen


class Networks:
    """Asking for an address takes one look-up for each length of prefix."""

    def __init__(self, networks: Iterable[str]) -> None:
        self._prefixes: dict[tuple[int, int], set[int]] = {}
        for network in map(ip_network, networks):
            host_bits = network.max_prefixlen - network.prefixlen
            prefixes = self._prefixes.setdefault((network.version, host_bits), set())
            prefixes.add(int(network.network_address) >> host_bits)

    def __bool__(self) -> bool:
        return bool(self._prefixes)

    def __contains__(self, address: Address | None) -> bool:
        return address is not None and any(
            version == address.version and int(address) >> host_bits in prefixes
            for (version, host_bits), prefixes in self._prefixes.items()
        )
