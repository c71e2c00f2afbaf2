"""Chooses a file's format from its first bytes and its name."""

import json
import re
from itertools import pairwise
from pathlib import PurePath

from ...schemas.errors import UnreadableInput
from ...schemas.settings import Settings
from .base import Format, Stream
from .charset import codec_of, decode, is_wide, label_codec
from .common.blocks import BOM
from .common.wrappers import Transcoded
from .csv.dialect import find_delimiter, table_delimiter
from .csv.format import Csv
from .json.format import Json, JsonLines
from .signatures import by_opening, by_signature
from .text import ENCODED_LINE, Text
from .xml.format import Xml
from .xml.syntax import starts_xml

HEAD_BYTES = 1 << 18

_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1e]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def sniff(stream: Stream, name: str, settings: Settings) -> Format:
    head = stream.read(HEAD_BYTES)
    whole = len(head) < HEAD_BYTES
    if packed := by_signature(head, stream, name, settings):
        return packed
    suffix = PurePath(name).suffix.lower()
    codec = codec_of(head, settings.encoding or _xml_codec(head))
    if transcoded := bool(settings.encoding or codec not in ("utf-8", "cp1252")):
        head = head.decode(codec, "ignore").encode()
    try:
        _refuse_binary(head)
    except UnreadableInput:
        # Mail and HTML declare their own charsets, which may look like binary data here.
        declared = by_opening(head.lstrip(), suffix)
        if transcoded or not declared or declared.name not in ("eml", "mbox", "html"):
            raise
    text_format = _text_format(head.removeprefix(BOM), suffix, settings, whole)
    return Transcoded(text_format, codec) if transcoded else text_format


def _xml_codec(head: bytes) -> str | None:
    declared = _XML_ENCODING.match(head)
    if not (codec := label_codec(declared[1].decode() if declared else "")):
        raise UnreadableInput("declares an unknown encoding. Give --encoding")
    # A declaration that can be read byte by byte is wrong if it says UTF-16 or UTF-32.
    return None if is_wide(codec) else codec


def _refuse_binary(head: bytes) -> None:
    # A crash leaves runs of NULs in a log, so a run counts once.
    controls = len(_CONTROL.findall(re.sub(rb"\x00{16,}", b"\x00", head)))
    if controls * 50 > len(head) and (controls > 2 or b"\x00" in head):
        raise UnreadableInput("not a format that scanveil reads")
    stray = 0 if head.isascii() else len(_STRAY_BYTE.findall(decode(head)))
    if stray > 8 and stray * 4 > len(head):
        raise UnreadableInput("neither UTF-8 nor cp1252. If it is text, give --encoding")


def _text_format(head: bytes, suffix: str, settings: Settings, whole: bool) -> Format:
    start = head.lstrip()
    if not start:
        return Text()
    if textual := by_opening(start, suffix):
        return textual
    named_json = suffix in _JSON_SUFFIXES
    # Lines that are not JSON would be rejected, so a log that has many of them stays text.
    if _json_lines(start, whole, share=0.5 if named_json else 0.9):
        return JsonLines()
    if _starts_json(start, whole):
        one_line = suffix in _JSON_SUFFIXES[1:] and b"\n" not in start.rstrip()
        return JsonLines() if one_line and start[:1] == b"{" else Json()
    if start.startswith(b"<?xml") or starts_xml(start, whole=whole):
        return Xml()
    delimiter: str | None = None
    if suffix in (".csv", ".tsv"):
        usual = "\t" if suffix == ".tsv" else ","
        delimiter = settings.delimiter or find_delimiter(head, usual, whole=whole)
    elif not start.startswith((b"{", b"[") if named_json else b"<" if suffix == ".xml" else ()):
        delimiter = table_delimiter(head, settings.delimiter, whole=whole)
        delimiter = None if delimiter and _has_encoded_lines(head) else delimiter
    if delimiter:
        return Csv.from_head(head, delimiter, settings.header_row, whole=whole)
    # Nothing else fits, so a file named as JSON or XML is taken for a damaged one.
    if named_json:
        return Json() if suffix == ".json" or _is_one_document(start) else JsonLines()
    return Xml() if suffix == ".xml" else Text()


def _has_encoded_lines(head: bytes) -> bool:
    """Whether rows are base64 or hex, which is of no use once it is cut into cells."""
    rows = re.sub(rb'"[^"]*"', b'""', head).split(b"\n", 1000)[1:1000]
    return any(ENCODED_LINE.match(a) and ENCODED_LINE.match(b) for a, b in pairwise(rows))


def _is_container(line: bytes) -> bool:
    try:
        return line[:1] in b"{[" and isinstance(
            json.loads(decode(line), parse_int=str), dict | list
        )
    except (ValueError, RecursionError):
        return False


def _json_lines(start: bytes, whole: bool, share: float) -> bool:
    """Whether most lines are JSON values of their own. A single line is read as a document."""
    lines = [
        line.rstrip() for line in start.splitlines()[: 100 if whole else -1][:100] if line.strip()
    ]
    good = sum(map(_is_container, lines))
    cut_short = len(lines) > 1 and lines[-1].startswith(b"{") and not _is_container(lines[-1])
    if lines and not _is_container(lines[0]) and _starts_json(start, whole):
        return False
    if _is_one_document(start):
        return False
    return len(lines) + (not whole) > 1 and good > 0 and good >= share * (len(lines) - cut_short)


def _is_one_document(start: bytes) -> bool:
    """Whether this is JSON laid out over several lines."""
    return start.split(b"\n", 1)[0].strip() in (b"[", b"{")


def _starts_json(start: bytes, whole: bool) -> bool:
    """Whether the content is JSON. Truncated JSON counts, so that it is rejected as such."""
    if not re.match(rb'\{\s*"|\[\s*\{\s*"', start):
        return False
    try:
        json.JSONDecoder(parse_int=str).decode(text := decode(start))
    except json.JSONDecodeError as error:
        runs_to_end = error.msg.startswith("Unterminated") or error.pos >= len(text.rstrip()) - 8
        return runs_to_end and not (whole and error.msg == "Extra data")
    except RecursionError:
        pass
    return True
