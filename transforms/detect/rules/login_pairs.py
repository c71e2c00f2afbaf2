"""An account and its password side by side, as code, protocols and cracking tools write them."""

import re
from collections.abc import Iterator

from ..labels import is_placeholder
from ..rule import Found, Match, Rule, unless
from ..vocabulary import all_generic, is_common, is_plain
from .accounts import STOCK_ACCOUNTS, USER, looks_chosen, real_groups

_PLAIN = r"""[^\s"'`:]{3,127}[^\s"'`.,;:)]"""
_STRING = re.compile(r"""(["'])([^\n]*?)\1""")


def _arguments(match: Match) -> Iterator[Found]:
    kinds = ("HOSTNAME",) * bool(match["host_first"]) + ("USERNAME", "PASSWORD")
    strings = _STRING.finditer(match.string, *match.span("strings"))
    for kind, string in zip(kinds, strings, strict=False):
        value = string[2]
        stock = re.fullmatch(r"(?i)localhost|\d*\.[\d.]*|user(?:name)?|pass(?:word)?|host", value)
        # An address or a Windows account has a rule of its own.
        whole = kind == "PASSWORD" or re.fullmatch(USER, value)
        if whole and not (stock or is_placeholder(value)):
            yield *string.span(2), kind


def _is_word_for_password(match: Match) -> bool:
    user, word = match["user"], match["PASSWORD"]
    if user.lower() == word.lower():
        return True
    ordinary = is_plain(word) or re.search(r"(?:ed|ing|ly|[ai]d[oa])\Z", word)
    return not ordinary and (user in STOCK_ACCOUNTS or not is_plain(user)) and not is_common(word)


def _is_cracked(match: Match) -> bool:
    word = match["PASSWORD"]
    hash_port_or_file = r"[\da-fA-F]{16,}|\d{1,5}(?:[>\]}].*|;\w+=.*)?|~.*|.*\.\w{2,4}|.*/.*"
    return not re.fullmatch(hash_port_or_file, word)


def _is_johns_line(match: Match) -> bool:
    password, user = match["PASSWORD"], match["USERNAME"]
    if user[0].isdigit() or password.endswith(":"):
        return False
    return looks_chosen(password) and (user in STOCK_ACCOUNTS or not all_generic(user))


RULES = (
    Rule(
        "login-as-arguments",
        trigger=r"""(?:connect|mysqli|credentials?|auth\w*|login)(?: ?= ?)?\( ?["']""",
        pattern=r"""(?: (?P<host_first>mysqli?_p?connect|new[ ]mysqli)
                      | Credentials?|Auth(?:entication(?:Token)?)?|\bauth[ ]?=[ ]?|\.login )
                    \([ ]?(?P<strings>(?:(?:"[^"\n]{0,128}+"|'[^'\n]{0,128}+')[ ]?,?[ ]?){2,4})""",
        read=_arguments,
        examples=(
            'mysqli_connect("«HOSTNAME:orion»", "«USERNAME:shop»", "«PASSWORD:fake»", "db")',
            "get(url, auth=('«USERNAME:kim»', '«PASSWORD:a b»')); ftp.login('user', 'password')",
        ),
    ),
    Rule(
        "word-after-account",
        trigger=r"password [a-z]|senha [a-z]",
        # Once an account is named, a plain word after `password` is the password.
        pattern=rf"""(?i:\b(?:user(?:name)?|account|usu[áa]rio|login))[ ](?P<user>(?>{USER}))
                     (?:,|,?[ ](?:and|with|e|com))[ ](?:(?:the|a)[ ])?(?:password|senha)[ ]
                     (?P<PASSWORD>[^\W\d_]{{3,40}}+)(?![^\s.,;)]|\.\w)""",
        confirm=_is_word_for_password,
        examples=(
            "user kokafor and password «PASSWORD:jabuti», account cisco with the password "
            "«PASSWORD:cisco».",
            "user kokafor with password expired; the user name and password combination",
        ),
    ),
    Rule(
        "password-before-its-word",
        trigger=r"as (?:the |a |its |their )?pass|como senha",
        pattern=rf"""(?<!\S)["'`]?(?P<PASSWORD>{_PLAIN})["'`]?
                     [ ](?:as[ ](?:(?:the|a|its|their)[ ])?password|como[ ]senha)\b(?![ ]hash)""",
        confirm=lambda match: looks_chosen(match["PASSWORD"]),
        read=real_groups,
        examples=("use «PASSWORD:Fake24» as the password, not the name as a password",),
    ),
    Rule(
        "pgpass",
        trigger=r":[\d*]+:\S+:\S+:",
        pattern=rf"""^(?:(?P<HOSTNAME>[A-Za-z][\w.-]{{1,100}}+)|[\d.]{{7,15}}|\*):
                     (?:(?P<PORT>[56]43\d)|\*):
                     (?:\w{{1,63}}+|\*):(?P<USERNAME>(?>{USER})):(?P<PASSWORD>\S{{1,128}}+)\r?$""",
        read=lambda match: unless(lambda text: text == "localhost", match, real_groups(match)),
        examples=("«HOSTNAME:orion»:«PORT:5432»:*:«USERNAME:kim»:«PASSWORD:fake»",),
    ),
    Rule(
        "login-in-protocol",
        trigger=r"login \S+ \S|auth \S",
        # IMAP and Redis.
        pattern=rf"""^(?:C:[ ])?(?: [A-Za-z.]{{0,4}}\d{{0,5}}[ ]LOGIN[ ]"?(?P<USERNAME>{USER})
                         (?:@[\w.-]{{1,100}}+)?"?[ ]"?(?P<PASSWORD>[^\s"]{{1,128}}+)"?
                       | (?:\S{{1,100}}>[ ])?AUTH[ ](?![A-Z\d-]++\s*$)(?P<PASSWORD_2>\S{{4,128}}+) )
                     \r?$""",
        confirm=lambda match: not all_generic(match["PASSWORD"] or match["PASSWORD_2"]),
        read=real_groups,
        examples=(
            "a1 LOGIN «USERNAME:kim» «PASSWORD:fake1»\nAUTH «PASSWORD:fake2»\nAUTH CRAM-MD5",
            "AUTH failed",
        ),
    ),
    Rule(
        "password-after-address",
        trigger=r"\.[a-z]+:\S",
        pattern=rf"""@[\w-]{{1,63}}+(?:\.[A-Za-z][\w-]{{0,62}}+){{1,6}}+:(?P<PASSWORD>{_PLAIN})
                     (?![^\s"'`.,;)])""",
        confirm=lambda match: _is_cracked(match) and looks_chosen(match["PASSWORD"]),
        read=real_groups,
        examples=(
            "kim@zorvia.example:«PASSWORD:Fake24» was leaked",
            "git@zorvia.example:ops/app.git kim@zorvia.example:2222 kim@zorvia.example:backup.tar",
            "<sip:kim@zorvia.example:5060> sip:kim@zorvia.example:5061;transport=tls",
        ),
    ),
    Rule(
        "password-after-hash",
        trigger=r"[0-9a-f]{32}:\S|\$[\w./]{20,}:\S",
        # As hashcat prints what it has cracked.
        pattern=rf"""(?:(?<![^\W_])[0-9A-Fa-f]{{32,}}+|\$[\w./]{{20,100}}+):
                     (?P<PASSWORD>{_PLAIN})[ \r]*+$""",
        confirm=_is_cracked,
        read=real_groups,
        examples=(f"{'0a1b' * 8}:«PASSWORD:fake»\n{'0a1b' * 8}:{'2c3d' * 8}\n{'0a1b' * 8}:a.exe",),
    ),
    Rule(
        "cracked-by-john",
        trigger=r"(?m)^\S+ +\(\S+\) *\r?$",
        # It pads the password to 16 characters.
        pattern=rf"""^(?=[^\n]{{16}}[ ]\()(?P<PASSWORD>\S{{4,15}}+)[ ]{{2,13}}
                     \((?P<USERNAME>{USER})\)[ \r]*+$""",
        confirm=_is_johns_line,
        examples=("«PASSWORD:Fake24»           («USERNAME:kokafor»)\nStatus           (enabled)",),
    ),
    Rule(
        "one-time-code",
        trigger=r"otp|pin |code |digo ",
        pattern=r"""(?: \b(?:T?OTP|PIN) | (?i:\b(?:verification|security|one-time|2fa|mfa)[ ]code
                      | \bcódigo[ ]de[ ](?:verificação|segurança|acesso)) )
                    (?:[ ](?:is|was|é|era))?:?[ ](?P<PASSWORD>\d{4,8})(?![\w-]|[.,]\d)""",
        examples=("the verification code is «PASSWORD:004711», PIN «PASSWORD:0815». Code 4040",),
    ),
)
