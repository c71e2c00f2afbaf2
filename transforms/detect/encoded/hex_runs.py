"""Hex strings: unbroken, wrapped as `xxd -p` does, or with a sign between their bytes."""

import re
from collections.abc import Iterator
from functools import partial

from .blob import Blob, charset_of, in_lines, is_content, is_file, is_structured, reads_as_words

_PAIR = "[0-9A-Fa-f]{2}"
_BREAK = r"[ \t]*+\\?\r?\n[ \t]*+"
UNBROKEN = re.compile(
    rf"(?:(?<![^\W_])|(?<=\b0x)|(?<=\\x))(?:{_PAIR}){{8,}}+(?![^\W_])",
)
_NEXT = re.compile(rf"({_BREAK})((?:{_PAIR})++)(?![^\s\"'<])")
_PARTED = re.compile(
    rf"""(?<![^\W_])(?<![.-])(?<!{_PAIR}:){_PAIR}(?P<sign>[ :,-]|,[ ]){_PAIR}
           (?:(?:(?P=sign)?{_BREAK}|(?P=sign)[ ]?){_PAIR}(?![^\W_]|(?!(?P=sign))[:./-]\w)){{6,}}+
       | (?P<prefix>\\{{1,4}}x|\b0x){_PAIR}
           (?:[ ,"'+\\]{{0,4}}?(?:{_BREAK}(?:(?:\w{{1,20}}[ ]\+?=[ ]{{1,2}})?b?["'])?)?
              (?P=prefix){_PAIR}(?!(?<=0x..)\w)){{7,}}+
       | (?<![^\W_])(?:{_PAIR}){{2}}(?:(?:[ ]|{_BREAK})(?:{_PAIR}){{2}}(?![^\W_])){{7,}}+
           (?:[ ]{_PAIR}(?![^\s"']))?""",
    re.VERBOSE,
)
_DIGEST_BYTES = (16, 20, 28, 32, 48, 64)


def unbroken_hex(text: str) -> Iterator[Blob]:
    done = apart_until = 0
    for run in UNBROKEN.finditer(text):
        if run.start() < done:
            continue
        lines, gap, end = [run[0]], "", run.end()
        while end > apart_until and len(lines[-1]) == len(run[0]) >= 32:
            if not (more := _NEXT.match(text, end)) or len(more[2]) > len(run[0]):
                break
            gap, end = more[1], more.end()
            lines.append(more[2])
        blob = _unbroken(run.start(), end, lines, gap)
        if not blob and gap:
            blob, apart_until = _unbroken(*run.span(), [run[0]], ""), end
        if blob:
            done = blob.end
            yield blob


def parted_hex(text: str) -> Iterator[Blob]:
    for run in _PARTED.finditer(text):
        digits = "".join(re.findall(_PAIR, run[0].replace("0x", " ")))
        data = bytes.fromhex(digits)
        # A row of small numbers has no letter.
        binary = not digits.isdigit() and (is_file(data) or is_content(data))
        # Escaped text is a disguise, and is searched with the words around it.
        escaped = re.fullmatch(r"(?:\\+x..)++", run[0])
        if not escaped if (charset := charset_of(data)) else binary:
            yield Blob(*run.span(), data, charset, partial(_parted, run[0]))


def _unbroken(start: int, end: int, lines: list[str], gap: str) -> Blob | None:
    digits = "".join(lines)
    data = bytes.fromhex(digits)
    charset = charset_of(data) if len(data) >= 16 or reads_as_words(data) else ""
    if not (charset or is_file(data)):
        widths = {len(line) // 2 for line in lines}
        if digits.isdigit():
            return None
        if widths <= set(_DIGEST_BYTES):
            # A list of digests may hold a placeholder, whose zeros say nothing.
            if not is_structured(data.replace(bytes(8), b"\xff")[:512]) or len(data) <= 32:
                return None
        elif not is_content(data):
            return None

    def spell(new: bytes) -> str:
        spelt = new.hex().upper() if lines[0].isupper() else new.hex()
        return in_lines(spelt, list(map(len, lines[:3])), gap)

    return Blob(start, end, data, charset, spell)


def _parted(source: str, data: bytes) -> str:
    """The signs of the first line repeat."""
    prefix = source[: source.find("x") + 1]
    signs = re.split(re.escape(prefix) + _PAIR, source)[1:-1]
    width = next((n for n, sign in enumerate(signs, 1) if "\n" in sign), 2)
    digits = "{:02X}" if re.search("[A-F]", source) else "{:02x}"
    pairs = (
        signs[(n - 1) % width] * bool(n) + prefix + digits.format(b) for n, b in enumerate(data)
    )
    return "".join(pairs)
