"""Sets a replacement in a font of its own: a document's fonts hold only the letters it has used."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

import pymupdf

from .bindings import Object, embed_font, object_at
from .document import add_object
from .glyphs import Run

_WIDEST = 1.25
_LEGIBLE = 0.7
_NARROWEST = 0.5  # Extractors take much narrower letters for one letter printed twice.

_font = cache(pymupdf.Font)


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
        self._fonts: dict[str, Object] = {}

    def set(self, label: Run, owner: int, size: float, room: float) -> tuple[str, float]:
        """The operators that show the label in so much room, and the width that it takes."""
        name, codes, embedded = _coded(label.text, label.style.font)
        natural = max(_font(name).text_length(label.text, 1), 0.01)
        ratio = max(room / natural / abs(size), 0.001)
        # Letters are narrowed before they are made smaller, since that stays legible for longer.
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
                self._fonts[resource] = embed_font(self._document, _font(name))
            else:
                base = pymupdf.Base14_fontdict[name]
                source = f"<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>"
                xref = add_object(self._document, source)
                self._fonts[resource] = object_at(self._document, xref)
        object_at(self._document, owner).add_resource("Font", resource, self._fonts[resource])
        return resource

    def append(self, page: Any, labels: list[Run]) -> None:
        """Draws on top of the page the labels that found no operator to take the place of."""
        if not labels:
            return
        page.wrap_contents()
        to_pdf = ~page.transformation_matrix
        lines = []
        for label in labels:
            _, size, colour, visible, (dx, dy) = label.style
            shown, _ = self.set(label, page.xref, size, label.advance or size / 3)
            rgb = _numbers(channel / 255 for channel in (colour & 0xFFFFFF).to_bytes(3))
            matrix = _numbers((dx, -dy, dy, dx, *(pymupdf.Point(label.origin) * to_pdf)))
            lines.append(f"q BT {0 if visible else 3} Tr {rgb} rg {matrix} Tm {shown} ET Q\n")
        xref = add_object(self._document, "<<>>", "".join(lines).encode())
        streams = " ".join(f"{number} 0 R" for number in (*page.get_contents(), xref))
        self._document.xref_set_key(page.xref, "Contents", f"[{streams}]")
