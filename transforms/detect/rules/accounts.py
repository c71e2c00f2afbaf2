"""Account names and passwords, by the text around them."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import BLANK, Found, Match, Rule, after, before, groups
from ..vocabulary import all_generic, is_common, is_generic, is_plain

USER = r"[^\W](?:[\w.$-]{0,62}[\w$])?"
_BARE = r"""[^\s"'`]{0,127}[^\s"'`.,;:)]"""
_QUOTED_OR_BARE = (
    rf"""(?: (?P<quote>["'`])(?P<PASSWORD>[^\n]{{1,128}}?)(?P=quote) | (?P<PASSWORD_2>{_BARE}) )"""
)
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
    r"(?i)authority|autoridade|builtin|service|apppool|nt|hk(?:ey_\w+|lm|cu|cr|u)|system32|syswow64|windows"
    r"|software|system|users|files|microsoft|currentversion|sysvol|netlogon"
)
_STOCK_ACCOUNTS = (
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


def _real(match: Match) -> Iterator[Found]:
    """The groups, less placeholders such as `<password>` and `$PASS`."""
    return (
        found for found in groups(match) if not is_placeholder(match.string[found[0] : found[1]])
    )


def _looks_chosen(word: str) -> bool:
    """Whether this cannot be the next word of a sentence."""
    if re.fullmatch(
        r"[\d.]{1,3}|[A-Za-z]+(?:[/-][A-Za-z]+)+|\(.*|\w+\(\)?|v?[\d.]+\.\d+|\w+://.*", word
    ):
        return False
    return not all_generic(word) and not word.isalpha()


def _user_in_prose(match: Match) -> bool:
    name = match["USERNAME"]
    if (
        match["quote"]
        or re.search(r"(?i)(?:as|como)\s+(?:the\s+)?\Z", before(match, 12))
        and name.islower()
        and name in _STOCK_ACCOUNTS
    ):
        return not re.search(r"\.(?:php|\w?html?|aspx?|jsp)\Z", name)
    if re.fullmatch(r"[A-Za-z]+(?:-[A-Za-z]+)+|[\d.]+", name):
        return bool(re.match(r"(?i)(?:svc|adm|srv|sa)-", name))
    if not name.isalpha():
        return not all_generic(name) or bool(re.search(r"[_\d]", name)) and not is_generic(name)
    if name in _STOCK_ACCOUNTS[:1]:
        return True
    return (
        name.islower()
        and len(name) > 2
        and not is_generic(name)
        and not is_common(name, ("en", "pt"))
        and not re.search(r"(?:ed|ing|ly|ble|ful|ive|ers?|[ai]d[oa]|ou|nte)s?\Z", name)
    )


def _password_in_prose(match: Match) -> bool:
    if match["quote"]:
        return not re.match(
            r"\s(?:field|parameter|option|header|attribute|function|cookie)", after(match)
        )
    word = match["PASSWORD_2"]
    said = (
        match["verb"]
        and word.isalpha()
        and not is_generic(word)
        and not is_common(word, ("en", "pt"))
    )
    return _looks_chosen(word) or bool(
        said and not re.search(r"(?:ed|ing|ly|ble|ive|[ai]d[oa]|ca|co|en)\Z", word)
    )


def _is_login_pair(match: Match) -> bool:
    user, password = match["USERNAME"], match["PASSWORD"]
    if re.fullmatch(r"(?i)user(?:name)?|login|usu[áa]rio", user) and re.match(
        r"(?i)pass|senha|pwd", password
    ):
        return False
    if (
        password.startswith(("/", "\\"))
        or re.fullmatch(r"[\d.:]+", user)
        or re.fullmatch(r"\d{1,3}", password)
    ):
        return False
    if re.fullmatch(r"(?i)https?|mailto|cpe|cvss|[a-z]", user):
        return False
    stock = user.lower() in _STOCK_ACCOUNTS
    return (
        stock
        or user == password
        or _looks_chosen(password)
        or not (all_generic(user) or all_generic(password))
    )


def _listed_logins(match: Match) -> Iterator[Found]:
    pair = re.compile(rf"(?m)^[ \t*-]*+({USER})(?::|[ ]?/[ ]?)([^\s/]\S*)?[ \t\r]*$")
    for line in pair.finditer(match.string, *match.span("lines")):
        if line[2] or not is_plain(line[1]) or line[1] in _STOCK_ACCOUNTS:
            yield *line.span(1), "USERNAME"
        if line[2]:
            yield *line.span(2), "PASSWORD"


def _is_windows_account(match: Match) -> bool:
    domain, user = match["HOSTNAME"], match["USERNAME"]
    if _BUILT_IN_DOMAINS.fullmatch(domain) or re.search(
        r"(?i)\.(?:exe|dll|sys|txt|log|ini|ps1|bat|php|xml|dat)\Z", user
    ):
        return False
    if re.match(r"x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|\d", user) or re.search(
        r"[A-Za-z]:\\[^\n:]*\Z", before(match, 120)
    ):
        return False
    # After a lower-case word, `\n`, `\r` and `\t` are far more often escapes.
    escape = user[0] in "nrt" and (
        len(user) < 3 or not domain.isupper() or is_generic(user[1:]) or user[1].isupper()
    )
    return not escape and (domain.isupper() or not all_generic(domain) or not all_generic(user))


def _windows_account(match: Match) -> Iterator[Found]:
    yield *match.span("HOSTNAME"), "HOSTNAME"
    if not re.match(
        r"(?i)(?:Domain|Enterprise|Schema) ", match.string[match.start("USERNAME") :][:12]
    ):
        yield *match.span("USERNAME"), "HOSTNAME" if match["USERNAME"].endswith("$") else "USERNAME"


RULES = (
    Rule(
        "user-in-auth-log",
        trigger=r"user|for \S+ from|sudo|\(to |by \S+\(uid|password changed|su for|/dev/",
        pattern=rf"""(?: \b(?:[Ii]nvalid|[Ii]llegal|authenticating|[Uu]nknown|for|from|of|session:|add|delete|new)[ ]user[ ]["']?(?P<USERNAME>{USER})
                           (?=["']?(?:[ ](?:from|by|\[|\d|to[ ]|not[ ]|port)|\(uid|\.?[ \r]*$))
                      | \b(?:password|publickey|none|keyboard-interactive(?:/pam)?|gssapi-with-mic|failures|session:[^\n]{{0,40}}?)[ ]for[ ](?P<USERNAME_2>{USER})(?=[ ]from[ ]|[ ]\[)
                      | \bsudo(?:\[\d+\])?:[ ]{{1,12}}(?P<USERNAME_3>{USER})[ ]:[ ]
                      | \bby[ ](?P<USERNAME_4>{USER})\(uid=
                      | \(to[ ](?P<USERNAME_5>{USER})\)[ ](?P<USERNAME_6>{USER})[ ]on
                      | \bsu[ ]for[ ](?P<USERNAME_7>{USER})[ ]by[ ](?P<USERNAME_8>{USER})
                      | \bpassword[ ]changed[ ]for[ ](?P<USERNAME_9>{USER})
                      | \bnew[ ](?:user|group):[ ]name=(?P<USERNAME_10>{USER})
                      | [+-][ ]/dev/\S{{1,12}}[ ](?P<USERNAME_11>{USER}):(?P<USERNAME_12>{USER}) )""",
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
        trigger=r"user|account|login|usu\S+ri|conta |(?:in|on|ado) (?:as|como) ",
        pattern=rf"""(?i: \b(?:user(?:[ ]?name)?|account|login|usu[áa]ri[oa]|conta)(?:[ ](?:named|called|is|was|de[ ]serviço))?
                      | \b(?:logg?(?:ed)?[ ]?(?:in|on)|signed[ ]in|authenticated|(?:logad|autenticad)[oa])[ ](?:as|como) )
                    \s{{1,4}}(?P<quote>["'`])?(?P<USERNAME>{USER})(?(quote)(?P=quote)|(?![\w(/\\@:=]))""",
        confirm=_user_in_prose,
        read=_real,
        examples=(
            "user «USERNAME:kokafor» and account '«USERNAME:backup»', a conta «USERNAME:svc_erp»",
            "the user interface, a user account, user-supplied data, account lockout, user enumerates",
        ),
    ),
    Rule(
        "user-in-home-path",
        trigger=r"[/\\](?:home|users|documents and settings|usu\S+rios|mail|crontabs)[/\\]",
        pattern=rf"""(?: (?i:\\(?:Users|Documents[ ]and[ ]Settings|Usu[áa]rios)\\{{1,4}})(?P<USERNAME>{USER}(?:(?:[ ][\w.]{{1,30}}){{1,3}}(?=\\))?)
                      | (?:(?<![\w.])|(?<=/export)|(?<=/usr)|(?<=/mnt/c))/(?:home|Users|var/(?:spool/)?mail|var/spool/cron/crontabs)/(?P<USERNAME_2>{USER}) )""",
        confirm=lambda match: (
            (name := (match["USERNAME"] or match["USERNAME_2"]).lower()).split()[0]
            not in _SHARED_PROFILES
            and not re.search(r"\.(?:php|html?|aspx?|jsp|js|css|ini|txt)\Z", name)
        ),
        examples=(
            r"C:\Users\«USERNAME:Kim Okafor»\Desktop and /home/«USERNAME:kim»/.ssh",
            r"C:\Users\Public\a.exe /api/home/list /home/index.php",
        ),
    ),
    Rule(
        "windows-account",
        trigger=r"\w\\\\?\w",
        pattern=rf"""(?<![\w\\/.%$:~{BLANK}-])(?P<HOSTNAME>[A-Za-z][\w.-]{{1,62}}+)\\\\?(?P<USERNAME>(?>{USER}))(?!\\+[A-Za-z]{{2}})""",
        confirm=_is_windows_account,
        read=_windows_account,
        examples=(
            r"as «HOSTNAME:ZORVIA»\«USERNAME:nokafor», «HOSTNAME:zorvia»\«USERNAME:k.lee»",
            r"NT AUTHORITY\SYSTEM HKLM\Software\Run C:\Program Files\App done\nNext line",
        ),
    ),
    Rule(
        "account-in-listing",
        trigger=r"\(id \d|:\d+:|::\S+:[0-9a-f]{16}|uid=\d+\(| - \S+ \[\d",
        pattern=rf"""(?<![\w.$-])(?: (?P<USERNAME>{USER})(?<!\$)(?=[ ]\(id[ ]\d{{4}}|:[x*!]?:\d{{4,}}:\d+:|:\d+:[0-9a-fA-F]{{32}}:|:\$\w+\$)
                      | (?P<HOSTNAME>[\w-]{{1,15}})(?=\$(?:[ ]\(id[ ]\d|:\d+:))
                      | (?P<USERNAME_2>{USER})::(?P<HOSTNAME_2>[\w.-]{{1,63}}+):(?P<HASH>[0-9a-fA-F]{{16}}:[0-9a-fA-F:]{{32,}}+)
                      | uid=\d{{4,}}\((?P<USERNAME_3>{USER})\)
                      | -[ ](?P<USERNAME_4>{USER})[ ]\[\d\d/\w{{3}}/\d{{4}}: )""",
        confirm=lambda match: (
            not (
                match["USERNAME"] and match["USERNAME"].istitle() and is_generic(match["USERNAME"])
            )
        ),
        examples=(
            "«USERNAME:kim»:x:1001:1001::/srv:/bin/sh",
            "- «USERNAME:kim» (id 1104)\n- «HOSTNAME:ORION»$ (id 1105)",
            '10.0.0.1 - «USERNAME:kim» [05/Jan/2024:10:00:01 +0000] "GET',
            "daemon:x:1:1::/usr/sbin",
        ),
    ),
    Rule(
        "password-in-prose",
        trigger=r"pass|senha|contrase",
        pattern=rf"""(?i: \b(?:password|passphrase|passwd|senha|contraseña)
                      (?:[ ](?:for|of|d[aeo])(?:[ ]\S{{1,40}}){{1,3}}?(?=[ ](?:is|was|é|era)\b))?
                      (?:[ ](?:padrão|temporária|provisória|inicial|atual|nova))?
                      (?P<verb>(?:[ ](?:is|was|of|to|é|era|foi|para|es|set|reset|changed|now|still|alterada|redefinida|trocada)){{1,4}}:?)? )
                    \s{{1,4}}{_QUOTED_OR_BARE}""",
        confirm=_password_in_prose,
        read=_real,
        examples=(
            'with password "«PASSWORD:blue door»"; a senha era «PASSWORD:Fak3#2024».',
            "the password for kim was reset to «PASSWORD:Wint3r!»",
            "The password policy is weak. The password is required. A senha é fraca.",
        ),
    ),
    Rule(
        "user-with-password",
        trigger=r"password|senha",
        pattern=rf"""(?i:\b(?:user(?:name)?|account|as|usu[áa]rio|login))\s{{1,4}}["'`]?(?P<USERNAME>{USER})["'`]?,?\s{{1,4}}
                    (?i:(?:with|and|com|e)\s{{1,4}}(?:(?:the|an?)\s)?(?:empty[ ]|blank[ ])?(?:password|senha))\b""",
        confirm=lambda match: (
            match["USERNAME"] in _STOCK_ACCOUNTS[:5] or not is_plain(match["USERNAME"])
        ),
        read=_real,
        examples=("as user «USERNAME:oracle» with password", "the user name and password"),
    ),
    Rule(
        "login-pair",
        trigger=r"cred|log|default|account|auth|padr|acesso|pass",
        pattern=rf"""(?i:\b(?:credentials?|credenciais|credencial|creds|log(?:ged)?[ ]?in|default|account|authenticated?|padrão|acesso|user/pass(?:word)?)
                    (?:[ ](?:with|using|as|com|are|were|is|of|found|used|são|eram)){{0,2}}):?[ ]\(?(?P<quote>["'`])?
                    (?P<USERNAME>{USER})(?::|/|[ ]/[ ])(?P<PASSWORD>{_BARE})(?(quote)(?P=quote))(?<!\.php)(?<!\.html)""",
        confirm=lambda match: (
            _is_login_pair(match)
            and (":" in match[0][-len(match["PASSWORD"]) - 2 :] or "/" not in match["PASSWORD"])
        ),
        read=_real,
        examples=(
            "default credentials («USERNAME:admin»:«PASSWORD:admin») work",
            "Login with «USERNAME:kim»/«PASSWORD:Fak3pw!» to start",
            "login with username/password; default read/write access; account enabled/disabled",
        ),
    ),
    Rule(
        "login-list",
        trigger=r"cred|login|account",
        pattern=r"""(?i:credentials?|credenciais|logins?|accounts?)[^\n]{0,40}[:>][ \t\r]*+\n\s{0,8}+
                    (?P<lines>(?:[ \t*-]*+[\w.$-]++(?::|[ ]?/[ ]?)\S*+[ \t\r]*+(?:\n|\Z))++)""",
        read=_listed_logins,
        examples=(
            "Valid credentials:\n\n«USERNAME:kim»:«PASSWORD:kim»\n«USERNAME:ops»:«PASSWORD:s3:c»\n\nDone",
        ),
    ),
    Rule(
        "login-option",
        trigger=r" -u ?\S| -l \S|--user|/user:",
        pattern=rf"""(?: \b(?:mysql\w*|mariadb|psql|pg_dump|curl|wget|smbclient|smbmap|rpcclient|sudo|crackmapexec|cme|nxc|netexec|evil-winrm
                          |mongo\w*|sqlcmd|ldapsearch|docker[ ]login|redis-cli|ftp|svn)\b[^\n|;]{{0,200}}?[ ]-[uU][ ]?
                      | \b(?:ssh|hydra|rlogin)\b[^\n|;]{{0,200}}?[ ]-l[ ] | [ ]--user(?:name)?[ =] | [ ]/user: )
                    ["']?(?:[\w.-]{{1,63}}\\)?(?P<USERNAME>{USER}(?:@[\w.-]{{1,100}}+)?)(?:[:%](?!//)(?P<PASSWORD>[^\s"']{{1,128}}+)|(?![\w:]))""",
        read=_real,
        examples=(
            "curl -s -u '«USERNAME:kim»:«PASSWORD:a#b»' x",
            "mysql -u«USERNAME:app» db",
            "sort -u list",
        ),
    ),
    Rule(
        "password-option",
        trigger=r" -[pwa] ?\S|-pass|/pass|securestring|identified by|net use|secret \d|password \d",
        pattern=rf"""(?: \b(?:mysql\w*|mariadb)\b[^\n|;]{{0,200}}?[ ]-p(?![ ])
                      | \b(?:sshpass|crackmapexec|cme|nxc|netexec|evil-winrm|hydra|smbmap|mongo\w*|docker[ ]login|az[ ]login|psexec)\b[^\n|;]{{0,200}}?[ ]-p[ ]?(?![a-z]+\b[ ]-)
                      | \bsqlcmd\b[^\n|;]{{0,200}}?[ ]-P[ ]? | \bldap\w+\b[^\n|;]{{0,200}}?[ ]-w[ ]? | \bredis-cli\b[^\n|;]{{0,200}}?[ ]-a[ ]
                      | [ ](?i:--?(?:\w+-)?pass(?:word|wd)?[ ](?!-)|/pass(?:word)?:) | (?i:ConvertTo-SecureString[ ](?:-String[ ])?(?!-))
                      | (?i:\bidentified[ ]by[ ](?=["'])) | (?i:\bnet[ ]user[ ](?P<USERNAME>{USER})[ ](?![/*]))
                      | \b(?:enable|username[ ]\S{{1,64}}(?:[ ]privilege[ ]\d+)?)[ ](?:secret|password)[ ]\d[ ] )
                    (?: (?P<quote>["'])(?P<PASSWORD>[^\n]{{1,128}}?)(?P=quote) | (?P<PASSWORD_2>[^\s"';]{{1,128}}+) )""",
        read=_real,
        examples=(
            "mysql -p«PASSWORD:Fak3» db; sshpass -p '«PASSWORD:a b»' ssh",
            "net user «USERNAME:kim» «PASSWORD:Fak3!» /add",
            "mysql -p db; mkdir -p dir; tool --password $PASS",
        ),
    ),
)
