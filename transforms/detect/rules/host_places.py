"""Bare host names, by where they stand: a syslog column, a prompt, a banner."""

import re
from collections.abc import Iterator

from ..rule import Found, Match, Rule, after, groups
from ..vocabulary import is_generic
from .hosts import NAME

_MONTH = "(?:Jan|Feb|Fev|Mar|Apr|Abr|May|Mai|Jun|Jul|Aug|Ago|Sep|Set|Oct|Out|Nov|Dec|Dez)"


def _hosts(match: Match) -> Iterator[Found]:
    """The groups, less addresses and the names that every machine has."""
    for found in groups(match):
        name = match.string[found[0] : found[1]]
        if found[2] != "HOSTNAME" or not re.fullmatch(
            r"(?i)[\d.]+|localhost|workgroup|unknown", name
        ):
            yield found


def _account_and_host(match: Match) -> Iterator[Found]:
    """A database's log has the database, in place of a host, before the level."""
    in_database = re.match(r" (?:LOG|FATAL|ERROR|DETAIL|STATEMENT|WARNING):", after(match))
    return (found for found in _hosts(match) if not (in_database and found[2] == "HOSTNAME"))


def _not_a_level(match: Match) -> bool:
    levels = (
        r"(?i)trace|debug|info|notice|warn(?:ing)?|err(?:or)?|crit(?:ical)?|fatal|severe|UTC"
        r"|GMT|[AP]M"
    )
    return not re.fullmatch(levels, match["HOSTNAME"])


RULES = (
    Rule(
        "host-in-syslog",
        trigger=r"\d\d:\d\d:\d\d\S* +\w",
        pattern=rf"""(?: \b{_MONTH}[ ]{{1,2}}\d{{1,2}}[ ](?:\d{{4}}[ ])?\d\d:\d\d:\d\d
                     (?:\.\d{{1,9}})?
                      | (?<!\d)\d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{{1,9}})?
                        (?:Z|[+-]\d\d:?\d\d)? )
                    [ ]{{1,2}}(?=[A-Za-z]|\d\w*[A-Za-z])(?P<HOSTNAME>{NAME})[ ]
                    (?: [\w/.%()@-]{{1,80}}+(?:\[\d+\])?: | :[ ]%
                      | [\w./-]{{1,48}}+[ ](?:\d+|-)[ ]\S{{1,32}}[ ][-\[] | \w+= | \d+,\d )""",
        confirm=_not_a_level,
        by_shape=True,
        read=_hosts,
        examples=(
            "Jan  5 10:00:01 «HOSTNAME:mail» postfix/smtpd[9]: connect",
            "<34>1 2024-01-05T10:00:01Z «HOSTNAME:orion» su 12 ID47 - failed",
            "2024-01-05T10:00:01Z ERROR main: failed. On Jan 5 10:00:01 we saw it",
        ),
    ),
    Rule(
        "user-at-host",
        trigger=r"\w'?@['\[]?\w|\xe3\x89\xbf",
        pattern=r"""(?<![\w.%+$-])(?P<USERNAME>[A-Za-z_][\w.-]{0,63}+)['"]?[@㉿]['"]?
                    (?: (?=\[?\d{1,3}(?:\.\d{1,3}){3}\b(?!\.\d))
                      | (?P<HOSTNAME>(?=\d*[A-Za-z])[A-Za-z0-9][\w-]{1,62}+)
                        (?!\.\w|[@!#$%*]\w) )""",
        confirm=lambda match: (
            (match["HOSTNAME"] or "") not in ("latest", "next", "sha256", "master", "main")
            and not re.fullmatch(r"v\d+|[0-9a-f]{5,8}", match["HOSTNAME"] or "")
        ),
        read=_account_and_host,
        examples=(
            "«USERNAME:kim»@«HOSTNAME:orion»:~$ ls",
            "[«USERNAME:root»@«HOSTNAME:db-2» tmp]# ssh «USERNAME:ops»@10.0.0.1",
            "npm i left-pad@latest lodash@4.17.1 kim@acme.com Object@1b6d3586",
        ),
    ),
    Rule(
        "host-in-prompt",
        trigger=r"(?m)login:|^\S+[#>] ?[a-z]|\]: ps",
        pattern=r"""^[ \t]{0,8}(?: (?P<HOSTNAME>[A-Za-z0-9][\w.-]{1,62}+)[ ]login:
                      | (?P<HOSTNAME_2>[A-Za-z][\w-]{1,62}+)(?:\([\w-]{1,20}\))?[\#>][ ]?
                        (?:show|sh|conf\w*|enable|interface|ping|write|copy|exit|get|diagnose)\b
                      | \[(?P<HOSTNAME_3>[A-Za-z][\w.-]{1,62}+)\]:[ ]PS )""",
        confirm=lambda match: not (match["HOSTNAME"] and is_generic(match["HOSTNAME"])),
        read=_hosts,
        examples=(
            "«HOSTNAME:orion» login: ",
            "«HOSTNAME:core-sw»(config)#show run",
            "Last login: Mon",
        ),
    ),
    Rule(
        "host-in-recap",
        trigger=r": ok=\d|(?:ok|changed|fatal): \[",
        pattern=rf"""^(?:(?P<HOSTNAME>{NAME})[ ]{{1,60}}:[ ]ok=\d
                     |(?:ok|changed|fatal):[ ]\[(?P<HOSTNAME_2>{NAME})\])""",
        read=_hosts,
        examples=("changed: [«HOSTNAME:orion»]\n«HOSTNAME:orion»   : ok=3 changed=1",),
    ),
    Rule(
        "host-in-log",
        trigger=r"from client \S+ port|\w/\S+ -?\d+/|\d server \(",
        pattern=rf"""\bfrom[ ]client[ ](?P<HOSTNAME>{NAME})[ ]port[ ]\d
                   | \][ ]\S{{1,64}}+[ ][\w.-]{{1,64}}+/(?P<HOSTNAME_2>{NAME})[ ]-?\d++/-?\d++/
                   | \b220[ ][^\n()]{{1,60}}?\d[ ]Server[ ]\((?P<HOSTNAME_3>{NAME})\)""",
        read=_hosts,
        examples=(
            "Login OK (from client «HOSTNAME:library» port 0)",
            "[05/Jan/2024:10:00:01.114] https~ api/«HOSTNAME:orion» 0/0/1/42/43 401",
            "220 ProFTPD 1.3.5 Server («HOSTNAME:orion»)",
        ),
    ),
    Rule(
        "host-in-hosts-file",
        trigger=r"(?m)^[\d.]{7,15}[ \t]+\S+[ \t]+[a-z]",
        pattern=r"""^\d{1,3}(?:\.\d{1,3}){3}[ \t]{1,16}
                     (?P<name>[A-Za-z][\w-]{0,62}+)\.[\w.-]{1,200}+
                     [ \t]{1,16}(?P<HOSTNAME>(?P=name))(?!\S)
                    | ^\d{1,3}(?:\.\d{1,3}){3}[ \t]{1,16}(?P<HOSTNAME_2>[A-Za-z][\w-]{0,62}+)
                     [ \t]{1,16}(?P=HOSTNAME_2)\.\w""",
        read=_hosts,
        examples=(
            "10.0.0.1\tgitlab.zorvia.lan «HOSTNAME:gitlab»\n10.0.0.2 «HOSTNAME:mail» mail.lan",
        ),
    ),
    Rule(
        "host-in-lease",
        trigger=r"dhcp(?:ack|request|discover|offer|release)",
        pattern=rf"""\bDHCP[A-Z]{{3,8}}[^\n]{{1,80}}?(?:[0-9a-fA-F]{{2}}:){{5}}[0-9a-fA-F]{{2}}[ ]
                     (?: \((?P<HOSTNAME>{NAME})\) | (?P<HOSTNAME_2>{NAME})\r?$ )""",
        read=_hosts,
        examples=(
            "DHCPACK on 10.0.0.1 to 02:00:00:00:00:01 («HOSTNAME:kims-phone») via eth1",
            "DHCPACK(br0) 10.0.0.1 02:00:00:00:00:01 «HOSTNAME:orion»",
        ),
    ),
    Rule(
        "host-in-unc-path",
        trigger=r"\\\\\w",
        pattern=r"""(?<![\w:\\$%)}\ufffc])\\\\(?:\\\\)?(?P<HOSTNAME>[A-Za-z0-9][\w.-]{1,252}+)
                    (?=\\|\s|$)""",
        confirm=lambda match: (
            not re.fullmatch(r"(?i)x[0-9a-f]{2,4}|u[0-9a-f]{4}|pipe|device", match[1])
        ),
        read=_hosts,
        examples=(r"net use \\«HOSTNAME:files»\share", r"C:\\Windows\\Temp \\x41\\x42"),
    ),
    Rule(
        "host-in-banner",
        trigger=r"220[ -]|250[ -]|helo |ehlo |(?:linux|bsd|darwin|sunos) \S+ \d|smtp|received:"
        r"|report for",
        pattern=rf"""(?<![\w.])(?: 220[ -](?P<HOSTNAME>{NAME})[ ]
                     (?:E?SMTP|LMTP|FTP[ ]server|Microsoft[ ]ESMTP)
                      | 250[ -](?P<HOSTNAME_2>{NAME})[ ]Hello
                      | (?:EHLO|HELO)[ ](?!command|request|response|reply|and\b|or\b)
                        (?P<HOSTNAME_3>{NAME})(?=[\s)]*$|\))
                      | (?:Linux|FreeBSD|OpenBSD|Darwin|SunOS)[ ]
                        (?P<HOSTNAME_4>{NAME})[ ]\d+\.\d+[\w.+-]{{0,60}}+[ ]
                          (?:\#\d|Darwin|FreeBSD|GENERIC|Generic)
                      | Received:[ ](?:from|by)[ ](?P<HOSTNAME_5>{NAME})
                      | by[ ](?P<HOSTNAME_6>{NAME})
                        (?=\s+\([^()\n]{{1,80}}\)\s+with[ ](?:E?SMTP|Microsoft[ ]SMTP))
                      | scan[ ]report[ ]for[ ](?P<HOSTNAME_7>{NAME}) )""",
        read=_hosts,
        examples=(
            "220 «HOSTNAME:relay» ESMTP Exim",
            "Linux «HOSTNAME:orion» 5.15.0-91-generic #101 SMP",
            "Linux kernel 5.15 is affected",
        ),
    ),
    Rule(
        "host-in-netbios-table",
        trigger=r"<[0-9a-f]{2}>|= (?:computer|workgroup|file server|this is the|domain|master"
        r"|browser|messenger)",
        pattern=r"""(?<![^\s|])(?P<HOSTNAME>[A-Za-z0-9][\w.-]{1,14}+)
                    (?: [ ]{0,16}<[0-9A-Fa-f]{2}>[ ]{1,16}(?:UNIQUE|GROUP|Flags|-[ ])
                      | [ ]{1,16}=[ ](?:Computer[ ]name|Workgroup|File[ ]Server|This[ ]is[ ]the
                      |Domain[ ]|Master[ ]B|Browser[ ]|Messenger[ ]) )""",
        read=_hosts,
        examples=(" «HOSTNAME:ORION»   <00>  UNIQUE", " «HOSTNAME:ORION»    = Computer name"),
    ),
)
