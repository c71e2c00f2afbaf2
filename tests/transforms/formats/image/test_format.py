import random

import pytest
from PIL import Image, ImageOps
from support.harness import IP, IP_TOKEN, constants, rejection, veil
from support.pages import picture, saved

LINE = f"The scanner reached {IP} today"


def sideways_jpeg(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", exif=exif, quality=95)


def on_nothing(image, shade):
    return saved(Image.merge("LA", (Image.new("L", image.size, shade), ImageOps.invert(image))))


@pytest.mark.parametrize(
    "make",
    [
        saved,
        sideways_jpeg,
        lambda image: on_nothing(image, 0),
        lambda image: on_nothing(image, 255),
        lambda image: saved(ImageOps.invert(image)),
        lambda image: saved(image.rotate(180)),
        lambda image: saved(image.convert("I").point(lambda v: v * 200 + 900).convert("I;16")),
    ],
    ids=[
        "png",
        "exif",
        "dark on nothing",
        "light on nothing",
        "dark theme",
        "upside down",
        "16 bits",
    ],
)
def test_pictures_as_people_save_them(make):
    text = veil(make(picture(LINE)), "a", lang=("en",)).text
    assert text == f"The scanner reached {IP_TOKEN} today\n\f"


def test_a_planted_address_never_survives_wherever_a_tiff_is_split():
    chance = random.Random(1)
    addresses = [f"192.168.{chance.randrange(256)}.{chance.randrange(256)}" for _ in range(3)]
    first, *others = (picture(f"Seen at {address} today") for address in addresses)
    data = saved(first, "TIFF", save_all=True, append_images=others)
    result = veil(data, "a.tif", piece=1, lang=("en",))
    assert result.pieces == 3
    assert result.shapes == "Seen at <IP_ADDRESS> today\n\f" * 3
    assert [record["page"] for record in result.records()] == [1, 2, 3]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_a_truncated_picture_is_refused(kind):
    data = saved(picture(LINE), kind)
    assert "truncated" in rejection(data[: len(data) // 2], "a")


def test_too_many_pixels():
    with constants({"limits.PIXELS": 1000}):
        assert "pixels" in rejection(saved(picture(LINE)), "a.png")
