import random
import re

import pymupdf
import pytest
from support import SHARED, needs_shared, token
from support.harness import IP, IP_TOKEN, constants, rejection, veil
from support.pages import document, picture, saved

LINE = f"The scanner reached {IP} today"


def test_pages_become_records():
    result = veil(document("first", LINE).tobytes(), "a.pdf")
    assert result.format.output_name("a.pdf") == "a.pdf.txt"
    assert result.records() == [
        {"page": 1, "text": "first\n"},
        {"page": 2, "text": f"The scanner reached {IP_TOKEN} today\n"},
    ]


def test_columns_are_read_down_and_tables_across():
    made = document("", "")
    for row in range(3):
        for x, side in ((220, "right"), (20, "left")):
            made[0].insert_text((x, 40 + 14 * row), f"{side} side has line {row}")
            made[1].insert_text((x, 40 + 14 * row), f"{side} {row}")
    columns, table = (page["text"] for page in veil(made.tobytes(), "a.pdf").records())
    assert re.findall("left|right", columns) == ["left"] * 3 + ["right"] * 3
    assert table == "left 0\tright 0\nleft 1\tright 1\nleft 2\tright 2\n"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_keeps_its_order(angle):
    made = document("one\ntwo\nthree")
    made[0].set_rotation(angle)
    assert veil(made.tobytes(), "a.pdf").text == "one\ntwo\nthree\n\f"


def test_annotations_and_form_values():
    made = document("form")
    page = made[0]
    page.add_text_annot((300, 20), LINE)
    widget = pymupdf.Widget()
    widget.field_type, widget.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(20, 90, 200, 110)
    widget.field_name, widget.field_value = "password", "Zx81-plover"
    page.add_widget(widget)
    result = veil(made.tobytes(), "a.pdf")
    assert "Comment: The scanner reached <IP_ADDRESS>" in result.shapes
    assert "password: <PASSWORD>" in result.shapes
    assert "plover" not in result.text


@pytest.mark.parametrize("own_text", ["", "Heading"])
def test_pictures_go_through_ocr(own_text):
    made = document(own_text)
    made[0].insert_image((20, 80, 320, 130), stream=saved(picture(LINE)))
    text = veil(made.tobytes(), "a.pdf").text
    assert text.split() == f"{own_text} The scanner reached {IP_TOKEN} today".split()


def test_a_malformed_page_is_read_by_ocr_or_rejected():
    made = document(LINE, "lost", "last")
    first, second = (made[number].get_contents()[0] for number in (0, 1))
    made.update_stream(first, made.xref_stream(first) + b" nonsense ] >> ")
    made.update_stream(second, b"nonsense ] >>")
    result = veil(made.tobytes(), "a.pdf")
    assert [IP_TOKEN in page["text"] for page in result.records()] == [True, False, False]
    assert [reject.place for reject in result.editor.rejects] == ["page 2"]
    assert [place for place, _ in result.editor.tally.notes] == ["page 1"]


def test_a_font_without_a_mapping_goes_to_ocr():
    made = document("")
    made[0].insert_font("own", fontbuffer=pymupdf.Font("helv").buffer)
    made[0].insert_text((20, 80), LINE, fontname="own")
    font = next(font[0] for font in made[0].get_fonts() if font[4] == "own")
    mapping = int(made.xref_get_key(font, "ToUnicode")[1].split()[0])
    made.update_stream(mapping, b"1 beginbfrange <0000> <00ff> <e000> endbfrange")
    assert IP_TOKEN in veil(made.tobytes(), "a.pdf").text


def test_bad_files_are_refused_in_silence(capfd):
    made = document(LINE, LINE)
    data = made.tobytes()
    assert "truncated" in rejection(data[: len(data) // 2], "a.pdf")
    assert "corrupt" in rejection(b"%PDF-1.4\nnothing\n%%EOF", "a.pdf")
    assert "pages" in rejection(data.replace(b"/Count 2", b"/Count 1"), "a.pdf")
    locked = made.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    assert "encrypted" in rejection(locked, "a.pdf")
    assert capfd.readouterr() == ("", "")


def test_a_repaired_file_loses_no_page_unnoticed():
    made = document("one", "two", "three")
    data = re.sub(rb"startxref\s+\d+", b"startxref\n1", made.tobytes())
    assert veil(data, "a.pdf").text == "one\n\ftwo\n\fthree\n\f"
    for xref in (made[1].xref, made[1].get_contents()[0]):
        damaged = re.sub(rb"(?s)\n%d 0 obj.*?endobj" % xref, b"", data)
        assert [reject.place for reject in veil(damaged, "a.pdf").editor.rejects] == ["page 2"]


def test_too_many_pixels_reject_the_page():
    made = document("text")
    made[0].insert_image((20, 80, 320, 130), stream=saved(picture(LINE)))
    with constants({"limits.PIXELS": 1000}):
        assert "pixels" in veil(made.tobytes(), "a.pdf").editor.rejects[0].cause


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_host_never_survives_wherever_the_file_is_split(seed):
    chance = random.Random(seed)
    host = f"quorvex{seed}.zelmira.internal"
    pages = [f"Host: {host}", *(f"see quorvex{seed} now" for _ in range(chance.randint(1, 6)))]
    chance.shuffle(pages)
    data = document(*pages).tobytes()
    split = veil(data, "a.pdf", piece=chance.randint(1, len(data) // 2))
    assert split.data == veil(data, "a.pdf").data
    assert "quorvex" not in split.text


@needs_shared
def test_a_real_report_has_the_tokens_of_its_csv():
    name = "openvas_bkimminich_juice-shop"
    report = veil((SHARED / f"openvas/reports/{name}.pdf").read_bytes(), "a.pdf").text
    table = (SHARED / f"openvas/csv/{name}.csv").read_text()
    address, host = map(str.strip, table.splitlines()[1].split(",")[:2])
    assert token("IP_ADDRESS", address) in report
    assert token("HOSTNAME", host) in report
    assert address not in report
    assert host.rpartition("_")[2] not in report
