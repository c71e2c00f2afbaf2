"""Logins and hosts on command lines."""

import re

from ..rule import Match, Rule
from ..vocabulary import all_generic, is_common
from .accounts import USER, real_groups

_ARGUMENT = (
    r"""(?: (?P<quote>["'])(?P<PASSWORD>[^\n]{1,128}?)(?P=quote) """
    r"""| (?P<PASSWORD_2>[^\s"';]{1,128}+) )"""
)


def _is_host(match: Match) -> bool:
    name = match["HOSTNAME"]
    return not (all_generic(name) or is_common(name)) or re.search(r"[\d-]\d", name) is not None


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
        read=real_groups,
        examples=(
            "curl -s -u '«USERNAME:kim»:«PASSWORD:a#b»' x",
            "mysql -u«USERNAME:app» db",
            "sort -u list",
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
        read=real_groups,
        examples=(
            "mysql -p«PASSWORD:Fak3» db; sshpass -p '«PASSWORD:a b»' ssh",
            "net user «USERNAME:kim» «PASSWORD:Fak3!» /add",
            "mysql -p db; mkdir -p dir; tool --password $PASS",
        ),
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
        trigger=r"chpasswd|sudo -s|--stdin|-stdin",
        pattern=rf"""\b(?:echo|printf)[ ](?:-\w[ ])?["']?(?:(?P<USERNAME>{USER}):)?
                     (?P<PASSWORD>[^\n|]{{1,128}}?)["']?[ ]?\|[ ]?
                    (?:(?:sudo[ ])?(?:chpasswd|passwd[ ]--stdin)|sudo[ ]-S|docker[ ]login)""",
        read=real_groups,
        examples=("echo '«USERNAME:kim»:«PASSWORD:a b!»' | chpasswd; echo $PW | sudo -S id",),
    ),
    Rule(
        "account-argument",
        trigger=r"useradd|adduser|usermod|userdel|passwd |su - |chown |kinit"
        r"|net (?:user|local|group)",
        pattern=rf"""(?<![\w/.-])(?: (?:useradd|adduser|userdel|passwd|kinit)
                     (?:[ ]-[a-zA-Z]){{0,3}} | su[ ]-l? | chown(?:[ ]-R)?
                      | usermod[ ]-a?G[ ]\S{{1,64}}+
                      | (?i:net[ ]user|net[ ](?:local)?group[ ](?:"[^"\n]{{1,64}}"|\S{{1,64}}+)) )
                    [ ](?P<USERNAME>{USER})(?![\w/])""",
        confirm=lambda match: (
            not all_generic(match["USERNAME"]) and not is_common(match["USERNAME"])
        ),
        examples=(
            "useradd -m «USERNAME:nokafor»; su - «USERNAME:svc_erp»",
            "the passwd file; chown root",
        ),
    ),
    Rule(
        "host-argument",
        trigger=r" -[hs]|ping |ssh |nslookup |telnet |-computername|/node:| /v:|instances "
        r"|traceroute ",
        pattern=r"""(?: \b(?:mysql\w*|mariadb|psql|pg_\w+|redis-cli|mongo\w*
                    |ldap\w+)\b[^\n|;]{0,200}?[ ]-h[ ]?
                      | \bsqlcmd\b[^\n|;]{0,200}?[ ]-S[ ]? | (?i:-ComputerName[ ]|/node:)["']?
                      | \b(?:compute[ ](?:ssh|instances[ ]\w+)|vagrant[ ]ssh)[ ] | [ ]/v:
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
