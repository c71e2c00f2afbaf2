"""Edits the images of a PDF in place: each keeps its object, and so its positions."""

import math
import zlib
from functools import lru_cache
from typing import Any

import pymupdf
from PIL import Image, ImageOps

from ..base import Editor
from ..image.decoding import check_pixels
from ..image.metadata import stripped_jpeg
from ..image.pictures import Edited, Loaded, Pictures, digest, encoded
from .bindings import Object, object_at, objects
from .document import add_object

_CODING = ("Filter", "DecodeParms", "Decode", "SMaskInData", "Matte")


def edit_images(document: Any, editor: Editor, languages: tuple[str, ...]) -> None:
    found = (item for item in objects(document) if item["Subtype"].name == "Image")
    images = {image.xref: image for image in found if document.xref_is_stream(image.xref)}
    masks = {_mask(document, image) for image in images.values()} - {0}
    check_pixels(math.prod(_size(object_at(document, xref))) for xref in {*images, *masks})
    uses = _uses(document, [xref for xref in images if xref not in masks])
    places = {xref: place for xref, place, _ in reversed(uses)}
    xrefs = list(dict.fromkeys(xref for xref, _, _ in uses))

    @lru_cache(maxsize=2)
    def load(number: int) -> Loaded | None:
        xref = xrefs[number]
        sha256 = digest(document.xref_stream_raw(xref))
        if editor.image_decision(sha256).keep:
            return None
        return Loaded(sha256, _shown(document, images[xref]), places[xref])

    edited = {}
    for number, (new, treatment) in enumerate(
        Pictures(editor, languages).edit_all(len(xrefs), load)
    ):
        xref = xrefs[number]
        sha256, size = digest(document.xref_stream_raw(xref)), _size(images[xref])
        if loaded := load(number):
            _write(document, images[xref], loaded.picture, new)
        edited[xref] = Edited(document.xref_stream_raw(xref), sha256, size, treatment)
    for xref, place, box in uses:
        editor.list_image(edited[xref].use(place, box))


def _uses(document: Any, images: list[int]) -> list[tuple[int, str, tuple[float, ...]]]:
    """Each image with each place where it is drawn."""
    uses: list[tuple[int, str, tuple[float, ...]]] = []
    for page in document if images else ():
        own = {image[0]: image[2:4] for image in page.get_images() if image[0] in images}
        # A page reports its images by size alone, unless all of them are decoded and compared.
        by_size = {size: xref for xref, size in own.items()}
        for shown in page.get_image_info(xrefs=len(by_size) < len(own)) if own else ():
            xref = shown.get("xref") or by_size.get((shown["width"], shown["height"]), 0)
            if xref in own:
                left, top, right, bottom = shown["bbox"]
                box = tuple(round(n, 1) for n in (left, top, right - left, bottom - top))
                uses.append((xref, f"page {page.number + 1}", box))
    # An image in a pattern or a glyph, or the twin of another, is edited without a known place.
    placed = {xref for xref, _, _ in uses}
    return uses + [(xref, "", ()) for xref in images if xref not in placed]


def _size(image: Object) -> tuple[int, int]:
    return int(image["Width"]), int(image["Height"])


def _mask(document: Any, image: Object) -> int:
    xrefs = (image["SMask"].xref, image["Mask"].xref)
    return next((xref for xref in xrefs if xref and document.xref_is_stream(xref)), 0)


def _decoded(document: Any, xref: int) -> Image.Image:
    """The image's pixels, which for a stencil mask are light where it paints."""
    pixmap = pymupdf.Pixmap(document, xref)
    if pixmap.colorspace and pixmap.colorspace.name not in ("DeviceGray", "DeviceRGB"):
        pixmap = pymupdf.Pixmap(pymupdf.csRGB, pixmap)
    mode = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}[pixmap.n]
    return Image.frombytes(mode, (pixmap.width, pixmap.height), pixmap.samples)


def _is_stencil(document: Any, xref: int) -> bool:
    return bool(document.xref_get_key(xref, "ImageMask")[1] == "true")


def _shown(document: Any, image: Object) -> Image.Image:
    picture = _decoded(document, image.xref)
    if _is_stencil(document, image.xref):
        picture = ImageOps.invert(picture.convert("L"))
    elif mask := _mask(document, image):
        alpha = _decoded(document, mask).convert("L")
        # A plain colour can be shown through a mask that has all the detail.
        picture = picture.convert("RGB").resize(max(picture.size, alpha.size))
        picture.putalpha(alpha.resize(picture.size))
    return picture


def _write(document: Any, image: Object, picture: Image.Image, new: Image.Image | None) -> None:
    xref = image.xref
    coding = document.xref_get_key(xref, "Filter")[1]
    if new is None and "DCTDecode" in coding:
        kept = {key: document.xref_get_key(xref, key)[1] for key in ("Decode", "DecodeParms")}
        if kept["DecodeParms"].startswith("["):
            del kept["DecodeParms"]
        _store(document, xref, stripped_jpeg(image.jpeg()), Filter="/DCTDecode", **kept)
    elif new and _is_stencil(document, xref):
        bits = new.convert("L").convert("1", dither=Image.Dither.NONE).tobytes()
        _store(document, xref, zlib.compress(bits), Filter="/FlateDecode")
    elif new or "JPXDecode" in coding:  # JPEG 2000 has metadata of its own.
        _store_picture(document, image, new or picture, lossy="DCT" in coding or "JPX" in coding)


def _store(document: Any, xref: int, data: bytes, **entries: str) -> None:
    document.update_stream(xref, data, compress=False)
    for key, value in {**dict.fromkeys(_CODING, "null"), **entries}.items():
        if value == "null":
            del object_at(document, xref)[key]
        else:
            document.xref_set_key(xref, key, value)


def _store_picture(document: Any, image: Object, picture: Image.Image, *, lossy: bool) -> None:
    soft_mask = "null"
    if picture.has_transparency_data:
        # The mask is a new object, since other images may share the old one.
        shape = f"/Width {picture.width}/Height {picture.height}/BitsPerComponent 8"
        source = f"<</Subtype/Image/ColorSpace/DeviceGray{shape}>>"
        soft_mask = f"{add_object(document, source, picture.getchannel('A').tobytes())} 0 R"
    colours = picture.convert("RGB").resize(_size(image))
    data = encoded(colours, "JPEG") if lossy else zlib.compress(colours.tobytes())
    layout = {"ColorSpace": "/DeviceRGB", "BitsPerComponent": "8", "SMask": soft_mask}
    coding = "/DCTDecode" if lossy else "/FlateDecode"
    _store(document, image.xref, data, Filter=coding, **layout, Mask="null")
