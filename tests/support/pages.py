"""Makes PDFs and pictures for tests."""

import io

import pymupdf
import pypdf
import pytest
from PIL import Image

from support.harness import veil

both_ways = pytest.mark.parametrize("keep_layout", [False, True])


def document(*pages):
    made = pymupdf.open()
    for text in pages:
        made.new_page(width=420, height=200).insert_text((20, 40), text, fontsize=12)
    return made


def picture(text):
    pixmap = document(text)[0].get_pixmap(dpi=200, colorspace="gray", clip=(0, 20, 300, 70))
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


def saved(image, kind="PNG", **options):
    data = io.BytesIO()
    image.save(data, kind, dpi=(200, 200), **options)
    return data.getvalue()


def drawn(*pages, font="cour"):
    """Each page is a list of (x, y, text), by default in Courier of 6 points to the letter."""
    made = pymupdf.open()
    for bits in pages:
        page = made.new_page(width=520, height=260)
        for x, y, text in bits:
            page.insert_text((x, y), text, fontsize=10, fontname=font, lineheight=1.2)
    return made


def read(made, keep_layout, **options):
    data = veil(made.tobytes(), "a.pdf", keep_layout=keep_layout, **options).data
    if not keep_layout:
        return data.decode()
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)


def row(y, *cells, starts=(20, 130, 300)):
    return [(x, y, text) for x, text in zip(starts, cells, strict=False) if text]
