"""Replacements for an IP address that are addresses themselves."""

from ipaddress import IPv4Address, IPv6Address

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

Address = IPv4Address | IPv6Address


class CryptoPan:
    """Prefix-preserving pseudonyms (Xu, Fan, Ammar and Moon, 2002).

    Two addresses that share their first n bits still do afterwards, so subnets stay visible.
    """

    def __init__(self, key: bytes) -> None:
        # The construction uses AES as a function on single blocks, which is what ECB is.
        self._cipher = Cipher(algorithms.AES(key[:16]), modes.ECB())
        self._pad = int.from_bytes(self._cipher.encryptor().update(key[16:32]))

    def __call__(self, address: Address) -> Address:
        width = address.max_prefixlen
        aligned = int(address) << (128 - width)
        blocks = b"".join(
            (aligned >> rest << rest | self._pad & ((1 << rest) - 1)).to_bytes(16)
            for rest in range(128, 128 - width, -1)
        )
        flips = 0
        for first_byte in self._cipher.encryptor().update(blocks)[::16]:
            flips = flips << 1 | first_byte >> 7
        return type(address)(int(address) ^ flips)


def mask(address: Address, bits: int) -> Address:
    return type(address)(int(address) >> bits << bits)
