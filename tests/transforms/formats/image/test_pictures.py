import hashlib
import io

import pymupdf
import pytest
from PIL import Image, ImageChops, ImageOps, PngImagePlugin
from scanveil.schemas.errors import UsageError
from scanveil.schemas.settings import Settings
from scanveil.transforms.pseudonyms.keys import Key
from support import KEY
from support.harness import IP, rejection, veil
from support.pages import document, picture, saved

LINE = f"Connected to {IP} without errors"


def sha(data):
    return hashlib.sha256(data).hexdigest()


def listed(data):
    return kept(data, image_decisions={sha(data): "keep"}).editor.tally.images[0].sha256


def kept(data, name="a.png", **options):
    return veil(data, name, keep_layout=True, **options)


def read(data, name="a.png"):
    return veil(data, name, preserve_entities=["IP_ADDRESS"]).text


@pytest.mark.parametrize(
    ("kind", "change"),
    [("JPEG", ImageOps.invert), ("PNG", lambda image: image.rotate(90, expand=True))],
)
def test_only_the_identifier_is_blacked_out(kind, change):
    before = change(picture(LINE))
    out = kept(saved(before, kind))
    after = Image.open(io.BytesIO(out.data))
    assert (after.format, after.size) == (kind, before.size)
    changed = ImageChops.difference(before, after.convert("L")).point(lambda v: v > 90).getbbox()
    if kind == "PNG":
        changed = (before.height - changed[3], 0, before.height - changed[1], 0)
    assert 245 < changed[0] < 270
    assert 420 < changed[2] < 440


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_metadata_goes_and_the_pixels_stay(kind):
    text, exif = PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("Author", "quillon")
    exif[0x013B] = "quillon"
    data = saved(Image.new("L", (7, 7), 90), kind, pnginfo=text, exif=exif, comment="quillon")
    out = kept(data + b"quillon").data
    assert b"quillon" not in out
    assert Image.open(io.BytesIO(out)).tobytes() == Image.open(io.BytesIO(data)).tobytes()


@pytest.mark.parametrize("action", ["blackout", "blur", "pixelate", "label"])
def test_a_decision_changes_its_region_alone(action):
    before = picture(LINE)
    decision = {"ocr": False, "regions": [{"action": action, "box": [50, 20, 200, 50]}]}
    out = kept(data := saved(before), image_decisions={sha(data): decision})
    after = Image.open(io.BytesIO(out.data)).convert("L")
    assert pymupdf.Rect(50, 20, 250, 70).contains(ImageChops.difference(before, after).getbbox())


def test_keep_and_a_region_that_misses():
    data = saved(picture(LINE))
    assert kept(data, image_decisions={f"sha256:{sha(data)}": "keep"}).data == data
    missing = {sha(data): [{"box": [5000, 0, 9, 9]}]}
    assert "outside" in rejection(data, "a.png", keep_layout=True, image_decisions=missing)


def test_an_image_is_named_by_a_keyed_digest():
    data = saved(Image.new("L", (7, 7), 90))
    name = listed(data)
    assert name == Key(KEY.encode()).digest(f"image {sha(data)}".encode())
    for given in (name, sha(data)):
        tally = kept(data, image_decisions={"a" * 64: "keep", given: "blackout"}).editor.tally
        assert (tally.images[0].treatment, tally.matched_decisions) == ("blackout", {1})
        missing = {given: [{"box": [50, 0, 9, 9]}]}
        assert name[:12] in rejection(data, "a.png", keep_layout=True, image_decisions=missing)


def test_every_copy_in_a_pdf_is_listed_and_covered():
    data, made = saved(picture(LINE), "JPEG", comment="quillon"), document("one", "two")
    for page in made:
        page.insert_image((20, 60, 320, 110), stream=data, keep_proportion=False)
    out = kept(made.tobytes(), "a.pdf")
    assert [(use.sha256, use.place, use.box, use.treatment) for use in out.editor.tally.images] == [
        (listed(data), place, (20, 60, 300, 50), "ocr") for place in ("page 1", "page 2")
    ]
    text = read(out.data, "a.pdf")
    assert "30.41" not in text
    assert "without errors" in text
    unread = kept(made.tobytes(), "a.pdf", image_decisions={sha(data): {"ocr": False}}).data
    assert b"quillon" not in unread
    assert IP in read(unread, "a.pdf")


def test_letters_in_a_soft_mask_are_covered():
    made, ink = document("one"), Image.new("RGB", picture(LINE).size, "navy")
    ink.putalpha(ImageOps.invert(picture(LINE)))
    made[0].insert_image((20, 60, 320, 110), stream=saved(ink))
    text = read(kept(made.tobytes(), "a.pdf").data, "a.pdf")
    assert "30.41" not in text
    assert "without errors" in text


def test_a_decisions_file(tmp_path):
    path = tmp_path / "images.yaml"
    path.write_text(f"{'a' * 64}:\n  ocr: no\n  regions:\n    - box: [1, 2, 3, 4]\n")
    decision = Settings(image_decisions=path).image_decisions["a" * 64]
    assert (decision.ocr, decision.regions[0].box) == (False, (1, 2, 3, 4))
    path.write_text(f"{'a' * 64}: keep\nlogo.png: blur\n")
    with pytest.raises(UsageError, match="line 2: name an image"):
        Settings(image_decisions=path)


@pytest.mark.parametrize("stencil", [True, False])
def test_stencils_and_print_colours(stencil):
    made, drawn = document("one"), picture(LINE)
    xref = made[0].insert_image((20, 60, 320, 110), stream=saved(drawn.convert("CMYK"), "JPEG"))
    if stencil:
        shape = f"/Width {drawn.width}/Height {drawn.height}"
        made.update_object(xref, f"<</Subtype/Image/ImageMask true{shape}>>")
        made.update_stream(xref, drawn.convert("1", dither=Image.Dither.NONE).tobytes())
    out = kept(made.tobytes(), "a.pdf").data
    assert "30.41" not in (text := read(out, "a.pdf"))
    assert "errors" in text
    before, after = (d[0].get_pixmap().pixel(25, 62) for d in (made, pymupdf.open(stream=out)))
    assert after == pytest.approx(before, abs=12)
