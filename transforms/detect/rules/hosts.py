"""Host names, by their shape."""

import re
from collections.abc import Iterator

from ....schemas.spans import Evidence
from ..domains import is_machine_like, judge, registered_domain
from ..rule import Found, Match, Rule, after, before
from ..vocabulary import all_generic
from .web import is_algorithm

NAME = r"[A-Za-z0-9](?:[\w.-]{0,251}[A-Za-z0-9])?"
# Scripts that leave no spaces between words are not taken for parts of a name.
_LABEL = r"(?:[^\W\u2e80-\uffff]|[\u0300-\u036f-]){1,63}+"
_DEFANGED_DOT = r"[ ]?[\[({](?:\.|dot)[\])}][ ]?"
ROLES = (
    "srv|svr|server|dc|ws|wks|nb|pc|vm|fw|sw|rtr|db|sql|web|app|mail|mx|ns|fs|nas|esx|node"
    "|host"
    "|gw|lb|vpn|bkp|prd|prod|hml|proxy|bastion|jump|uat|stg"
)
_SAID_TO_BE_HOST = re.compile(
    r"""(?: \b(?: hosts? | hostname | domains? | dom[íi]nios? | fqdn | servers? | servidor
        | resolves? | resolved
              | resolving | contact(?:ed|s|ing)?
              | (?:connect|beacon|redirect|request|traffic|login)\w*\ to
              | ping | dig | nslookup | ssh | curl | wget | visit(?:ed|s)? | website | site | zone
              | query
              | machine | workstation | esta[çc][ãa]o | report\ for | c2 | c&c | callback
              | accessed | acessou | blocked | hosted\ (?:on|at)
              | (?:download|fetch|serv)\w*\ from | ns | mx | cname | dns | sni )
            [\s:="'`(]{1,4} | \*\. | \\\\ ) \Z""",
    re.IGNORECASE | re.VERBOSE,
)


def _dotted(match: Match) -> Iterator[Found]:
    start, name = match.start(), match[0]
    stripped = name.lstrip("-")
    start, name = start + len(name) - len(stripped), stripped.rstrip("-_")
    preceding = before(match, 60)
    if "." not in name.strip(".") or is_algorithm(preceding, name):
        return
    if name.lower().endswith((".in-addr.arpa", ".ip6.arpa")):
        return
    # A log or certificate named for its host: `web.acme.com.log`.
    while (
        (verdict := judge(name)) != "host"
        and name.count(".") > 1
        and _ends_host(name.rpartition(".")[0])
    ):
        name = name.rpartition(".")[0]
    if verdict == "doubtful" and _SAID_TO_BE_HOST.search(preceding):
        labels = name.split(".")
        plausible = registered_domain(name) or is_machine_like(labels[0]) or "_" in labels[-1]
        verdict = "host" if plausible and not all_generic(name) else "no"
    called = after(match, 2)[:1] == "(" and name.count(".") == 1 and not name.endswith(".com")
    if verdict == "host" and not called and name.lower() != "localhost.localdomain":
        yield start, start + len(name), "HOSTNAME"


def _defanged(match: Match) -> Iterator[Found]:
    """Nobody defangs a file's name."""
    name = re.sub(_DEFANGED_DOT, ".", match[0], flags=re.IGNORECASE)
    if name != match[0] and registered_domain(name):
        yield *match.span(), "HOSTNAME", name


def _ends_host(name: str) -> bool:
    ending = re.search(r"(?i)\.(?:com|org|net|edu|gov|br|uk|local|internal|lan|corp)\Z", name)
    return bool(ending) and judge(name) == "host" and not all_generic(name)


def _container(match: Match) -> Iterator[Found]:
    preceding = before(match, 30).lower()
    if re.search(r"commit|revision|\brev\b|sha\d*\W|hash|git|checksum|image", preceding):
        yield *match.span(), "HASH"
    elif not re.search(r"0x\Z|mac|serial", preceding):
        yield *match.span(), "HOSTNAME"


RULES = (
    Rule(
        "host-dotted",
        trigger=r"[^\s.]\.[a-z][a-z0-9\x80-\xff_-]",
        pattern=rf"""(?<![^\W\u2e80-\uffff])(?<![\u0300-\u036f-])(?<![\w-]\.)(?:{_LABEL}\.){{1,30}}
                     (?=[^\W\d_]){_LABEL}""",
        read=_dotted,
        evidence=Evidence.SHAPE,
        examples=(
            "«HOSTNAME:db_1.acme.lan», *.«HOSTNAME:dev.acme.co.uk». and «HOSTNAME:cdn.zorvia.sh»",
            "«HOSTNAME:web07.zorvia_lab» wrote «HOSTNAME:mail.zorvia.com».log",
            "it contacted «HOSTNAME:zorvia.zip» and «HOSTNAME:badsite.xyz»",
            "«HOSTNAME:secure-login.top», but docker-compose.dev",
            "run.sh main.py README.md libz.so user.name host.id rc.local sources.list.d",
            "java.net.URL System.IO ASP.NET os.path.join org.apache.commons.io e.g. i.e.",
            "it failed.It was jquery.min.js and backup.tar.zip",
        ),
    ),
    Rule(
        "host-defanged",
        trigger=r"[\[({](?:\.|dot)[\])}]",
        pattern=rf"(?i)(?<![\w.\])}}-])(?:{_LABEL}(?:\.|{_DEFANGED_DOT})){{1,10}}(?=[a-z]){_LABEL}",
        read=_defanged,
        examples=(
            "«HOSTNAME:update(.)zip» and «HOSTNAME:a.zorvia [dot] sh», not setup.sh or a[.]exe",
        ),
    ),
    Rule(
        "host-by-convention",
        trigger=rf"(?:{ROLES})[a-z-]*\d|(?:lt|nt?b|dt|rt)-[a-z-]+\d|srv|desktop-|laptop-|win-"
        rf"|ec2amaz-",
        pattern=rf"""(?<![\w./\\-])(?P<HOSTNAME>
                      (?i: (?:[a-z]{{2,12}}+-){{0,3}}
                        (?:[a-z]{{0,6}}?(?:srv|svr|dc|wks|sql|fs)|{ROLES})
                          (?:-?[a-z]{{2,10}}+){{0,2}}-?0\d{{1,3}}[a-z]?
                         | (?:[a-z]{{2,12}}+-){{0,2}}(?:srv|svr|wks|prd|hml)
                           (?:-?[a-z]{{2,10}}+){{0,2}}-?\d{{1,4}} )
                      | (?:LT|NB|NTB|PC|DT|WS|WKS|SRV|VM|FW|SW|RT)-[A-Z]{{2,12}}+
                        (?:-[A-Z]{{2,12}}+)?-?\d{{1,5}}
                      | (?:srv|SRV)-?(?!(?i:svc|any|net|info|host|port|name|cli|mgr
                      |ctl))[A-Za-z]{{4,20}}+
                      | (?:DESKTOP|LAPTOP|EC2AMAZ)-[A-Z0-9]{{7,8}} | WIN-(?=[A-Z]*\d)[A-Z0-9]{{11}}
                    )(?![\w-]|\.\w)""",
        evidence=Evidence.SHAPE,
        examples=(
            "«HOSTNAME:web01», «HOSTNAME:fin-db-02», «HOSTNAME:SRVARQ3», "
            "«HOSTNAME:DESKTOP-4F7K2LQ»",
            "db2 web3 MS08-067 WS-C2960 app01.js",
        ),
    ),
    Rule(
        "container-id",
        trigger=r"[0-9a-f]{12}",
        pattern=r"""(?<![\w./\\%#+-])(?=\d{0,11}[a-fA-F])(?=[a-fA-F]{0,11}\d)
                    (?:[0-9a-f]{12}|[0-9A-F]{12})(?![\w/+-]|\.\w)""",
        read=_container,
        evidence=Evidence.SHAPE,
        examples=("runs on «HOSTNAME:9f3c41be07aa», commit «HASH:1b2c3d4e5f60»", "123456789012"),
    ),
)
