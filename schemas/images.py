"""Embedded images: what an operator has decided for them, and what a run says about them."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from .policy import Strict


def _image_id(given: str) -> str:
    if not (found := re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})", given.lower())):
        raise ValueError("name an image by all 64 digits of its `sha256` in the manifest")
    return found[1]


def _colour(given: str) -> str:
    if not re.fullmatch(r"#[0-9A-Fa-f]{6}", given):
        raise ValueError('give a colour as "#rrggbb", in quotes')
    return given


Colour = Annotated[str, AfterValidator(_colour)]


class Region(Strict):
    action: Literal["blackout", "blur", "pixelate", "label"] = "blackout"
    box: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, NonNegativeInt] | None = None
    """Left, top, width and height in pixels. By default, the whole image."""
    strength: int | None = Field(default=None, ge=2, le=1000)
    """A blur's radius or a mosaic's cell, in pixels. By default it grows with the region."""
    text: str = Field(default="REDACTED", max_length=200)
    colour: Colour = "#ffffff"
    background: Colour = "#000000"

    @model_validator(mode="after")
    def _has_area(self) -> "Region":
        if self.box and 0 in self.box[2:]:
            raise ValueError("a box is [left, top, width, height], and this one is empty")
        return self


class ImageDecision(Strict):
    """Also written as `keep`, as an action for the whole image, or as a list of regions."""

    keep: bool = False
    ocr: bool = True
    """Whether what OCR finds is blacked out as well."""
    regions: tuple[Region, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"keep": True} if given == "keep" else {"regions": [{"action": given}]}
        return {"regions": given} if isinstance(given, list | tuple) else given

    @model_validator(mode="after")
    def _keeps_or_covers(self) -> "ImageDecision":
        if self.keep and self.regions:
            raise ValueError("an image that is kept as it is cannot have regions")
        return self


ImageDecisions = dict[Annotated[str, AfterValidator(_image_id)], ImageDecision]


def image_id(sha256: str, digest: Callable[[bytes], str]) -> str:
    """What the manifest calls the image whose bytes have this SHA-256. `digest` is keyed."""
    return digest(f"image {sha256}".encode())


class ImageUse(NamedTuple):
    """One place where an image is shown."""

    sha256: str
    """Of the bytes that the input holds. Once the use is listed, it is their `image_id`."""
    place: str
    pixels: tuple[int, int]
    box: tuple[float, ...]
    """Left, top, width and height in points, where the format has them."""
    treatment: str
    output_sha256: str
