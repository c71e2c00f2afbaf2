"""Opens a picture with Pillow, within the limit on pixels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from PIL import Image

from ....schemas.errors import ScanveilError, UnreadableInput
from .. import limits
from ..base import Stream

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")

# Pillow's own limit is lower than ours, which is checked for every frame.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.PIXELS)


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


def frame_count(picture: Image.Image) -> int:
    # A JPEG's further frames are only previews of the first.
    return 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)


def check_pixels(counts: Iterable[int], place: str = "") -> None:
    if any(count > limits.PIXELS for count in counts):
        raise _too_large(place)


def _too_large(place: str) -> UnreadableInput:
    return UnreadableInput(f"a picture has more than the limit of {limits.PIXELS:,} pixels", place)
