"""The short parts of surrogates, which have to be allotted so that no two are the same.

The key gives each atom an endless row of candidates. It takes the first that is neither another
atom's, in this run or an earlier one, nor a word of the inputs.
"""

import hmac
from collections.abc import Callable, Iterable, Iterator, Mapping
from ipaddress import IPv4Address, IPv4Network
from itertools import count
from typing import Literal, NamedTuple

from ...detect.vocabulary import given_names, is_common, is_generic

_LETTERS = ("bdfgklmnprstvz", "aeiou")
_TRIES_PER_LENGTH = 12
# Words that start with the same few letters do so afterwards too, as a brand and its compounds do.
_STEM = 5
_DOCUMENTATION = [
    str(host)
    for network in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")
    for host in IPv4Network(network).hosts()
]
_BENCHMARKING, _RESERVED = IPv4Network("198.18.0.0/15"), IPv4Network("240.0.0.0/5")


class Atom(NamedTuple):
    kind: Literal["word", "domain", "ipv4", "ipv6", "secret"]
    value: str
    """Words and domains are folded to lower case."""


class Atoms:
    """`allotted` has each atom's text under its digest. `used` collects the atoms asked for."""

    def __init__(
        self, key: bytes, allotted: Mapping[str, str], scramble: Callable[[str, int], str]
    ) -> None:
        self._key = key
        self._allotted = allotted
        self._scramble = scramble
        self.used: set[Atom] = set()

    def __call__(self, atom: Atom) -> str:
        if text := self._allotted.get(self.digest(atom)):
            return text
        self.used.add(atom)
        return next(self.candidates(atom))

    def digest(self, atom: Atom) -> str:
        return self._bytes(*atom).hex()[:32]

    def _bytes(self, *about: object) -> bytes:
        return hmac.digest(self._key, ascii(about).encode(), "sha256")

    def candidates(self, atom: Atom) -> Iterator[str]:
        value = atom.value
        match atom.kind:
            case "word":
                return self._words(value, max(len(value), 3))
            case "domain":
                length = max(len(value) - len(".example"), 3)
                owner = "".join(filter(str.isalnum, value.partition(".")[0]))
                return (f"{word}.example" for word in self._words(owner, length))
            case "ipv4":
                return self._ipv4(value)
            case "ipv6":
                return (self._ipv6(value, attempt) for attempt in count())
        return (self._scramble(value, n) + "x" * (n // _TRIES_PER_LENGTH) for n in count())

    def _words(self, word: str, length: int) -> Iterator[str]:
        for attempt in count():
            made = "".join(
                (letters := _LETTERS[at % 2])[
                    self._bytes(word[: max(at + 1, _STEM)], at, attempt)[0] % len(letters)
                ]
                for at in range(length + attempt // _TRIES_PER_LENGTH)
            )
            if made != word and not (is_generic(made) or made in given_names() or is_common(made)):
                yield made

    def _ipv4(self, value: str) -> Iterator[str]:
        start = int.from_bytes(self._bytes("ipv4", value)[:8]) % len(_DOCUMENTATION)
        in_turn = _DOCUMENTATION[start:] + _DOCUMENTATION[:start]
        yield from sorted(in_turn, key=lambda address: abs(len(address) - len(value)))
        for attempt in count():
            network = _BENCHMARKING if attempt < 8 else _RESERVED
            number = int.from_bytes(self._bytes("ipv4", value, attempt)[:8]) % network.num_addresses
            yield str(IPv4Address(int(network.network_address) + number))

    def _ipv6(self, value: str, attempt: int) -> str:
        digits = self._bytes("ipv6", value, attempt).hex().replace("0", "a")
        room = min(max(len(value) - len("2001:db8:"), 6 + attempt // _TRIES_PER_LENGTH), 29)
        if room > 25:
            return "2001:db8:" + _in_groups(digits, room, 6)
        return "2001:db8::" + _in_groups(digits, room - 1, (room + 4) // 5)


def _in_groups(digits: str, length: int, groups: int) -> str:
    size, larger = divmod(length - groups + 1, groups)
    return ":".join(digits[4 * n :][: size + (n < larger)] for n in range(groups))


def allot(
    atoms: Atoms, wanted: Iterable[Atom], earlier: Mapping[str, str], in_text: Callable[[str], bool]
) -> dict[str, str]:
    """A text for each atom, under its digest. What an earlier run gave stays.

    Only if the inputs have that very text does this run take another, or two values would merge.
    """
    taken = set(earlier.values())
    # An address that stayed is kept free, or `reveal` would one day take it for a surrogate.
    staying = (address for address in _DOCUMENTATION if address not in taken and in_text(address))
    allotted = {atoms.digest(Atom("ipv4", f"stays {address}")): address for address in staying}
    for atom in sorted(wanted):
        digest = atoms.digest(atom)
        free = (text for text in atoms.candidates(atom) if text not in taken and not in_text(text))
        usual = earlier.get(digest)
        taken.add(
            allotted.setdefault(digest, usual if usual and not in_text(usual) else next(free))
        )
    return allotted
