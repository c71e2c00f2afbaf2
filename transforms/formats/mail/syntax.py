"""The parts of a MIME entity as bytes. Python's parser and generator would respell them."""

import base64
import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from email.utils import encode_rfc2231, quote, unquote

from ....schemas.errors import UnreadableInput
from ..charset import decode, encode, read_declared, readable
from .words import HeaderText, decode_base64, one_line

HEADER = re.compile(rb"([!-9;-~]++)([ \t]*+:)([^\n]*+(?:\n[ \t][^\n]*+)*+)(\n?)")
_BLANK_LINE = re.compile(rb"\r?\n")
_SOFT_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_IDENTITY = ("", "7bit", "8bit", "binary", "7-bit", "8-bit")


@dataclass
class Header:
    name: str
    colon: str
    value: str
    eol: str

    def __bytes__(self) -> bytes:
        return encode(self.name + self.colon + self.value + self.eol)


@dataclass
class Entity:
    headers: list[Header]
    gap: bytes
    body: bytes

    def get(self, name: str) -> str:
        return next((h.value.strip() for h in self.headers if h.name.lower() == name), "")

    def set(self, name: str, value: str, eol: str) -> None:
        same = [header for header in self.headers if header.name.lower() == name.lower()]
        for header in same:
            header.value = f" {value}"
        if not same:
            if self.headers:
                self.headers[-1].eol = eol
            self.headers.append(Header(name, ":", f" {value}", eol))
        self.gap = self.gap or eol.encode()


def parse(data: bytes) -> Entity:
    headers, at = [], 0
    while found := HEADER.match(data, at):
        name, colon, value, eol = map(decode, found.groups())
        if value.endswith("\r"):
            value, eol = value[:-1], f"\r{eol}"
        headers.append(Header(name, colon, value, eol))
        at = found.end()
    if gap := _BLANK_LINE.match(data, at):
        return Entity(headers, gap[0], data[gap.end() :])
    rest = re.split(rb"\n\r?\n", data[at : at + (1 << 16)], maxsplit=1)[0]
    if re.search(rb"(?i)[\r\n]content-(?:transfer-encoding:|type:\s*multipart)", rest):
        raise UnreadableInput("has a damaged header, so its body cannot be decoded")
    return Entity(headers, b"", data[at:])


def parameters(value: str) -> list[tuple[str, str]]:
    """A header's decoded parameters. The first is the type or disposition, with no value."""
    message = Message()
    message["Content-Type"] = readable(one_line(re.sub(r"\r?\n", "", value)))
    found: list[tuple[str, str]] = []
    for key, given in message.get_params() or ():
        if isinstance(given, tuple):
            data = unquote(given[2]).encode("raw-unicode-escape")
            found.append((key, readable(read_declared(data, given[0])[0])))
        else:
            found.append((key, given if key == "boundary" else HeaderText(given).text))
    return found


def with_parameters(found: list[tuple[str, str]], eol: str) -> str:
    def spelt(key: str, value: str) -> str:
        if not value:
            return key
        if value.isascii() and value.isprintable():
            return f'{key}="{quote(value)}"'
        return f"{key}*={encode_rfc2231(readable(value), 'utf-8')}"

    return f";{eol} ".join(spelt(*parameter) for parameter in found if any(parameter))


def delimiters(body: bytes, boundary: str) -> Iterator[re.Match[bytes]]:
    """The boundary lines, each with the line end before it, which belongs to no part."""
    pattern = rb"(?P<before>\r?\n|\A|(?<=\n))--%b(?P<last>--)?(?P<after>[ \t]*+(?:\r?\n|\r?\Z))"
    for delimiter in re.finditer(pattern % re.escape(encode(boundary)), body):
        yield delimiter
        if delimiter["last"]:
            return


def transfer_decoded(body: bytes, encoding: str) -> bytes:
    if encoding in _IDENTITY:
        return body
    if encoding == "quoted-printable":
        return binascii.a2b_qp(_SOFT_BREAK.sub(b"=", body))
    if encoding != "base64":
        raise UnreadableInput("has a transfer encoding that cannot be read")
    return b"".join(decode_base64(run, "has damaged base64") for run in body.split(b"="))


def transfer_encoded(data: bytes, encoding: str, old: bytes, eol: bytes) -> bytes:
    """`old` is the body as it was, whose spelling stays where it can."""
    if encoding == "base64":
        lines = base64.encodebytes(data).rstrip().replace(b"\n", eol)
        return lines + old[len(old.rstrip(b"\r\n")) :]
    if encoding != "quoted-printable":
        return data
    old_lines = re.split(rb"(?<!=)" + eol, _SOFT_BREAK.sub(b"=", old))
    spellings = {binascii.a2b_qp(line): line for line in old_lines}
    return eol.join(spellings.get(line) or _quoted(line, eol) for line in data.split(eol))


def _quoted(line: bytes, eol: bytes) -> bytes:
    spelt = binascii.b2a_qp(line, istext=False).replace(b"\r\n", b"\n")
    # Wrapping must not make a line look like a boundary or the start of a message.
    spelt = re.sub(rb"(?m)^(?:F(?=rom )|-(?=-))", lambda c: b"=%02X=\n" % c[0][0], spelt)
    return spelt.replace(b"\n", eol)
