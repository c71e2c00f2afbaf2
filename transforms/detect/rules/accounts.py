"""Account names, by the text around them."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import BLANK, Found, Match, Rule, after, before, each, groups, unless
from ..vocabulary import (
    all_generic,
    is_generic,
    is_listed,
    is_plain,
    is_unheard_of,
)

USER = r"[^\W](?:[\w.$-]{0,62}[\w$])?"
_SHARED_PROFILES = (
    "public",
    "default",
    "all",
    "shared",
    "user",
    "username",
    "users",
    "guest",
    "me",
)
_BUILT_IN_DOMAINS = re.compile(
    r"(?i)authority|autoridade|builtin|service|apppool|nt|hk(?:ey_\w+|lm|cu|cr|u)|system32|syswow64"
    r"|windows"
    r"|root|software|system|users|files|microsoft|currentversion|sysvol|netlogon"
)
_AFTER_PATH = re.compile(
    r"\.[A-Za-z]\w{1,3}\s|[,;'\t]|\s[/-]\w|\s\s|\s(?:as|by|to|from|user|por|pel[oa]|como)\s"
)
# Not `:F` or `:(OI)`, which are rights.
_PASSWORD_AFTER_ACCOUNT = re.compile(
    r"""[:%](?![(/\\])([^\s"'`]{3,127}[^\s"'`.,;:)])(?![^\s"'`.,;)])"""
)
_DUMPED_KEY = re.compile(r"(?:\d*|[\da-f]{32}|(?:aes|des|rc4)[\w-]*):")
STOCK_INSTANCE = re.compile(r"(?i)sql\w*express|mssqlserver")
"""SQL Server's own names for an instance, which follows its host as an account does its domain."""
STOCK_ACCOUNTS = (
    "root",
    "admin",
    "administrator",
    "guest",
    "postgres",
    "sa",
    "tomcat",
    "oracle",
    "user",
    "test",
)


def real_groups(match: Match) -> Iterator[Found]:
    """The groups, less placeholders such as `<password>` and `$PASS`."""
    return unless(is_placeholder, match, groups(match))


def looks_chosen(word: str) -> bool:
    """Whether this cannot be the next word of a sentence."""
    if re.fullmatch(
        r"[\d.]{1,3}|[A-Za-z]+(?:[/-][A-Za-z]+)+|\(.*|\w+\(\)?|v?[\d.]+\.\d+|\w+://.*"
        r"|[a-z]+[.,;]\|.*|[a-z]+\W+|\*[a-z-]+\*",
        word,
    ):
        return False
    return not all_generic(word) and not word.isalpha()


def _is_foreign(match: Match) -> bool:
    """After a word of another language, the next may be an ordinary word of that language."""
    cued = re.match(r"(?i)usuario|cuenta|uten|benutzer|konto|compte|utilis|identif", match[0])
    word = match["USERNAME"]
    inflected = re.search(r"(?:[aiu]t[oai]|[ai]d[oa]s?|ée?s?|ante|ente|ale|iv[oa])\Z", word)
    # Italian borrows `account`.
    italian = before(match, 2).lower() in ("l'", "l’")
    return bool(cued or italian) and bool(inflected or is_listed(word, ("es", "it", "de", "fr")))


def _user_in_prose(match: Match) -> bool:
    name = match["USERNAME"]
    if "\n" in match[0] and not (match["quote"] or name[0].isalpha()):
        return False  # The next event's date.
    if match["quote"] or (
        re.search(r"(?i)(?:as|como)\s+(?:the\s+)?\Z", before(match, 12))
        and name.islower()
        and name in STOCK_ACCOUNTS
    ):
        return not re.search(r"\.(?:php|\w?html?|aspx?|jsp)\Z", name)
    if re.fullmatch(r"[A-Za-z]+(?:-[A-Za-z]+)+|[\d.]+", name):
        odd = (len(part) > 4 and is_unheard_of(part) for part in name.split("-"))
        return bool(re.match(r"(?i)(?:svc|adm|srv|sa)-", name)) or (
            name.islower() and any(odd) and not _is_foreign(match)
        )
    if not name.isalpha():
        if re.fullmatch(r"v\d+", name):
            return False
        return not all_generic(name) or (bool(re.search(r"[_\d]", name)) and not is_generic(name))
    if name in STOCK_ACCOUNTS[:1]:
        return True
    if name.islower() and re.match(r" (?:foi|está|was|has been) ", after(match)):
        return name.isascii() and not (is_generic(name) or is_listed(name, ("en", "pt")))
    return (
        (name.islower() or name.isupper())
        and len(name) > 2
        and is_unheard_of(name)
        and not is_listed(name, ("pt",) if not name.isascii() else ())
        and not _is_foreign(match)
    )


def _continues_path(match: Match) -> bool:
    """In `C:\\Zorvia App\\bin`, `App` ends a folder's name. But a sentence can follow a path."""
    path = re.search(r"[A-Za-z]:\\(?:[^\n:>\"|]*\\)?([^\n:>\"|\\]*)\Z", before(match, 120))
    if not path or _AFTER_PATH.search(path[1]) or len(path[1].split()) > 4:
        return False
    user = match["USERNAME"]
    return not (match["HOSTNAME"].isupper() and user.islower() and not all_generic(user))


def _is_windows_account(match: Match) -> bool:
    domain, user = match["HOSTNAME"], match["USERNAME"]
    if _BUILT_IN_DOMAINS.fullmatch(domain) or re.search(
        r"(?i)\.(?:exe|dll|sys|txt|log|ini|ps1|bat|php|xml|dat)\Z", user
    ):
        return False
    if re.match(r"x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|\d", user) or _continues_path(match):
        return False
    # After a lower-case word, `\n`, `\r` and `\t` are far more often escapes.
    escape = user[0] in "nrt" and (
        len(user) < 3 or not domain.isupper() or is_generic(user[1:]) or user[1].isupper()
    )
    return not escape and (domain.isupper() or not all_generic(domain) or not all_generic(user))


def _windows_account(match: Match) -> Iterator[Found]:
    yield *match.span("HOSTNAME"), "HOSTNAME"
    group = re.match(
        r"(?i)(?:Domain|Enterprise|Schema) ", match.string[match.start("USERNAME") :][:12]
    )
    if not (group or STOCK_INSTANCE.fullmatch(match["USERNAME"])):
        yield *match.span("USERNAME"), "HOSTNAME" if match["USERNAME"].endswith("$") else "USERNAME"
    secret = _PASSWORD_AFTER_ACCOUNT.match(match.string, match.end())
    if secret and not (is_placeholder(secret[1]) or _DUMPED_KEY.match(secret[1])):
        yield *secret.span(1), "PASSWORD"


RULES = (
    Rule(
        "user-in-auth-log",
        trigger=r"user|for \S+ from|sudo|\(to |by \S+\(uid|password changed|su for|/dev/|\]: \(",
        pattern=rf"""(?: \b(?:[Ii]nvalid|[Ii]llegal|authenticating|[Uu]nknown|for|from|of|session:
                     |add|delete|new)[ ]user[ ]["']?(?P<USERNAME>{USER})
                           (?=["']?(?:[ ](?:from|by|\[|\d|to[ ]|not[ ]|port)|\(uid|\.?[ \r]*$))
                      | \b(?:password|publickey|none|keyboard-interactive(?:/pam)?|gssapi-with-mic
                      |failures|session:[^\n]{{0,40}}?)[ ]for[ ](?P<USERNAME_2>{USER})
                        (?=[ ]from[ ]|[ ]\[)
                      | \bsudo(?:\[\d+\])?:[ ]{{1,12}}(?P<USERNAME_3>{USER})[ ]:[ ]
                      | \bby[ ](?P<USERNAME_4>{USER})\(uid=
                      | \(to[ ](?P<USERNAME_5>{USER})\)[ ](?P<USERNAME_6>{USER})[ ]on
                      | \bsu[ ]for[ ](?P<USERNAME_7>{USER})[ ]by[ ](?P<USERNAME_8>{USER})
                      | \bpassword[ ]changed[ ]for[ ](?P<USERNAME_9>{USER})
                      | \]:[ ]\((?P<USERNAME_13>{USER})\)[ ]
                        (?:CMD|MAIL|LIST|REPLACE|RELOAD|BEGIN|END)
                      | \b[Uu]ser(?:name[ ]\[|(?:name)?[ ][<(])(?P<USERNAME_14>(?!s\)){USER})[>\])]
                      | \bnew[ ](?:user|group):[ ]name=(?P<USERNAME_10>{USER})
                      | [+-][ ]/dev/\S{{1,12}}[ ](?P<USERNAME_11>{USER}):
                        (?P<USERNAME_12>{USER}) )""",
        confirm=lambda match: (
            not (
                match["USERNAME"]
                and is_plain(match["USERNAME"])
                and not re.search(r"\]: |sshd|nvalid", before(match, 200) + match[0])
            )
        ),
        examples=(
            "sshd[1]: Failed password for invalid user «USERNAME:test» from 10.0.0.1",
            "Accepted publickey for «USERNAME:kim» from 10.0.0.1",
            "sudo:   «USERNAME:kim» : TTY=pts/0",
            "improper validation of user input.",
        ),
    ),
    Rule(
        "user-in-prose",
        trigger=r"user|account|login|usu\S+ri|conta |cuenta|uten|benutzer|konto|compte|utilisateur"
        r"|identifiant|(?:in|on|ado) (?:as|como) ",
        pattern=rf"""(?i: \b(?:user(?:[ ]?name)?|account|login|usu[áa]ri[oa]|conta|cuenta
                     |uten(?:te|za)
                        |benutzer|konto|compte|utilisateur|identifiant)
                     (?:[ ](?:for|of|d[oa])[ ][\w-]{{2,30}}+(?=[ ](?:is|é)[ ]))?
                     (?:[ ](?:named|called|is|was|é|era
                       |de[ ](?:serviço|rede|servicio|soporte|service)))?
                      | \b(?:logg?(?:ed)?[ ]?(?:in|on)|signed[ ]in|authenticated
                      |(?:logad|autenticad)[oa])[ ](?:as|como)
                        (?:[ ](?:the[ ]|o[ ])?(?:user|usuário)(?=[ ][^\s]))? )
                    \s{{1,4}}(?P<quote>["'`])?(?P<USERNAME>{USER})
                      (?(quote)(?P=quote)|(?![\w(/\\@:=]))""",
        confirm=_user_in_prose,
        read=real_groups,
        examples=(
            "user «USERNAME:kokafor» and account '«USERNAME:backup»', a conta «USERNAME:svc_erp»",
            "the user interface, a user account, user-supplied data, account lockout, user "
            "enumerates",
            "l'account viene bloccato",
        ),
    ),
    Rule(
        "user-in-home-path",
        trigger=r"[/\\](?:home\d?|media|users|documents and settings|usu\S+rios|mail"
        r"|crontabs)[/\\]",
        pattern=rf"""(?: (?i:(?:\\|(?<=:)/)(?:Users|Documents[ ]and[ ]Settings
                     |Usu[áa]rios)[\\/]{{1,4}})
                       (?P<USERNAME>{USER}(?:(?:[ ][\w.]{{1,30}}){{1,3}}(?=[\\/]))?)
                      | (?:(?<![\w.])|(?<=/export)|(?<=/usr)|(?<=/var)|(?<=/run)|(?<=/mnt/c))/
                        (?:home\d?|Users|media(?=/[a-z]\w+/)|var/(?:spool/)?mail
                          |var/spool/cron/crontabs)/(?P<USERNAME_2>{USER}) )""",
        confirm=lambda match: (
            (name := (match["USERNAME"] or match["USERNAME_2"]).lower()).split()[0]
            not in _SHARED_PROFILES
            and not re.search(r"\.(?:php|html?|aspx?|jsp|js|css|ini|txt)\Z", name)
            and ("media/" not in match[0] or is_unheard_of(name))
        ),
        examples=(
            r"C:\Users\«USERNAME:Kim Okafor»\Desktop and /home/«USERNAME:kim»/.ssh",
            r"C:\Users\Public\a.exe /api/home/list /home/index.php",
        ),
    ),
    Rule(
        "windows-account",
        trigger=r"\w\\\\?\w",
        pattern=rf"""(?<![\w\\/.%$:~{BLANK}-])(?P<HOSTNAME>[A-Za-z][\w.-]{{1,62}}+)\\\\?
                     (?P<USERNAME>(?>{USER}))(?!\\+[A-Za-z]{{2}})""",
        confirm=_is_windows_account,
        read=_windows_account,
        examples=(
            r"as «HOSTNAME:ZORVIA»\«USERNAME:nokafor», «HOSTNAME:zorvia»\«USERNAME:k.lee»",
            r"C:\a.exe ran as «HOSTNAME:ZORVIA»\«USERNAME:kim»:«PASSWORD:fake1» (Pwn3d!)",
            r"icacls D:\Files /grant «HOSTNAME:ZORVIA»\«USERNAME:kim»:(OI)F",
            r"NT AUTHORITY\SYSTEM HKLM\Software\Run C:\Program Files\App done\nNext line",
        ),
    ),
    Rule(
        "account-in-listing",
        trigger=r"\(id \d|:\d+:|:[${]|::\S+:[0-9a-f]{16}|uid=\d+\(| - \S+ \[\d"
        r"|(?:direct|none|parent)/| pts/\d| tty\d",
        pattern=rf"""(?<![\w.$-])(?: (?P<USERNAME>{USER})(?<!\$)
                     (?=[ ]\(id[ ]\d{{4}}|:[x*!]?:\d{{4,}}:\d+:|:\d+:[0-9a-fA-F]{{32}}:
                       |:\$\w+\$|:\{{[A-Z\d-]+\}})
                      | (?P<HOSTNAME>[\w-]{{1,15}})(?=\$(?:[ ]\(id[ ]\d|:\d+:))
                      | (?P<USERNAME_2>{USER})::(?P<HOSTNAME_2>[\w.-]{{1,63}}+):
                        (?P<HASH>[0-9a-fA-F]{{16}}:[0-9a-fA-F:]{{32,}}+)
                      | uid=\d{{4,}}\((?P<USERNAME_3>{USER})\)
                      | (?P<USERNAME_6>{USER})[ ]{{1,12}}(?:pts/\d|tty\d)
                      | (?P<USERNAME_5>{USER})[ ](?:HIER_[A-Z]+|DIRECT|[A-Z]+_PARENT)/
                      | -[ ](?P<USERNAME_4>{USER})[ ]\[\d\d/\w{{3}}/\d{{4}}: )""",
        confirm=lambda match: (
            not (
                match["USERNAME"] and match["USERNAME"].istitle() and is_generic(match["USERNAME"])
            )
            and not re.fullmatch(r"\d*|on|at|from|is|tty", match["USERNAME_6"] or "-")
        ),
        examples=(
            "«USERNAME:kim»:x:1001:1001::/srv:/bin/sh",
            "- «USERNAME:kim» (id 1104)\n- «HOSTNAME:ORION»$ (id 1105)",
            '10.0.0.1 - «USERNAME:kim» [05/Jan/2024:10:00:01 +0000] "GET',
            "daemon:x:1:1::/usr/sbin",
        ),
    ),
    Rule(
        "service-account",
        trigger=r"(?:svc|adm)[._-]|~[a-z]|allowusers|denyusers|jdbc:oracle|sqlplus|[ei][xm]pdp"
        r"|rman ",
        pattern=rf"""(?<![\w./\\-])(?P<USERNAME>(?i:svc[._-]|adm[._])
                     (?!(?:name|id|type|port)\b)[A-Za-z][\w-]{{1,40}}+)(?![.(/]\w)
                    | (?<![^\s"'=:/])~(?P<USERNAME_2>[a-z][\w.-]{{2,31}}+)(?=/)
                    | \b(?:Allow|Deny)Users[ ](?P<users>[\w. -]{{1,200}}+)
                    | \b(?:jdbc:oracle:\w{{3,4}}:|(?:sqlplus|expdp|impdp|rman)[ ](?:-\w[ ])?)
                      (?P<USERNAME_3>{USER})/(?P<PASSWORD>[^\s@]{{1,128}}+)@""",
        read=lambda match: (
            each(USER, match, "users", "USERNAME") if match["users"] else groups(match)
        ),
        examples=(
            "«USERNAME:svc_backup» read ~«USERNAME:kim»/.ssh; AllowUsers «USERNAME:ana» "
            "«USERNAME:lee»",
            "jdbc:oracle:thin:«USERNAME:hr»/«PASSWORD:Fak3»@orion",
        ),
    ),
)
