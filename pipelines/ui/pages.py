"""A PDF's pages or a picture, drawn as they were and as they are."""

import io
from typing import IO, Any, Literal

from PIL import Image, ImageOps

from ...schemas.errors import UsageError, blamed_on_input
from ...transforms.formats.pdf.preview import as_png, words_on
from .views import View

KINDS = "pages", "picture"

Side = Literal["before", "after"]

_LARGEST = (1600, 1600)


def _opened(view: View, side: Side) -> IO[bytes]:
    if view.kind not in KINDS or not view.output.source:
        raise UsageError("That file has no pages.")
    return (view.output.source if side == "before" else view.output.file).open()


def window(view: View, at: int) -> dict[str, Any]:
    """With the words of both sides, which the page lays over the drawings to be selected."""
    sides, pages = [], 1
    if view.kind == "pages":
        with _opened(view, "before") as before, _opened(view, "after") as after:
            sides = [words_on(before, at), words_on(after, at)]
        pages = sides[1].pages
    at = min(at, pages - 1)
    return {
        "kind": "pages",
        "at": at,
        "where": f"Page {at + 1} of {pages}",
        "sides": sides,
        "previous": at - 1 if at else None,
        "next": at + 1 if at + 1 < pages else None,
    }


def rendered(view: View, side: Side, at: int) -> bytes:
    with blamed_on_input(), _opened(view, side) as stream:
        if view.kind == "pages":
            return as_png(stream, at)
        picture = ImageOps.exif_transpose(Image.open(stream)).convert("RGBA")
        picture.thumbnail(_LARGEST)
        picture.save(made := io.BytesIO(), "PNG")
        return made.getvalue()
