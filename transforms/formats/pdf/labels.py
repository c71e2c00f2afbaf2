"""Sets a replacement in a font of its own: a document's fonts hold only the letters it has used."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from .glyphs import Style

_WIDEST = 1.25
_LEGIBLE = 0.7
_NARROWEST = 0.5
"""Extractors take letters that are squeezed much further for one letter printed twice."""


class Label(NamedTuple):
    text: str
    origin: tuple[float, float]
    width: float
    style: Style


@cache
def _font(name: str) -> Any:
    return pymupdf.Font(name)


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4f}" for value in values)


def _coded(text: str, name: str) -> tuple[str, str, bool]:
    """A font that has the letters, their codes, and whether it has to be embedded."""
    try:
        return name, text.encode("cp1252").hex(), False
    except UnicodeEncodeError:
        name = name if all(_font(name).has_glyph(ord(char)) for char in text) else "cjk"
        return name, "".join(f"{_font(name).has_glyph(ord(char)):04x}" for char in text), True


class Typesetter:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._pdf = mupdf.pdf_specifics(document.this)
        self._fonts: dict[str, Any] = {}

    def set(self, label: Label, owner: int, size: float, room: float) -> tuple[str, float]:
        """The operators that show the label in so much room, and the width that it takes."""
        name, codes, embedded = _coded(label.text, label.style.font)
        natural = max(_font(name).text_length(label.text, 1), 0.01)
        ratio = max(room / natural / abs(size), 0.001)
        # Narrower letters come first, and then smaller ones.
        squeeze = max(math.sqrt(ratio * _LEGIBLE), _NARROWEST) if ratio < _LEGIBLE else ratio
        squeeze = min(squeeze, _WIDEST)
        size *= min(ratio / squeeze, 1)
        resource = self._resource(owner, name, embedded)
        operators = f"/{resource} {size:.5f} Tf 0 Tc 0 Tw {squeeze * 100:.3f} Tz <{codes}> Tj"
        return operators, natural * size * squeeze

    def _resource(self, owner: int, name: str, embedded: bool) -> str:
        resource = f"Veil{name}{'Wide' * embedded}"
        if resource not in self._fonts:
            if embedded:
                self._fonts[resource] = mupdf.pdf_add_cid_font(self._pdf, _font(name).this)
            else:
                base = pymupdf.Base14_fontdict[name]
                self._document.update_object(
                    xref := self._document.get_new_xref(),
                    f"<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>",
                )
                self._fonts[resource] = mupdf.pdf_new_indirect(self._pdf, xref, 0)
        holder = mupdf.pdf_load_object(self._pdf, owner)
        mupdf.pdf_dict_putp(holder, f"Resources/Font/{resource}", self._fonts[resource])
        return resource

    def append(self, page: Any, labels: list[Label]) -> None:
        """On top of the page, for text that has no place in its content."""
        if not labels:
            return
        page.wrap_contents()
        to_pdf = ~page.transformation_matrix
        lines = []
        for label in labels:
            _, size, colour, visible, (dx, dy) = label.style
            shown, _ = self.set(label, page.xref, size, label.width or size / 3)
            rgb = _numbers(channel / 255 for channel in (colour & 0xFFFFFF).to_bytes(3))
            matrix = _numbers((dx, -dy, dy, dx, *(pymupdf.Point(label.origin) * to_pdf)))
            lines.append(f"q BT {0 if visible else 3} Tr {rgb} rg {matrix} Tm {shown} ET Q\n")
        xref = self._document.get_new_xref()
        self._document.update_object(xref, "<<>>")
        self._document.update_stream(xref, "".join(lines).encode())
        streams = " ".join(f"{number} 0 R" for number in (*page.get_contents(), xref))
        self._document.xref_set_key(page.xref, "Contents", f"[{streams}]")
