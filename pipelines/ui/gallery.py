"""The pictures of a run, each once, however many files hold it."""

import io
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...schemas.errors import UnreadableInput
from ...schemas.images import ImageDecision, image_id
from ...transforms.engine.batches import File
from ...transforms.engine.passes.base import Pass
from ...transforms.vault import pictures
from .result import Result

_LARGEST = (900, 900)
_SKETCH = (48, 48)
# A document's converter encodes a picture anew. A changed word must still make it another.
_MOST_DIFFERENCE = 24


class Picture(NamedTuple):
    ids: list[str]
    size: tuple[int, int]
    sketch: Any
    shown: bytes


class _Collecting(Pass):
    def __init__(self, result: Result) -> None:
        super().__init__(result.run.settings, key=result.state.key)
        self.found: list[Picture] = []
        self._ids: set[str] = set()

    def image_decision(self, sha256: str) -> ImageDecision:
        return ImageDecision(ocr=False)

    def show_picture(self, sha256: str, picture: Any) -> None:
        if (name := image_id(sha256, self.digest)) in self._ids:
            return
        self._ids.add(name)
        flat = Image.new("RGBA", picture.size, "white")
        flat = Image.alpha_composite(flat, picture.convert("RGBA")).convert("RGB")
        flat.thumbnail(_LARGEST)
        for other in (other for other in self.found if other.size == picture.size):
            if _is_same(flat, other):
                other.ids.append(name)
                return
        flat.save(shown := io.BytesIO(), "PNG", compress_level=3)
        self.found.append(Picture([name], picture.size, _sketch(flat), shown.getvalue()))


def _sketch(picture: Image.Image) -> Any:
    return np.asarray(picture.resize(_SKETCH, Image.Resampling.BOX), np.int16)


def _is_same(picture: Image.Image, other: Picture) -> bool:
    if np.abs(_sketch(picture) - other.sketch).max() > _MOST_DIFFERENCE:
        return False
    greys = (
        np.asarray(p.convert("L"), np.int16) for p in (picture, Image.open(io.BytesIO(other.shown)))
    )
    return bool(np.abs(next(greys) - next(greys)).max() <= 3 * _MOST_DIFFERENCE)


def collect(result: Result) -> list[Picture]:
    """It reads the inputs again, since the outputs have the pictures as they were treated."""
    collecting = _Collecting(result)
    for outcome in result.outcomes:
        if outcome.output and outcome.tally.images:
            with suppress(UnreadableInput):
                File.open(outcome.source, result.run.settings).edit(collecting)
    return collecting.found


def listing(result: Result, found: list[Picture]) -> list[dict[str, Any]]:
    decided = pictures.read(result.state.folder)
    seen = pictures.looked_at(result.state, result.run.settings.project)
    rows = []
    for number, (ids, size, *_) in enumerate(found):
        uses = [use for use in result.manifest["images"] if use["sha256"] in ids]
        covered = all(pictures.COVER in decided.get(name, ()) for name in ids)
        decision = "cover" if covered else "pass" if all(name in seen for name in ids) else ""
        places = [f"{use['source']}, {use['place']}".rstrip(", ") for use in uses]
        by_ocr = any("ocr" in use["treatment"] for use in uses)
        rows.append(
            {"number": number, "size": size, "places": places, "decision": decision, "ocr": by_ocr}
        )
    return [row for row in rows if row["places"]]
