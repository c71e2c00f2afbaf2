"""Tells Office files from other ZIP archives, and names the ones that cannot be read."""

import zipfile
from pathlib import PurePath

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Format, Stream, keeps_layout
from ..limits import MIB
from .document.format import Document
from .package import CONTENT_TYPES, ZIP_ERRORS, Package, damaged
from .workbook.format import Xlsx

_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".docx", ".docm", ".dotx", ".dotm")
_OTHER_SUFFIXES = (".pptx", ".pptm", ".vsdx", ".ods", ".odt", ".odp")
_OLE_STREAMS = {
    "EncryptedPackage": "an encrypted Office file. Save it without its password",
    "Workbook": "a legacy Excel file. Save it as .xlsx",
    "WordDocument": "a legacy Word file. Save it as .docx",
    "PowerPoint Document": "a legacy PowerPoint file. Save it as .pptx",
    "__properties_version1.0": "an Outlook message. Save it as .eml",
}


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    head = stream.read(128)
    if not head.startswith(b"PK"):
        raise UnreadableInput(_ole_cause(stream))
    try:
        names = set(zipfile.ZipFile(stream).namelist())
    except ZIP_ERRORS:
        named = PurePath(name).suffix.lower() in _SUFFIXES + _OTHER_SUFFIXES
        if named or CONTENT_TYPES.encode() in head:
            raise damaged() from None
        return None
    if head[30:].startswith(b"mimetypeapplication/vnd.oasis.opendocument"):
        raise UnreadableInput("an OpenDocument file. Save it as .xlsx, .docx or PDF")
    if CONTENT_TYPES not in names:
        # Read as a plain archive, its values would be split across runs and go undetected.
        if {"xl/workbook.xml", "word/document.xml", "ppt/presentation.xml"} & names:
            raise damaged()
        return None
    package = Package(stream)
    kind = package.content_type(package.main()) if package.related("", "officeDocument") else ""
    if kind.endswith("+xml") and ("spreadsheetml" in kind or "ms-excel" in kind):
        return Xlsx(settings.header_row)
    if kind.endswith("+xml") and ("wordprocessingml" in kind or "ms-word" in kind):
        return Document("docx", keeps_layout(settings), settings.lang)
    if "ms-excel" in kind:
        raise UnreadableInput("a binary Excel workbook. Save it as .xlsx")
    if kind.endswith("+xml") and ("presentationml" in kind or "powerpoint" in kind):
        return Document("pptx", keeps_layout(settings), settings.lang)
    raise UnreadableInput("an Office package that is neither a workbook, a document nor slides")


def _ole_cause(stream: Stream) -> str:
    """Tells a compound file by its streams' names, which lie near its start or its end."""
    data = stream.read(4 * MIB)
    stream.seek(max(stream.seek(0, 2) - 4 * MIB, 0))
    data += stream.read()
    causes = (cause for name, cause in _OLE_STREAMS.items() if name.encode("utf-16-le") in data)
    return next(causes, "a legacy or encrypted Office file. Save it as plain .xlsx or .docx")
