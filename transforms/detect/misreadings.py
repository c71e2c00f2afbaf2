"""Undoes what a page does to an identifier: line wraps, ligatures and OCR's misreadings.

The result is a view of the text that the ordinary detectors search, so a misread identifier is
judged as its clean spelling would be, and gets its token. Text outside a finding stays as read.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from ...schemas.offsets import Decoded
from ...schemas.spans import Span
from .phrases import fold
from .vocabulary import is_common, is_generic

_SHORTEST = 5
_LONGEST = 255
# LaTeX starts a continued line with a hooked arrow, of which OCR makes a few signs.
_TYPESETTING = re.compile(
    r"""[ ]?\n{1,2}(?: ,?[↪→]+[ ]? | (?:<[>—+=-]{1,2} | [—«~co]>|[—«] | <o(?![\w:-]*+[ >]))(?=\S) )
      | (?P<ligature>[\ufb00-\ufb06])""",
    re.VERBOSE,
)
_DIGIT = "[0-9OolI]"
_DOT = r"[ ]?[.,][ \n]?"
_OCTET = rf"{_DIGIT}(?:[ ]?{_DIGIT}){{0,2}}"
_SHAPES = re.compile(
    rf"""(?P<url>\b(?:https?|ftp)[ ]?:[ ]?/[ ]?/[ ]?(?:[\w-]{{1,63}}\.[ ](?=[a-z]))?
                 | (?<=\w)[ ]:[ ]?(?=\d{{2,5}}/(?!tcp|udp)))
       | (?<![\w.])(?P<address>(?:{_OCTET}{_DOT}){{3}}
                    (?:{_DIGIT}{{1,3}}(?!\w) | \d{{1,3}}+(?P<glued>)(?=[A-Za-z]{{2}})))(?!\.\d)""",
    re.VERBOSE,
)
_AS_DIGITS = str.maketrans("OolI,", "0011.", " \n")
_SURELY_PRIVATE = r"(?:172\.(?:1[6-9]|2\d|3[01])|192\.168)"
_MANGLED_ADDRESS = re.compile(
    rf"(?<![\w.]){_SURELY_PRIVATE}(?:\d{{1,3}}\.\d|\.\d)(?:[\d.]{{0,6}}\d)?"
)

_LOOK_ALIKE = str.maketrans("li|o", "1110")
_LOOSE = re.compile(r"([01])(?:[\s_.,\-–—]*+\1)++|[\s_.,\-–—]+|rn")
_SIGNS = {
    ".": r"\s?[.,]\s?",
    "_": r"(?:\s?[_.-]{0,2}\s?)",
    "-": r"\s?[-–—]{1,2}\s?",
    " ": r"[\s_]{0,3}",
    "m": "(?:m|rn)",
    **dict.fromkeys("li|", "[1li|]"),
    "o": "[0o]",
    # Torn between a digit and a letter, Tesseract may write both.
    "1": "(?:[1li|]|1[li]|[li]1)",
    "0": "(?:[0o]|0o|o0)",
}


def unwrapped(text: str) -> Decoded:
    return Decoded(
        text,
        _TYPESETTING.finditer(text),
        lambda found: unicodedata.normalize("NFKC", found["ligature"] or ""),
    )


def reshaped(text: str) -> Decoded:
    """With addresses and the starts of URLs mended, which their shape is enough for."""
    return Decoded(
        text, _SHAPES.finditer(text), lambda m: m[0].replace(" ", "") if m["url"] else _address(m)
    )


def _address(match: re.Match[str]) -> str:
    read = match[0]
    address = read.translate(_AS_DIGITS)
    octets = address.split(".")
    if any(int(octet) > 255 for octet in octets) or sum(map(str.isdigit, read)) < 3:
        return read
    if not re.match(rf"{_SURELY_PRIVATE}\.", address):
        # Lists of numbers and of versions look much the same, so less is forgiven.
        spaced = len(re.findall(r"[ \n]", read))
        listed = ", " in read or read.count(",") > 1 or ("," in read and octets[0] == octets[2])
        version = int(octets[0]) < 32 and octets[0] != "10"
        apart = re.search(r"\w \w|\n", read) or match["glued"] is not None
        if listed or apart or spaced > 1 or (version and (spaced or "," in read)):
            return read
    return address if match["glued"] is None else f"{address} "


def mangled_addresses(text: str) -> Iterator[Span]:
    """Private addresses that lost a dot or their end. They cannot be mended, but must not stay."""
    return (Span(*m.span(), "IP_ADDRESS", "misread-ipv4") for m in _MANGLED_ADDRESS.finditer(text))


def _skeleton(folded: str) -> Decoded:
    alike = folded.translate(_LOOK_ALIKE)
    return Decoded(alike, _LOOSE.finditer(alike), _tightened)


def _tightened(loose: re.Match[str]) -> str:
    return "m" if loose[0] == "rn" else loose[1] or ""


def _bones(text: str) -> str:
    """As `_skeleton`, without the way back."""
    return _LOOSE.sub(_tightened, fold(text).translate(_LOOK_ALIKE))


def skeleton(name: str) -> str:
    """What all misreadings of a name have in common."""
    return _bones(name).replace("rn", "m")


def skeleton_grams(text: str, step: int = 1) -> set[str]:
    """Pieces of a text's skeleton. A text that has a misreading of a name has all of the name's."""
    bones = _bones(text)
    return {f"~{bones[at : at + _SHORTEST]}" for at in range(0, len(bones) - _SHORTEST + 1, step)}


@lru_cache(maxsize=1 << 12)
def _misreadings(name: str) -> re.Pattern[str]:
    pattern = ""
    folded = " ".join(fold(name).split()).replace("rn", "m")
    for before, sign in zip(f" {folded}", folded, strict=False):
        if before not in " ._-" and sign not in " ._-":
            pattern += r"(?:-?\n|[ ])?"
        # A run of loose signs would make the pattern backtrack.
        if not (sign in " _" and before in " _" and pattern):
            pattern += _SIGNS.get(sign, re.escape(sign))
    return re.compile(pattern)


def is_misreading(read: str, name: str) -> bool:
    return len(skeleton(name)) >= _SHORTEST and bool(_misreadings(name).fullmatch(fold(read)))


def oddness(name: str) -> tuple[int, int, int]:
    """Of two spellings that were both read from pictures, the less odd is more likely right."""
    mixed = len(re.findall(r"[a-z][01]+[a-z]|\d[OolI]|[OI]\d|[a-z]I|__|[ ,|]", name))
    familiar = sum(len(word) for word in re.findall(r"[A-Za-z]{3,}", name) if is_generic(word))
    return mixed, -familiar, -len(re.findall(r"[_\d]", name))


class Spellings:
    """Puts the clean spelling of a name in place of a misread one."""

    def __init__(self, names: Iterable[str], languages: tuple[str, ...] = ("en", "pt")) -> None:
        groups: dict[str, list[str]] = {}
        for name in names:
            if _SHORTEST <= len(bones := skeleton(name)) <= _LONGEST and re.search(
                r"[^\W\d]", name
            ):
                groups.setdefault(bones, []).append(name)
        self._groups = list(groups.values())
        self._automaton = AhoCorasick(list(groups)) if groups else None
        self._languages = languages

    def corrected(self, text: str) -> Decoded:
        chosen: dict[re.Match[str], str] = {}
        done = 0
        for start, end, name in sorted(self._find(text), key=lambda hit: (hit[0], -hit[1])):
            if start >= done:
                done = end
                if name and (match := _ALL.match(text, start, end)):
                    chosen[match] = name
        return Decoded(text, chosen, chosen.__getitem__)

    def _find(self, text: str) -> Iterator[tuple[int, int, str | None]]:
        """Where names stand, each with its clean spelling unless it has that already."""
        if self._automaton is None:
            return
        folded = fold(text)
        bones = _skeleton(folded)
        for index, *at in self._automaton.find_matches_as_indexes(bones.text, overlapping=True):
            start, end = bones.to_raw(*at)
            if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
                continue
            read, names = folded[start:end], self._groups[index]
            if any(read.split() == fold(name).split() for name in names):
                yield start, end, None
            elif name := next((name for name in names if self._stands_for(read, name)), None):
                yield start, end, name

    def _stands_for(self, read: str, name: str) -> bool:
        if not _misreadings(name).fullmatch(read):
            return False
        strays = len(read.split()) - len(re.findall(r"[^\s._-]+", name))
        if strays > 1 + len(name) // 16:
            return False
        # `mail server` and `modem` are English, though `mailserver` and `modern` may be hosts.
        ordinary = all(
            word.isdigit() or is_generic(word) or is_common(word, self._languages)
            for word in re.findall(r"[^\W_]+", read)
        )
        return not ordinary or name.count(".") + name.count("@") > 1 or _only_signs(read, name)


def _only_signs(read: str, name: str) -> bool:
    """A compound that is still in one piece, as `build__server` or `mail,corp`."""
    return bool(re.search(r"[._-]", name)) and not re.search(r"[ ]|\w\n", read)


_ALL = re.compile(".+", re.DOTALL)
