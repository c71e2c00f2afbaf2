"""A text's shape: what is left of it once its numbers and hexadecimal ids are masked."""

import re
from functools import cache

LONGEST_SHAPE = 1 << 15
"""A longer text is not likely to come again, and is not kept."""

_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_HEX = "[0a-fA-F]"
# Not beside an escape or a dotted number, of which its first or last digits could be a part.
_ID = re.compile(
    rf"""{_HEX}(?<![^\W_].)(?<![%\\\#].)(?<!0\..)
         (?: {_HEX}{{7}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}
           | (?<=0)x{_HEX}++
           | (?:(?<=[a-f])|(?<=0)(?=0*+[a-f]))[0a-f]{{6,}}+ )
         (?![^\W_]|%|\\[xu]|\.0)""",
    re.VERBOSE,
)
# A name and its number can be made of hex digits too.
_NAME = re.compile(r"[a-f]{4,}0{1,3}")
_USUAL_MIX = "0a000a0a00a0000a"
_USUAL_UUID = "0a000a0a-00a0-000a-a0a0-0a000a0a00a0"

_PART_OF_A_PATTERN = re.compile(
    r"""(?: \{[\d,]+\} | \\x\w\w | \\u\w{4} | \\. | \(\?P=\w+\) )
      | (?P<opening> \((?:\?(?:P<\w+>|\(\w+\)|<?!))? )
      | (?P<closing> \) (?:(?:[*+?]|\{[\d,]+\})(?P<possessive>\+)?)? )
      | (?P<choice> \[\^?\]?(?:\\.|[^\]\\])*\] | [0-9] )""",
    re.VERBOSE | re.DOTALL,
)


def digits_masked(text: str) -> str:
    return text.encode(errors="surrogatepass").translate(_DIGITS).decode(errors="surrogatepass")


def ids_masked(masked: str) -> str:
    """For text with its digits masked. An id keeps its length, its case and its first sign."""
    return _ID.sub(_usual_id, masked)


def shape_of(text: str) -> str:
    return ids_masked(digits_masked(text))


def ids_in(text: str) -> list[tuple[int, int]]:
    found = _ID.finditer(digits_masked(text))
    return [m.span() for m in found if "0" in m[0] and not _NAME.fullmatch(m[0])]


def _usual_id(match: re.Match[str]) -> str:
    text = match[0]
    if text[1] == "x":
        return "0x" + ("0" if text.islower() else "A") * (len(text) - 2)
    if "0" not in text or _NAME.fullmatch(text) or not (text.islower() or text.isupper()):
        return text
    if "-" in text:
        return _USUAL_UUID if text.islower() else _USUAL_UUID.upper()
    mix = _USUAL_MIX * (len(text) // len(_USUAL_MIX) + 2)
    return mix[text[0] != "0" :][: len(text)]


@cache
def any_digits(pattern: str) -> str:
    """A pattern that matches a text wherever this one could, with some digits in place of its own.

    It is the same pattern if that tells no digit from another.
    """
    negated, changed = [False], [False]

    def relaxed(part: re.Match[str]) -> str:
        text = part[0]
        if part["opening"]:
            negated.append(negated[-1] != text.endswith("!"))
            changed.append(False)
        elif part["closing"]:
            negated.pop()
            if changed.pop():
                changed[-1] = True
                # It now has more choices, and must be able to take back a wrong one.
                return text[:-1] if part["possessive"] else text
        elif part["choice"] and _takes_some_digits(text):
            changed[-1] = True
            if negated[-1]:
                return rf"(?:(?![0-9]){text})"
            return rf"(?:[0-9]|{text})" if text[0] == "[" else "[0-9]"
        return text

    return _PART_OF_A_PATTERN.sub(relaxed, pattern)


@cache
def _takes_some_digits(choice: str) -> bool:
    named = re.sub(r"\\x\w\w|\\u\w{4}|0-9", "", choice)
    return bool(re.search("[0-9]", named)) and 0 < len(re.findall(choice, "0123456789")) < 10
