"""Decides what becomes of an image: by the operator's decision, and by what OCR reads in it."""

import hashlib
import io
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from ....schemas.errors import UnreadableInput
from ....schemas.images import ImageUse, Region, image_id
from ..base import Editor
from ..page.breaks import edits_by_page
from .decoding import check_pixels, frame_count, opened
from .metadata import orientation, stripped_jpeg, stripped_png
from .pixels import box_of, covered
from .reader import PictureText, read_picture

_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 92, "subsampling": 0},
    "WEBP": {"lossless": True},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}


class Loaded(NamedTuple):
    sha256: str
    picture: Image.Image
    place: str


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

    def edit_all(
        self, count: int, load: Callable[[int], Loaded | None]
    ) -> Iterator[tuple[Image.Image | None, str]]:
        """For each picture the new pixels, if there are any, and a word for what was done.

        They are read as pages that follow each other. `load` gives None for one that is kept.
        """

        @cache
        def reading(number: int) -> PictureText:
            loaded = load(number) if 0 <= number < count else None
            if not (loaded and self.editor.image_decision(loaded.sha256).ocr):
                return PictureText()
            sha256, picture, _ = loaded
            asked = ascii((sha256, digest(picture.tobytes()), picture.size, self._languages))
            work = partial(read_picture, picture, self._languages)
            return self.editor.remembered(asked.encode(), work)

        found = edits_by_page(lambda number: reading(number).content, range(count), self.editor)
        for number, edits in enumerate(found):
            if loaded := load(number):
                size = loaded.picture.size
                yield self._edit(
                    loaded, [r for e in edits for r in reading(number).regions(e, size)]
                )
            else:
                yield None, "kept"

    def _edit(self, loaded: Loaded, found: list[Region]) -> tuple[Image.Image | None, str]:
        sha256, picture, place = loaded
        self.editor.show_picture(sha256, picture)
        decision = self.editor.image_decision(sha256)
        if any(box_of(region, picture.size) is None for region in decision.regions):
            # Skipping the region would leave in view what it was meant to cover.
            name = image_id(sha256, self.editor.digest)
            raise OutsideImage(
                f"a region lies outside image {name[:12]}, which has "
                f"{picture.width} by {picture.height} pixels. Mend the decisions file",
                place,
            )
        if not (found or decision.regions):
            return None, "unchanged"
        actions = dict.fromkeys(["ocr"] * bool(found) + [r.action for r in decision.regions])
        return covered(picture, (*found, *decision.regions)), ", ".join(actions)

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
        results = list(self.edit_all(len(frames), lambda n: Loaded(sha256, frames[n], place)))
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
