"""Accounts and hosts, as particular services write them into logs, listings and their own files."""

import re
from collections.abc import Iterator

from ..rule import Found, Match, Rule, each, groups
from ..vocabulary import all_generic
from .accounts import STOCK_ACCOUNTS, STOCK_INSTANCE, USER, real_groups
from .hosts import NAME

# What a manual writes between angle brackets, where a log has the account.
_STANDS_FOR_ONE = re.compile(r"(?i)user|name|login|account|recipient|sender|usu[áa]rio")


def _is_account_in_angles(match: Match) -> bool:
    name = match["USERNAME"]
    return name in STOCK_ACCOUNTS[:3] or not (all_generic(name) or _STANDS_FOR_ONE.search(name))


def _members(match: Match) -> Iterator[Found]:
    for start, end, *_ in each(rf"(?<!\S){USER}(?!\S)", match, "names", "USERNAME"):
        if match.string[end - 1] == "$":
            yield start, end - 1, "HOSTNAME"
        elif not all_generic(match.string[start:end]):
            yield start, end, "USERNAME"


def _sql_server(match: Match) -> Iterator[Found]:
    """An instance is named as a host is, unless it has the name that all have."""
    stock = STOCK_INSTANCE.fullmatch(match["HOSTNAME_2"])
    for found in groups(match):
        if not (stock and found[0] == match.start("HOSTNAME_2")):
            yield found


RULES = (
    Rule(
        "account-in-service-log",
        trigger=r"\] (?:ok|fail) [a-z]|login (?:ok|incorrect)|failed login",
        pattern=rf"""\[(?P<USERNAME>{USER})\][ ](?:OK|FAIL)[ ][A-Z]{{3,8}}:
                   | \bLogin[ ](?:OK|incorrect)(?:[ ]\([^\n]{{1,120}}?\))?:[ ]
                     \[(?P<USERNAME_2>{USER})(?:/(?P<PASSWORD>[^\s\]<]{{1,128}}+))?[\]/]
                   | \bFAILED[ ]LOGIN[^\n]{{1,80}}?[ ]FOR[ ]['`]?(?!UNKNOWN)
                     (?P<USERNAME_3>{USER})""",
        examples=(
            "[«USERNAME:vendas»] OK LOGIN: Client",
            "Login incorrect (pap: no match): [«USERNAME:kim»/«PASSWORD:fake»] (from client",
            "Login OK: [«USERNAME:kim»/<via Auth-Type = eap>]",
            "FAILED LOGIN (1) on '/dev/tty1' FOR '«USERNAME:kim»', Authentication failure",
        ),
    ),
    Rule(
        "account-in-angle-brackets",
        trigger=r"(?:user|to|from)=<",
        pattern=rf"\b(?:user|(?:orig_)?to|from)=<(?P<USERNAME>{USER})>",
        confirm=_is_account_in_angles,
        examples=(
            "Login: user=<«USERNAME:kim»>, to=<«USERNAME:okafor»>, from=<>",
            "user=<username> to=<address>",
        ),
    ),
    Rule(
        "netrc",
        trigger=r"login\s+\S+\s+password",
        pattern=rf"""\b(?:machine[ ](?P<HOSTNAME>{NAME})|default)\s{{1,8}}login[ ]
                     (?P<USERNAME>{USER})\s{{1,8}}password[ ](?P<PASSWORD>\S{{1,128}}+)""",
        confirm=lambda match: match["HOSTNAME"] or not all_generic(match["PASSWORD"]),
        read=real_groups,
        examples=(
            "machine «HOSTNAME:orion» login «USERNAME:upload» password «PASSWORD:fake»",
            "the default login and password are weak",
        ),
    ),
    Rule(
        "client-in-service-log",
        trigger=r"\(ipv[46]:|250[ -]\S+ hello",
        pattern=rf"""(?<!\S)(?P<HOSTNAME>[A-Za-z][\w.-]{{1,62}}+)[ ]\(ipv[46]:\S{{7,60}}+[ ]
                     (?:signed[ ])?(?:connect|closed)[ ]
                   | \b250[ -]\S{{1,253}}+[ ]Hello[ ](?!localhost|unknown)
                     (?P<HOSTNAME_2>{NAME})[ ]\[""",
        examples=(
            "«HOSTNAME:orion» (ipv4:10.0.0.1:50122) connect to service files",
            "250-relay Hello «HOSTNAME:orion» [10.0.0.1]",
        ),
    ),
    Rule(
        "host-before-path",
        trigger=r"nfs|cifs|smb|mount|scp |rsync |sshfs ",
        pattern=r"""(?: ^(?=[^\n]{1,300}?[ \t](?:nfs4?|cifs|smbfs)[ \t])
                      | \b(?:mount(?:\.\w+)?|smbclient|scp|rsync|sshfs)[ ](?:\S{1,200}+[ ]){0,6}? )
                    (?: //(?P<HOSTNAME>[A-Za-z][\w.-]{1,100}+)(?=/|\s|$)
                      | (?P<HOSTNAME_2>[A-Za-z][\w.-]{1,100}+):(?=~|/(?!/)) )""",
        confirm=lambda match: not all_generic(match["HOSTNAME"] or match["HOSTNAME_2"]),
        examples=(
            "//«HOSTNAME:orion»/files /mnt cifs ro 0 0\n«HOSTNAME:vega»:/export /home nfs rw 0 0",
            "rsync -av «HOSTNAME:orion»:/srv/www . ; mount server:/path /mnt; scp C:/a.txt b",
        ),
    ),
    Rule(
        "sql-server-instance",
        trigger=r"(?:=|-s) ?(?:tcp:)?[\w.-]+\\\\?\w",
        pattern=r"""(?:(?i:\b(?:server|data[ ]source|address))[ ]?=[ ]?|[ ]-S[ ]?)(?:tcp:)?
                    (?:(?P<HOSTNAME>[A-Za-z][\w.-]{1,100}+)|[\d.]{1,15})\\\\?
                    (?P<HOSTNAME_2>[A-Za-z]\w{1,15}+)(?:,(?P<PORT>\d{2,5})\b)?""",
        read=_sql_server,
        examples=(
            r"Server=«HOSTNAME:orion»\«HOSTNAME:FOLHA»,«PORT:1533»;",
            r"sqlcmd -S «HOSTNAME:orion»\SQLEXPRESS",
        ),
    ),
    Rule(
        "machine-account",
        trigger=r"\w\$",
        pattern=r"""(?<![^\s("'`:=])(?P<HOSTNAME>(?=[A-Z-]{2,14}\d)[A-Z][A-Z\d-]{2,14}+)\$
                    (?![^\s)"'`,;@.])""",
        examples=("a ticket for «HOSTNAME:ORION01»$, on IPC$ and ADMIN$",),
    ),
    Rule(
        "name-in-device-setting",
        trigger=r"login user|user add|identity set|'@'",
        pattern=rf"""\bsystem[ ]login[ ]user[ ](?P<USERNAME>{USER})
                   | /user[ ]add[^\n]{{0,100}}?[ ]name="?(?P<USERNAME_2>{USER})
                   | /system[ ]identity[ ]set[ ]name="?(?P<HOSTNAME>{NAME})
                   | '(?P<USERNAME_3>{USER})'@'(?=[\d.]{{0,12}}%)""",
        examples=(
            "set system login user «USERNAME:kim» class x; /user add name=«USERNAME:noc»",
            "/system identity set name=«HOSTNAME:orion»; GRANT ALL ON a.* TO '«USERNAME:wp»'@'%'",
        ),
    ),
    Rule(
        "imei",
        trigger=r"imei",
        pattern=r"\bIMEI[12]?[ ](?:(?:is|é)[ ])?(?P<CERT_SERIAL>\d{15})\b",
        examples=("IMEI «CERT_SERIAL:350000000000006»",),
    ),
    Rule(
        "pan-os-serial",
        trigger=r"\d\d:\d\d,\d{9,},",
        # Each kind of log has it between the time of receipt and its type.
        pattern=r"""[ ]\d\d:\d\d:\d\d,(?P<CERT_SERIAL>\d{11,15}),
                    (?:TRAFFIC|THREAT|SYSTEM|CONFIG|HIP-?MATCH|USERID|GLOBALPROTECT|DECRYPTION
                      |AUTHENTICATION|CORRELATION|IPTAG|GTP|SCTP),""",
        examples=(
            "1,2026/01/05 10:00:00,«CERT_SERIAL:012345000678»,THREAT,url,2561,",
            "2026/01/05 10:00:00,1767607200000,INFO,started",
        ),
    ),
    Rule(
        "recovery-key",
        trigger=r"\d{6}-\d{6}-\d{6}",
        # BitLocker's.
        pattern=r"(?<![\w-])(?P<CRYPTOGRAPHIC_KEY>\d{6}(?:-\d{6}){7})(?![\w-])",
        examples=(f"«CRYPTOGRAPHIC_KEY:{'011011-' * 7}022022»",),
    ),
)

BLOCK_RULES = (
    Rule(
        "net-listing",
        trigger=r"(?:mem\w+|accounts for \S+|rio para \S+)\s+-----",
        pattern=r"""^(?:Members|Membros|Miembros
                       |(?:User[ ]accounts[ ]for|Contas[ ]de[ ]usuário[ ]para)[ ]\S{1,100}+)
                    \s{1,6}-{5,100}+\r?\n
                    (?P<names>(?:[^\s`]\S{0,80}+(?:[ ]{2,30}+\S{1,80}+){0,2}
                      [ \r]*+(?:\n|\Z))++)""",
        read=_members,
        examples=(
            "Members\n\n--------\nAdministrator   «USERNAME:kokafor»   «HOSTNAME:ORION»$\n"
            "The command completed successfully.",
        ),
    ),
)
