"""IP and MAC addresses."""

import ipaddress
import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..rule import Found, Match, Rule, after, before
from ..slots import judged, note
from ..versions import is_version, traits_of

_HEX2 = "[0-9A-Fa-f]{2}"


def identifies(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    """Netmasks, the wildcard and the usual loopback address are the same on every network."""
    number = int(address)
    if address.version == 6:
        return number > 1
    host_bits = 0xFFFFFFFF - number
    is_mask = number >> 24 == 255 and host_bits & (host_bits + 1) == 0
    return not is_mask and number not in (0, 0x7F000001)


def _octets(text: str) -> list[int] | None:
    octets = [int(part) for part in re.split("[._-]", text)]
    return octets if max(octets) < 256 else None


def _sort_of(address: str) -> tuple[bool, ...]:
    """All that `_ipv4` asks of the numbers."""
    octets = list(map(int, address.split(".")))
    valid = max(octets) < 256
    return valid, valid and identifies(ipaddress.IPv4Address(bytes(octets))), *traits_of(octets)


def _is_private_endpoint(text: str) -> bool:
    *octets, port = map(int, text.split("."))
    private = max(octets) < 256 and ipaddress.IPv4Address(bytes(octets)).is_private
    return private and (octets[0] > 10 or (octets[0] == 10 and port > 20))


def _ipv4(match: Match) -> Iterator[Found]:
    note(match.string, *match.span("address"), _sort_of)
    octets = _octets(match["address"])
    if not octets:
        return
    address = ipaddress.IPv4Address(bytes(octets))
    start, end = match.span("address")
    if match["port"]:
        # tcpdump and BSD's netstat put a dot before the port.
        arrow = before(match).endswith((" > ", "IP ")) or after(match).startswith(" > ")
        if arrow or judged(match.string, *match.span(), _is_private_endpoint):
            yield start, end, "IP_ADDRESS"
            yield *match.span("port"), "PORT"
    elif after(match).lower().startswith(".in-addr.arpa"):
        yield start, end, "IP_ADDRESS", ".".join(map(str, reversed(octets)))
    elif identifies(address) and not is_version(octets, before(match, 100), after(match)):
        yield start, end, "IP_ADDRESS"


def _wildcard(match: Match) -> Iterator[Found]:
    """`10.2.0.x` is a line of versions as well, so it has to be called a network."""
    octets = _octets(match["network"])
    called = re.search(
        r"(?i)\b(?:\w*net|network|range|vlan|\w*rede|faixa|ips?)\W+\Z", before(match)
    )
    if octets and octets[0] not in (127, 255) and (called or (40 < octets[0] < 224 and octets[1])):
        yield *match.span(), "IP_ADDRESS", ".".join(map(str, [*octets, 0]))


def _dashed_ipv4(match: Match) -> Iterator[Found]:
    octets = _octets(match["address"])
    if not octets or re.search(r"(?<!\d)0\d", match["address"]):
        return  # Dates and times are padded with zeros.
    private = ipaddress.IPv4Address(bytes(octets)).is_private and octets[0] >= 10
    prefix = match["prefix"] or ""
    cued = re.search(
        r"(?i)ip|ec2|host|dhcp|addr|static|dyn|pool|node|cpe|client", prefix or before(match, 12)
    )
    if cued or private or (octets[0] > 31 and max(octets[1:]) > 59):
        named = prefix.endswith("-") and "-" in match["address"]
        yield (*match.span(), "HOSTNAME") if named else (*match.span("address"), "IP_ADDRESS")


def _parse_ipv6(text: str) -> ipaddress.IPv6Address | None:
    try:
        return ipaddress.IPv6Address(text)
    except ValueError:
        return None


def _ipv6(match: Match) -> Iterator[Found]:
    start, text = match.start(), match[0]
    if re.match(r"\w", before(match, 1)) or re.match(":[^:]", text):
        # The run began inside a label, as in `IPv6:2001:db8::1`.
        skipped = text.index(":") + 1
        start, text = start + skipped, text[skipped:]
    if re.match(r"[^\W_]", after(match, 1)):
        text = text.rpartition(":")[0]
    text = text.rstrip(".")
    text = text if text.endswith("::") else text.rstrip(":")
    address, port = _parse_ipv6(text), None
    if address is None and (port := re.search(r"[:.](\d{1,5})\Z", text)):
        text = text[: port.start()]
        address = _parse_ipv6(text)
    if address is None or not identifies(address) or ("." in text and address.ipv4_mapped):
        return
    groups = text.split(":")
    if re.fullmatch(r"(?:\d+:)?\d+:\d+::+", text) and re.match(
        r"/[a-z]|:", match.string[start + len(text) :][:2]
    ):
        return  # The ids and the empty field of a line of `/etc/passwd`.
    if all(len(group) == 2 for group in groups):
        return  # Eight bytes of a fingerprint or hardware address.
    if not (re.search(r"\d", text) and max(map(len, groups)) > 2) and len(groups) < 5:
        return  # `Face::add` and `a::b` are code.
    yield start, start + len(text), "IP_ADDRESS"
    if port:
        yield start + port.start(1), start + port.end(1), "PORT"


def _reversed_ipv6(match: Match) -> Iterator[Found]:
    digits = match["nibbles"].replace(".", "")[::-1].ljust(32, "0")
    yield *match.span("nibbles"), "IP_ADDRESS", str(ipaddress.IPv6Address(int(digits, 16)))


def _is_device(match: Match) -> bool:
    return len(set(re.sub(r"\W", "", match[0]).lower())) > 1


RULES = (
    Rule(
        "ipv4",
        trigger=r"\d\.\d{1,3}\.\d{1,3}\.\d",
        pattern=r"""(?<![0-9])(?<![0-9]\.)(?P<address>[0-9]{1,3}(?:\.[0-9]{1,3}){3})
                    (?:\.(?P<port>[0-9]{1,5}))?(?![0-9]|\.[0-9])""",
        read=_ipv4,
        by_shape=True,
        evidence=Evidence.SHAPE,
        examples=(
            "from «IP_ADDRESS:10.1.2.3», («IP_ADDRESS:203.0.113.9») and «IP_ADDRESS:10.1.2.0»/24.",
            "dump_«IP_ADDRESS:10.9.8.7»_old.pcap «IP_ADDRESS:10.0.0.1»-«IP_ADDRESS:10.0.0.9»",
            "IP «IP_ADDRESS:10.1.2.3».«PORT:443» > «IP_ADDRESS:198.51.100.7».«PORT:50122»: Flags",
            "«IP_ADDRESS:4.3.2.10».in-addr.arpa",
            "traffic passed through «IP_ADDRESS:10.2.3.4», then nmap «IP_ADDRESS:5.6.7.8»",
            "HIER_DIRECT/«IP_ADDRESS:23.0.5.9» FIRSTUP_PARENT/«IP_ADDRESS:5.6.7.8»",
            "upgrade the host «IP_ADDRESS:10.2.3.4»; outside:«IP_ADDRESS:8.1.2.3»",
            "version 10.3.6.1, v2.4.1.7, Edge/120.0.0.0, Splunk Enterprise 9.0.4.1",
            "Upgrade to 7.2.1.3 or later. Affects 6.1.0.2 through 6.1.0.9 in older versions",
            "libfoo-3.1.4.2-7.el8 mask 255.255.255.0 on 0.0.0.0, 999.1.1.1, 1.2.3.4.5.6",
        ),
    ),
    Rule(
        "ipv4-wildcard",
        trigger=r"\d\.\d{1,3}\.\d{1,3}\.[*x%]",
        pattern=r"(?<![\w./-])(?P<network>\d{1,3}(?:\.\d{1,3}){2})\.(?:\*|%|[xX]{1,3})(?!\w|\.\w)",
        read=_wildcard,
        evidence=Evidence.SHAPE,
        examples=(
            "«IP_ADDRESS:192.168.7.*» and the subnet «IP_ADDRESS:10.2.0.x»",
            "Oracle 10.2.0.x, Chrome 120.0.6.x",
        ),
    ),
    Rule(
        "ipv4-dashed",
        trigger=r"\d[-_]\d{1,3}[-_]\d{1,3}[-_]\d",
        pattern=r"""(?<![^\W_])(?<![0-9][-_.])
                    (?P<prefix>(?:[A-Za-z][A-Za-z0-9]{0,20}+[-_]){1,3}|[A-Za-z]{1,8}+)?
                    (?P<address>[0-9]{1,3}(?P<dash>[-_])[0-9]{1,3}(?P=dash)[0-9]{1,3}
                      (?P=dash)[0-9]{1,3})
                    (?![^\W_]|(?P=dash)[0-9]{1,3}\b)""",
        read=_dashed_ipv4,
        evidence=Evidence.SHAPE,
        examples=(
            "on «HOSTNAME:ip-172-20-3-44» and «HOSTNAME:ec2-54-12-9-1»",
            "scan_«IP_ADDRESS:192_168_4_20».xml, «IP_ADDRESS:10-20-30-40»",
            "25-03-11-08 and 1-2-3-4",
        ),
    ),
    Rule(
        "ipv6",
        trigger=r"::|(?:[0-9a-f]{1,4}:){7}",
        pattern=r"""(?<![0-9A-Fa-f:])(?=[0-9A-Fa-f:.]{0,68}::|(?:[0-9A-Fa-f.]{0,16}+:){6})
                    [0-9A-Fa-f]{0,8}+:[0-9A-Fa-f:.]{2,60}+(?![0-9A-Fa-f:])""",
        read=_ipv6,
        evidence=Evidence.SHAPE,
        examples=(
            "via «IP_ADDRESS:fe80::1»%eth0, [«IP_ADDRESS:2001:db8::7»], "
            "«IP_ADDRESS:2001:db8:1::»/48.",
            "IPv6:«IP_ADDRESS:2001:db8::1» src:«IP_ADDRESS:fd00::5»",
            "«IP_ADDRESS:2001:db8:1:2:3:4:5:6»:«PORT:50122»",
            "std::vector::at Face::add ::1 at 09:41:27 on 0000:00:1f.6",
        ),
    ),
    Rule(
        "ipv6-reversed",
        trigger=r"\.ip6\.arpa",
        pattern=r"(?i)(?<![\w.])(?P<nibbles>[0-9a-f](?:\.[0-9a-f]){3,31}+)\.ip6\.arpa",
        read=_reversed_ipv6,
        examples=("«IP_ADDRESS:8.b.d.0.1.0.0.2».ip6.arpa",),
    ),
    Rule(
        "mac",
        trigger=r"(?:[0-9a-f]{2}[:-]){5}|[0-9a-f]{4}[.-][0-9a-f]{4}[.-][0-9a-f]{4}"
        r"|[0-9a-f]{6}-[0-9a-f]{6}",
        pattern=rf"""(?<![^\W_])(?<!\b{_HEX2}[:-])
                    (?P<MAC_ADDRESS>{_HEX2}(?P<gap>[:-]){_HEX2}(?:(?P=gap){_HEX2}){{4}}
                      (?!(?P=gap){_HEX2}\b)
                      | (?<![.-])(?:[0-9A-Fa-f]{{4}}\.){{2}}[0-9A-Fa-f]{{4}}(?![.-]\w)
                      | (?<=-)(?=[\d.]{{0,13}}[a-f]|00)(?:[0-9a-f]{{4}}\.){{2}}[0-9a-f]{{4}}(?!\.\w)
                      | (?<![.-])(?=[0-9-]{{0,13}}[a-f])
                        (?:(?:[0-9a-f]{{4}}-){{2}}[0-9a-f]{{4}}|[0-9a-f]{{6}}-[0-9a-f]{{6}})
                          (?![.-]\w))
                    (?![^\W_])""",
        confirm=_is_device,
        evidence=Evidence.SHAPE,
        examples=(
            "mac:«MAC_ADDRESS:00:1B:44:11:3A:B7», «MAC_ADDRESS:00-1b-44-11-3a-b7»",
            "«MAC_ADDRESS:001b.4411.3ab7» or «MAC_ADDRESS:001b-4411-3ab7»",
            "ap-«MAC_ADDRESS:001b.4411.3ab7»-Vl1, build-2024.1101.1200",
            "ff:ff:ff:ff:ff:ff 00:00:00:00:00:00 aa:bb:cc:dd:ee:01:02:03 2024-0001-0002",
        ),
    ),
    Rule(
        "dhcp-client-id",
        trigger=r"(?:[0-9a-f]{2}[:-]){6}",
        pattern=rf"""(?<![^\W_])(?<!\b{_HEX2}[:-])01(?P<gap>[:-])
                    (?P<MAC_ADDRESS>{_HEX2}(?:(?P=gap){_HEX2}){{5}})(?!(?P=gap){_HEX2}\b|[^\W_])""",
        evidence=Evidence.SHAPE,
        examples=("uid 01:«MAC_ADDRESS:00:1b:44:11:3a:b7», 01-«MAC_ADDRESS:00-1b-44-11-3a-b7»",),
    ),
    Rule(
        "mac-unpadded",
        trigger=r"(?:[0-9a-f]{1,2}:){5}[0-9a-f]",
        pattern=r"""(?<![\w:])(?P<MAC_ADDRESS>(?=[\d:]{0,16}[a-f])[0-9a-f]{1,2}
                    (?::[0-9a-f]{1,2}){5})(?![\w:])""",
        confirm=_is_device,
        evidence=Evidence.SHAPE,
        examples=("at «MAC_ADDRESS:0:1b:44:1:3a:b7» on en0, 1:2:3:4:5:6",),
    ),
    Rule(
        "mac-by-context",
        trigger=r"physaddress|mac|client-?id",
        pattern=rf"""(?i:(?:physaddress|\bmac\b)[^\n]{{0,30}}?[ ])
                     (?P<MAC_ADDRESS>{_HEX2}(?:[ ]{_HEX2}){{5}}|(?=\d*[A-Fa-f])[0-9A-Fa-f]{{12}})
                       (?!\w|[ ]{_HEX2}\b)
                    | \b(?P<MAC_ADDRESS_2>01{_HEX2}(?:\.[0-9a-f]{{4}}){{2}}\.{_HEX2})\b""",
        examples=(
            "ifPhysAddress.3 = Hex-STRING: «MAC_ADDRESS:00 1B 44 11 3A B7»; client-id "
            "«MAC_ADDRESS:0100.1b44.113a.b7»",
        ),
    ),
    Rule(
        "mac-netfilter",
        trigger=r"mac=",
        pattern=rf"""MAC=(?P<MAC_ADDRESS>{_HEX2}(?::{_HEX2}){{5}}):
                    (?P<MAC_ADDRESS_2>{_HEX2}(?::{_HEX2}){{5}}):{_HEX2}:{_HEX2}(?!:)""",
        examples=("MAC=«MAC_ADDRESS:00:1b:44:11:3a:b7»:«MAC_ADDRESS:00:1b:44:11:3a:b8»:08:00 SRC",),
    ),
)
