"""PNG, JPEG and TIFF, read by OCR."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from ....schemas.errors import ScanveilError, UnreadableInput
from ....schemas.settings import Settings
from .. import limits
from ..base import Format, Stream, keeps_layout
from ..page import ocr
from ..page.paged import Page, Paged, digest_of
from ..page.reading_order import typeset

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
# Tesseract wants letters twice as high as a screen shows them.
_SCREEN_DPI = 150
_USUAL_DPI = 300
_SCREEN_PIXELS = 2_500_000

# Pillow's own bound lies below ours, which is checked for every frame.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.PIXELS)


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    digest = digest_of(stream)
    with opened(stream) as picture, warnings.catch_warnings():
        if picture.format == "TIFF":
            # Where the chain of pages breaks off, Pillow only warns.
            warnings.filterwarnings("error", "(?i).*(corrupt|truncated)")
        # A JPEG's further frames are previews of the first.
        pages = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        if picture.format == "PNG":
            picture.verify()
    if keeps_layout(settings):
        from .layout import PictureFile  # It builds on this module.

        return PictureFile(settings.lang)
    return Picture(digest, pages, settings.lang)


class Picture(Paged):
    name = "image"

    def read(self, stream: Stream, numbers: range) -> list[Page]:
        return [self._page(stream, number) for number in numbers]

    def _page(self, stream: Stream, number: int) -> Page:
        place = f"page {number + 1}"
        with opened(stream, place) as picture:
            picture.seek(number)
            if picture.width * picture.height > limits.PIXELS:
                raise _too_large(place)
            grey, dpi = legible(picture)
        content = typeset(ocr.read(grey, self.languages, dpi).fragments)
        return Page(content, notes=() if content.text else ("no text was found in the picture",))


@contextmanager
def opened(stream: Stream, place: str = "") -> Iterator[Image.Image]:
    stream.seek(0)
    try:
        with Image.open(stream, formats=_FORMATS) as picture:
            yield picture
    except (ScanveilError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise _too_large(place) from None
    except Exception:  # Pillow's decoders raise errors of many kinds.
        raise UnreadableInput("the picture is truncated or corrupt", place) from None


def _too_large(place: str) -> UnreadableInput:
    return UnreadableInput(
        f"the picture has more than the limit of {limits.PIXELS:,} pixels", place
    )


def legible(picture: Image.Image) -> tuple[Image.Image, float]:
    """Upright, grey, and of a size that Tesseract reads well, with its resolution."""
    dpi = picture.info.get("dpi", (0, 0))[0]
    ImageOps.exif_transpose(picture, in_place=True)
    grey = _grey(picture)
    small = not dpi >= _SCREEN_DPI and grey.width * grey.height <= _SCREEN_PIXELS
    scale = min(2 if small else 1, ocr.LONGEST_SIDE / max(grey.size))
    size = (max(int(grey.width * scale), 1), max(int(grey.height * scale), 1))
    resized = grey if scale == 1 else grey.resize(size, Image.Resampling.LANCZOS)
    return resized, float(dpi) if dpi >= _SCREEN_DPI else _USUAL_DPI


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # A plain conversion would clip all above 255 to white.
        deep = picture.convert("F")
        lightest = deep.getextrema()[1]
        assert not isinstance(lightest, tuple)
        return deep.point(lambda value: value * (255 / (lightest or 1))).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    shade, alpha = picture.convert("RGBA").convert("LA").split()
    shown = shade.histogram(alpha)
    # Light letters on nothing need a dark page. A mostly opaque picture brings its own.
    light = sum(shown[128:]) > sum(shown[:128])
    page = Image.new("L", picture.size, 0 if light else 255)
    page.paste(shade, mask=alpha)
    return page
