import io
import zlib
from unittest import mock

import pymupdf
import pypdf
import pytest
from PIL import Image, ImageChops
from scanveil.schemas.spans import Edit
from scanveil.transforms.engine.passes.rewrite import Rewriting
from support.harness import IP, IP_TOKEN, rejection, veil
from support.pages import document

HOST = "db7.quillon-freight.com"
LINE = f"Before {IP} after"


def kept(made, **options):
    data = made if isinstance(made, bytes) else made.tobytes()
    return veil(data, "a.pdf", keep_layout=True, **options)


def extracted(data):
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)


def assert_gone(data, *values):
    opened = pymupdf.open(stream=data)
    haystack = data + extracted(data).encode()
    for xref in range(1, opened.xref_length()):
        haystack += opened.xref_object(xref).encode() + (opened.xref_stream(xref) or b"")
    for value in values:
        for spelt in (value.encode(), value.encode("utf-16-be")):
            assert spelt not in haystack
            assert spelt.hex().encode() not in haystack.lower()


def rendered(data):
    pixmap = pymupdf.open(stream=data)[0].get_pixmap(colorspace="gray")
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


def with_content(content):
    made = document("x")
    made.update_stream(made[0].get_contents()[0], content.encode("latin-1"))
    return made


@pytest.mark.parametrize("page_turn", [0, 90, 180])
@pytest.mark.parametrize("text_turn", [0, 90, 33])
def test_only_the_value_changes_on_the_page(page_turn, text_turn):
    made = pymupdf.open()
    page = made.new_page(width=400, height=500)
    start = pymupdf.Point(100, 300)
    page.insert_text(start, LINE, morph=(start, pymupdf.Matrix(text_turn)))
    page.set_cropbox((30, 50, 390, 480))
    page.set_rotation(page_turn)
    value = page.search_for(IP)[0] * page.rotation_matrix
    before = made.tobytes()
    out = kept(before).data
    assert_gone(out, IP)
    assert extracted(out).split() == ["Before", IP_TOKEN, "after"]
    changed = ImageChops.difference(rendered(before), rendered(out)).point(lambda v: v > 90)
    assert (value + (-2, -2, 2, 2)).contains(changed.getbbox())  # noqa: RUF005


def test_spaced_and_scaled_text_keeps_its_places():
    made = with_content(
        f"BT /helv 12 Tf 1 Tc 3 Tw 80 Tz 14 TL 20 100 Td [(Be) 40 (fore {IP}) -90 ( after)] TJ "
        f"( and) Tj (next {IP} line) ' 2 0 (then {IP} ends) \" ET"
    )
    before, after = made[0], pymupdf.open(stream=kept(made).data)[0]
    for word in ("after", "and", "line", "ends"):
        assert after.search_for(word)[0].x0 == pytest.approx(before.search_for(word)[0].x0, abs=0.3)


@pytest.mark.parametrize("in_form", [False, True])
def test_lines_keep_the_spacing_that_a_move_sets(in_form):
    made = with_content(
        f"BT /helv 12 Tf 20 150 Td 0 -14 TD (one) Tj (two {IP}) ' (three) ' 0 0 (four) \" "
        "5 -20 TD (five) ' ET"
    )
    if in_form:
        form, made = made, document("")
        made[0].show_pdf_page(made[0].rect, form)
    before, after = made[0], pymupdf.open(stream=kept(made).data)[0]
    for word in ("one", "two", "three", "four", "five"):
        assert after.search_for(word)[0].y0 == pytest.approx(before.search_for(word)[0].y0, abs=0.1)


def test_escaped_characters_beside_a_value_survive():
    out = kept(with_content(rf"BT /helv 12 Tf 20 100 Td (a\\n \({IP}\) \\\(b\)) Tj ET")).data
    assert extracted(out).strip() == rf"a\n ({IP_TOKEN}) \(b)"


def test_the_replacement_looks_like_the_original():
    made = pymupdf.open()
    made.new_page().insert_text((50, 50), LINE, fontname="cobo", fontsize=14, color=(1, 0, 0))
    blocks = pymupdf.open(stream=kept(made, slug_length=0).data)[0].get_text("dict")["blocks"]
    spans = [span for block in blocks for line in block["lines"] for span in line["spans"]]
    span = next(span for span in spans if "[IP_ADDRESS]" in span["text"])
    assert (span["font"], span["color"]) == ("Courier-Bold", 0xFF0000)
    assert span["size"] == pytest.approx(14, abs=1)


def test_neighbours_that_overlap_the_value_survive():
    made = document(LINE)
    made[0].insert_text((55, 50), "DRAFT", fontsize=40)
    made[0].insert_text((20, 49), "the line just below it", fontsize=12)
    text = pymupdf.open(stream=kept(made).data)[0].get_text()
    assert "the line just below it" in text
    assert set("DRAFT") <= set(text)


@pytest.mark.parametrize(
    "content",
    [
        f"BT /helv 12 Tf 3 Tr 20 100 Td ({LINE}) Tj ET",
        f"BT /helv 12 Tf 900 -400 Td ({LINE}) Tj ET",
        f"0 0 5 5 re W n BT /helv 12 Tf 20 100 Td ({LINE}) Tj ET",
        f"BT /helv 12 Tf 20 100 Td ({LINE}) Tj 0.2 0 Td ({LINE}) Tj ET",
        f"% {IP}\n/P <</ActualText ({IP}\n) /Alt ({IP})>> BDC BT /helv 9 Tf (fine) Tj ET EMC",
    ],
    ids=["invisible", "off the page", "clipped", "printed twice", "marked"],
)
def test_hidden_text_goes(content):
    out = kept(with_content(content)).data
    assert_gone(out, IP, "30.41")


def test_invisible_text_stays_invisible():
    out = kept(with_content(f"BT /helv 12 Tf 3 Tr 20 100 Td ({LINE}) Tj ET")).data
    assert IP_TOKEN in extracted(out)
    assert rendered(out).getextrema() == (255, 255)


def test_a_form_that_pages_share_and_a_layer_that_is_off():
    made, form = document("one", "two"), document(LINE)
    layer = made.add_ocg(f"About {HOST}", on=False)
    for page in made:
        page.show_pdf_page(page.rect + (0, 50, 0, 50), form)  # noqa: RUF005
    made[0].insert_text((20, 150), f"see {HOST}", oc=layer)
    out = kept(made).data
    assert_gone(out, IP, "quillon")
    assert extracted(out).count(IP_TOKEN) == 2
    assert "see" not in pymupdf.open(stream=out)[0].get_text()


def test_a_value_that_wraps_in_a_cell():
    made = document("Owner")
    made[0].insert_text((100, 40), "Marisol\nQuintanar")
    made[0].insert_text((300, 40), "Open")
    out = kept(made, word_list={"PERSON": ["Marisol Quintanar"]}).data
    assert_gone(out, "Marisol", "Quintanar")
    assert extracted(out).count("[PERSON_") == 1


def test_all_around_the_pages_is_clean(tmp_path):
    made = document("An older secret", "second")
    page = made[0]
    made.set_metadata({"title": f"Test of {HOST}", "author": "Marisol Quintanar", "creator": HOST})
    made.set_xml_metadata(f"<x>{HOST}</x>")
    made.set_toc([[1, f"Host {IP}", 2]])
    made.embfile_add(HOST, HOST.encode())
    page.insert_link({"kind": 2, "from": pymupdf.Rect(0, 0, 9, 9), "uri": f"https://{HOST}/a"})
    page.add_text_annot((50, 90), f"ask {HOST}")
    page.add_freetext_annot((20, 100, 300, 130), f"shown {IP}")
    widget = pymupdf.Widget()
    widget.field_type, widget.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(20, 150, 300, 170)
    widget.field_name, widget.field_value = HOST, f"filled {HOST}"
    page.add_widget(widget)
    root = made.pdf_catalog()
    made.xref_set_key(root, "Names/Dests", f"<</Names[({HOST})[{made[1].xref} 0 R/Fit]]>>")
    made.xref_set_key(root, "OpenAction", f"<</S/JavaScript/JS({HOST})>>")
    made.xref_set_key(root, "StructTreeRoot", f"<</K<</Alt({HOST})>>>>")
    made.xref_set_key(made[1].xref, "Annots", f"[<</Subtype/Link/Rect[0 0 9 9]/Dest({HOST})>>]")
    made.save(path := tmp_path / "a.pdf")
    with pymupdf.open(path) as revised:
        revised.update_stream(revised[0].get_contents()[0], b" ")
        revised.saveIncr()
    out = kept(path.read_bytes())
    assert_gone(out.data, IP, "quillon", "Quintanar", "older secret")
    result = pymupdf.open(stream=out.data)
    assert result.get_toc() == [[1, f"Host {IP_TOKEN}", 2]]
    assert result[0].get_links()
    second = pypdf.PdfReader(io.BytesIO(out.data)).pages[1]
    assert second["/Annots"][0]["/Dest"][0] == second.indirect_reference
    assert "shown" in result[0].get_text()
    assert "filled" in result[0].get_text()
    notes = " ".join(what for _, what in out.editor.tally.notes)
    for word in ("XMP", "structure", "revisions", "scripts", "form"):
        assert word in notes
    assert kept(path.read_bytes()).data == out.data


def test_text_that_cannot_be_removed_rejects_the_file():
    made = with_content("/Pattern cs /P scn 0 0 400 200 re f")
    fonts = made.xref_get_key(made[0].xref, "Resources/Font")[1]
    made.update_object(
        pattern := made.get_new_xref(),
        "<</PatternType 1/PaintType 1/TilingType 1/BBox[0 0 400 200]/XStep 400/YStep 200"
        f"/Resources<</Font {fonts}>>>>",
    )
    made.update_stream(pattern, f"BT /helv 12 Tf 20 100 Td ({LINE}) Tj ET".encode())
    made.xref_set_key(made[0].xref, "Resources", f"<</Pattern<</P {pattern} 0 R>>>>")
    assert "could not be removed" in rejection(made.tobytes(), "a.pdf", keep_layout=True)


def test_a_page_whose_font_names_no_letters_becomes_a_picture():
    made = pymupdf.open()
    page = made.new_page(width=300, height=80)
    page.insert_font("own", fontbuffer=pymupdf.Font("helv").buffer)
    page.insert_text((20, 40), LINE, fontname="own", fontsize=14)
    made.xref_set_key(page.get_fonts()[0][0], "ToUnicode", "null")
    out = kept(made)
    assert [use.treatment for use in out.editor.tally.images] == ["ocr"]
    assert IP not in veil(out.data, "a.pdf", allow_list=[IP]).text


def test_an_inline_image_is_listed_like_any_other():
    data = zlib.compress(bytes(range(100))).decode("latin-1")
    made = with_content(f"q 50 0 0 50 9 9 cm BI /W 10 /H 10 /BPC 8 /CS /G /F /Fl ID {data}\nEI Q")
    out = kept(made)
    assert [(use.pixels, use.box) for use in out.editor.tally.images] == [
        ((10, 10), (9, 141, 50, 50))
    ]
    assert rendered(out.data).tobytes() == rendered(made.tobytes()).tobytes()


def test_records_and_exports_hold_the_text():
    assert kept(document(LINE)).records() == [{"page": 1, "text": f"Before {IP_TOKEN} after\n"}]
    assert kept(document(LINE), format="jsonl").text == f"Before {IP_TOKEN} after\n\f"


def test_an_owner_password_and_letters_outside_latin_1():
    made = document(LINE)
    data = made.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner")
    with mock.patch.object(
        Rewriting, "treat", lambda _, __, text, *___: [Edit(7, 18, "Łódź")] * (IP in text)
    ):
        out = kept(data).data
    assert extracted(out).split() == ["Before", "Łódź", "after"]
    assert b"/Encrypt" not in out
