"""Edits the images of a PDF in place: each keeps its object, and so its positions."""

import zlib
from typing import Any

import pymupdf
from PIL import Image, ImageOps
from pymupdf import mupdf

from ....schemas.images import ImageUse
from ..base import Editor
from ..image.metadata import stripped_jpeg
from ..image.pictures import Edited, Pictures, digest, encoded
from .page import check_pixels

_CODING = ("Filter", "DecodeParms", "Decode", "SMaskInData", "Matte")


def edit_images(document: Any, editor: Editor, languages: tuple[str, ...]) -> None:
    images = [
        xref
        for xref in range(1, document.xref_length())
        if document.xref_get_key(xref, "Subtype")[1] == "/Image" and document.xref_is_stream(xref)
    ]
    masks = {_mask(document, xref) for xref in images}
    images = [xref for xref in images if xref not in masks]
    if not images:
        return
    check_pixels(_size(document, xref) for xref in (*images, *filter(None, masks)))
    uses = _uses(document, images)
    pictures = Pictures(editor, languages)
    edited = {}
    for xref, place, box in uses:
        if xref not in edited:
            edited[xref] = _edit(document, xref, pictures, place)
        data, sha256, pixels, treatment = edited[xref]
        editor.list_image(ImageUse(sha256, place, pixels, box, treatment, digest(data)))


def _uses(document: Any, images: list[int]) -> list[tuple[int, str, tuple[float, ...]]]:
    """Each image with each place where it is drawn."""
    uses: list[tuple[int, str, tuple[float, ...]]] = []
    for page in document:
        own = {image[0]: image[2:4] for image in page.get_images() if image[0] in images}
        # A page reports its images by size alone, unless all of them are decoded and compared.
        by_size = {size: xref for xref, size in own.items()}
        for shown in page.get_image_info(xrefs=len(by_size) < len(own)) if own else ():
            xref = shown.get("xref") or by_size.get((shown["width"], shown["height"]), 0)
            if xref in own:
                left, top, right, bottom = shown["bbox"]
                box = tuple(round(n, 1) for n in (left, top, right - left, bottom - top))
                uses.append((xref, f"page {page.number + 1}", box))
    # Patterns and glyphs can hold images too, and MuPDF mistakes equal images for each other.
    placed = {xref for xref, _, _ in uses}
    return uses + [(xref, "", ()) for xref in images if xref not in placed]


def _size(document: Any, xref: int) -> tuple[int, int]:
    image = mupdf.pdf_load_object(mupdf.pdf_specifics(document.this), xref)
    width, height = (image.pdf_dict_gets(key).pdf_to_int() for key in ("Width", "Height"))
    return width, height


def _mask(document: Any, xref: int) -> int:
    for key in ("SMask", "Mask"):
        kind, value = document.xref_get_key(xref, key)
        if kind == "xref" and document.xref_is_stream(number := int(value.split()[0])):
            return number
    return 0


def _decoded(document: Any, xref: int) -> Image.Image:
    """A stencil comes out light where it paints."""
    pixmap = pymupdf.Pixmap(document, xref)
    if pixmap.colorspace and pixmap.colorspace.name not in ("DeviceGray", "DeviceRGB"):
        pixmap = pymupdf.Pixmap(pymupdf.csRGB, pixmap)
    mode = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}[pixmap.n]
    return Image.frombytes(mode, (pixmap.width, pixmap.height), pixmap.samples)


def _edit(document: Any, xref: int, pictures: Pictures, place: str) -> Edited:
    data, size = document.xref_stream_raw(xref), _size(document, xref)
    sha256 = digest(data)
    if pictures.keeps(sha256):
        return Edited(data, sha256, size, "kept")
    picture = _decoded(document, xref)
    stencil = document.xref_get_key(xref, "ImageMask")[1] == "true"
    if stencil:
        picture = ImageOps.invert(picture.convert("L"))
    elif mask := _mask(document, xref):
        alpha = _decoded(document, mask).convert("L")
        # A plain colour can be shown through a mask that has all the detail.
        picture = picture.convert("RGB").resize(max(picture.size, alpha.size))
        picture.putalpha(alpha.resize(picture.size))
    new, treatment = pictures.edit(sha256, picture, place)
    coding = document.xref_get_key(xref, "Filter")[1]
    if new is None and "DCTDecode" in coding:
        _strip_jpeg(document, xref)
    elif stencil and new:
        bits = new.convert("L").convert("1", dither=Image.Dither.NONE).tobytes()
        _store(document, xref, zlib.compress(bits), Filter="/FlateDecode")
    elif new or "JPXDecode" in coding:  # JPEG 2000 has metadata of its own.
        _store_picture(
            document, xref, new or picture, size, lossy="DCT" in coding or "JPX" in coding
        )
    return Edited(document.xref_stream_raw(xref), sha256, size, treatment)


def _strip_jpeg(document: Any, xref: int) -> None:
    """MuPDF undoes the other filters, which may be wrapped around the JPEG."""
    pdf = mupdf.pdf_specifics(document.this)
    image = mupdf.pdf_load_image(pdf, mupdf.pdf_new_indirect(pdf, xref, 0))
    stored = mupdf.ll_fz_compressed_image_buffer(image.m_internal)
    data = mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(stored.buffer)).fz_buffer_extract_copy()
    kept = {key: document.xref_get_key(xref, key)[1] for key in ("Decode", "DecodeParms")}
    if kept["DecodeParms"].startswith("["):
        del kept["DecodeParms"]
    _store(document, xref, stripped_jpeg(data), Filter="/DCTDecode", **kept)


def _store(document: Any, xref: int, data: bytes, **entries: str) -> None:
    document.update_stream(xref, data, compress=False)
    # By reference, since setting a key puts a new object in the old one's place.
    image = mupdf.pdf_new_indirect(mupdf.pdf_specifics(document.this), xref, 0)
    for key, value in {**dict.fromkeys(_CODING, "null"), **entries}.items():
        if value == "null":
            image.pdf_dict_dels(key)
        else:
            document.xref_set_key(xref, key, value)


def _store_picture(
    document: Any, xref: int, picture: Image.Image, size: tuple[int, int], *, lossy: bool
) -> None:
    soft_mask = "null"
    if picture.has_transparency_data:
        # A new one, since other images may share the old one.
        mask = document.get_new_xref()
        shape = f"/Width {picture.width}/Height {picture.height}/BitsPerComponent 8"
        document.update_object(mask, f"<</Subtype/Image/ColorSpace/DeviceGray{shape}>>")
        document.update_stream(mask, picture.getchannel("A").tobytes())
        soft_mask = f"{mask} 0 R"
    colours = picture.convert("RGB").resize(size)
    _store(
        document,
        xref,
        encoded(colours, "JPEG") if lossy else zlib.compress(colours.tobytes()),
        Filter="/DCTDecode" if lossy else "/FlateDecode",
        ColorSpace="/DeviceRGB",
        BitsPerComponent="8",
        SMask=soft_mask,
        Mask="null",
    )
