"""Tells Office files from other ZIP archives, and names the ones that cannot be read."""

import zipfile
from contextlib import suppress
from pathlib import PurePath

import olefile

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ..base import Format, Stream, keeps_layout
from .document.format import Document
from .ole import DAMAGE as OLE_DAMAGE
from .package import CONTENT_TYPES, ZIP_ERRORS, Package, damaged
from .workbook.format import Xlsx

_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".docx", ".docm", ".dotx", ".dotm")
_OTHER_SUFFIXES = (".pptx", ".pptm", ".vsdx", ".ods", ".odt", ".odp")
_OLE_STREAMS = {
    "EncryptedPackage": "an encrypted Office file. Save it without its password",
    "Workbook": "a legacy Excel file. Save it as .xlsx",
    "WordDocument": "a legacy Word file. Save it as .docx",
    "PowerPoint Document": "a legacy PowerPoint file. Save it as .pptx",
}


def recognize(stream: Stream, name: str, settings: Settings) -> Format | None:
    head = stream.read(128)
    if not head.startswith(b"PK"):
        return _of_compound_file(stream)
    try:
        names = set(zipfile.ZipFile(stream).namelist())
    except ZIP_ERRORS:
        named = PurePath(name).suffix.lower() in _SUFFIXES + _OTHER_SUFFIXES
        if named or CONTENT_TYPES.encode() in head:
            raise damaged() from None
        return None
    if {"mimetype", "content.xml"} <= names or b"mimetypeapplication/vnd.oasis.opendoc" in head:
        from .opendocument import format as opendocument  # Its library is slow to import.

        return opendocument.recognize(stream, settings)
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


def _of_compound_file(stream: Stream) -> Format:
    """Only the outermost streams count, since a message may have a workbook attached."""
    names: list[str] = []
    with suppress(*OLE_DAMAGE):
        names = [path[0] for path in olefile.OleFileIO(stream).listdir(storages=True)]
    if "__properties_version1.0" in names:
        from ..mail.outlook import Outlook  # Its library is slow to import.

        return Outlook()
    causes = (cause for name, cause in _OLE_STREAMS.items() if name in names)
    raise UnreadableInput(
        next(causes, "a legacy, damaged or encrypted Office file. Save it as plain .xlsx or .docx")
    )
