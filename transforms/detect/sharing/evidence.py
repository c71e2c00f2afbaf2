"""Reads from the words around an outside value whether it is an attacker's or a user's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....schemas import cues
from ....schemas.spans import Span
from .notes import FAILED, FILE_HASH, HOSTILE, PRIVATE, SENDER, SIGNED_IN

_DEFANGED = re.compile(r"(?i)[\[({](?:[.@:]|dot|at)[\])}]|hxxp")
# What a URL, a path or a name holds is not said of it.
_NOT_WORDS = re.compile(r"(?<![^\s\"'=(<\[])(?:\w+://|/)[^\s\"']*|[\w-]++(?:[.@][\w-]++)+")
_QUERY = re.compile(r"[^\s\"']*[/?&][^\s\"']*\Z")
_DOWNPLAYED = re.compile(r"(?i)anti[ -]?\w+|\w+[ -]resistant|\b(?:no|not(?: an?| the)?|non)[ -]\w+")
_FORGED = re.compile(r"(?i)\b(?:spf|dkim|dmarc|compauth)=(?:soft)?fail")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,3}(?![\w.@-])|\w[\\/]\w")
_SENTENCE_END = re.compile(r"(?<=[^\s.])[.!?] +(?=[A-Z])|\n[ \t]*\r?\n")
_ITEM = re.compile(r"\s*(?:[-*•|]|\d+[.)])?\s*(?:[^\W\d][\w /-]{0,30}[:=|]\s*)?\W*")
_LABELLED = re.compile(r"\s*\"?[^\W\d][\w /-]{0,40}\"?[ \t]*[:=][ \t]*\"?")
# As tools that dump and pass credentials write them.
_BEFORE_A_CREDENTIAL = re.compile(
    r"""(?: [/-](?i:ntlm|nthash|pw-nt-hash|rc4|des|hashes)[ :=]+ | \s-H\s+
          | (?i:aes(?:128|256|key))[\w-]{0,20}[ :=]+ | (?P<account>[\w$]{1,64})[:%] )["']?:?\Z""",
    re.VERBOSE,
)
_WRAPPED = re.compile(r"[a-z,] ?\r?\n\Z")
_NEAR = 48
_AROUND = 1500


class Place(NamedTuple):
    """A value with what stands around it, in a text or in a record."""

    type: str
    label: str
    """Its field's name, or the words just before it."""
    words: str
    """Those of its whole sentence or record."""
    has_account: bool = False
    has_inside_address: bool = False
    has_file: bool = False
    defanged: bool = False
    listed: bool = False
    """It stands alone, as in a list of indicators."""


def plain_words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", _NOT_WORDS.sub(" ", text))
    return " forged " * bool(_FORGED.search(text)) + _DOWNPLAYED.sub(" ", spaced).lower()


def has_file_name(text: str) -> bool:
    return _FILE_NAME.search(text) is not None


def says(what: str, words: str) -> bool:
    return cues.sharing(what).search(words) is not None


def _ends_in(what: str, label: str) -> bool:
    return says(what, " ".join(re.findall(r"[^\W_]+", label)[-3:]))


def notes_for(place: Place) -> Iterator[str]:
    kind, label, words = place[:3]
    if kind == "HASH":
        yield from _of_hash(place)
        return
    if kind in ("IP_ADDRESS", "EMAIL_ADDRESS") and _ends_in("private", label):
        yield PRIVATE
        return
    hostile = place.defanged or says("hostile", words) or says("hostile", label)
    if kind == "EMAIL_ADDRESS":
        # The victims and the reporter of an attack are named beside it too.
        sent = _ends_in("sender", label) and not _ends_in("recipient", label)
        yield from [SENDER] * sent
        named = sent or _ends_in("hostile", label) or place.listed or place.defanged
        hostile = hostile and named and not _ends_in("recipient", label)
    if hostile:
        yield HOSTILE
    elif kind == "IP_ADDRESS" and not says("destination", " ".join(label.split()[-2:])):
        yield from _of_source(place)


def _of_hash(place: Place) -> Iterator[str]:
    if _ends_in("secret", place.label):
        yield PRIVATE
        return
    # A table of accounts and digests is a dump of passwords.
    of_passwords = place.has_account or says("secret", place.words)
    if says("hostile", place.words) and not of_passwords:
        yield HOSTILE
    elif says("digest", place.label) or says("digest", place.words):
        yield from [FILE_HASH] * (place.has_file or not of_passwords)


def _of_source(place: Place) -> Iterator[str]:
    signs_in = says("sign-in", place.words)
    if says("failure", place.words) and not says("success", place.words):
        yield from [FAILED] * place.has_account
    elif place.has_account:
        # A proxy names its user and their machine beside the server that they called.
        outbound = place.has_inside_address and not _ends_in("source", place.label)
        yield from [SIGNED_IN] * (signs_in or not outbound)
    elif signs_in and says("success", place.words):
        yield SIGNED_IN


def notes_in_text(
    text: str, outside: Sequence[Span], ours: Sequence[Span]
) -> Iterator[tuple[str, Span, Span | None]]:
    """Each note with its value, and for a failed sign-in the account. Both lists are in order."""
    first = 0
    for span in outside:
        if span.type == "HASH" and _is_a_credential(text, span):
            yield PRIVATE, span, None
            continue
        start, end, heading = _context(text, span)
        if span.type == "IP_ADDRESS" and _is_a_victims(text[start : span.start]):
            yield SIGNED_IN, span, None
            continue
        while first < len(ours) and ours[first].end < span.start - _AROUND:
            first += 1
        near = [s for s in ours[first : first + 200] if start <= s.start < end and s != span]
        words = plain_words(f"{heading} {text[start:end]}")
        kinds = ("USERNAME", *("EMAIL_ADDRESS", "PERSON") * says("sign-in", words))
        accounts = [s for s in near if s.type in kinds and not _is_in_query(text, s)]
        line = max(text.rfind("\n", start, span.start) + 1, start)
        before = text[max(line, span.start - _NEAR) : span.start]
        label = re.sub(r"-+>|→", " to ", re.split(r"[,;]\s", before)[-1])
        aside = re.match(r" ?\(([^()]{1,40})\)|,? (?:is|was) ([\w '’]{1,30})", text[span.end : end])
        place = Place(
            span.type,
            plain_words(label),
            words,
            bool(accounts),
            any(s.type == "IP_ADDRESS" for s in near),
            has_file_name(text[start:end]),
            _DEFANGED.search(text, span.start, span.end) is not None,
            _ITEM.fullmatch(text, line, span.start) is not None,
        )
        if aside and says("private", words := plain_words(aside[0] + " address")):
            place = place._replace(label=words.rpartition("address")[0] + " address")
        for note in notes_for(place):
            yield note, span, accounts[0] if note == FAILED else None


def _is_a_credential(text: str, span: Span) -> bool:
    before = text[max(span.start - 200, 0) : span.start]
    if found := _BEFORE_A_CREDENTIAL.search(before[-80:]):
        label = plain_words(found["account"] or "")
        if not (says("digest", label) or says("hostile", label)):
            return True
    # A list gives the digests of one password one below the other.
    *above, line = before.split("\n")
    labels = (found[0] for other in above[-3:] if (found := _ITEM.match(other)))
    listed = _ITEM.fullmatch(line) and any(says("secret", plain_words(s)) for s in labels)
    return bool(listed or re.match(r":[0-9A-Fa-f]{32}\b|:::", text[span.end : span.end + 40]))


def _is_a_victims(before: str) -> bool:
    """As in `she clicked the phishing link from`, where the attack is not the one that acts."""
    *earlier, rest = cues.sharing("taken in").split(plain_words(before))
    return bool(earlier) and _ends_in("source", rest) and not says("attacker", rest)


def _is_in_query(text: str, span: Span) -> bool:
    """Whoever sends a request chooses what its URL holds."""
    return _QUERY.search(text, max(span.start - 200, 0), span.start) is not None


def _context(text: str, span: Span) -> tuple[int, int, str]:
    """The range that speaks of a value, and the heading of the list that it stands in."""
    low, high = max(span.start - _AROUND, 0), min(span.end + _AROUND, len(text))
    start = max(text.rfind("\n", low, span.start) + 1, low)
    end = high if (found := text.find("\n", span.end, high)) < 0 else found
    heading = ""
    if _ITEM.fullmatch(text, start, span.start):
        above = reversed(text[low:start].splitlines())
        titles = (s for s in above if re.match(r"\s*#|.*:\s*$|[^\W\d][^.:=|@]{2,60}$", s))
        heading = next(titles, "")
        if _LABELLED.fullmatch(text, start, span.start) and span.type == "IP_ADDRESS":
            # An event that Windows prints has a line for each of its fields.
            return _start_of_form(text, low, start), end, ""
        return start, end, heading
    # Prose is wrapped, and the lines of a log are not.
    while start > low and _WRAPPED.search(text, max(start - 4, 0), start):
        above_start = max(text.rfind("\n", low, start - 1) + 1, low)
        if not _is_prose(text[above_start:start]):
            break
        start = above_start
    if _is_prose(text[start:end]):
        following = text.find("\n", end + 1, high)
        wrapped = _WRAPPED.search(text, max(end - 3, 0), end + 1)
        end = following if wrapped and following > 0 and _is_prose(text[end:following]) else end
        for stop in _SENTENCE_END.finditer(text, start, end):
            if stop.start() >= span.end:
                return start, stop.start(), heading
            start = stop.end() if stop.end() <= span.start else start
    return start, end, heading


def _is_prose(text: str) -> bool:
    return "=" not in text and not re.search(r"\d:\d\d:\d\d|\t", text) and text.count(" ") > 2


def _start_of_form(text: str, low: int, start: int) -> int:
    """Its first line is the last one that is no field and no group of fields."""
    for line in reversed(text[low:start].splitlines(keepends=True)):
        start -= len(line)
        if line.strip() and not _LABELLED.match(line):
            break
    return start
