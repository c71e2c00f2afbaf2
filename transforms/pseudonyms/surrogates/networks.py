"""Surrogates for addresses. Each network gets another of its class, and its hosts move with it."""

import hmac
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network

from ....schemas.errors import RunFailed
from ...detect.ip import Address

Network = IPv4Network | IPv6Network

_PRIVATE = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10"
_RESERVED = "240.0.0.0/5 248.0.0.0/6 252.0.0.0/7"
DOCUMENTATION = "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24"
# A class, the length of the prefix that moves as one, and the ranges that it can move to. Nobody
# has a public address in any of these.
_CLASSES = [
    (ip_network(own), length, [ip_network(pool) for pool in pools.split()])
    for own, length, pools in (
        ("10.0.0.0/8", 16, f"{_PRIVATE} {_RESERVED}"),
        ("172.16.0.0/12", 16, f"172.16.0.0/12 {_PRIVATE} {_RESERVED}"),
        ("192.168.0.0/16", 16, f"172.16.0.0/12 {_PRIVATE} {_RESERVED}"),
        ("100.64.0.0/10", 16, f"100.64.0.0/10 {_RESERVED}"),
        ("127.0.0.0/8", 16, f"127.0.0.0/8 {_RESERVED}"),
        ("169.254.0.0/16", 24, f"169.254.0.0/16 {_RESERVED}"),
        ("224.0.0.0/4", 24, f"233.252.0.0/24 239.0.0.0/8 {_RESERVED}"),
        ("0.0.0.0/0", 24, f"{DOCUMENTATION} 198.18.0.0/15 {_RESERVED}"),
        ("fc00::/7", 48, "fd00::/8"),
        ("fe80::/10", 48, "fe80::/10"),
        ("ff00::/8", 48, "ff0e:db8::/32 ff0e::/16"),
        ("::/0", 48, "2001:db8::/32 3fff::/20"),
    )
]
_BITS_OF_A_BLOCK = {4: 8, 6: 80}


def _class_of(address: Address) -> tuple[Network, int, list[Network]]:
    return next(row for row in _CLASSES if address in row[0])


def home_of(address: Address, length: int = 128) -> Network:
    """The network that moves as one with an address, or with a subnet of this prefix length."""
    return ip_network((address, min(_class_of(address)[1], length)), strict=False)


def block_of(address: Address) -> int:
    """The number of its /24 or /48."""
    return int(address) >> _BITS_OF_A_BLOCK[address.version] | (address.version == 6) << 48


def blocks_of(network: Network) -> range:
    return range(block_of(network.network_address), block_of(network.broadcast_address) + 1)


def moved(key: bytes, address: Address, to: Network) -> Address:
    """Into a network, with its other bits permuted so that shared prefixes stay shared.

    No bit flips while an octet has been all zeros or all ones, so `.0`, `.1` and `.255` keep their
    meanings. In IPv6 the same holds for each group.
    """
    number, width = int(address), address.max_prefixlen
    unit, new = 8 if address.version == 4 else 16, int(to.network_address)
    for at in range(to.prefixlen, width):
        seen, above = at % unit, number >> (width - at)
        if at % 8 == 0 or at == to.prefixlen:
            flips = hmac.digest(key, b"%d %d %d" % (width, at // 8, above >> at % 8), "sha256")
        plain = above & ((1 << seen) - 1) in (0, (1 << seen) - 1)
        node = 1 << at % 8 | above & ((1 << at % 8) - 1)
        flip = not plain and flips[node // 8] >> node % 8 & 1
        new |= (number >> (width - 1 - at) & 1 ^ flip) << (width - 1 - at)
    return type(address)(new)


class FreeNetworks:
    """Hands out networks that overlap neither each other nor a block that is in use."""

    def __init__(self, key: bytes, used: Iterable[int], ours: Iterable[str]) -> None:
        self._key = key
        self._used = set(used)
        self._ours = [ip_network(network) for network in ours]
        self._full: set[tuple[Network, int, bool]] = set()

    def take(self, original: Network) -> Network:
        if original.is_link_local and original.version == 6:
            return original  # Every link has the same.
        made = next(self._free(original), None)
        if made is None:
            raise RunFailed("The inputs have more networks than there are surrogates for.")
        self._used.update(blocks_of(made))
        return made

    def _free(self, original: Network) -> Iterator[Network]:
        """If the site has all ranges of a class, a part of those is better than another class."""
        length, own = original.prefixlen, original.network_address
        pools = [pool for pool in _class_of(own)[2] if pool.prefixlen <= length]
        alike = [pool for pool in pools if not pool.is_reserved or pool.version == 6][:4]
        start = int.from_bytes(hmac.digest(self._key, str(original).encode(), "sha256"))
        for pool, strict in (*((p, True) for p in alike), *((p, False) for p in pools)):
            if (pool, length, strict) in self._full:
                continue
            count, step = 1 << length - pool.prefixlen, original.num_addresses
            for number in range(start, start + count):
                first = int(pool.network_address) + number % count * step
                made = type(original)((first, length))
                if self._used.isdisjoint(blocks_of(made)) and not (
                    made.overlaps(original) or (strict and self._is_ours(made))
                ):
                    yield made
            self._full.add((pool, length, strict))

    def _is_ours(self, network: Network) -> bool:
        return any(own.version == network.version and own.overlaps(network) for own in self._ours)
