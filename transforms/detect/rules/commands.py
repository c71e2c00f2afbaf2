"""Logins and hosts on command lines."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import Found, Match, Rule, before, unless
from ..vocabulary import all_generic, is_common
from .accounts import USER, real_groups

_WORD_LIST = re.compile(r"\.(?:txt|lst|list|dict?)\Z")
_ARGUMENT = (
    r"""(?: (?P<quote>["'])(?P<PASSWORD>[^\n]{1,128}?)(?P=quote) """
    r"""| (?P<PASSWORD_2>[^\s"';]{1,128}+) )"""
)


def _given(match: Match) -> Iterator[Found]:
    """The groups, less the word lists that an attack's tools take in their place."""
    return unless(_WORD_LIST.search, match, real_groups(match))


def _is_host(match: Match) -> bool:
    name = match["HOSTNAME"]
    return not (all_generic(name) or is_common(name)) or re.search(r"[\d-]\d", name) is not None


def _is_login(match: Match) -> bool:
    command = re.split(r"[|;&\n]", before(match, 200))[-1]
    if "://" in match[0] or re.search(r"\b(?:mysql\w*|mariadb|journalctl|ps|top)\b", command):
        return False
    return bool(match["quote"]) or not all_generic(match["PASSWORD_2"])


def _snmp_login(match: Match) -> Iterator[Found]:
    options = re.compile(r""" -([uAX]) ?["']?([^\s"']+)""")
    for option in options.finditer(match.string, *match.span("options")):
        if not is_placeholder(option[2]):
            yield *option.span(2), "USERNAME" if option[1] == "u" else "PASSWORD"


RULES = (
    Rule(
        "login-option",
        trigger=r" -u ?\S| -l \S|--user|/user:| /u:",
        pattern=rf"""(?: \b(?:mysql\w*|mariadb|psql|pg_dump|curl|wget|smbclient|smbmap|rpcclient
                     |sudo|crackmapexec|cme|nxc|netexec|evil-winrm
                          |mongo\w*|sqlcmd|ldapsearch|docker[ ]login|redis-cli|ftp
                          |svn)\b[^\n|;]{{0,200}}?[ ]-[uU][ ]?
                      | \b(?:ssh|hydra|rlogin)\b[^\n|;]{{0,200}}?[ ]-l[ ] | [ ]--user(?:name)?[ =]
                      | [ ]/u(?:ser)?: )
                    ["']?(?:(?P<HOSTNAME>[\w.-]{{1,63}}+)[\\/])?
                      (?P<USERNAME>{USER}(?:@[\w.-]{{1,100}}+)?)
                        (?:[:%](?!//)(?P<PASSWORD>[^\s"']{{1,128}}+)|(?![\w:]))""",
        read=_given,
        examples=(
            "curl -s -u '«USERNAME:kim»:«PASSWORD:a#b»' x",
            "mysql -u«USERNAME:app» db",
            "sort -u list; nxc smb x -u users.txt",
        ),
    ),
    Rule(
        "password-option",
        trigger=r" -[pwa] ?\S|-pass|/pass| /p:|securestring|identified by|net use|secret \d"
        r"|password \d",
        pattern=rf"""(?: \b(?:mysql\w*|mariadb)\b[^\n|;]{{0,200}}?[ ]-p(?![ ])
                      | \b(?:sshpass|crackmapexec|cme|nxc|netexec|evil-winrm|hydra|smbmap|mongo\w*
                      |docker[ ]login|az[ ]login|psexec)\b[^\n|;]{{0,200}}?[ ]-p[ ]?(?![a-z]+\b[ ]-)
                      | \bsqlcmd\b[^\n|;]{{0,200}}?[ ]-P[ ]?
                      | \bldap\w+\b[^\n|;]{{0,200}}?[ ]-w[ ]?
                      | \bredis-cli\b[^\n|;]{{0,200}}?[ ]-a[ ]
                      | [ ](?i:--?(?:\w+-)?pass(?:word|wd)?[ ](?!-)|/pass(?:word)?:)
                      | \b[xw]freerdp\d?\b[^\n|;]{{0,200}}?[ ]/p:
                      | (?i:ConvertTo-SecureString[ ](?:-String[ ])?(?!-))
                      | (?i:\bidentified[ ]by[ ](?=["']))
                      | \b(?:net[ ]user|NET[ ]USER)[ ](?P<USERNAME>{USER})[ ](?![/*])
                      | \b(?:enable|username[ ]\S{{1,64}}(?:[ ]privilege[ ]\d+)?)[ ]
                        (?:secret|password)[ ]\d[ ] )
                    {_ARGUMENT}""",
        read=_given,
        examples=(
            "mysql -p«PASSWORD:Fak3» db; sshpass -p '«PASSWORD:a b»' ssh",
            "net user «USERNAME:kim» «PASSWORD:Fak3!» /add",
            "nxc smb x -p rockyou.txt",
            "mysql -p db; mkdir -p dir; tool --password $PASS",
        ),
    ),
    Rule(
        "login-options",
        trigger=r" -u \S.* -p \S",
        # Whatever the program, `-p` beside `-u` is a password, or else a port or a process.
        pattern=rf"""[ ]-[uU][ ]["']?
                     (?:(?![\da-f]{{8}}-)(?P<USERNAME>(?>{USER}))(?![\\/@:])|\S{{1,200}}+)["']?
                     (?:[ ]-[a-zA-Z-]{{1,20}}+(?:[ ][^\s|;&-]\S{{0,100}}+)?){{0,3}}?
                     [ ]-[pP][ ](?![-\d,:]+(?:\s|$)|[-/~.])
                     {_ARGUMENT}""",
        confirm=_is_login,
        read=_given,
        examples=(
            "certipy find -u kim@zorvia.lan -p «PASSWORD:Fake24» -ns x",
            "ipmitool -U «USERNAME:ADMIN» -H 10.0.0.1 -P '«PASSWORD:a b»'",
            "docker run -u app -p 80:80 x; journalctl -u ssh -p err; mysql -u app -p shop",
            "sqlmap -u http://a.example/?id=1 -p id1",
        ),
    ),
    Rule(
        "password-of-tool",
        trigger=r"(?:7za?|rar|zip|schtasks|passwordspray) ",
        pattern=rf"""(?: \b(?:7za?|(?:un)?rar)[ ][^\n|;]{{0,200}}?(?<=[ ])-h?p
                      | \b(?:un)?zip[ ][^\n|;]{{0,200}}?(?<=[ ])-P[ ]
                      | \b(?i:schtasks)[ ][^\n|;]{{0,300}}?[ ]/(?i:rp|p)[ ]
                      | \bpasswordspray[ ][^\n|;]{{0,200}}?\.(?:txt|lst)[ ](?!-) )
                    {_ARGUMENT}""",
        read=real_groups,
        examples=(
            "7z x -p«PASSWORD:fake» a.7z; unzip -P «PASSWORD:fake» a.zip",
            "schtasks /create /ru kim /rp «PASSWORD:fake»",
            "kerbrute passwordspray -d zorvia.lan users.txt «PASSWORD:Fake24»",
        ),
    ),
    Rule(
        "snmp-login",
        trigger=r"snmp\w+ ",
        pattern=r"\bsnmp(?:walk|get|set|bulkwalk)(?P<options>[ ][^\n|;]{1,300}+)",
        read=_snmp_login,
        examples=("snmpwalk -v3 -u «USERNAME:noc» -a SHA -A «PASSWORD:fake» -X «PASSWORD:f2» x",),
    ),
    Rule(
        "password-argument",
        trigger=r"net use|htpasswd",
        pattern=rf"""(?: (?i:\bnet[ ]use\b[^\n|;]{{0,200}}?[ ]/u(?:ser)?:\S{{1,100}}+[ ](?![/*]))
                      | (?i:\bnet[ ]use[ ](?:\w:[ ])?\\\\\S{{1,200}}+[ ](?![/*])
                        (?=\S{{1,128}}+[ ]/u))
                      | \bhtpasswd[ ](?:-\w+[ ]){{0,3}}-\w*b\w*[ ](?:-\w+[ ]){{0,3}}\S{{1,200}}+[ ]
                        (?P<USERNAME>{USER})[ ] )
                    {_ARGUMENT}""",
        read=real_groups,
        examples=(
            r"net use Z: \\orion\c$ /user:kim «PASSWORD:Fak3!» /persistent:no",
            "htpasswd -cb users «USERNAME:kim» «PASSWORD:fake»",
        ),
    ),
    Rule(
        "password-piped",
        trigger=r"chpasswd|sudo -s|-stdin",
        pattern=rf"""\b(?:echo|printf)[ ](?:-\w[ ]|["']%s(?:\\n)?["'][ ])?+["']?
                     (?:(?P<USERNAME>{USER}):)?
                     (?P<PASSWORD>[^\n|]{{1,128}}?)["']?[ ]?\|[ ]?
                    (?:(?:sudo[ ])?(?:chpasswd|passwd[ ]--stdin)|sudo[ ]-S
                      |[^\n|;]{{0,100}}?--password-stdin)
                   | \b(?:sudo[ ]-S|chpasswd)\b[^\n|;]{{0,200}}?<<<[ ]?["']?
                     (?P<PASSWORD_2>[^\n"']{{1,128}}+)""",
        read=real_groups,
        examples=("echo '«USERNAME:kim»:«PASSWORD:a b!»' | chpasswd; echo $PW | sudo -S id",),
    ),
    Rule(
        "host-argument",
        trigger=r" -[hs]|ping |ssh |nslookup |telnet |-computername|/node:| /v:| /dc:|instances "
        r"|traceroute |smbclient ",
        pattern=r"""(?: \b(?:mysql\w*|mariadb|psql|pg_\w+|redis-cli|mongo\w*
                    |ldap\w+)\b[^\n|;]{0,200}?[ ]-h[ ]?
                      | \bsqlcmd\b[^\n|;]{0,200}?[ ]-S[ ]? | (?i:-ComputerName[ ]|/node:)["']?
                      | \b(?:compute[ ](?:ssh|instances[ ]\w+)|vagrant[ ]ssh)[ ] | [ ]/(?:v|dc):
                      | \bsmbclient\b[^\n|;]{0,200}?[ ]-L[ ]
                      | (?:^|[$\#>;`][ ]?)(?:ping|ssh|nslookup|telnet|traceroute)[ ]
                        (?:-\w[ ]\d+[ ])? )
                    (?P<HOSTNAME>[A-Za-z][\w.-]{1,100}+)(?<![.-])(?!@)""",
        confirm=_is_host,
        examples=(
            "psql -h «HOSTNAME:pgzeus» db; ping «HOSTNAME:orionte»",
            "mysql -h localhost; ssh keys",
        ),
    ),
)
