"""Passwords, and both halves of a login, by the text around them."""

import re
from collections.abc import Iterator

from ..rule import Found, Match, Rule, after, before
from ..vocabulary import all_generic, is_common, is_generic, is_plain, is_public
from .accounts import STOCK_ACCOUNTS, USER, looks_chosen, real_groups

_BARE = r"""[^\s"'`]{0,127}[^\s"'`.,;:)]"""
_QUOTED_OR_BARE = rf"""(?: (?P<quote>["'`])(?P<PASSWORD>[^\n]{{1,128}}?)(?P=quote)
                       | [«„“‘][ \u00a0]?(?P<PASSWORD_3>[^\n«»„“”‘’]{{1,128}}?)[ \u00a0]?[»“”’]
    | (?P<PASSWORD_2>{_BARE}) )"""
_TO_PUNCTUATION = re.compile(r"(?m)[\w ]{1,80}+(?<! )(?=[,.;]\s|\.?\r?$)")
_IN_SENTENCE = re.compile(
    r"""(?i)\b(?: the | an? | is | are | was | be | not? | to | for | as | by | in | on | at
        | of | and | or | but | with | via | see | must | o | e | é | foi | não | por | pel[oa]
        | m[ií]nim\w+ | m[aá]xim\w+ | ch?aracter\w* | d[ií]git\w* | days | dias | para | com | em
        | n[ao] | ao | mas | que | ver | deve | \w{3,}(?:ed|[ai]d[oa]) )\b""",
    re.VERBOSE,
)


def is_pass_phrase(text: str) -> bool:
    """A few words that are no sentence, nor a password and a remark on it."""
    words = text.split()
    return (
        1 < len(words) < 7
        and all(word.isalnum() for word in words)
        and not (looks_chosen(words[0]) or all_generic(text) or _IN_SENTENCE.search(text))
    )


def _said_password(match: Match) -> Iterator[Found]:
    for start, end, *_ in real_groups(match):
        phrase = match["PASSWORD_2"] and _TO_PUNCTUATION.match(match.string, start)
        yield start, phrase.end() if phrase and is_pass_phrase(phrase[0]) else end, "PASSWORD"


def _password_in_prose(match: Match) -> bool:
    if match["quote"] or match["PASSWORD_3"]:
        return not re.match(
            r"\s(?:field|parameter|option|header|attribute|function|cookie)", after(match)
        )
    word = match["PASSWORD_2"]
    if "\n" in match[0] and not match["verb"] and not re.match(r"\.?[ \r]*(?:\n|\Z)", after(match)):
        return False  # The line has ended, and the next is another event or setting.
    if "\n" in match[0] and before(match, 1) in (":", "="):
        return False
    said = (
        match["verb"]
        and word.isalpha()
        and not is_generic(word)
        and not is_common(word, ("en", "pt"))
    )
    return looks_chosen(word) or bool(
        said and not re.search(r"(?:ed|ing|ly|ble|ive|[ai]d[oa]|ca|co|en)\Z", word)
    )


def _languages(match: Match) -> tuple[str, ...]:
    """Those whose ordinary words the list of plain ones lacks, if the match may be in one."""
    ours = re.search(r"(?i)(?:with|and|com|\be)\s+(?:\w+\s){0,2}(?:password|senha)\Z", match[0])
    return () if ours else ("es", "it", "fr", "de")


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
    stock = user.lower() in STOCK_ACCOUNTS
    return (
        stock
        or user == password
        or looks_chosen(password)
        or not (all_generic(user) or all_generic(password))
    )


def _is_distant_login(match: Match) -> bool:
    """Far from its verb, a pair could be an image and its tag, or a host and its port."""
    user, password = match["USERNAME"], match["PASSWORD"]
    tag = re.fullmatch(r"v?\d[\w.-]*", password) and not re.search(r"[A-Z]", password)
    chosen = looks_chosen(password) and not (tag or is_public(re.split(r"[\W_\d]", password)[0]))
    stock = user.lower() in STOCK_ACCOUNTS and not tag
    return _is_login_pair(match) and (chosen or stock or user == password)


def _listed_logins(match: Match) -> Iterator[Found]:
    pair = re.compile(rf"(?m)^[ \t*-]*+({USER})(?::|[ ]?/[ ]?)([^\s/]\S*)?[ \t\r]*$")
    for line in pair.finditer(match.string, *match.span("lines")):
        if line[2] or not is_plain(line[1]) or line[1] in STOCK_ACCOUNTS:
            yield *line.span(1), "USERNAME"
        if line[2]:
            yield *line.span(2), "PASSWORD"


def _is_login_before_host(match: Match) -> bool:
    user, password = match["USERNAME"], match["PASSWORD"] or match["PASSWORD_2"]
    address = (
        match["PASSWORD_2"]
        and re.fullmatch(r"[\w.+-]+", password)
        and "." in (match["HOSTNAME_2"] or "")
    )
    if address and (is_generic(user) or user == "mailto") and user not in STOCK_ACCOUNTS:
        return False
    # A package's coordinates end in a digest or a version.
    return not re.fullmatch(r"sha256|v?\d+\.\d+\.\d+[.-][A-Za-z].*", match["HOSTNAME_2"] or "")


def _nearby_password(match: Match) -> Iterator[Found]:
    """Further from its word, a password has to look like nothing else."""
    word = match["PASSWORD"].rstrip(".?")
    mixed = (
        re.search(r"[\d=]", word)
        and re.search(r"[a-z]{2}", word)
        and re.search(r"[A-Z!#$%*&^~]|@\d+\Z", word)
    )
    technical = is_public(re.split(r"[\W_]", word)[0]) or re.search(
        r"\.\w|(?i:sha|md|aes|base|utf)-?\d", word
    )
    if mixed and not technical and not is_generic(word):
        yield match.start("PASSWORD"), match.start("PASSWORD") + len(word), "PASSWORD"


RULES = (
    Rule(
        "password-in-prose",
        trigger=r"pass|senha|contrase|clave|kennwort|ordine|wachtwoord",
        pattern=rf"""(?i: (?<!/)\b(?:password|passphrase|passwd|senha|contraseña|clave|passwort
                     |kennwort
                        |mot[ ]de[ ]passe|parola[ ]d.ordine|wachtwoord)
                      (?:[ ](?:for|of|d[aeo])(?:[ ]\S{{1,40}}){{1,3}}?(?=[ ](?:is|was|é|era)\b))?
                      (?:[ ](?:padrão|temporária|provisória|inicial|atual|nova))?
                      (?P<verb>(?:[ ](?:is|was|of|to|é|era|foi|para|es|set|reset|changed|now|still
                        |alterada|redefinida|trocada|ficou|será|est|était|ist|war|lautete?|è|como
                        |remains|will|be|has
                        |been)){{1,4}}:?)? )
                    \s{{1,4}}{_QUOTED_OR_BARE}""",
        confirm=_password_in_prose,
        read=_said_password,
        examples=(
            'with password "«PASSWORD:blue door»"; a senha era «PASSWORD:Fak3#2024».',
            "the password for kim was reset to «PASSWORD:Wint3r!»",
            "a senha é «PASSWORD:jabuti roxo 31», e a senha era «PASSWORD:jabuti» até ontem no ERP",
            "The password policy is weak. The password is required. A senha é fraca.",
        ),
    ),
    Rule(
        "user-with-password",
        trigger=r"password|senha|contrase|mot de passe|passwort|kennwort",
        pattern=rf"""(?i:\b(?:user(?:name)?|account|as|usu[áa]rio|login|como|come|als|que))\s{{1,4}}["'`]?
                     (?P<USERNAME>{USER})["'`]?,?\s{{1,4}}
                    (?i:(?:with|and|co[mn]|e|y|avec|et|mit|und)\s{{1,4}}(?:(?:the|an?|l[ae]|dem)\s)?
                      (?:empty[ ]|blank[ ])?
                      (?:password|senha|contraseña|mot[ ]de[ ]passe|passwort|kennwort))\b""",
        confirm=lambda match: (
            match["USERNAME"] in STOCK_ACCOUNTS[:5]
            or not (is_plain(match["USERNAME"]) or is_common(match["USERNAME"], _languages(match)))
        ),
        read=real_groups,
        examples=("as user «USERNAME:oracle» with password", "the user name and password"),
    ),
    Rule(
        "login-pair",
        trigger=r"cred|log|sign|default|account|auth|padr|acesso|pass",
        pattern=rf"""(?i:\b(?:credentials?|credenciais|credencial|creds|log(?:ged)?[ ]?in|default
                     |sign(?:s|ed)?[ ]in|account|authenticated?|padrão|acesso|user/pass(?:word)?)
                    (?:[ ](?:with|using|as|com|are|were|is|of|found|used|são|eram)){{0,2}}):?[ ]\(?
                      (?P<quote>["'`])?
                    (?P<USERNAME>{USER})(?::|/|[ ]/[ ])(?P<PASSWORD>{_BARE})(?(quote)(?P=quote))
                      (?<!\.php)(?<!\.html)""",
        confirm=lambda match: (
            _is_login_pair(match)
            and (":" in match[0][-len(match["PASSWORD"]) - 2 :] or "/" not in match["PASSWORD"])
        ),
        read=real_groups,
        examples=(
            "default credentials («USERNAME:admin»:«PASSWORD:admin») work",
            "Login with «USERNAME:kim»/«PASSWORD:Fak3pw!» to start",
            "login with username/password; default read/write access; account enabled/disabled",
        ),
    ),
    Rule(
        "login-after-its-target",
        trigger=r"(?:with|using|as|com|usando|como)\s+\S+[:/]",
        pattern=rf"""(?i:\b(?:log(?:ged|ging|s)?[ ]?(?:in|on)(?:to)?|sign(?:ed|s)?[ ]in(?:to)?
                       |authenticat(?:e[ds]?|ion)|connect(?:ed|s)?|access(?:ed)?|autentic\w{{2,5}}
                       |acess\w{{1,4}}|log(?:ou|amos|ar)|entr(?:ou|amos|ar))
                     (?:[ ]\S{{1,200}}+){{1,7}}?\s(?:with|using|as|com|usando|como))\s{{1,4}}
                     (?P<quote>["'`])?(?P<USERNAME>(?>{USER}))
                     (?::|/(?![^\s/]{{0,127}}/))(?P<PASSWORD>{_BARE})(?(quote)(?P=quote))
                     (?<!\.php)(?<!\.html)""",
        confirm=_is_distant_login,
        read=real_groups,
        examples=(
            "We logged in to the Tomcat manager with «USERNAME:deploy»:«PASSWORD:Fak3-pass».",
            "Acessamos o painel com «USERNAME:admin»/«PASSWORD:admin»",
            "It connects to the daemon with redis:7.2-alpine, and logs in to it using SSL/TLSv1.2",
            "Access is granted with read/write rights; connect to it as db01:5432",
        ),
    ),
    Rule(
        "login-in-brackets",
        trigger=r"\] p\w+\[",
        pattern=rf"""\b(?:uid|user(?:name)?|login)\[(?P<USERNAME>{USER})\][ ]
                     p(?:wd?|ass(?:word)?)\[(?P<PASSWORD>[^\s\]]{{0,128}}+)\]""",
        examples=("uid[«USERNAME:kim»] pw[«PASSWORD:fake»] realm[], and user[password]",),
    ),
    Rule(
        "login-list",
        trigger=r"cred|login|account",
        pattern=r"""(?i:credentials?|credenciais|logins?
                    |accounts?)[^\n]{0,40}[:>][ \t\r]*+\n\s{0,8}+
                    (?P<lines>(?:[ \t*-]*+[\w.$-]++(?::|[ ]?/[ ]?)\S*+[ \t\r]*+(?:\n|\Z))++)""",
        read=_listed_logins,
        examples=(
            "Valid credentials:\n\n«USERNAME:kim»:«PASSWORD:kim»\n«USERNAME:ops»:«PASSWORD:s3:c»\n"
            "\nDone",
        ),
    ),
    Rule(
        "stock-login",
        trigger=r"(?:root|admin\w*|guest|postgres|sa|tomcat|oracle)[:/]",
        pattern=r"""(?<![^\s("'`])(?P<USERNAME>
                    (?i:root|admin(?:istra[dt]or)?|guest|postgres|sa|tomcat|oracle))
                    [:/](?P<PASSWORD>(?=[^\s/]*[A-Z!@\#$%*])[^\s/"'`:.]{5,64}+)(?![/:]|\.\w)
                      (?<![,;)])""",
        confirm=lambda match: looks_chosen(match["PASSWORD"]),
        read=real_groups,
        examples=(
            "as did «USERNAME:admin»/«PASSWORD:Fak3pw».",
            "admin/Login.php tomcat:9-jre11 root:wheel",
        ),
    ),
    Rule(
        "login-before-host",
        trigger=r":\S+@\w",
        pattern=rf"""(?<![^\s("'`=])(?:(?P<HOSTNAME>[\w.-]{{1,100}}+)/)?(?P<USERNAME>(?>{USER})):
                     (?!//)
                    (?: '(?P<PASSWORD>[^'\n]{{1,128}}+)' | (?P<PASSWORD_2>[^\s/'"<>,;|]{{1,128}}) )
                    @(?P<HOSTNAME_2>(?=[\d.]*[A-Za-z])[\w.-]{{0,100}}\w)?(?<![\s])(?=\d|(?<!@))""",
        confirm=_is_login_before_host,
        read=real_groups,
        examples=(
            "«HOSTNAME:zorvia»/«USERNAME:kim»:'«PASSWORD:a@ b»'@10.0.0.1 "
            "«USERNAME:ops»:«PASSWORD:Fak3!»@«HOSTNAME:orion»",
            "mailto:kim@acme.com Contact:kim1@acme.com nginx:1.25@sha256",
        ),
    ),
    Rule(
        "password-nearby",
        trigger=r"pass|senha|contrase|kennwort|pw|credenc|credential",
        pattern=r"""(?i:(?<![\w/])(?:passwords?|passphrase|senhas?|pwd?|credentials?
                    |credencia(?:l|is)))[,:]?
                    (?:[ ](?:base64|[^\W\d_]{1,20}+[,:]?|[-(]|\ufffc++)){0,8}?[ ]
                    [("'`]?(?P<PASSWORD>(?=[^\s\d]{0,63}[\d=])[^\s"'`(),;/=:\[\]<>|\\]{7,64}+
                      (?:={1,2}+(?!\S))?)(?<!\ufffc)(?![/=:(\[\\])""",
        read=_nearby_password,
        examples=(
            "the password that we sent to the vendor was then «PASSWORD:Fak3-2024x».",
            "the password is hashed with PBKDF2-SHA256 in OpenSSL3 since 2024-01-05",
        ),
    ),
)
