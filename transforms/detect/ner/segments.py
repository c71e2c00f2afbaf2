"""Chooses the text that is worth the model's time.

What the rules found and all numbers are masked, so that sentences which differ only in those are
read once. Of a sentence, it reads only the parts that could hold a name.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ....schemas.spans import Edit, Evidence, Span, apply_edits
from ..disguises import undisguised, unwrapped
from ..rule import BLANK
from ..vocabulary import is_common, is_generic, is_unheard_of
from .sieve import WORD, may_be_name, windows

MASK = "#"
EDGE = "\x1f"
"""Stands at both ends of each part of a segment that the model has to read."""

_BOUNDARY = re.compile(
    r"(?<=[^\W\d_]{3}[.!?])\s+|(?<=\#[.!?])\s+|(?<![\w,\r])\r?\n|\n(?![ ]{0,4}[a-zà-ÿ])|[\t|]"
    r"|[ ]{3}"
    r'|"[ ]?[:,][ ]?"|"[}\]]'
)
_CODE = re.compile(
    rf"""</?[A-Za-z][\w:-]*+(?=[ />]) | \b(?:L|ST?|C|OU)=[^,/\n]*+ | {BLANK}++
       | (?<![\w.-])(?=[\w.-]*?(?:\d|[a-z]\.[a-z]|[a-z][A-Z]\w*[A-Z]))\w[\w.-]*+(?<!\.)
       | (?<![\w.-])[\w.-]*?\d[\w.-]*\w | \d""",
    re.VERBOSE,
)
_MASKS = re.compile(r"\#(?:[^\w\s\#]*+[ ]?\#)++")
_CHAT = re.compile(
    r"(?<![\w/.-])(?:i|i'm|it's|my|me|we|you|she|he|hey|hi|pls|thanks|oi|olá|eu|meu|minha|el[ae]"
    r"|aqui|falei)[ ,]"
)
_WORDS = re.compile(
    r"(?<![^\s(])[^\W\d_]{3,}+(?=[\s,?!)]|\.?\Z)(?:[ ][^\W\d_]{3,}+(?=[\s,?!)]|\.?\Z))*+"
)
_SHOUTED = re.compile(r"(?<![\w/-])[A-ZÀ-Þ]{3,}+(?:,?[ ](?:D[AEO]S?[ ])?[A-ZÀ-Þ]{3,}+)++(?![\w/-])")


def segments(text: str, found: Iterable[Span], *, names_only: bool = True) -> Iterator[str]:
    """`found` is in order. `names_only` is for models that find nothing but proper nouns."""
    found = list(found)
    people = (span.value_in(text) for span in found if span.type == "PERSON")
    named = {word.lower() for name in people for word in WORD.findall(name)}
    whole = (span for span in found if not _may_be_part_of_a_name(span, text))
    text = apply_edits(text, (Edit(span.start, span.end, MASK) for span in whole))
    for reveal in (unwrapped, undisguised):
        if view := reveal(text):
            text = view.text
    for sentence in _BOUNDARY.split(text):
        if len(sentence) > 2 and (segment := _segment(sentence, names_only, named)):
            yield segment


def _may_be_part_of_a_name(span: Span, text: str) -> bool:
    """The scorer knows no organizations, and takes the odd word of one's name for a host."""
    value = span.value_in(text)
    guessed = span.evidence == Evidence.MODEL and value.istitle() and value.isalpha()
    return guessed or span.type == "PERSON"


def _segment(sentence: str, names_only: bool, named: set[str]) -> str | None:
    if names_only and sentence.islower() and _CHAT.search(sentence):
        sentence = _WORDS.sub(_as_names, sentence)
    if names_only and not any(map(may_be_name, WORD.findall(sentence))):
        return None
    if names_only:
        sentence = _SHOUTED.sub(_in_title_case, _CODE.sub(MASK, sentence))
        if not any(map(may_be_name, WORD.findall(sentence))):
            return None
    sentence = _MASKS.sub(MASK, " ".join(sentence.split()))
    if not names_only:
        return EDGE + sentence + EDGE if WORD.search(sentence) else None
    edges = [Edit(at, at, EDGE) for window in windows(sentence, named) for at in window]
    return apply_edits(sentence, edges) if edges else None


def parts_of(segment: str) -> Iterator[tuple[int, str]]:
    """What the model reads, with where that starts once the edges are taken out."""
    pieces = segment.split(EDGE)
    starts = list(accumulate(map(len, pieces), initial=0))
    return zip(starts[1::2], pieces[1::2], strict=False)


def _in_title_case(shouted: re.Match[str]) -> str:
    """Models that learnt from news take capitals for acronyms, and forms write people that way."""
    words = [word for word in re.findall(r"\w{3,}", shouted[0]) if not is_generic(word)]
    pronounceable = all(re.search("[AEIOUYÀ-Ý]", word) for word in words)
    if (
        len(words) < 2
        or not pronounceable
        or max(map(len, words)) < 5
        or all(map(is_common, words))
    ):
        return shouted[0]
    return re.sub(r"\bD[aeo]s?\b", lambda particle: particle[0].lower(), shouted[0].title())


def _as_names(run: re.Match[str]) -> str:
    """Chat has no capitals, and the model goes by them. Unusual words get one."""
    words = run[0].split(" ")
    odd = [is_unheard_of(word) for word in words]
    beside = (any(odd[max(n - 1, 0) : n + 2]) for n in range(len(words)))
    return " ".join(
        word.title()
        if not is_generic(word) and (near or not is_common(word, ("en", "pt")))
        else word
        for word, near in zip(words, beside, strict=True)
    )
