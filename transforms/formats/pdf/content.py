"""Brings a page's content into a form in which all that it holds can be found."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pymupdf
from pymupdf import mupdf

_FLAT_SCALE = 200 / 72
_FLAT_PIXELS = 30_000_000
_SMALLEST_IMAGE = 8

# MuPDF writes one operator to a line, and escapes the line breaks in strings.
_MARK = re.compile(rb"(?m)^(/[^\s/<]*)\s*([/<].*?)\s*(BDC|DP)$")
_TAG = re.compile(rb"(?m)^/\S*\s+(BMC|MP)$")
_LIGATURE = re.compile(rb"<<\s*/ActualText\s*\((?:ff?[filjt]|[st]t|ti|Th)\)\s*>>")
_INLINE_IMAGE = re.compile(rb"(?<!\S)BI\s(/[^\n]*?)ID\s([0-9a-f\s]*>)\s*EI")
_NAME = re.compile(r"/(\w+)")
_KEYS = {
    "W": "Width",
    "H": "Height",
    "BPC": "BitsPerComponent",
    "CS": "ColorSpace",
    "F": "Filter",
    "DP": "DecodeParms",
    "D": "Decode",
    "IM": "ImageMask",
}
_VALUES = {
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
def glyphs_spared(document: Any) -> Iterator[None]:
    """Cleaning puts an operator before a Type 3 glyph's first, which other readers complain of."""
    pdf = mupdf.pdf_specifics(document.this)
    originals = []
    for xref in range(1, document.xref_length()):
        font = mupdf.pdf_new_indirect(pdf, xref, 0)
        glyphs = font.pdf_dict_gets("CharProcs")
        for index in range(glyphs.pdf_dict_len()):
            glyph = glyphs.pdf_dict_get_val(index).pdf_to_num()
            originals.append((glyph, document.xref_stream(glyph)))
    yield
    for glyph, content in originals:
        if content:
            document.update_stream(glyph, content)


def clean_page(page: Any) -> None:
    """Drops comments and unused resources, and gives the page its own copy of each form."""
    options = pymupdf._make_PdfFilterOptions(recurse=1, instance_forms=1, ascii=1, sanitize=1)
    options.newlines = 1
    handle = mupdf.pdf_page_from_fz_page(page.this)
    mupdf.pdf_filter_page_contents(handle.doc(), handle, options)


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
    for xref in range(1, document.xref_length()):
        is_form = document.xref_get_key(xref, "Subtype")[1] == "/Form"
        if is_form or document.xref_get_key(xref, "PatternType")[1] == "1":
            owners[xref] = xref
    for xref, owner in owners.items():
        old = document.xref_stream(xref) or b""
        new = _MARK.sub(_without_properties, old.replace(b"> EI ", b"> EI\n"))
        new = _TAG.sub(rb"/Span \1", new)
        for image in reversed(list(_INLINE_IMAGE.finditer(new))):
            new = new[: image.start()] + _hoisted(document, owner, image) + new[image.end() :]
        if new != old:
            document.update_stream(xref, new)


def _without_properties(mark: re.Match[bytes]) -> bytes:
    tag, properties, operator = mark.groups()
    if (tag == b"/OC" and properties.startswith(b"/")) or _LIGATURE.fullmatch(properties):
        return mark[0]
    return b"/Span BMC" if operator == b"BDC" else b""


def _hoisted(document: Any, owner: int, image: re.Match[bytes]) -> bytes:
    entries = re.sub(r"/I(?=\s*true)", "/Interpolate", image[1].decode("latin-1"))
    sizes = re.findall(r"/[WH]\s*(\d+)", entries)
    if min(map(int, sizes), default=0) < _SMALLEST_IMAGE:  # TeX draws its rules so.
        return image[0]

    def spelt_out(name: re.Match[str]) -> str:
        if known := {**_KEYS, **_VALUES, "I": "Indexed"}.get(name[1]):
            return f"/{known}"
        kind, space = document.xref_get_key(owner, f"Resources/ColorSpace/{name[1]}")
        return name[0] if kind == "null" else f" {space} "

    pdf = mupdf.pdf_specifics(document.this)
    xref = document.get_new_xref()
    document.update_object(xref, f"<</Type/XObject/Subtype/Image {_NAME.sub(spelt_out, entries)}>>")
    reference = mupdf.pdf_new_indirect(pdf, xref, 0)
    mupdf.pdf_update_stream(pdf, reference, mupdf.fz_new_buffer_from_copied_data(image[2]), 1)
    holder = mupdf.pdf_load_object(pdf, owner)
    mupdf.pdf_dict_putp(holder, f"Resources/XObject/Inline{xref}", reference)
    return b"/Inline%d Do" % xref
