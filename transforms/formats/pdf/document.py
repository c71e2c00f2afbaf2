"""Opens and checks a PDF, and keeps MuPDF's errors and threads under control."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pymupdf

from ....schemas.errors import ScanveilError, UnreadableInput
from ..base import Stream
from .bindings import objects, trailer

_DAMAGE = re.compile(
    r"(?i)(?:syntax|format|library|zlib|read) error|premature end|not a stream|may not be correct"
)
# MuPDF is not thread-safe, and keeps one list of warnings for the process.
_lock = threading.RLock()

# MuPDF's messages quote the file, so they must not be printed.
pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)


@contextmanager
def locked(cause: str = "the PDF is corrupt") -> Iterator[None]:
    with _lock:
        try:
            yield
        except (ScanveilError, MemoryError):
            raise
        except Exception:  # MuPDF's errors have no common class.
            raise UnreadableInput(cause) from None
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()


@contextmanager
def opened(stream: Stream) -> Iterator[Any]:
    file = getattr(stream, "raw", None)
    # MuPDF reads a named file only as far as it needs to, and a stream as a whole.
    name = file.name if isinstance(file, io.FileIO) and isinstance(file.name, str) else None
    stream.seek(0)
    data = None if name else stream.read()
    with locked():
        document = pymupdf.open(name, data, filetype="pdf")
        encrypted = document.needs_pass
    try:
        if encrypted:
            raise UnreadableInput(
                "the PDF is encrypted. Remove its password first, as with `qpdf --decrypt`"
            )
        yield document
    finally:
        with _lock:
            document.close()


def damage_reported() -> bool:
    """Whether MuPDF has warned of malformed content since its warnings were last read."""
    return bool(_DAMAGE.search(pymupdf.TOOLS.mupdf_warnings()))


def attached_bytes(document: Any, xref: int) -> bytes | None:
    """None if the stream is damaged, since MuPDF would give a part of it without an error."""
    with suppress(UnreadableInput), locked():
        pymupdf.TOOLS.reset_mupdf_warnings()
        data: bytes | None = document.xref_stream(xref)
        return None if damage_reported() else data
    return None


def page_count(document: Any) -> int:
    """Refuses a damaged page tree, from which MuPDF would drop pages without an error."""
    tree = trailer(document)["Root"]["Pages"]
    pages: int = document.page_count
    if not pages:
        raise UnreadableInput("the PDF is corrupt: it has no pages")
    suspect = document.is_repaired or len(list(tree["Kids"])) > pages
    stored = sum(item["Type"].name == "Page" for item in objects(document)) if suspect else pages
    if int(tree["Count"]) != pages or stored > pages:
        cause = "the PDF is corrupt: some of its pages cannot be reached"
        raise UnreadableInput(cause, "page tree")
    return pages


def add_object(document: Any, source: str, stream: bytes | None = None) -> int:
    xref: int = document.get_new_xref()
    document.update_object(xref, source)
    if stream is not None:
        document.update_stream(xref, stream)
    return xref
