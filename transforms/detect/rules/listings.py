"""Bare hosts and accounts in lists, beside an address or port, and in what commands print."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import Found, Match, Rule, before, each, groups, unless
from ..vocabulary import all_generic, is_common
from .accounts import USER

_BARE = r"[^\W\d_][\w-]{1,62}+"
_IPV4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_ITEM = r"[\w.$-]{2,63}+"
_STATE = r"(?:affected|compromised|infected|impacted|vulnerable|targeted|locked|isolated)"
_ESTADO = r"(?:afe[ct]{1,2}ad|comprometid|infectad|impactad|bloquead|isolad)[oa]s"
_HEADING = rf"""(?i: \b(?:{_STATE}[ ])?
      (?: (?P<hosts>hosts|servers|machines|workstations|servidores|máquinas|estações)
        | (?P<systems>systems|assets|sistemas|ativos)
        | users|accounts|usuários|usuarios|contas|logins )
      (?:[ ](?:{_STATE}|{_ESTADO}))? )\*{{0,2}}:\*{{0,2}}"""


def _named(match: Match) -> Iterator[Found]:
    return unless(all_generic, match, groups(match))


def _items(match: Match) -> Iterator[Found]:
    kind = "HOSTNAME" if match["hosts"] or match["systems"] else "USERNAME"
    for start, end, *_ in each(r"(?<![\w.$-])[^\W\d_](?:[\w.-]*\w)?", match, "items", kind):
        name = match.string[start:end]
        ordinary = all_generic(name) or is_placeholder(name) or is_common(name, ("en",))
        product = match["systems"] and not name.islower() and not re.search(r"\d\Z", name)
        if len(name) > 2 and not (ordinary or product):
            yield start, end, kind


def _is_endpoint(match: Match) -> bool:
    name = match["HOSTNAME"]
    return (
        1024 <= int(match["port"]) < 65536 or match["port"] in ("22", "80", "389", "443", "445")
    ) and not (all_generic(name) or re.search(r"\bimage", before(match)))


def _group_members(match: Match) -> Iterator[Found]:
    return unless(all_generic, match, each(USER, match, "members", "USERNAME"))


RULES = (
    Rule(
        "listed-after-heading",
        trigger=r"(?:s|ed)\**:\** +\S",
        pattern=rf"""{_HEADING}[ ]{{1,20}}
                     (?P<items>{_ITEM}(?:(?:[,;][ ]?|,?[ ](?:and|e|y)[ ]){_ITEM}){{0,200}}+)
                     (?:(?<=\.)(?!\S)|[ \r]*+$)""",
        read=_items,
        examples=(
            "Affected hosts: «HOSTNAME:quati», «HOSTNAME:orion» and «HOSTNAME:vega2». Users: 3",
            "hosts: all\nAffected users: everybody who logs in\nAffected systems: Solaris, HP-UX",
        ),
    ),
    Rule(
        "name-before-port",
        trigger=r"[a-z\x80-\xff][\w\x80-\xff-]*[a-z\d]:\d\d",
        pattern=rf"""(?: (?i:\b(?:servers?|hosts?|brokers?|nodes?|upstream|proxy|to|at|on|from|em))
                         [ =:]{{1,3}}["']?
                       | (?<=\d\d,) )
                     (?P<HOSTNAME>{_BARE}):(?P<port>\d{{2,5}})(?![\w:/]|[.-]\d)""",
        confirm=_is_endpoint,
        examples=(
            "bootstrap.servers=«HOSTNAME:quati»:9092,«HOSTNAME:orion»:9092",
            "listens on localhost:8080, at line:2048, FROM node:18",
        ),
    ),
    Rule(
        "host-in-message",
        trigger=r"connection to|resolve host|permanently added|last login|bytes from|message-id"
        r"|(?:svc|termsrv|host|cifs|wsman)/[a-z]|/instances/",
        pattern=rf"""(?: \bConnection[ ]to[ ](?=\S{{1,100}}[ ](?:closed|\d|port))
                       | \bresolve[ ]host(?:name|:)?[ ] | \bPermanently[ ]added[ ]'\[?
                       | \bLast[ ]login:[^\n]{{10,40}}?[ ]from[ ] | \d[ ]bytes[ ]from[ ](?=\S+[ ]\()
                       | (?i:\bMessage-ID):[ ]<[^\s@]{{1,200}}+@ | /zones/[\w-]{{1,40}}+/instances/
                       | (?<![\w/])(?:MSSQLSvc|TERMSRV|RestrictedKrbHost|WSMAN|HOST|cifs)/ )
                     (?P<HOSTNAME>{_BARE})(?!\.\w)""",
        read=_named,
        examples=(
            "Connection to «HOSTNAME:quati» closed. Permanently added '«HOSTNAME:orion»'",
            "MSSQLSvc/«HOSTNAME:quati»:1433. Connection to server closed. cifs/smb",
        ),
    ),
    Rule(
        "group-members",
        trigger=r":[x*!]?:\d+:[a-z]",
        pattern=r"^[\w.-]{1,32}+:[x*!]?:\d{1,6}:(?P<members>[a-z][\w.,-]{1,500}+)\r?$",
        read=_group_members,
        examples=("sudo:x:27:«USERNAME:kokafor»,«USERNAME:mlins»",),
    ),
)

BLOCK_RULES = (
    Rule(
        "listed-below-heading",
        trigger=r"(?:s|ed)\**:\**[ \r]*\n\s*[-*\xe2]",
        pattern=rf"""{_HEADING}[ \r]*+\n\s{{0,4}}?
                     (?P<items>(?:[ \t]{{0,8}}[-*•][ ]{_ITEM}(?:[ ][(\[]{_IPV4}[)\]])?[ \r]*+
                       (?:\n|\Z))++)""",
        read=_items,
        examples=(
            "Usuários comprometidos:\n- «USERNAME:kokafor»\n- «USERNAME:mlins»\n- todos os outros",
            "Affected systems:\n* Solaris\n* «HOSTNAME:quati» (10.0.0.1)",
        ),
    ),
)
