"""Ports."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence, Span
from ..rule import BLANK, Found, Match, Rule, each, groups
from ..slots import judged

_TRAILING = re.compile(
    r"""(?:%\w{1,16})?\]?[:\#](\d{1,5})(?!\w|[.:]\d)
      | ,(?P<listed>\d{4,5})\b
      | \((\d{1,5})(?=\))
      | /(?P<slashed>\d{2,5})(?![\w/]|\.\d)""",
    re.VERBOSE,
)
_PORT_LIST = (
    r"\d{1,5}(?:(?:/(?:tcp|udp))?(?:[ ]?[,/-][ ]?|,?[ ](?:and|or|e|ou|to|through|y|&)[ ])"
    r"\d{1,5}){0,200}+"
)
_NOT_A_PORT_AFTER = (
    r"(?![\w%]|\.\d|:\d\d:|[ ](?:times|hosts|bytes|seconds|ms|vezes|(?:\w+[ ])?ports)\b)"
)


def _ports(match: Match) -> Iterator[Found]:
    if "/" in match["ports"] and judged(match.string, *match.span("ports"), _is_of_a_switch):
        return
    for found in each(r"\d+", match, "ports", "PORT"):
        if _is_port(match.string, found[0], found[1]):
            yield found


def _is_of_a_switch(numbers: str) -> bool:
    return re.fullmatch(r"1?\d(?:/\d\d?)+", numbers) is not None


def _is_port(text: str, start: int, end: int) -> bool:
    return end - start < 5 or judged(text, start, end, _is_at_most, 65535)


def _is_at_most(most: int, number: str) -> bool:
    return int(number) <= most


def _is_of_sql_server(number: str) -> bool:
    return 1430 <= int(number) < 1500


def trailing_ports(text: str, spans: list[Span]) -> Iterator[Span]:
    """Those that follow an address or a host."""
    for span in spans:
        if span.type in ("IP_ADDRESS", "HOSTNAME") and (port := _TRAILING.match(text, span.end)):
            start, end = port.span(port.lastindex or 0)
            if port["listed"] and not (
                text[end : end + 1] == ";" or judged(text, start, end, _is_of_sql_server)
            ):
                continue
            # After a slash it may be a prefix's length, or a version after a name.
            bits = 128 if ":" in span.value_in(text) else 32
            if port["slashed"] and (
                span.type == "HOSTNAME" or judged(text, start, end, _is_at_most, bits)
            ):
                continue
            if _is_port(text, start, end):
                yield Span(start, end, "PORT", "port-after-host", Evidence.CONTEXT)


RULES = (
    Rule(
        "port-before-protocol",
        trigger=r"\d ?[/(] ?(?:tcp|udp|sctp)",
        pattern=r"""(?i)(?<![\w.])(?P<ports>\d{1,5}(?:[,-]\d{1,5}){0,50}+)(?:/|[ ]/[ ]|[ ]?\()
                    (?:tcp|udp|sctp)\b""",
        read=_ports,
        by_shape=True,
        examples=("«PORT:443»/tcp open, «PORT:53» (UDP), general/tcp",),
    ),
    Rule(
        "port-after-protocol",
        trigger=r"(?:tcp|udp|tls|ssl)[/: ]+\d",
        pattern=rf"""(?i)\b(?<![\d{BLANK}]/)(?:(?:tcp|udp)(?:/|:[ ]?|[ ])|(?:tls|ssl)/(?=\d\d))
                     (?!0\b)(?P<ports>{_PORT_LIST})
                    {_NOT_A_PORT_AFTER}(?![ ](?:packets|connections|\d))""",
        read=_ports,
        by_shape=True,
        examples=("allow TCP «PORT:445» and udp/«PORT:161»", "tcp 0 0, TCP 10.0.0.1, TLS/1.2"),
    ),
    Rule(
        "port-in-prose",
        trigger=r"(?:port|puerto)[a-z()]*[^0-9]{1,24}\d",
        pattern=rf"""(?i)(?<![a-z])(?<!switch[ ])(?<!serial[ ])(?<!usb[ ])
                     (?:ports?|portas?|puertos?)(?:\(s\))?
                    (?:\s{{1,3}}(?:numbers?|no\.|range|is|are|was|such[ ]as|like|tcp|udp|padrão
                      |open|de[ ](?:origem|destino))){{0,3}}
                    [\s:=\#("'-]{{1,24}}+(?:e\.g\.[ ])?(?:(?:tcp|udp)[:/ ])?
                      (?P<ports>{_PORT_LIST}){_NOT_A_PORT_AFTER}""",
        read=_ports,
        by_shape=True,
        examples=(
            "on port «PORT:8443». Ports «PORT:80», «PORT:81» and «PORT:443»; na porta «PORT:22»",
            "report 2024, port 1.2, 1000 ports, support 24, switch port 7",
        ),
    ),
    Rule(
        "port-in-record",
        trigger=r"srv\s+\d|listen|expose|escuta",
        pattern=rf"""(?:\bSRV\s{{1,8}}\d{{1,5}}\s{{1,8}}\d{{1,5}}\s{{1,8}}
                    |^[ \t]{{0,16}}(?i:listen|expose)[ ]
                    |\b(?:[Ll]isten(?:ing|s|ed)?[ ]on|[Ee]scuta(?:ndo)?[ ]na)[ ]:?)(?=\d\d)
                    (?P<ports>{_PORT_LIST})(?![\w:]|\.\d){_NOT_A_PORT_AFTER}""",
        read=_ports,
        by_shape=True,
        examples=("IN SRV 0 100 «PORT:389» dc\nlisten «PORT:8443» ssl;",),
    ),
    Rule(
        "port-option",
        trigger=r" -p ?\d",
        pattern=r"""\b(?:nmap|masscan|ssh|scp|sftp|nc|ncat|psql|pg_\w+|redis-cli|docker|nikto
                    |mysql(?=[^\n]{0,200}-P)|(?<=-)h(?=[ ]\S{1,200}[ ]-p[ ]\d))
                    \b[^\n|;]{0,200}?[ ]-[pP][ ]?(?P<ports>\d{1,5}(?:[,:-]\d{1,5}){0,200}+)
                      (?![\w.])""",
        read=_ports,
        by_shape=True,
        examples=("nmap -sV -p «PORT:22»,«PORT:80» host", "mkdir -p 2024"),
    ),
    Rule(
        "port-argument",
        trigger=r"(?:nc|ncat|netcat|telnet) |http\.server",
        pattern=r"""(?<![\w.-])(?: (?:nc|ncat|netcat)(?:[ ]-[a-zA-Z]{1,6}){0,4}[ ]-[a-zA-Z]{0,5}[lp]
                                   [a-zA-Z]{0,5}(?<![wiq])
                      | (?:nc|ncat|netcat|telnet)(?:[ ]-[a-zA-Z]{1,6}(?:[ ]/\S{1,40}+|[ ]\d)?){0,4}
                        [ ](?=\S{0,63}[.\d])\w[\w.-]{1,100}+
                      | http\.server )[ ](?P<ports>\d{2,5})(?![\w%]|\.\d)""",
        read=_ports,
        by_shape=True,
        examples=(
            "nc -lvnp «PORT:4444»; nc -e /bin/sh 10.0.0.1 «PORT:9001»; telnet db1 «PORT:25»",
            "nc -w 30; telnet was 25 years old",
        ),
    ),
    Rule(
        "port-in-columns",
        trigger=r"\.\d{1,3}[ \t,]+\d{1,5}[ \t,]|\d\]\[",
        # Flow logs, NetExec and Hydra.
        pattern=r"""(?<![\w.])(?:\d{1,3}(?:\.\d{1,3}){3}[ \t,]){2}(?P<ports>\d{1,5}[ \t,]\d{1,5})
                      [ \t,](?:6|17)[ \t,]
                    | \b(?:SMB|LDAPS?|WINRM|MSSQL|SSH|RDP|FTP|WMI|VNC|NFS)[ ]{1,12}
                      \d{1,3}(?:\.\d{1,3}){3}[ ]{1,12}(?P<PORT>\d{2,5})[ ]{1,12}
                      (?:(?P<HOSTNAME>[A-Za-z][\w-]{1,62}+)[ ])?
                    | (?<!\S)\[(?P<PORT_2>\d{2,5})\]\[[a-z][\w-]{1,20}\][ ]host""",
        read=lambda match: _ports(match) if match["ports"] else groups(match),
        examples=(
            "10.0.0.1 10.0.0.2 «PORT:49152» «PORT:22» 6 20 4249 ACCEPT",
            "SMB  10.0.0.1  «PORT:445»  «HOSTNAME:ORION»  [*] Windows",
            "[«PORT:2222»][ssh] host: 10.0.0.1; a[10][b] host",
        ),
    ),
)
