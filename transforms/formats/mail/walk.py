"""Edits one message: its headers, its parts and the messages inside it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ....schemas.errors import UnreadableInput
from ....schemas.offsets import Decoded
from ....schemas.spans import apply_edits
from ..archive.members import relative
from ..base import Editor
from ..charset import decode, encode, read_declared, write_declared
from ..common.streams import View
from ..html.format import declared_charset
from ..html.walk import edit_html
from ..limits import MAIL_NESTING, Budget
from .headers import edit_address, edit_header
from .syntax import (
    HEADER,
    Entity,
    Header,
    delimiters,
    parameters,
    parse,
    transfer_decoded,
    transfer_encoded,
    with_parameters,
)

_UNREAD = "a part that cannot be read"
_ENVELOPE = re.compile(rb"(>?From )(?!\s*:)(\S*)([^\n]*\n?)")
_MESSAGES = ("message/rfc822", "message/global", "message/news")
_REPORTS = re.compile(r"message/.*(?:report|status|notification|headers)|text/rfc822-headers")
_SIGNATURES = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-signature")
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(?:x-)?pkcs7-mime")
_CARDS = ("text/calendar", "text/vcard", "text/x-vcard", "text/directory", "application/ics")
_MEDIA_TYPE = re.compile(r"[\w-]+/[\w.+-]+")
_CARD_FOLD = re.compile(r"\r?\n[ \t]")
_FLOWED_BREAK = re.compile(r" \r?\n")


class _Truncated(UnreadableInput):
    """Rejects the whole message, and not only the part."""


@dataclass
class _Part:
    """What an entity's headers say of its body, and what they must say of the new one."""

    type: str
    options: dict[str, str]
    encoding: str
    name: str
    new_name: str = ""
    became_text: bool = False


@dataclass(frozen=True)
class Walk:
    editor: Editor
    budget: Budget
    eol: str
    place: str
    numbers: tuple[int, ...] = ()
    depth: int = 0
    quoted: bool = False
    """Whether this is an embedded message, which bounces and reports truncate on purpose."""

    def message(self, data: bytes) -> bytes:
        if not (envelope := _ENVELOPE.match(data)):
            return self._entity(data)
        sender = edit_address(decode(envelope[2]), self.editor.field(("From",), {}), self.editor)
        line = envelope[1] + encode(sender.replace(" ", "_")) + self._plain(envelope[3])
        return line + self._entity(data[envelope.end() :])

    @property
    def _where(self) -> str:
        part = f"part {'.'.join(map(str, self.numbers))}" if self.numbers else ""
        return ", ".join(filter(None, (self.place, part)))

    def _marker(self, what: str) -> bytes:
        return self.editor.withhold(self._where, what).encode()

    def _entity(self, data: bytes, usual: str = "text/plain") -> bytes:
        if self.depth > MAIL_NESTING:
            raise UnreadableInput(f"nested deeper than the limit of {MAIL_NESTING} levels")
        entity = parse(data)
        part = _describe(entity, usual)
        part.new_name = part.name and self.editor.edit_file_name(part.name)
        old_encoding = part.encoding
        try:
            body = self._body(entity.body, part)
        except _Truncated:
            raise
        except UnreadableInput as error:
            self.editor.reject(self._where, error.cause)
            body = None
        if body is None:
            what = "a signature" if _SIGNATURES.fullmatch(part.type) else _UNREAD
            body = self._marker(what) + entity.body[len(entity.body.rstrip(b"\r\n")) :]
            part.became_text, part.encoding = True, "7bit"
            part.new_name += ".txt" if part.new_name else ""
        entity.headers = [new for old in entity.headers if (new := self._header(old, part))]
        if part.became_text:
            described = [("text/plain", ""), ("charset", "utf-8")]
            described += [("name", part.new_name)] if part.new_name else []
            entity.set("Content-Type", with_parameters(described, self.eol), self.eol)
        if part.encoding != old_encoding:
            entity.set("Content-Transfer-Encoding", part.encoding, self.eol)
        if body != entity.body:
            # A digest of the old body would confirm guesses at it.
            entity.headers = [h for h in entity.headers if h.name.lower() != "content-md5"]
            if (length := entity.get("content-length")).isdecimal() and len(length) < 12:
                new_length = max(int(length) + len(body) - len(entity.body), 0)
                entity.set("Content-Length", str(new_length), self.eol)
        return b"".join(map(bytes, entity.headers)) + entity.gap + body

    def _header(self, header: Header, part: _Part | None = None) -> Header | None:
        field = self.editor.field((header.name,), {})
        try:
            # The body cannot be read without these, so no policy drops them.
            if part and header.name.lower() in ("content-type", "content-disposition"):
                return replace(header, value=self._parameters(header.value, part))
            if field.dropped and header.name.lower() != "content-transfer-encoding":
                return None
            if field.kept:
                return header
            value = edit_header(header.name, header.value, field, self.editor, self.eol)
        except UnreadableInput as error:
            self.editor.reject(self._where, f"a header was left out: it {error.cause}")
            marker = decode(self._marker("a header that cannot be read"))
            return replace(header, name="X-Withheld", value=f" {marker}")
        return replace(header, name=self._name(header.name), value=value)

    def _parameters(self, raw: str, part: _Part) -> str:
        old, new = parameters(raw), []
        for key, value in old:
            if key in ("name", "filename") and value:
                same = _file_name(value) == part.name and part.new_name
                value = part.new_name if same else self.editor.edit_file_name(_file_name(value))
            elif not (_MEDIA_TYPE.fullmatch(value) and key != "boundary"):
                value = self._name(value)
            # A vendor's media type has the shape of a host name.
            known = _MEDIA_TYPE.fullmatch(key) and "/vnd." in key
            new.append((key if known else self._name(key), value))
        return raw if new == old else f" {with_parameters(new, self.eol)}"

    def _name(self, text: str) -> str:
        return text and apply_edits(text, self.editor.edit_name(text, brackets=False))

    def _body(self, body: bytes, part: _Part) -> bytes | None:
        """The new body, or None if it was left out."""
        if not body.strip():
            return body
        if _ENCRYPTED.fullmatch(part.type):
            raise UnreadableInput("is encrypted or sealed. Save it decrypted")
        if part.type == "message/partial":
            raise UnreadableInput("is a fragment of a message. Join the fragments first")
        if _SIGNATURES.fullmatch(part.type):
            return None
        if part.type.startswith("multipart/"):
            return self._multipart(body, part)
        data = transfer_decoded(body, part.encoding)
        new = self._content(data, part)
        if new is None or (new == data and not part.became_text):
            return None if new is None else body
        if part.became_text or b"\0" in new:
            part.encoding = "base64"
        return transfer_encoded(new, part.encoding, body, self.eol.encode())

    def _multipart(self, body: bytes, part: _Part) -> bytes:
        boundary = part.options.get("boundary", "").rstrip()
        found = list(delimiters(body, boundary)) if boundary else []
        if not found:
            raise UnreadableInput("lacks the boundary that its header names")
        if not found[-1]["last"] and not self.quoted:
            raise _Truncated("the message is cut short: its closing boundary is missing")
        usual = "message/rfc822" if part.type == "multipart/digest" else "text/plain"
        line = b"--" + encode(self._name(part.options["boundary"]).rstrip())
        pieces = [self._plain(body[: found[0].start()])]
        ends = [*(delimiter.start() for delimiter in found[1:]), len(body)]
        for number, (delimiter, end) in enumerate(zip(found, ends, strict=True), 1):
            data = body[delimiter.end() : end]
            inner = replace(self, numbers=(*self.numbers, number), depth=self.depth + 1)
            pieces += (delimiter["before"], line, delimiter["last"] or b"", delimiter["after"])
            pieces.append(self._plain(data) if delimiter["last"] else inner._child(data, usual))
        return b"".join(pieces)

    def _child(self, data: bytes, usual: str) -> bytes:
        try:
            return self._entity(data, usual)
        except _Truncated:
            raise
        except UnreadableInput as error:
            self.editor.reject(self._where, error.cause)
            return self.eol.encode() + self._marker(_UNREAD)

    def _content(self, data: bytes, part: _Part) -> bytes | None:
        if part.type in _MESSAGES:
            return replace(self, depth=self.depth + 1, quoted=True).message(data)
        if _REPORTS.fullmatch(part.type):
            return self._report(data)
        charset = part.options.get("charset")
        if part.type == "text/html":
            charset = charset or declared_charset(data)
            return _in_charset(data, charset, lambda page: edit_html(page, self.editor))
        if part.type in _CARDS:
            return _in_charset(data, charset, lambda text: self._text(text, _CARD_FOLD))
        if part.type == "text/plain" and not part.name:
            wraps = _FLOWED_BREAK if part.options.get("delsp", "").lower() == "yes" else None
            return _in_charset(data, charset, lambda text: self._text(text, wraps))
        return self._attachment(data, part)

    def _report(self, data: bytes) -> bytes:
        """Groups of headers, with blank lines or stray text between them."""
        pieces, at = [], 0
        while at < len(data):
            if found := HEADER.match(data, at):
                header, at = self._header(parse(found[0]).headers[0]), found.end()
                pieces.append(bytes(header) if header else b"")
            else:
                start, at = at, data.find(b"\n", at) + 1 or len(data)
                pieces.append(self._plain(data[start:at]))
        return b"".join(pieces)

    def _attachment(self, data: bytes, part: _Part) -> bytes | None:
        name = part.name or f"unnamed.{re.sub(r'[^a-z]', '', part.type.partition('/')[2])[:8]}"
        content, codec = data, "utf-8"
        if part.type.startswith("text/") and (charset := part.options.get("charset")):
            # A mail program may call anything text. Then the content decides.
            with suppress(UnreadableInput):
                text, codec = read_declared(data, charset)
                content = data if codec == "cp1252" else encode(text)
        with View(lambda: [content], self.budget) as view:
            member = self.editor.edit_file(name, view)
        if member is None:
            return None
        with member.content:
            new = member.content.read()
        renamed = member.name != (part.new_name or self.editor.edit_file_name(name))
        part.became_text = renamed and member.name.endswith(".txt")
        part.new_name = part.name and member.name
        if new == content:
            return data
        return new if part.became_text or content == data else write_declared(decode(new), codec)

    def _plain(self, data: bytes) -> bytes:
        return encode(self._text(decode(data))) if data.strip() else data

    def _text(self, text: str, wraps: re.Pattern[str] | None = None) -> str:
        field = self.editor.field(("body",), {})
        if field.dropped:
            return text[len(text.rstrip("\r\n")) :]
        if wraps is None:
            return apply_edits(text, self.editor.edit(field, text))
        joined = Decoded(text, wraps.finditer(text), lambda _: "")
        return joined.splice(self.editor.edit(field, joined.text), str)


def _describe(entity: Entity, usual: str) -> _Part:
    content_type = parameters(entity.get("content-type"))
    options = dict(reversed(content_type[1:]))
    given = _MEDIA_TYPE.match(content_type[0][0].lower()) if content_type else None
    name = dict(reversed(parameters(entity.get("content-disposition")))).get("filename")
    encoding = re.sub(r'\(.*\)|[\s";]', "", entity.get("content-transfer-encoding").lower())
    name = _file_name(name or options.get("name", ""))
    return _Part(given[0] if given else usual, options, encoding, name)


def _file_name(given: str) -> str:
    return relative(given).replace("/", "_")


def _in_charset(data: bytes, charset: str | None, edit: Callable[[str], str]) -> bytes:
    text, codec = read_declared(data, charset)
    return data if (new := edit(text)) == text else write_declared(new, codec)
