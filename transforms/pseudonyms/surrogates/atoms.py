"""The parts of surrogates, which have to be allotted so that no two are the same.

The key gives each atom an endless row of candidates. Some build on other atoms: an address on its
network, a domain on its owner's name, and an account on a person's.
"""

import hmac
from collections.abc import Iterator, Mapping
from ipaddress import ip_address, ip_network
from itertools import count
from typing import Literal, NamedTuple

from ...detect.ip import Address
from ...detect.phrases import fold
from ..keys import Key
from . import words
from .networks import Network, home_of, moved
from .scramble import Scrambler

NETWORK = "network "
"""Starts the text of a network that moves as one, since a subnet's atom may have the same."""

_TRIES_PER_LENGTH = 12
_SHORTEST_ROOT = 3
_LONGEST_COMPOUND = 40


class Atom(NamedTuple):
    kind: Literal["network", "word", "domain", "ipv4", "ipv6", "secret"]
    value: str
    """Words and domains are folded to lower case."""
    role: words.Role = ""
    """It chooses among the candidates, and is no part of what the atom stands for."""


class Atoms:
    """`allotted` has each atom's text under its digest. `used` collects the atoms asked for."""

    def __init__(self, key: Key, allotted: Mapping[str, str]) -> None:
        self.key = key.subkey("surrogate atoms")
        self.scramble = Scrambler(key.subkey("surrogate characters"))
        self.used: set[Atom] = set()
        self._allotted = allotted
        self._moves: dict[Network, tuple[Network, Network] | None] = {}

    def __call__(self, atom: Atom) -> str:
        if text := self._text_of(atom):
            return text
        self.used.add(atom)
        return next(self.candidates(atom))

    def digest(self, atom: Atom) -> str:
        return self._bytes(atom.kind, atom.value).hex()[:32]

    def _text_of(self, atom: Atom) -> str | None:
        return self._allotted.get(self.digest(atom)) if self._allotted else None

    def _bytes(self, *about: object) -> bytes:
        return hmac.digest(self.key, ascii(about).encode(), "sha256")

    def candidates(self, atom: Atom) -> Iterator[str]:
        """For all but networks, which `FreeNetworks` hands out."""
        match atom.kind:
            case "word":
                return self._words(atom)
            case "domain":
                return self._domains(*atom.value.partition(" ")[::2])
            case "ipv4" | "ipv6":
                return self._addresses(*atom.value.partition("/")[::2])
        made = (self._scrambled(atom, attempt) for attempt in count())
        return (text + "x" * (n // _TRIES_PER_LENGTH) for n, text in enumerate(made))

    def _scrambled(self, atom: Atom, attempt: int) -> str:
        """A code such as `FS-01` is the same name in any case, and needs its hyphen."""
        if atom.role != "code":
            return self.scramble(atom.value, attempt, symbols=True)
        made = self.scramble(fold(atom.value), attempt)
        return "".join(
            n.upper() if o.isupper() else n for n, o in zip(made, atom.value, strict=True)
        )

    def _words(self, atom: Atom) -> Iterator[str]:
        if atom.role in ("", "brand") and (compound := self._compound(atom.value)):
            yield compound
        draw = int.from_bytes(self._bytes("word", atom.value, "names"))
        yield from words.candidates(atom.value, atom.role, self.scramble(atom.value[:1]), draw)

    def _compound(self, word: str) -> str | None:
        """For a word that starts or ends with another atom, as `jsmith` and `acmepay` do."""
        for length in range(min(len(word), _LONGEST_COMPOUND) - 1, _SHORTEST_ROOT - 1, -1):
            for root, rest, order in (
                (word[-length:], word[:-length], -1),
                (word[:length], word[length:], 1),
            ):
                if not (made := self._text_of(Atom("word", root))):
                    continue
                if len(rest) > 2:
                    other = self._text_of(Atom("word", rest))
                    if not other and length == _SHORTEST_ROOT:
                        continue
                    other = other or next(self._words(Atom("word", rest, "surname")))
                else:
                    other = "".join(map(self.scramble, rest))
                return "".join((made, other)[::order])
        return None

    def _domains(self, domain: str, pinned: str) -> Iterator[str]:
        owner, _, suffix = domain.partition(".")
        name = pinned or self(Atom("word", "".join(filter(str.isalnum, owner)) or owner, "brand"))
        yield f"{name}.example"
        yield f"{name}-{suffix.rpartition('.')[2]}.example"
        yield from (f"{name}-{number}.example" for number in count(2))

    def move_of(self, home: Network) -> tuple[Network, Network] | None:
        """The narrowest allotted network around this one, and where it has moved."""
        if not (move := self._moves.get(home)) and self._allotted:
            for length in range(home.prefixlen, 11 if home.version == 4 else 31, -1):
                around = home.supernet(new_prefix=length)
                if text := self._text_of(Atom("network", str(around))):
                    move = self._moves[home] = around, ip_network(text.removeprefix(NETWORK))
                    break
        return move

    def _addresses(self, text: str, prefix: str) -> Iterator[str]:
        address = ip_address(text)
        home = home_of(address, int(prefix or 128))
        if not (move := self.move_of(home)):
            self.used.add(Atom("network", str(home)))
        target = move[1] if move else home
        made = moved(self.key, address, target)
        if prefix:
            yield self._subnet(address, made, prefix)
        # Where that is taken, the nearest other one.
        for attempt in count():
            near: Address = type(made)(int(made) ^ attempt)
            if near != address or not move:
                yield f"{near}/{prefix}" if prefix else str(near)

    def _subnet(self, address: Address, made: Address, prefix: str) -> str:
        kind: Literal["ipv4", "ipv6"] = "ipv4" if address.version == 4 else "ipv6"
        earlier = self._text_of(Atom(kind, str(address)))
        if earlier and earlier != str(made):
            return f"{earlier}/{prefix}"  # It was allotted before networks moved as one.
        return str(ip_network((made, int(prefix)), strict=False))
