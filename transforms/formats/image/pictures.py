"""Decides what becomes of an image: by the operator's decision, and by what OCR reads in it."""

import hashlib
import io
from functools import partial
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from ....schemas.errors import UnreadableInput
from ....schemas.images import ImageUse, Region, image_id
from ..base import Editor
from .decoding import check_pixels, frame_count, opened
from .metadata import orientation, stripped_jpeg, stripped_png
from .pixels import box_of, covered
from .reader import read_picture

_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 92, "subsampling": 0},
    "WEBP": {"lossless": True},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}


class Edited(NamedTuple):
    data: bytes
    sha256: str  # The digest of the original, not of `data`.
    pixels: tuple[int, int]
    treatment: str

    def use(self, place: str, box: tuple[float, ...]) -> ImageUse:
        return ImageUse(self.sha256, place, self.pixels, box, self.treatment, digest(self.data))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def blank() -> bytes:
    return encoded(Image.new("L", (1, 1), 200), "PNG")


def encoded(picture: Image.Image, kind: str, **options: Any) -> bytes:
    # Pillow carries comments, profiles and tags over from the picture that was opened.
    bare = picture.copy()
    bare.info = {key: value for key, value in bare.info.items() if key == "transparency"}
    data = io.BytesIO()
    bare.save(data, kind, **_SAVE_OPTIONS.get(kind, {}), **options)
    return data.getvalue()


class Pictures:
    def __init__(self, editor: Editor, languages: tuple[str, ...]) -> None:
        self.editor = editor
        self._languages = languages

    def edit(self, sha256: str, picture: Image.Image, place: str) -> tuple[Image.Image | None, str]:
        """The new pixels if there are any, and a word for what was done."""
        decision = self.editor.image_decision(sha256)
        if any(box_of(region, picture.size) is None for region in decision.regions):
            # Skipping the region would leave in view what it was meant to cover.
            name = image_id(sha256, self.editor.digest)
            raise OutsideImage(
                f"a region lies outside image {name[:12]}, which has "
                f"{picture.width} by {picture.height} pixels. Mend the decisions file",
                place,
            )
        found = self._found(sha256, picture) if decision.ocr else []
        if not (found or decision.regions):
            return None, "unchanged"
        actions = dict.fromkeys(["ocr"] * bool(found) + [r.action for r in decision.regions])
        return covered(picture, (*found, *decision.regions)), ", ".join(actions)

    def _found(self, sha256: str, picture: Image.Image) -> list[Region]:
        asked = ascii((sha256, digest(picture.tobytes()), picture.size, self._languages)).encode()
        reading = self.editor.remembered(asked, partial(read_picture, picture, self._languages))
        edits = reading.content.edits(self.editor)
        return [region for edit in edits for region in reading.regions(edit, picture.size)]

    def edit_file(self, data: bytes, place: str) -> Edited:
        sha256 = digest(data)
        with opened(io.BytesIO(data), place) as picture:
            kind = "JPEG" if picture.format == "MPO" else str(picture.format)
            count = frame_count(picture)
            frames: list[Image.Image] = []
            for number in range(count if kind == "TIFF" else 1):
                picture.seek(number)
                check_pixels([sum(f.width * f.height for f in (*frames, picture))], place)
                # Regions count from the corner that a viewer shows at the top left.
                frames.append(ImageOps.exif_transpose(picture))
            exif = orientation(picture)
            options = {"dpi": picture.info["dpi"]} if "dpi" in picture.info else {}
        size = frames[0].size
        if self.editor.image_decision(sha256).keep:
            return Edited(data, sha256, size, "kept")
        if count > 1 and kind != "TIFF":
            self.editor.note(place, "of an animation only the first frame stays")
        results = [self.edit(sha256, frame, place) for frame in frames]
        treatment = next((word for new, word in results if new), "unchanged")
        if treatment == "unchanged" and kind == "JPEG":
            data = stripped_jpeg(data, exif)
        elif treatment == "unchanged" and kind == "PNG" and not exif:
            data = stripped_png(data)
        else:
            first, *more = (new or old for (new, _), old in zip(results, frames, strict=True))
            if more:
                for frame in more:
                    frame.info = {}
                options |= {"save_all": True, "append_images": more}
            data = encoded(first, kind, **options)
        return Edited(data, sha256, size, treatment)


class OutsideImage(UnreadableInput):
    """A decision does not fit its image."""
