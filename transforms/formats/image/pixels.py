"""Covers regions of a picture, in the pixels themselves."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ....schemas.images import Region

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

_LEAST_STRENGTH = 8


def box_of(region: Region, size: tuple[int, int]) -> Box | None:
    """The region's box within the picture, or None if it lies outside."""
    left, top, width, height = region.box or (0, 0, *size)
    right, bottom = min(left + width, size[0]), min(top + height, size[1])
    return (left, top, right, bottom) if left < right and top < bottom else None


def covered(picture: Image.Image, regions: Iterable[Region]) -> Image.Image:
    """Transparency is covered too: letters can be drawn in it alone."""
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    result = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    for region in regions:
        if box := box_of(region, result.size):
            result.paste(_cover(result.crop(box), region), box)
    return result


def _cover(part: Image.Image, region: Region) -> Image.Image:
    strength = region.strength or max(min(part.size) // 4, _LEAST_STRENGTH)
    if region.action in ("blur", "pixelate"):
        # A blur alone can be undone, so the detail is thrown away first.
        cells = (max(part.width // strength, 1), max(part.height // strength, 1))
        mosaic = part.resize(cells, Image.Resampling.BOX).resize(
            part.size, Image.Resampling.NEAREST
        )
        blurs = region.action == "blur"
        return mosaic.filter(ImageFilter.GaussianBlur(strength)) if blurs else mosaic
    plain = Image.new(part.mode, part.size, region.background)
    if region.action == "label" and region.text.strip():
        text = " ".join(region.text.split())
        width = ImageFont.load_default(100).getlength(text) / 100
        font = ImageFont.load_default(max(min(part.height * 0.6, part.width * 0.9 / width), 1))
        centre = (part.width / 2, part.height / 2)
        ImageDraw.Draw(plain).text(centre, text, region.colour, font, anchor="mm")
    return plain
