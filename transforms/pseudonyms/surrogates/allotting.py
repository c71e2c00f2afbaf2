"""Gives each atom the first candidate that is neither another atom's nor in the inputs."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from ipaddress import IPv4Network, ip_network

from ...detect.domains import is_outside_name
from ...detect.ip import parsed
from ..keys import Key
from .atoms import NETWORK, Atom, Atoms
from .networks import DOCUMENTATION, FreeNetworks, block_of, blocks_of

_KINDS = ("network", "word", "domain", "ipv4", "ipv6", "secret")
_ROLES = ("given", "surname", "brand", "code", "")


def _in_turn(atom: Atom) -> tuple[int, int, int, str]:
    """An atom comes after those that it may build on, and a network before its subnets."""
    is_subnet = atom.kind in ("ipv4", "ipv6") and "/" in atom.value
    waits = is_subnet or (atom.kind == "domain" and not is_outside_name(atom.value.split(" ")[0]))
    size = int(atom.value.partition("/")[2]) if atom.kind == "network" else len(atom.value)
    return _KINDS.index(atom.kind), _ROLES.index(atom.role) + waits, size, atom.value


def _blocks_in(texts: Iterable[str]) -> Iterator[int]:
    for text in texts:
        if text.startswith(NETWORK):
            yield from blocks_of(ip_network(text.split()[1]))
        elif not text.isalnum() and (address := parsed(text)):
            yield block_of(address)


def allot(
    key: Key,
    wanted: Iterable[Atom],
    earlier: Mapping[str, str],
    *,
    in_text: Callable[[str], bool] = lambda _: False,
    blocks: Iterable[int] = (),
    ours: Iterable[str] = (),
) -> dict[str, str]:
    """A text for each atom, under its digest. What an earlier run gave stays.

    Only if the inputs have that very text does this run take another, or two values would merge.
    `blocks` are those of the inputs' addresses, and `ours` the site's networks.
    """
    allotted: dict[str, str] = {}
    atoms, taken = Atoms(key, ChainMap(allotted, dict(earlier))), set(earlier.values())
    networks = FreeNetworks(atoms.key, {*blocks, *_blocks_in(taken)}, ours)
    # An address that stayed is kept free, or `reveal` would one day take it for a surrogate.
    for network in map(IPv4Network, DOCUMENTATION.split()):
        for address in filter(in_text, map(str, network.hosts())):
            if address not in taken:
                allotted[atoms.digest(Atom("ipv4", f"stays {address}"))] = address
    for atom in sorted(wanted, key=_in_turn):
        digest = atoms.digest(atom)
        if atom.kind == "network":
            if not atoms.move_of(original := ip_network(atom.value)):
                allotted[digest] = f"{NETWORK}{networks.take(original)}"
        elif digest not in allotted:
            free = (t for t in atoms.candidates(atom) if t not in taken and not in_text(t))
            usual = earlier.get(digest)
            allotted[digest] = usual if usual and not in_text(usual) else next(free)
            taken.add(allotted[digest])
    return allotted
