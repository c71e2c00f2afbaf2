"""Ways to wrap bytes, and a decoder of all of them that shares no code with the product."""

import base64
import bz2
import csv
import email
import email.message
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from contextlib import suppress
from urllib.parse import quote, unquote_to_bytes

import zstandard


def b64(data):
    return base64.b64encode(data).decode()


def wrapped(text, width, gap="\n"):
    return gap.join(text[at : at + width] for at in range(0, len(text), width))


def _rows(data, row):
    chunks = ((at, data[at : at + 16]) for at in range(0, len(data), 16))
    shown = ((at, c, re.sub(rb"[^ -~]", b".", c).decode()) for at, c in chunks)
    return "\n".join(row(*parts) for parts in shown)


def xxd(data):
    return _rows(data, lambda at, c, text: f"{at:08x}: {c.hex(' ', -2):39}  {text}")


def hexdump(data):
    def row(at, chunk, text):
        return f"{at:08x}  {chunk[:8].hex(' '):23}  {chunk[8:].hex(' '):23}  |{text}|"

    return f"{_rows(data, row)}\n{len(data):08x}"


def tcpdump(data):
    return _rows(data, lambda at, c, text: f"\t0x{at:04x}:  {c.hex(' ', -2):39}  {text}")


def wireshark(data):
    return _rows(data, lambda at, c, text: f"{at:04x}   {c.hex(' '):47}   {text}")


def snort(data):
    return _rows(data, lambda _, c, text: f"{c.hex(' ').upper():47}  {text}")


SPELLINGS = {
    "base64": b64,
    "url-safe": lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
    "wrapped": lambda data: wrapped(b64(data), 76, "\r\n"),
    "narrow": lambda data: wrapped(b64(data), 32),
    "indented": lambda data: "  " + wrapped(b64(data), 64, "\n  "),
    "folded": lambda data: wrapped(f"ATTACH;ENCODING=BASE64;VALUE=BINARY:{b64(data)}", 74, "\r\n "),
    "percent": lambda data: quote(b64(data), safe=""),
    "escaped": lambda data: wrapped(b64(data), 64, "\\n").replace("/", "\\/"),
    "data URL": lambda data: f"![a](data:application/octet-stream;base64,{b64(data)})",
    "base32": lambda data: base64.b32encode(data).decode(),
    "hex": bytes.hex,
    "xxd -p": lambda data: wrapped(data.hex(), 60),
    "spaced hex": lambda data: data.hex(" ").upper(),
    "C array": lambda data: wrapped(", ".join(f"0x{byte:02x}" for byte in data), 72),
    "xxd": xxd,
    "hexdump": hexdump,
    "tcpdump": tcpdump,
    "wireshark": wireshark,
    "snort": snort,
}


def zipped(data):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("member"), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def tarred(data):
    info = tarfile.TarInfo("member")
    info.size = len(data)
    return info.tobuf() + data + bytes(-len(data) % 512 + 1024)


def mailed(data):
    message = email.message.EmailMessage()
    message["Subject"] = "see below"
    message.set_content(data, "application", "octet-stream", filename="part")
    return message.as_bytes()


def response(body, *headers):
    return b"\r\n".join((b"HTTP/1.1 200 OK", b"Server: nginx", *headers, b"", body))


def chunked(data):
    parts = (data[at : at + 21] for at in range(0, len(data), 21))
    body = b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in parts)
    return response(body + b"0\r\n\r\n", b"Transfer-Encoding: chunked")


FILES = {
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstandard.compress,
    "zip": zipped,
    "tar": tarred,
    "mail": mailed,
}
# No file is read as one of these.
CAPTURES = {
    "zlib": zlib.compress,
    "deflate": lambda data: zlib.compress(data, wbits=-15),
    "chunked": chunked,
    "response": lambda data: response(data, b"Content-Length: %d" % len(data)),
    "packet": lambda data: bytes.fromhex("001b44113ab7005056c00008080045000054") + data,
}


def _table(text):
    csv.writer(out := io.StringIO()).writerows([("id", "blob"), (1, text), (2, "none")])
    return out.getvalue()


HOLDERS = {
    "text": "It was sent as\n{}\nand then it stopped.\n".format,
    "json": lambda text: json.dumps({"id": 1, "blob": text}),
    "xml": lambda text: f"<?xml version='1.0'?><a><blob>{html.escape(text)}</blob></a>",
    "html": lambda text: f"<html><pre>{html.escape(text)}</pre>",
    "csv": _table,
}


def decodings(data, seen=None):
    """The bytes, and all that any sequence of decoders makes of them."""
    seen = set() if seen is None else seen
    if len(data) > 8 and data not in seen:
        seen.add(data)
        for decoder in (_unpacked, _members, _unescaped, _bodies, _digits):
            with suppress(Exception):
                for inner in decoder(data):
                    decodings(inner, seen)
    return seen


def _unpacked(data):
    zstd = zstandard.ZstdDecompressor().decompressobj()
    readers = (zlib.decompressobj(47), zlib.decompressobj(-15), bz2.BZ2Decompressor(), zstd)
    for reader in (*readers, lzma.LZMADecompressor()):
        with suppress(Exception):
            yield reader.decompress(data)


def _members(data):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        yield from map(archive.read, archive.namelist())
    elif data[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            yield from (archive.extractfile(info).read() for info in archive)
    elif data.startswith(b"\x00\x1b\x44"):
        yield data[18:]


def _unescaped(data):
    if data.startswith(b'{"id"'):
        yield json.loads(data.rstrip(b"\0"))["blob"].encode()
    elif data.isascii():
        yield unquote_to_bytes(data.replace(b"\\n", b"\n").replace(b"\\/", b"/"))
    if b"\0" in data[:4]:
        yield data.decode("utf-16-le", "ignore").encode()


def _bodies(data):
    if data.startswith(b"Subject"):
        yield email.message_from_bytes(data).get_payload(decode=True)
    if data.startswith(b"HTTP/"):
        yield (body := data.partition(b"\r\n\r\n")[2])
        joined, rest = b"", io.BytesIO(body)
        while size := int(rest.readline(), 16):
            joined += rest.read(size + 2)[:-2]
        yield joined


def _digits(data):
    text = data.decode("ascii", "ignore")
    for run in re.findall(r"(?:[\w+/-]{16,}\s*)+[\w+/-]*", re.sub(r"\r\n ", "", text)):
        digits = "".join(run.split())
        with suppress(ValueError):
            yield bytes.fromhex(re.match("(?:[0-9a-f]{2})*", digits)[0])
        with suppress(ValueError):
            bare = re.match("[A-Z2-7]*", digits)[0]
            yield base64.b32decode(bare + "A" * (-len(bare) % 8))
        yield base64.urlsafe_b64decode(digits + "A" * (-len(digits) % 4))
    rows = re.findall(r"\b[0-9a-f]{4,8}:? +([0-9a-f ]{39,48})|0x[0-9a-f]{4}: +(.{39})", text)
    with suppress(ValueError):
        yield b"".join(bytes.fromhex(re.split("(?<=.{39}) {2}", a or b)[0]) for a, b in rows)
    yield bytes.fromhex("".join(re.findall(r"0x([0-9a-f]{2})\b", text)))
    yield bytes.fromhex(" ".join(row[:47] for row in re.findall(r"(?:[0-9A-F]{2} +)+.*", text)))
    yield bytes.fromhex(" ".join(re.findall(r"\b[0-9A-F]{2}\b", text)))
