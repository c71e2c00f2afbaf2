"""Guesses what a line's end stands for: a line break, a space, or nothing at all."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from .fragments import Fragment

WRAP_MARK = re.compile(r",\Z|[, ]{0,2}[↪→]")
"""How LaTeX marks a wrapped line, which is left as it is because the detector knows the mark."""

_NARROWEST = 15  # Text of fewer line heights in width is a list, whose lines do not wrap.
_NEARLY = 0.85
_LIKE_LINES = 200
_ALIKE = 6  # Lines that start with this many equal characters are the entries of a list.
# A header, an assignment, a prompt, a list item, a log tag or a PEM boundary starts a new line.
_OWN_LINE = re.compile(
    r"[A-Za-z$][\w-]*(?: \w+){0,2} *[:=] |[A-Z][A-Z_]+=[^=\s]|[$#>*•–-] |\d+[.)] |\[\S*\] |-----"
)
_BREAKS_AFTER = re.compile(r"(?:\w[-\\@]|\S[/?]|:\w+::?)\Z")
_PLAIN_WORD = re.compile(r"""[("']*[^\W\d_]+[)"'.,:;!?]*|\W+""")
_OPTION = re.compile(r"-[A-Za-z]|--[a-z][\w-]*(?:=.*)?")
_IPV6 = re.compile(r"(?i)(?:[0-9a-f]{1,4}::?){2,}[0-9a-f]{1,4}(?:/\d+)?\W?")
_ADDRESS = re.compile(r"(?:\d+\.){3}\d+(?:[:/]\d+)?\W?")
_COLUMN = re.compile(r"[^\s.!?:]  +\S|\S \| \S")
_TAIL = re.compile(r"\S[\w.@+/=&?%-]\Z")
_HEAD = re.compile(r"[\w.@+/%\\-]*[\w+/]=*")
_HEX_GROUPS = re.compile(r"(?i)(?:[0-9a-f]{1,4}::?){3,}[0-9a-f]{1,4}(?:/\d+)?")
_DIGEST = re.compile(r"(?i)(?:[0-9a-f]{8}){4,}|[0-9a-f-]{36}")
_RANDOM = re.compile(r"\d[A-Za-z]\w{4,}\Z")
_NO_WORD = re.compile(r"\d{5,}|[a-z]*[^\W\daeiouy]{5}[a-z]*")
_IN_URL = re.compile(r"(?![A-Z])[\w.%~-]*[/?=&]|[a-z.-]*\.[a-z]")
_HEADING = re.compile(r"\d+(?:\.\d+)+ [A-Z]")
_PUBLIC_ID = re.compile(r"[A-Z]{2,}\d{0,2}-[A-Z\d]")
_ADDRESS_START = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){0,2}\.?\Z")
_WHOLE = re.compile(
    r"(?:(?:\d+\.){3}\d+|\w\.(?:com|net|org|edu|gov|io|local|internal|example|invalid)"
    r"|\w\.(?:com?|net|org|gov)\.[a-z]{2})\Z"
)
_COUNTRY = re.compile(r"@[\w.-]+\.[a-z]{2,3}\Z")
# Where an address is expected, a word that announces nothing is its start.
_MAIL_START = re.compile(
    r"(?:[:<] ?|\b(?i:to|at|from|contact|e?-?mail|para|contato) )"
    r"(?!(?:to|at|us|me|the|user|contact|e?mail|address|account|em|para)\Z)[a-z]+\Z"
)
_INITIALS = re.compile(r"\W*(?:\w\.)+")
_FIGURE = re.compile(r"\W*(?:\d{1,6}|\d+(?:[-/.:,T]\d+)+Z?)%?")
_WORD = re.compile(r"\W*(?:[^\W\d_][^\W\dA-Z_]*|[A-Z]{2,5})(?:-[^\W\d_]+)*")


class Margins:
    """How far the lines of a page reach, by where they start."""

    def __init__(self, lines: Iterable[Fragment]) -> None:
        self._lines = sorted(lines)
        self._lefts = [line.left for line in self._lines]

    def right_of(self, line: Fragment) -> float:
        reach = 5 * line.height
        at = bisect_left(self._lefts, line.left)
        first = max(bisect_left(self._lefts, line.left - reach), at - _LIKE_LINES)
        last = min(bisect_right(self._lefts, line.left + reach), at + _LIKE_LINES)
        rights = sorted(other.right for other in self._lines[first:last]) or [line.right]
        # A few lines may run over the margin.
        return rights[-1 - min(len(rights) // 8, 3)]


def in_text(line: Fragment, following: Fragment, margin: float, widest: float) -> str:
    """`widest` is how far the lines around it reach, which for code may be short of the margin."""
    if (
        margin - line.left < _NARROWEST * line.height
        or _OWN_LINE.match(following.text)
        or line.text.endswith("-----")
        or line.text[:_ALIKE] == following.text[:_ALIKE]
        or _are_rows(line.text, following.text)
    ):
        return "\n"
    if widest - line.left > (margin - line.left) * _NEARLY:
        margin = min(margin, widest)
    room = margin - line.right
    word = following.text.partition(" ")[0]
    if room > (len(word) + 2) * following.pitch * 1.15:
        return "\n"
    # Only monospaced text is cut in the middle of a word when the line is full.
    even = abs(line.pitch - following.pitch) < line.pitch / 500
    return _joint(line, following, room < line.pitch * 1.2 and (even or " " not in line.text))


def _are_rows(first: str, second: str) -> bool:
    """Whether they belong to a table that is drawn with spaces or bars."""
    return bool(_COLUMN.search(first) and _COLUMN.search(second))


def is_cut(line: Fragment, following: Fragment) -> bool:
    """Whether the words at a break look like the halves of one value, wherever the margin is."""
    tail, head = line.text.rpartition(" ")[2], following.text.partition(" ")[0]
    head = head.rstrip(")>]\"'.,;")
    if ":" in tail and _HEX_GROUPS.fullmatch(tail + head):
        return ":" in (tail[-1], head[:1]) and not _FIGURE.fullmatch(tail.rstrip(":"))
    if not (head and _TAIL.search(tail)) or "://" in head or _are_listed(tail, head):
        return False
    if "://" in tail and not _FIGURE.fullmatch(head):
        return tail.endswith(("//", "=", "&", "%")) or bool(_IN_URL.match(head))
    if not _HEAD.fullmatch(head) or _HEADING.match(following.text):
        return False
    if (start := _ADDRESS_START.search(tail)) and head[0] in ".0123456789":
        return bool(_ADDRESS.fullmatch(start[0] + head))
    if head[0] in ".@_" or tail[-1] in "_+":
        return True
    if _WHOLE.search(tail) or ("@" in tail and "@" in head):
        return False
    if "@" in head and _MAIL_START.search(line.text):
        return True
    if _COUNTRY.search(tail):
        return "." in head or (tail.endswith(".co") and head == "m")
    if "@" in tail or (tail[-1] == "." and "." in tail[:-1] + head):
        return not (head.istitle() or _INITIALS.fullmatch(tail) or _FIGURE.fullmatch(head))
    return tail[-1] == "-" or _are_opaque(tail, head)


def _are_opaque(tail: str, head: str) -> bool:
    """Whether they look like the halves of a key, and not like words, figures or a list of ids."""
    if tail[-1] == "." or tail[:3] == head[:3] or _PUBLIC_ID.match(head):
        return False
    if _DIGEST.fullmatch(tail) and _DIGEST.fullmatch(head):
        return False
    if _RANDOM.search(tail) and _NO_WORD.fullmatch(head):
        return True
    return not any(_FIGURE.fullmatch(word) or _WORD.fullmatch(word) for word in (tail, head))


def in_cell(line: Fragment, following: Fragment, widest: float) -> str:
    return _joint(line, following, widest - line.right < line.pitch * 2 and " " not in line.text)


def _joint(line: Fragment, following: Fragment, full: bool) -> str:
    tail, head = line.text.rpartition(" ")[2], following.text.partition(" ")[0]
    if _OPTION.fullmatch(head):
        return " "
    if _BREAKS_AFTER.search(tail) or (tail[-1:] == ":" and _is_ipv6(tail + head)):
        return ""
    if (
        not full
        or tail.endswith((",", ";"))
        or head.startswith(tuple("(«“„"))
        or _are_listed(tail, head)
    ):
        return " "
    if not _PLAIN_WORD.fullmatch(head):
        return ""
    # What is left of a long value can look like a word, but seldom starts a sentence.
    rest = head == following.text or (tail == line.text and len(head) < 3)
    rest = rest and not (head.istitle() and len(head) > 4)
    return "" if rest and not _PLAIN_WORD.fullmatch(tail) else " "


def _is_ipv6(text: str) -> bool:
    return bool(_IPV6.fullmatch(text)) and ("::" in text or text.count(":") > 4)


def _are_listed(first: str, second: str) -> bool:
    """Whether they are two addresses or two hosts of one domain, and so not one wrapped value."""
    if _ADDRESS.fullmatch(first) and _ADDRESS.fullmatch(second):
        return True
    return "." in first and first.rpartition(".")[1:] == second.rpartition(".")[1:]
