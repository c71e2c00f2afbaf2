"""Cuts text into passages that a small model can read, and finds places in them."""

import re
from collections.abc import Iterator

from ..rule import BLANK
from ..vocabulary import is_generic

MAX_CHARACTERS = 800
_OVERLAP = 120
_CONTEXT = 60
_MAX_WORDS = 6
_MAX_PARTS = 12
_NOISE = re.compile(rf"(?:[^\S\n]|[{BLANK}\x00-\x08\x0e-\x1f\x7f\ud800-\udfff])+")
# Scripts without spaces may have a name start at any character.
_UNSPACED = "\u2e80-\ud7ff"
_IN_A_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])"
_PART = re.compile(rf"{_IN_A_WORD}+|\S")


def chunks(text: str) -> Iterator[str]:
    """Whole lines where they fit. A longer line is cut with an overlap, which keeps names whole."""
    text = re.sub(r" ?\n[ \n]*", "\n", _NOISE.sub(" ", text)).strip()
    start = 0
    while start < len(text):
        end = following = start + MAX_CHARACTERS
        if end < len(text):
            if (line_end := text.rfind("\n", start, end + 1)) > start:
                end = following = line_end
            else:
                end = _last_space(text, end)
                following = _last_space(text, end - _OVERLAP)
        if has_own_words(chunk := text[start:end].strip()):
            yield chunk
        start = following


def _last_space(text: str, before: int) -> int:
    space = text.rfind(" ", before - _OVERLAP, before + 1)
    return before if space < 0 else space


def has_own_words(text: str) -> bool:
    """Whether there is more to it than plain words, public names and short numbers."""
    words = re.findall(r"[^\W_]+", text)
    return sum(len(word) for word in words if word.isdigit()) > 6 or not all(
        word.isdigit() or is_generic(word) for word in words
    )


def substrings(chunk: str) -> Iterator[tuple[int, int]]:
    """Each run of a few words in one line that starts and ends between words or marks."""
    parts = [part.span() for part in _PART.finditer(chunk)]
    for n, (start, _) in enumerate(parts):
        for count, (_, end) in enumerate(parts[n : n + 3 * _MAX_PARTS], 1):
            spaces = chunk.count(" ", start, end)
            if "\n" in chunk[start:end] or spaces >= _MAX_WORDS or (spaces and count > _MAX_PARTS):
                break
            yield start, end


def place_of(text: str, chunk: str) -> tuple[int, int] | None:
    """Where it stands as whole words. Models change case and spacing when they copy."""
    if not (words := text.split()):
        return None
    body = r"\s+".join(map(re.escape, words))
    before = f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, words[0]) else ""
    after = f"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, words[-1][-1]) else ""
    pattern = before + body + after
    found = re.search(pattern, chunk) or re.search(pattern, chunk, re.IGNORECASE)
    return found.span() if found else None


def excerpt(chunk: str, start: int, end: int) -> str:
    before, after = chunk[max(start - _CONTEXT, 0) : start], chunk[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = re.sub(r"\A\S*\s", "", before)
    if end + _CONTEXT < len(chunk):
        after = re.sub(r"\s\S*\Z", "", after)
    return " ".join((before + chunk[start:end] + after).split())
