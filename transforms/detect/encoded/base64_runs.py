"""Base64 in either alphabet, on one line, wrapped or folded. Base32 is found on the way."""

import base64
import binascii
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from .blob import Blob, charset_of, in_lines, is_content, is_file, is_structured

_DIGIT = "[A-Za-z0-9+/_-]"
RUN = re.compile(rf"(?<!{_DIGIT}){_DIGIT}{{10,}}+={{0,6}}")
# A line break, with what indents, quotes or continues a line.
_GAP = r"""(?:[ \t]{0,8}+|\\|"[ ]?\+?)\r?\n[ \t>#]{0,80}+(?:(?:\+[ ])?")?"""
_NEXT = re.compile(
    rf"""(?:{_GAP}|(?P<space>[ ]{{1,40}}+))(?P<run>{_DIGIT}++={{0,6}}|={{1,2}})
         (?P<last>(?<==)(?![\w"'])|(?=["'<)\]]|[ \t]*+(?:\r?\n|\Z)))?""",
    re.VERBOSE,
)
_BEFORE_PART = re.compile(r"(?:\n[ \t]*|;base64,)\Z")
_BEFORE_MORE = re.compile(rf"{_GAP}|(?<={_DIGIT}{{60}})[ ]")
_FOLDED_HEAD = re.compile(rf"(?<!{_DIGIT})({_DIGIT}++)\r?\n([ \t]*)\Z")
_DATA_URL = re.compile(rf"(?:\s*+{_DIGIT}++)++={{0,2}}(?=\s*+(?:([\"')])|\Z))")
_ENCODED_WORD = re.compile(
    r"=\?[\w-]{1,20}\?(?:[Bb]\?(?P<base64>[A-Za-z0-9+/=]*+)|[Qq]\?(?P<quoted>[^?\s]*+))\?="
)
_BASE32 = re.compile(r"(?=[A-Z]*[2-7])[A-Z2-7]{16,}+=*")
_STEP = re.compile(r"(?<=[/_-])[A-Za-z0-9+]{12}")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}|[0-9a-f]{6,}|[0-9A-F]{8,}|\d{3,}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[/_-]+\w*")
# A path or an identifier, whose every step is short or of one case.
_PLAIN_STEP = r"(?:[A-Za-z0-9]{0,9}+(?![A-Za-z0-9])|[a-z0-9]++(?![A-Z])|[A-Z]++(?![a-z0-9]))"
_IN_STEPS = re.compile(rf"{_PLAIN_STEP}(?:[/_-]{_PLAIN_STEP}){{3,}}+")
_STANDARD = str.maketrans("-_", "+/", "=")
_NARROWEST, _USUAL_WIDTH, _MIME_WIDTH = 16, 60, 76


class _Line(NamedTuple):
    start: int
    end: int
    digits: str


def encoded_words(text: str) -> Iterator[Blob]:
    """MIME's encoded words, which are text in whatever charset they name."""
    for word in _ENCODED_WORD.finditer(text):
        charset = "utf-8" if re.match(r"(?i)=\?utf-?8", word[0]) else "latin-1"
        if word["base64"]:
            data = _decoded(word["base64"])
            yield Blob(*word.span("base64"), data, charset, lambda b: base64.b64encode(b).decode())
        elif word["quoted"] and word["quoted"].isascii():
            data = binascii.a2b_qp(word["quoted"], header=True)
            yield Blob(*word.span("quoted"), data, charset, _quoted)


def _quoted(data: bytes) -> str:
    return binascii.b2a_qp(data, header=True).decode().replace("=\n", "").replace("?", "=3F")


def base64_blobs(text: str) -> Iterator[Blob]:
    """A folded blob may start before the end of the one that came before it."""
    done = apart_until = 0
    for run in RUN.finditer(text):
        digits, start = run[0], run.start()
        if start < done or not has_the_look(digits):
            continue
        if digits.isupper() and not _BASE32.fullmatch(digits):
            continue
        if len(digits) < 200 and _is_name(digits):
            follows = _BEFORE_PART.search(text, max(start - 20, 0), start)
            if not (follows or (len(digits) >= _NARROWEST and _BEFORE_MORE.match(text, run.end()))):
                continue
        line, blob = _Line(*run.span(), digits), None
        if line.start >= apart_until:
            head, lines = _block(text, line)
            if head or len(lines) > 1:
                blob, apart_until = _joined(text, head, lines), lines[-1].start
        if blob := blob or _alone(text, line):
            done = blob.end
            yield blob


def has_the_look(run: str) -> bool:
    """Whether a run could be base64 or base32, whatever its digits are."""
    if run.isupper():
        return len(run) >= _NARROWEST and run.rstrip("=").isalnum()
    return run[1:] != run[1:].lower() and not _IN_STEPS.fullmatch(run)


@lru_cache(maxsize=1 << 15)
def _is_name(digits: str) -> bool:
    """Most runs are names, which repeat and are nothing on their own."""
    return _alone(digits, _Line(0, len(digits), digits)) is None


def _block(text: str, first: _Line) -> tuple[list[_Line], list[_Line]]:
    """The end of the line before, if a fold may have cut it off, and the lines from `first` on."""
    url = text.endswith(";base64,", 0, first.start) and _DATA_URL.match(text, first.start)
    # Where its end is certain, a data URL may have white space anywhere.
    if url and (url[1] or text.startswith("data:")):
        parts = re.compile(r"\S+").finditer(text, *url.span())
        return [], [_Line(*part.span(), part[0]) for part in parts]
    lines = [first]
    while len(last := lines[-1].digits) >= _NARROWEST and last[-1] != "=":
        if not (more := _NEXT.match(text, lines[-1].end)):
            break
        width = len(more["run"])
        if "#" in more[0] and "#" not in text[text.rfind("\n", 0, first.start) + 1 : first.start]:
            break  # A comment follows.
        # The first line may be a little longer or shorter than the others.
        full = width == len(last) or (len(lines) == 1 and 40 <= width <= len(last) + 4)
        if more["space"] and (len(last) < _USUAL_WIDTH or "\n" in text[first.end : lines[-1].end]):
            break
        ends = more["last"] is not None and (len(lines) > 1 or len(last) >= 32)
        if not (full or (ends and width < len(last))):
            break
        lines.append(_Line(*more.span("run"), more["run"]))
        if not full:
            break
    return _head(text, first), lines


def _head(text: str, first: _Line) -> list[_Line]:
    before = text[max(first.start - 200, 0) : first.start]
    if not (before.rstrip(" \t").endswith("\n") and (head := _FOLDED_HEAD.search(before))):
        return []
    column = head.end(1) - before.rfind("\n", 0, head.start()) - 1
    fits = column >= len(first.digits) - 2 if head[2] else column == len(first.digits)
    start = first.start - len(head[0])
    return [_Line(start, start + len(head[1]), head[1])] if fits and column >= 40 else []


def _joined(text: str, head: list[_Line], lines: list[_Line]) -> Blob | None:
    """A word before or after the lines looks like a part of them, so the decoding decides."""
    last = lines[-1].digits
    doubtful = len(lines) > 1 and len(last) < len(lines[-2].digits) and last[-1] != "="
    bodies = [lines, lines[:-1]] if doubtful else [lines]
    readings = [head + body for body in bodies] + (bodies if head else [])
    blobs = [_blob(text, reading) for reading in readings]
    texts = [blob for blob in blobs if blob.charset]
    if doubtful and _WORD.fullmatch(last):
        texts.sort(key=lambda blob: not blob.data[-len(last) :].isascii())
    if blob := next(iter(texts), None) or next((b for b in blobs if is_file(b.data)), None):
        return blob
    if all(charset_of(_decoded(line.digits)) for line in lines):
        return None
    if doubtful and _WORD.fullmatch(last) and (len(lines) < 3 or len(last) % 4):
        lines = lines[:-1]
    if head and not (len(head[0].digits) > 3 and _WORD.fullmatch(head[0].digits)):
        lines = head + lines
    blob, width = _blob(text, lines), max(len(line.digits) for line in lines)
    # Keys and tokens come in lists too, one to a line. 86 digits are 512 bits without padding.
    wrapped = last[-1] == "=" or (width >= _USUAL_WIDTH and width != 86)
    if _is_base64(lines) and (is_content if wrapped else is_structured)(blob.data):
        return blob
    return None


def _alone(text: str, line: _Line) -> Blob | None:
    blob = _blob(text, [line])
    if blob.charset:
        return blob
    if len(line.digits) < _NARROWEST:
        return None
    if is_file(blob.data):
        return blob
    # In a path or after a prefix, the base64 starts at a later step.
    for step in _STEP.finditer(line.digits, 0, 120):
        rest = line.digits[step.start() :]
        for digits in dict.fromkeys((rest, re.split("[/_-]", rest)[0])):
            start = line.start + step.start()
            if len(digits) >= _NARROWEST and not digits[1:].islower():
                part = _blob(text, [_Line(start, start + len(digits), digits)])
                before = [line._replace(digits=line.digits[: step.start()])]
                if (is_file(part.data) or (part.charset and part.data.isascii())) and (
                    len(before[0].digits) < 12 or not _is_base64(before)
                ):
                    return part
    # No key is as long as a line of MIME, which a log or a list may hold as a value of its own.
    is_line = len(line.digits) == _MIME_WIDTH and line.digits[-1] != "="
    return blob if (is_line or is_content(blob.data)) and _is_base64([line]) else None


def _is_base64(lines: list[_Line]) -> bool:
    """Paths and long identifiers have the same characters, but consist of words and numbers."""
    # Runs of zero bytes give runs of A, which say nothing either way.
    digits = re.sub("AA+|//+", "", "".join(line.digits for line in lines))[:4096]
    if _BASE32.fullmatch(digits):
        return sum(map(digits.count, "234567")) * 12 > len(digits)
    if digits.isupper() or digits.islower():
        return False
    in_words = sum(map(len, _WORDS.findall(digits)))
    signs = sum(map(digits.count, "+/_-"))
    return (in_words + max(signs - len(digits) // 16, 0)) * 2 < len(digits)


def _blob(text: str, lines: list[_Line]) -> Blob:
    digits = "".join(line.digits for line in lines)
    data = _decoded(digits)
    encode = base64.urlsafe_b64encode if "-" in digits or "_" in digits else base64.b64encode
    if _BASE32.fullmatch(digits) and len(bare := digits.rstrip("=")) % 8 not in (1, 3, 6):
        data, encode = base64.b32decode(bare + "=" * (-len(bare) % 8)), base64.b32encode

    def spell(lines: list[_Line], gap: str, padded: bool, new: bytes) -> str:
        spelt = encode(new).decode()
        widths = [len(line.digits) for line in lines]
        return in_lines(spelt if padded else spelt.rstrip("="), widths, gap)

    gap = text[lines[0].end : lines[1].start] if len(lines) > 1 else ""
    spelling = partial(spell, lines[:3], gap, len(digits) % 4 == 0)
    return Blob(lines[0].start, lines[-1].end, data, charset_of(data), spelling)


def _decoded(digits: str) -> bytes:
    digits = digits.translate(_STANDARD)
    # One digit too many is what a log leaves when it cuts a value short.
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + "==")
