"""Passwords that nothing announces, by how people make them up."""

import re

from ....schemas.spans import Evidence
from ..rule import Match, Rule, groups
from ..slots import judged
from ..vocabulary import is_generic, is_public

_MARK = re.compile(r"[!#^~*&]|\$(?!\Z)|@\d{2,}[!#$]*\Z|[a-z]\d*\$\Z")
# A method, an inner class, a short file name, an operator, an entity, a debugger's symbol.
_AT_PROMPT = re.compile(
    r"#(?:sh(?:ow?)?|conf\w*|copy|(?:un)?debug|ping|trace\w*|wr(?:ite)?|reload|clear|dir|more"
    r"|en(?:able|d)?|term\w*|telnet|ssh|exit|delete|erase|no|do|int\w*|get|set|diag\w*|exec\w*)\Z"
)
# How Java prints an object. A password of this shape ends in a year or in `123`.
_OBJECT = re.compile(r"[A-Z]\w*[a-z][A-Z]\w+@(?!(?:19|20)\d\d\Z|123)[\da-f]{3,8}")
_CODE = re.compile(
    r"\A\W|[A-Za-z]#[a-z]+[A-Z]|\$\d\Z|~\d|\*\*|&&|&(?:[lg]t|amp|quot|#\w+)\Z"
    r"|\A(?:[A-Z]+|ntdll|[a-z]+32)!"
)


def _is_worded_password(match: Match) -> bool:
    """`Issue#12` and `Java@17` have the shape too, but no year and no mark at their end."""
    if re.fullmatch(r"[A-Z]+\d+\$", match["PASSWORD"]):
        return False  # A machine's account.
    if _OBJECT.fullmatch(match["PASSWORD"]):
        return False
    usual = re.fullmatch(r"(?:19|20)\d\d|1234?", match["number"])
    if is_public(match["word"]):
        return bool(usual and match["end"])
    return bool(usual or match["end"] or not is_generic(match["word"]))


def _has_marks(match: Match) -> bool:
    """Words, a digit and a mark, as neither code nor an address has them."""
    marked = _MARK.search(match["PASSWORD"])
    return bool(marked) and judged(match.string, *match.span("PASSWORD"), _is_no_code)


def _is_no_code(text: str) -> bool:
    words = re.findall(r"[^\W\d_]{3,}", text) if not _OBJECT.fullmatch(text) else []
    if not (words and re.search(r"\d", text)) or _CODE.search(text):
        return False
    numbered = re.match(r"[A-Za-z]+#\d", text) and (is_generic(words[0]) or words[0].isupper())
    anchor = re.search(r"#[a-z]+\Z", text) and text.islower() and is_generic(words[-1])
    return not (numbered or anchor or _AT_PROMPT.search(text) or all(map(is_public, words)))


RULES = (
    Rule(
        "password-by-shape",
        trigger=r"[a-z\x80-\xff]{3}(?:[!@#$*&]\d\d|[._-]?\d+[!@#$*])",
        pattern=r"""(?<![^\s("'`:=/\[|])(?P<PASSWORD>(?P<word>[A-Z][^\W\d_]{3,24}+)
                    (?:[!@\#$*&]|[._-]?(?=\d{1,6}+[!@\#$]))(?P<number>\d{1,6}+)
                      (?P<end>[!@\#$]{0,3}+))
                    (?![^\s)"'`,;\]|<.]|\.\S)""",
        confirm=_is_worded_password,
        evidence=Evidence.SHAPE,
        examples=(
            "it uses «PASSWORD:Spring2031!!» or «PASSWORD:Zorvia@2031».",
            "Issue#12 on Windows10! Java@17 Object@1234abcd",
        ),
    ),
    Rule(
        "password-with-marks",
        trigger=r"\w[!#$^~*&@]",
        pattern=r"""(?<![^\s("'`|])(?:(?P<USERNAME>[a-z][\w.-]{2,31}+)(?:[ ]/[ ]|:))?
                    (?P<PASSWORD>(?=[^\s\d]{0,40}\d)(?=[^\sa-z]{0,40}[a-z])[\w!\#$@^&*~+-]{8,40}+)
                    (?![^\s)"'`,;.|]|\.\S)""",
        confirm=_has_marks,
        by_shape=True,
        read=lambda match: (
            found
            for found in groups(match)
            if found[2] == "PASSWORD" or not is_generic(match["USERNAME"])
        ),
        evidence=Evidence.SHAPE,
        examples=(
            "| kim | «PASSWORD:Blue!door13» | and «USERNAME:kzorvia» / «PASSWORD:f4ke#Roof».",
            "-id «USERNAME:k_okafor»:«PASSWORD:Fak3#word»",
            "Outer$1 Util#parseInt32 PROGRA~1 lodash@4 kernel32!Sleep issue#1234 kim@host12",
            "PKCS#11-based sw1#show Edge01#reload page2#summary Map&lt;a1",
        ),
    ),
)
