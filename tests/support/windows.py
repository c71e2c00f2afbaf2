"""Writes the binary files of Windows: event logs, and Outlook's messages."""

import io
import struct
import zlib

from extract_msg import OleWriter
from lxml import etree

_CHUNK = 65536
_FILETIME = 134170000000000000


def _name(text, at):
    """A name is spelt out where it is first used, right after its own offset."""
    return struct.pack("<IIHH", at + 4, 0, 0, len(text)) + text.encode("utf-16-le") + b"\0\0"


def _text(text):
    return struct.pack("<BBH", 0x05, 1, len(text)) + text.encode("utf-16-le")


def _element(element, at):
    """Binary XML without templates, for an element that starts at this offset of its chunk."""
    body = _name(etree.QName(element).localname, at + 5)
    if element.attrib:
        attributes = b""
        for number, (key, value) in enumerate(element.items(), 1):
            token = b"\x46" if number < len(element.attrib) else b"\x06"
            attributes += (
                token + _name(key, at + 5 + len(body) + 5 + len(attributes)) + _text(value)
            )
        body += struct.pack("<I", len(attributes)) + attributes
    body += b"\x02" + (_text(element.text) if not len(element) and element.text else b"")
    for child in element:
        body += _element(child, at + 5 + len(body))
    return struct.pack("<BI", 0x41 if element.attrib else 0x01, len(body) + 1) + body + b"\x04"


def _chunk(events, first):
    records, last = b"", 512
    for number, event in enumerate(events, first):
        last = 512 + len(records)
        xml = b"\x0f\x01\x01\x00" + _element(event, last + 28) + b"\x00"
        size = struct.pack("<I", 28 + len(xml))
        records += b"**\0\0" + size + struct.pack("<QQ", number, _FILETIME) + xml + size
    numbers = [first, first + len(events) - 1] * 2
    sizes = (128, last, 512 + len(records), zlib.crc32(records))
    head = struct.pack("<8s4Q4I", b"ElfChnk", *numbers, *sizes).ljust(120, b"\0")
    checksum = struct.pack("<II", 1, zlib.crc32(head + bytes(384)))
    return (head + checksum + bytes(384) + records).ljust(_CHUNK, b"\0")


def as_evtx(xml, per_chunk=20):
    """From `<Events>`, as the Event Viewer exports them."""
    events = list(etree.fromstring(xml))
    starts = range(0, len(events), per_chunk)
    chunks = [_chunk(events[at : at + per_chunk], at + 1) for at in starts]
    counts = (0, len(chunks) - 1, len(events) + 1, 128, 1, 3, 4096, len(chunks))
    head = struct.pack("<8s3QI4H", b"ElfFile", *counts).ljust(120, b"\0")
    return (head + struct.pack("<II", 0, zlib.crc32(head))).ljust(4096, b"\0") + b"".join(chunks)


def _store(writer, folder, header, properties):
    table = header
    for number, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x0003, number, 6, value)
        elif isinstance(value, dict):
            table += struct.pack("<HHIII", 0x000D, number, 6, 0xFFFFFFFF, 1)
            writer.addEntry(inner := [*folder, f"__substg1.0_{number:04X}000D"], storage=True)
            _message(writer, inner, **value)
        else:
            kind, data = (
                (0x102, value) if type(value) is bytes else (0x1F, value.encode("utf-16-le"))
            )
            table += struct.pack("<HHIII", kind, number, 6, len(data) + 2 * (kind == 0x1F), 0)
            writer.addEntry([*folder, f"__substg1.0_{number:04X}{kind:04X}"], data)
    writer.addEntry([*folder, "__properties_version1.0"], table)


def _message(writer, folder, *, sender, to, subject, body, files=(), more=()):
    own = {0x1A: "IPM.Note", 0x37: subject, 0x1000: body, 0x0C1A: sender[0], 0x5D01: sender[1]}
    counts = struct.pack("<8x4I", 1, len(files), 1, len(files))
    _store(writer, folder, counts + bytes(0 if folder else 8), own | {0x340D: 0x40000} | dict(more))
    writer.addEntry(recipient := [*folder, "__recip_version1.0_#00000000"], storage=True)
    _store(writer, recipient, bytes(8), {0x0C15: 1, 0x3001: to[0], 0x39FE: to[1]})
    for number, (name, data) in enumerate(dict(files).items()):
        writer.addEntry(file := [*folder, f"__attach_version1.0_#{number:08X}"], storage=True)
        method = {0x3705: 5 if isinstance(data, dict) else 1 if data else 2}
        _store(writer, file, bytes(8), method | {0x3707: name} | ({0x3701: data} if data else {}))


def as_msg(**message):
    """A file is bytes, a dict for an attached message, or None for a link."""
    writer = OleWriter()
    writer.addEntry(["__nameid_version1.0"], storage=True)
    for number in (2, 3, 4):
        writer.addEntry(["__nameid_version1.0", f"__substg1.0_{number:04}0102"], b"")
    _message(writer, [], **message)
    writer.write(data := io.BytesIO())
    return data.getvalue()
