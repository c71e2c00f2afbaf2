"""Tells from a site's identifiers which networks, domains and patterns are its own."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from ipaddress import ip_network
from typing import NamedTuple

from ...schemas.site import Site
from ...transforms.detect import ip
from ...transforms.detect.domains import is_outside_name
from ...transforms.detect.lexicon import is_name
from ...transforms.detect.sharing.hosts import domain_of, is_everyones
from ...transforms.detect.sharing.notes import host_of
from ...transforms.detect.site import brands_of
from ...transforms.detect.vocabulary import all_generic, is_public

_MOST_DOUBTFUL = 12
_OPENING = """\
# A site profile: all that it covers is replaced. It was proposed from data, so check each entry.
# A line that starts with # is not in force. Keep this file as secret as the vault.
"""
_CLOSING = """\
people: []
accounts: []
# Tables, as CSV or spreadsheets, whose headings say what their columns hold.
# assets: assets.csv
# staff: staff.xlsx
"""


class Entry(NamedTuple):
    value: str
    reason: str
    sure: bool = True


def proposal(values: Mapping[str, set[str]], pairs: Collection[tuple[str, str]]) -> str:
    """`pairs` are host names with their addresses."""
    hosts = {*values["HOSTNAME"], *map(host_of, values["URL"])}
    hosts = {host.lower() for host in hosts if host and not ip.parsed(host)}
    domains = list(_domains(hosts, values["EMAIL_ADDRESS"]))
    ours = {entry.value for entry in domains if entry.sure}
    named = {address for host, address in pairs if domain_of(host) in ours}
    brands = sorted(set(brands_of(Site(domains=tuple(ours)))))
    machines = {h.partition(".")[0] for h in hosts if "." not in h or domain_of(h) in ours}
    lists = {
        "networks": _networks(values["IP_ADDRESS"], named),
        "domains": domains,
        "brands": (Entry(brand, "from a domain") for brand in brands),
        "hosts": _patterns(machines, r"(?!ip-|ec2-|[0-9a-f]+\Z)[a-z][a-z-]+\d[\w-]*"),
        "staff_numbers": _patterns(values["STAFF_ID"] | values["USERNAME"], r"[A-Za-z-]+\d{4,}"),
    }
    return _OPENING + "".join(_listing(*item) for item in lists.items()) + _CLOSING


def _listing(name: str, entries: Iterable[Entry]) -> str:
    lines = (f"  {'' if e.sure else '# '}- {json.dumps(e.value)}  # {e.reason}\n" for e in entries)
    return f"{name}:\n{''.join(lines)}"


def _domains(hosts: set[str], mailboxes: set[str]) -> Iterator[Entry]:
    below = Counter(domain_of(host) for host in hosts if "." in host)
    boxes: Counter[str] = Counter()
    for local, _, host in (address.rpartition("@") for address in mailboxes):
        words = re.findall(r"[^\W\d_]{2,}", local)
        personal = any(is_name(w) or is_name(w[1:]) for w in words) and not all_generic(local)
        boxes[domain_of(host)] += personal
    internal = {domain for domain in below if not is_outside_name(domain)}
    # The domain of Active Directory, and its short name, are named after their owner.
    owners = {domain.partition(".")[0] for domain in internal} | {h for h in hosts if "." not in h}
    others = [d for d in {*below, *boxes} - internal if "." in d and not is_everyones(d)]
    others.sort(key=lambda domain: (-2 * boxes[domain] - below[domain], domain))
    for domain in sorted(internal):
        if not (is_public(domain.partition(".")[0]) or domain.endswith(".arpa")):
            known = below[domain] > 1 or domain.endswith((".local", ".lan", ".internal", ".corp"))
            yield Entry(domain, f"inside only; hosts: {below[domain]}", known)
    doubtful = 0
    for rank, domain in enumerate(others):
        weight = 2 * boxes[domain] + below[domain]
        sure = domain.partition(".")[0] in owners or boxes[domain] > 2
        sure = sure or (rank == 0 and weight > 2 and bool(boxes[domain] or below[domain] > 3))
        if sure or (doubtful := doubtful + 1) <= _MOST_DOUBTFUL:
            yield Entry(domain, f"hosts: {below[domain]}, people: {boxes[domain]}", sure)


def _networks(texts: set[str], named: set[str]) -> Iterator[Entry]:
    private = ip.Networks(ip.PRIVATE)
    groups: dict[str, list[ip.Address]] = defaultdict(list)
    for address in filter(None, map(ip.parsed, texts | named)):
        if not (address.is_multicast or address.is_loopback or address.is_link_local):
            length = 48 if address.version == 6 else 16 if address in private else 24
            groups[str(ip_network((address, length), strict=False))].append(address)
    doubtful = 0
    for network, addresses in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        own = [address for address in addresses if str(address) in named]
        if addresses[0] in private:
            yield Entry(network, f"private; addresses: {len(addresses)}")
        elif own:
            around = ip_network((own[0], 28 if own[0].version == 4 else 48), strict=False)
            while not all(address in around for address in own):
                around = around.supernet()
            yield Entry(str(around), f"has hosts of these domains: {len(own)}. Check its size")
        elif (doubtful := doubtful + 1) <= _MOST_DOUBTFUL:
            yield Entry(network, f"public; addresses: {len(addresses)}", sure=False)


def _patterns(names: set[str], shape: str) -> Iterator[Entry]:
    numbered = (name.lower() for name in names if re.fullmatch(shape, name))
    for pattern, count in sorted(Counter(re.sub(r"\d", "#", name) for name in numbered).items()):
        if count > 1:
            yield Entry(pattern, f"names: {count}")
