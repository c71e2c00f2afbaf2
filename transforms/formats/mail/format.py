"""EML and mbox. Each header is a field under its name, and all running text is `body`."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from itertools import pairwise

from ....schemas.errors import UnreadableInput
from ..base import Editor, Format, Piece, Record, Stream
from ..charset import read_declared, readable
from ..common.blocks import BOM, read_blocks, split_blocks
from ..common.streams import budget_of
from ..common.wrappers import CarriageReturns
from .syntax import HEADER
from .walk import Walk
from .words import HeaderText

# A body's line may start with "From " too, where the writer did not quote it.
_SEPARATOR = re.compile(rb"(?m)^From [^\n]{0,998}\n(?=>?From |[!-9;-~]+:)")
_ENVELOPE = re.compile(rb"From \S+ +[^\n]*\d\d:\d\d[^\n]*\n")
_TRANSPORT = frozenset(
    [
        b"received",
        b"message-id",
        b"mime-version",
        b"return-path",
        b"dkim-signature",
        b"delivered-to",
        b"content-type",
        b"content-transfer-encoding",
    ]
)
_AUTHORED = frozenset([b"from", b"to", b"cc", b"subject", b"date"])
_ORIGIN = re.compile(
    r"(?i)from|sender|reply-to|return-path|authentication-results|x-spam-flag|x-[\w-]*ip"
)
_NO_SENDER = "From MAILER-DAEMON Thu Jan  1 00:00:00 1970"
_COLUMNS = ("from", "to", "cc", "subject", "date", "message-id")


def recognize(start: bytes, suffix: str) -> Format | None:
    if b"\r" in start and b"\n" not in start:
        inner = recognize(start.replace(b"\r", b"\n"), suffix)
        return inner and CarriageReturns(inner)
    named = suffix in (".eml", ".mbox", ".mbx")
    envelope = (_SEPARATOR if named else _ENVELOPE).match(start)
    at, headers = envelope.end() if envelope else 0, {}
    while header := HEADER.match(start, at):
        headers[header[1].lower()], at = header[3], header.end()
    transport, authored = len(_TRANSPORT & set(headers)), len(_AUTHORED & set(headers))
    if named or envelope:
        is_mail = bool(envelope and headers) or transport + authored > 0
    else:
        addressed = b"@" in headers.get(b"from", b"") and authored > 2
        mime = b"mime-version" in headers and b"content-type" in headers
        is_mail = mime or (transport > 0 and authored > 0 and transport + authored > 2) or addressed
    return Mail(boxed=bool(envelope)) if is_mail else None


@dataclass(frozen=True)
class Mail(Format):
    boxed: bool

    @property
    def name(self) -> str:
        return "mbox" if self.boxed else "eml"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Reads nothing, since no template applies to mail."""

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        return split_blocks(stream, self._last_cut, size) if self.boxed else iter([Piece()])

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        budget = budget_of(stream)
        for line, lead, message in self._messages(stream, piece):
            # An envelope line may end otherwise than the message's own lines.
            eol = "\r\n" if b"\r\n" in b"\n".join(message.split(b"\n", 2)[:2]) + b"\n" else "\n"
            place = f"message at line {line}" if self.boxed else ""
            try:
                yield lead + Walk(editor, budget, eol, place).message(message)
            except UnreadableInput as error:
                if not self.boxed or self._is_only(stream, piece, line, message):
                    raise
                editor.reject(place, error.cause)
                marker = editor.withhold(place, "a message that cannot be read")
                yield lead + eol.join((_NO_SENDER, f"Subject: {marker}", "", "", "")).encode()
            else:
                editor.count_records(1)
            budget.check()

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        """The headers that say who sent each message, attached ones too, and from where."""
        for _, _, data in self._messages(stream, piece):
            with suppress(RecursionError):  # `edit` has rejected this message.
                for part in email.message_from_bytes(data).walk():
                    items = (item for item in part.raw_items() if _ORIGIN.fullmatch(item[0]))
                    yield {"": [{"name": n, "value": _header_text(raw)} for n, raw in items]}

    def records(self, stream: Stream) -> Iterator[Record]:
        for _, _, data in self._messages(stream, Piece()):
            yield _record(email.message_from_bytes(data))

    def _is_only(self, stream: Stream, piece: Piece, line: int, message: bytes) -> bool:
        """Whether it is all of the file, as in an EML that was saved with its envelope."""
        return line == 1 and stream.tell() <= len(message) + 3 and not stream.read(1)

    def _last_cut(self, data: bytes) -> int:
        return max(_starts(data), default=0) if self.boxed else 0

    def _messages(self, stream: Stream, piece: Piece) -> Iterator[tuple[int, bytes, bytes]]:
        """Each message's line, the byte order mark and blank lines before it, and its bytes."""
        for block in read_blocks(stream, piece, self._last_cut):
            data = block.data.lstrip()
            lead = block.bom + block.data[: len(block.data) - len(data)]
            line = block.line
            for start, end in pairwise([0, *(_starts(data) if self.boxed else ()), len(data)]):
                if start < end:
                    yield line, lead, data[start:end]
                line += lead.count(b"\n") + data.count(b"\n", start, end)
                lead = b""


def _starts(data: bytes) -> Iterator[int]:
    """Where the messages after the first start."""
    first = len(data) - len(data.removeprefix(BOM).lstrip())
    for separator in _SEPARATOR.finditer(data, first + 1):
        if re.search(rb"\d:\d\d", separator[0]):
            yield separator.start()


def _record(message: Message) -> Record:
    headers = [{"name": name, "value": _header_text(raw)} for name, raw in message.raw_items()]
    first = {header["name"].lower(): header["value"] for header in reversed(headers)}
    parts = [_part(part) for part in message.walk() if not part.is_multipart()]
    plain = (part["text"] for part in parts if part["type"] == "text/plain" and not part["name"])
    return {
        **{name.replace("-", "_"): first.get(name) for name in _COLUMNS},
        "body": next(plain, None),
        "headers": headers,
        "parts": parts,
    }


def _header_text(raw: str) -> str:
    raw = raw.encode(errors="surrogateescape").decode(errors="surrogateescape")
    with suppress(UnreadableInput):
        raw = HeaderText(raw).text
    return readable(raw).strip()


def _part(part: Message) -> Record:
    data, text = part.get_payload(decode=True), None
    if isinstance(data, bytes):
        with suppress(UnreadableInput):
            text = readable(read_declared(data, part.get_content_charset())[0])
    name = part.get_filename()
    return {
        "type": part.get_content_type(),
        "name": name and _header_text(name),
        "headers": [{"name": key, "value": _header_text(raw)} for key, raw in part.raw_items()],
        "text": text,
    }
