"""How a value was written: what the rewrite notes of it, and what `reveal` gives back."""

import codecs
import re
from collections.abc import Iterable, Sequence

from ...schemas.entities import entity_type
from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.records import MappingRow
from ...schemas.spans import Edit, apply_edits
from ..formats.base import Format, Stream
from ..formats.charset import readable
from ..formats.common.wrappers import Transcoded
from ..formats.limits import MIB
from ..pseudonyms.canonical import canonical
from ..pseudonyms.keys import Key
from ..pseudonyms.surrogates.shapes import Surrogates
from ..pseudonyms.tokens import Spelling, open_spelling, place_of, seal_spelling, without_value
from ..vault.written import Meaning
from .fields import Handling

_DEFANGED = re.compile(r"(?i)[\[({](?:[.@:/]+|dot|at|ponto|arroba)[\])}]|h(?:xx|\*\*)p|fxp|\\\.")
_CASELESS = ("HOSTNAME", "USERNAME", "EMAIL_ADDRESS")
_APART = re.compile(r"([\W_])")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")
# Not the codec's name, which stands for a file that is transcoded around its format.
_CP1252 = "Windows-1252"
_READ_AS_BYTES = ("text", "csv", "json", "jsonl", "xml", "syslog", "zeek", "w3c")


def as_found(
    key: Key,
    rows: Sequence[MappingRow],
    edits: Sequence[Edit],
    handling: Handling,
    text: str,
    path: FieldPath,
) -> Sequence[MappingRow]:
    """The rows of a text, which also say if their values were numbers or were not in UTF-8."""
    if not handling.number and readable(text) is text:
        return rows
    cut = (text[start:end] for start, end, _ in edits)
    raws = {readable(raw): raw for raw in cut if readable(raw) != raw}
    place, found = place_of(key, path) if handling.number else "", []
    for row in set(rows):
        spelling = open_spelling(key, row.original, row.hash)
        spelling = spelling._replace(raw=raws.get(spelling.spelt, ""), number_at=place)
        found.append(row._replace(original=seal_spelling(key, row.hash, spelling)))
    return found


def literal_pins(
    key: Key, pins: Iterable[str], edits: Sequence[Edit], text: str
) -> list[MappingRow]:
    """A row for each substitute that the text has as itself, and that so stands for two things."""
    rest = apply_edits(text, (edit._replace(text="\0") for edit in edits))
    # `reveal` looks for a long one inside words too.
    choices = (
        re.escape(pin) if len(pin) > 4 and pin.isalpha() else rf"(?<!\w){re.escape(pin)}(?!\w)"
        for pin in pins
        if pin
    )
    found = re.findall("|".join(choices) or "(?!)", rest, re.IGNORECASE)
    return [without_value(key, "CUSTOM", pin) for pin in set(found)]


def like_the_original(surrogates: Surrogates, kind: str, spelt: str, value: str) -> str:
    """One surrogate for all spellings of a value, in the case and with the escapes of this one."""
    labels = value.split(".") if kind == "HOSTNAME" else [value]
    capitals = {at for at, label in enumerate(labels) if label.isupper() and kind in _CASELESS}
    made = surrogates(
        kind, ".".join(s.lower() if n in capitals else s for n, s in enumerate(labels))
    )
    if len(capitals) == len(labels):
        made = made.upper()
    elif capitals:
        made = ".".join(s.upper() if n in capitals else s for n, s in enumerate(made.split(".")))
    if kind == "IP_ADDRESS" and spelt != value and spelt.split(".") == value.split(".")[::-1]:
        return ".".join(made.split(".")[::-1])
    words = _APART.split(value)
    escaped = spelt != value and len(words) < 16 and all(words)
    if not (gaps := escaped and re.fullmatch("(.{1,9}?)".join(words[::2]), spelt)):
        return made
    escapes: dict[str, list[str]] = {}
    for sign, escape in zip(words[1::2], gaps.groups(), strict=True):
        escapes.setdefault(sign, []).append(escape)
    # From the end, since a defanged name has its brackets around the last dot.
    signs = _APART.split(made)
    for at in range(len(signs) - 2, 0, -2):
        if own := escapes.get(signs[at]):
            signs[at] = own.pop() if len(own) > 1 else own[0]
    return "".join(signs)


def preferred(key: Key, rows: Iterable[MappingRow]) -> MappingRow:
    """Of one value's rows, the one to keep where there is room for only one."""

    def rank(row: MappingRow) -> tuple[object, ...]:
        marks = _DEFANGED.findall(open_spelling(key, row.original, row.hash).spelt)
        return -len(marks), not row.canonical, row.original, row.type

    return min(rows, key=rank)


def safest(meaning: Meaning) -> Spelling | None:
    """The most defanged spelling, or else the plainest. None if they are different secrets."""
    kind, _, spellings = meaning
    if entity_type(kind).secret and len({s.value for s in spellings if "\n" not in s.value}) > 1:
        return None

    def rank(s: Spelling) -> tuple[object, ...]:
        plain = (s.spelt == canonical(kind, s.value), s.spelt == s.value, "\n" not in s.spelt)
        return len(_DEFANGED.findall(s.spelt)), plain, not s.raw, s

    return max(spellings, key=rank)


def charset_of(file_format: Format, stream: Stream) -> str:
    """The encoding that a file shows."""
    if isinstance(file_format, Transcoded):
        return file_format.encoding
    if file_format.name not in _READ_AS_BYTES:
        return "utf-8"
    stream.seek(0)
    stray = decoded = False
    for text in codecs.iterdecode(iter(lambda: stream.read(MIB), b""), "utf-8", "surrogateescape"):
        stray = stray or (not text.isascii() and _STRAY_BYTE.search(text) is not None)
        decoded = decoded or (not text.isascii() and _DECODED.search(text) is not None)
    return _CP1252 if stray and not decoded else "utf-8"


def in_charset(original: str, charset: str) -> str:
    """The text that a format has to get, for the file to stay in its encoding."""
    try:
        data = original.encode(charset, "surrogatepass")
    except UnicodeEncodeError:
        raise UnreadableInput(
            f"an original does not fit its encoding, {charset}. Save it as UTF-8 first"
        ) from None
    return data.decode("ascii", "surrogateescape") if charset == _CP1252 else original


def in_same_bytes(text: str, edits: Sequence[Edit]) -> Sequence[Edit]:
    """A surrogate keeps its original's accents, so it has to keep their encoding too."""
    if readable(text) is text:
        return edits
    return [
        Edit(start, end, new.encode("cp1252").decode("ascii", "surrogateescape"))
        if _STRAY_BYTE.search(text, start, end)
        and new.encode("cp1252", "ignore").decode("cp1252") == new
        else Edit(start, end, new)
        for start, end, new in edits
    ]
