"""Normalizes a page's content, so that no text or image stays hidden in it."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pymupdf

from .bindings import filter_page, object_at, objects
from .document import add_object

_FLAT_SCALE = 200 / 72
_FLAT_PIXELS = 30_000_000
_SMALLEST_IMAGE = 8

# MuPDF writes one operator to a line, and escapes the line breaks in strings.
_MARK = re.compile(rb"(?m)^(/[^\s/<]*)\s*([/<].*?)\s*(BDC|DP)$")
_TAG = re.compile(rb"(?m)^/\S*\s+(BMC|MP)$")
_MOVE_AND_LEAD = re.compile(rb"(?m)^(\S+ (\S+)) TD$")
_LIGATURE = re.compile(rb"<<\s*/ActualText\s*\((?:ff?[filjt]|[st]t|ti|Th)\)\s*>>")
_INLINE_IMAGE = re.compile(rb"(?<!\S)BI\s(/[^\n]*?)ID\s([0-9a-f\s]*>)\s*EI")
_NAME = re.compile(r"/(\w+)")
# Only inline images may use these short forms.
_ABBREVIATIONS = {
    "W": "Width",
    "H": "Height",
    "BPC": "BitsPerComponent",
    "CS": "ColorSpace",
    "F": "Filter",
    "DP": "DecodeParms",
    "D": "Decode",
    "IM": "ImageMask",
    "I": "Indexed",
    "G": "DeviceGray",
    "RGB": "DeviceRGB",
    "CMYK": "DeviceCMYK",
    "AHx": "ASCIIHexDecode",
    "A85": "ASCII85Decode",
    "LZW": "LZWDecode",
    "Fl": "FlateDecode",
    "RL": "RunLengthDecode",
    "CCF": "CCITTFaxDecode",
    "DCT": "DCTDecode",
}


@contextmanager
def type3_glyphs_restored(document: Any) -> Iterator[None]:
    """Cleaning a page also rewrites its Type 3 glyphs, in a way that other readers complain of."""
    glyphs = (g.xref for font in objects(document) for g in font["CharProcs"].entries().values())
    originals = {xref: content for xref in glyphs if (content := document.xref_stream(xref))}
    yield
    for xref, content in originals.items():
        document.update_stream(xref, content)


def clean_page(page: Any) -> None:
    """MuPDF's sanitizer forgets the line spacing that `TD` sets, so that is spelt out first."""
    filter_page(page, sanitize=False)
    for xref in (*page.get_contents(), *(form[0] for form in page.get_xobjects())):
        old = page.parent.xref_stream(xref) or b""
        new = _MOVE_AND_LEAD.sub(lambda td: b"%f TL\n%b Td" % (-float(td[2]), td[1]), old)
        if new != old:
            page.parent.update_stream(xref, new)
    filter_page(page, sanitize=True)


def flatten(page: Any) -> None:
    """Puts a picture of the page in place of its content."""
    rotation = page.rotation
    page.set_rotation(0)
    scale = min(_FLAT_SCALE, math.sqrt(_FLAT_PIXELS / max(page.rect.get_area(), 1)))
    picture = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), annots=False)
    page.parent.xref_set_key(page.xref, "Resources", "<<>>")
    page.parent.xref_set_key(page.xref, "Contents", "[]")
    page.insert_image(page.rect, pixmap=picture, keep_proportion=False)
    page.set_rotation(rotation)


def strip_marks(document: Any) -> None:
    """Removes the text that marked content hides, and makes objects of inline images."""
    owners = {xref: page.xref for page in document for xref in page.get_contents()}
    for item in objects(document):
        if item["Subtype"].name == "Form" or int(item["PatternType"]) == 1:
            owners[item.xref] = item.xref
    for xref, owner in owners.items():
        old = document.xref_stream(xref) or b""
        new = _MARK.sub(_without_properties, old.replace(b"> EI ", b"> EI\n"))
        new = _TAG.sub(rb"/Span \1", new)
        new = _INLINE_IMAGE.sub(partial(_as_xobject, document, owner), new)
        if new != old:
            document.update_stream(xref, new)


def _without_properties(mark: re.Match[bytes]) -> bytes:
    tag, properties, operator = mark.groups()
    if (tag == b"/OC" and properties.startswith(b"/")) or _LIGATURE.fullmatch(properties):
        return mark[0]
    return b"/Span BMC" if operator == b"BDC" else b""


def _as_xobject(document: Any, owner: int, image: re.Match[bytes]) -> bytes:
    entries = re.sub(r"/I(?=\s*true)", "/Interpolate", image[1].decode("latin-1"))
    sizes = re.findall(r"/[WH]\s*(\d+)", entries)
    if min(map(int, sizes), default=0) < _SMALLEST_IMAGE:  # TeX draws rules as tiny images.
        return image[0]

    def spelt_out(name: re.Match[str]) -> str:
        if known := _ABBREVIATIONS.get(name[1]):
            return f"/{known}"
        kind, space = document.xref_get_key(owner, f"Resources/ColorSpace/{name[1]}")
        return name[0] if kind == "null" else f" {space} "

    xref = add_object(document, "<<>>")
    # The dictionary is set last, since storing a stream removes the names of its filters.
    document.update_stream(xref, image[2], compress=False)
    entries = f"{_NAME.sub(spelt_out, entries)}/Length {len(image[2])}"
    document.update_object(xref, f"<</Type/XObject/Subtype/Image {entries}>>")
    object_at(document, owner).add_resource("XObject", f"Inline{xref}", object_at(document, xref))
    return b"/Inline%d Do" % xref
