"""Makes PDFs and pictures for tests."""

import io

import pymupdf
from PIL import Image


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
