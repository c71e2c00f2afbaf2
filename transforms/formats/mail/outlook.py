"""Outlook's messages, which come out as EML."""

import codecs
import email.utils
import io
import logging
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email.charset import Charset
from email.header import Header
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from functools import partial
from typing import Any

import extract_msg
from extract_msg.enums import DeencapType, ErrorBehavior, RecipientType
from extract_msg.exceptions import ExMsgBaseException

from ....schemas.errors import UnreadableInput
from .. import limits
from ..base import Editor, Format, Piece, Record, Stream
from .format import Mail

_NO_FILE = "an attachment that is a link or an object"
_MARKER = f"[WITHHELD: {_NO_FILE}]"
# The library takes about a second for each 30 KB of RTF.
_LARGEST_PAGE_IN_RTF = 1 << 18
_POLICY = compat32.clone(linesep="\r\n", max_line_length=0)
_RECIPIENTS = {"To": RecipientType.TO, "Cc": RecipientType.CC, "Bcc": RecipientType.BCC}
_FORGIVEN = (
    ErrorBehavior.ATTACH_SUPPRESS_ALL | ErrorBehavior.RTFDE | ErrorBehavior.STANDARDS_VIOLATION
)
_CODE_PAGE = "3FDE0003"

# Their messages quote the mail.
for _library in ("extract_msg", "RTFDE"):
    logging.getLogger(_library).propagate = False
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Outlook(Format):
    name = "msg"

    def output_name(self, name: str) -> str:
        return f"{name}.eml"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """No template applies to mail."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        data = _read(stream)
        mail, withheld = editor.remembered(data, partial(_as_eml, data, whole=True))
        for _ in range(withheld):
            editor.withhold("", _NO_FILE)
        return Mail(boxed=False).edit(io.BytesIO(mail), piece, editor)

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        mail, _ = _as_eml(_read(stream), whole=False)
        return Mail(boxed=False).events(io.BytesIO(mail), piece)

    def records(self, stream: Stream) -> Iterator[Record]:
        return Mail(boxed=False).records(stream)


def _read(stream: Stream) -> bytes:
    limits.check_record(stream.seek(0, io.SEEK_END), 1)
    stream.seek(0)
    return stream.read()


def _as_eml(data: bytes, *, whole: bool) -> tuple[bytes, int]:
    """With the number of markers in it. Unless it is wanted `whole`, it has no bodies."""
    try:
        with extract_msg.openMsg(data, errorBehavior=_FORGIVEN) as item:
            message = _message(item, whole, 0)
        markers = sum(part.get_payload() == _MARKER for part in message.walk())
        return message.as_bytes(policy=_POLICY), markers
    except (ExMsgBaseException, OSError, ValueError, RecursionError):
        raise UnreadableInput("this Outlook message is damaged. Save it as .eml") from None


def _message(item: Any, whole: bool, depth: int) -> Message:
    if depth > limits.FILES_IN_FILES:
        raise UnreadableInput(f"lies more than {limits.FILES_IN_FILES} messages deep")
    if not isinstance(item, extract_msg.msg_classes.MessageBase) or re.match(
        r"(?i)IPM\.(?:Contact|DistList)", item.classType or ""
    ):
        raise UnreadableInput("an Outlook item that is no message. Export it as text or CSV")
    # Each pass makes the message anew, so its boundaries must not be random.
    body = MIMEMultipart("alternative", f"text-{depth}", list(_bodies(item) if whole else ()))
    files = [_attachment(attached, whole, depth) for attached in item.attachments]
    message = MIMEMultipart("mixed", f"files-{depth}", [body, *files]) if files else body
    for name, value in _headers(item):
        message[name] = value if value.isascii() else Header(value, "utf-8").encode()
    return message


def _headers(item: Any) -> Iterator[tuple[str, str]]:
    """Those that it arrived with, and for the rest what Outlook's own properties say."""
    arrived = item.header.items() if item.headerText else []
    kept = [(n, str(v)) for n, v in arrived if not re.match("(?i)content-|mime-version", n)]
    yield from kept
    name, _, address = (item.sender or "").removesuffix(">").rpartition("<")
    own = {
        "From": _mailbox(name.strip(), address),
        **{
            header: ", ".join(_mailbox(r.name, r.email) for r in item.recipients if r.type is kind)
            for header, kind in _RECIPIENTS.items()
        },
        "Subject": item.subject,
        "Date": item.date and email.utils.format_datetime(item.date),
        "Message-ID": item.messageId,
    }
    present = {name.lower() for name, _ in kept}
    for header, value in own.items():
        if value and header.lower() not in present:
            yield header, " ".join(value.split())


def _mailbox(name: str | None, address: str | None) -> str:
    """Exchange gives its own users a directory's path, which is no address."""
    if "@" not in (address := address or ""):
        name, address = name or address.rpartition("=")[2], ""
    if not address.isascii():
        return f"{name or ''} <{address}>"
    return (
        email.utils.formataddr((name if name != address else "", address))
        if name or address
        else ""
    )


def _bodies(item: Any) -> Iterator[Message]:
    yield _text(item.body or "", "plain")
    if page := item.getStream("__substg1.0_10130102"):
        charset = "utf-8"
        with suppress(LookupError):
            charset = codecs.lookup(f"cp{item.getPropertyVal(_CODE_PAGE)}").name
        with suppress(UnicodeDecodeError):
            charset = page.decode() and "utf-8"
        yield _text(page.decode(charset, "replace"), "html")
    elif page := item.getStringStream("__substg1.0_1013"):
        yield _text(page, "html")
    elif rtf := item.rtfBody:
        # Outlook keeps a page, with the targets of its links, inside RTF.
        has_page = b"\\fromhtml" in rtf[:200]
        small = has_page and len(rtf) <= _LARGEST_PAGE_IN_RTF
        if small and (page := item.deencapsulateBody(rtf, DeencapType.HTML)):
            yield _text(page.decode(errors="replace"), "html")
        elif has_page or not item.body:
            yield _file(rtf, "body.rtf")


def _text(text: str, kind: str) -> Message:
    """As it is, and not in base64, so that it can be read and searched."""
    (charset := Charset("utf-8")).body_encoding = None  # type: ignore[assignment]
    part = MIMENonMultipart("text", kind)
    part.set_payload(text.replace("\0", "").encode(errors="replace"), charset)
    return part


def _attachment(attached: Any, whole: bool, depth: int) -> Message:
    with suppress(NotImplementedError):
        if isinstance(attached.data, extract_msg.MSGFile):
            return MIMEMessage(_message(attached.data, whole, depth + 1))
        if isinstance(attached.data, bytes):
            return _file(attached.data, attached.name or "attachment")
    return MIMEText(_MARKER)


def _file(data: bytes, name: str) -> Message:
    part = MIMEApplication(data)
    kind = mimetypes.types_map.get(f".{name.rpartition('.')[2].lower()}", "")
    # A part of these types would be read by its label, and not by its content.
    if kind and not kind.startswith(("text/", "message/")):
        part.set_type(kind)
    part.add_header("Content-Disposition", "attachment", filename=" ".join(name.split()))
    return part
