import datetime
import io
import pickle
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanveil.schemas.settings import Settings
from scanveil.transforms.formats.office import format as office
from support import shapes, token
from support.harness import IP, IP_TOKEN, constants, policy, rejection, veil
from support.packages import PNG, holding, packed, parts, with_part, workbook
from support.strategies import plain, texts

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
SHEET = "xl/worksheets/sheet1.xml"
quick = settings(max_examples=20, deadline=None, derandomize=True)


def opened(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def values(data):
    return [list(row) for row in opened(data).active.values]


def crowded(book, sheet):
    """An address in every place that a writer can put one."""
    bold = book.add_format({"bold": True})
    other = book.add_worksheet(f"LAN_{IP} to 10.20.30.42")
    other.write("A1", 7)
    other.hide()
    reference = f"'{other.name}'!$A$1"
    book.set_properties({"author": "Odete Varnhagen", "company": "Quillfeather Ltda", "title": IP})
    book.set_custom_property("origin", IP)
    book.define_name("Total", f"={reference}")
    sheet.write_rich_string("B2", "at 10.20.", bold, "30.41", " now")
    sheet.write_comment("A2", f"see {IP}", {"author": "Odete Varnhagen"})
    sheet.write_url("B3", f"http://{IP}/admin", string="panel", tip=IP)
    sheet.write_url("B4", f"internal:{reference}", string="there")
    sheet.write_formula("B5", f'=IF({reference}>1,"{IP}","10.20."&"30.41")', None, IP)
    sheet.write("B6", 3, book.add_format({"num_format": f'0 "on {IP}"'}))
    sheet.set_header("&Lscan of 10.20.&B30.41&RR&&D")
    sheet.data_validation("B7", {"validate": "list", "source": [IP, "none"], "input_message": IP})
    rule = {"type": "text", "criteria": "containing", "value": IP, "format": bold}
    sheet.conditional_format("A1:A9", rule)
    sheet.autofilter("A1:B3")
    sheet.filter_column_list(0, [IP])
    sheet.add_table("E10:F12", {"columns": [{"header": IP}, {"formula": f"=[@[{IP}]]"}]})
    sheet.insert_textbox("H1", f"box {IP}")
    chart = book.add_chart({"type": "bar"})
    chart.add_series(
        {"categories": "=Data!$A$2:$A$3", "values": f"={reference}", "name": f"of {IP}"}
    )
    sheet.insert_chart("H9", chart)


CROWDED = workbook([["address", "note"], [IP], ["10.20.30.42"]], crowded)


def test_nothing_is_left_in_any_part():
    veiled = veil(CROWDED, "a.xlsx")
    for text in ("10.20.", "30.41", "Varnhagen", "Quillfeather"):
        assert holding(veiled.data, text) == []
    assert not veiled.editor.rejects
    assert veil(CROWDED, "a.xlsx").data == veiled.data
    assert pickle.loads(pickle.dumps(veiled.format)) == veiled.format


def test_references_follow_renamed_sheets_and_columns():
    data = veil(CROWDED, "a.xlsx").data
    book = opened(data, rich_text=True)
    sheet, name = book["Data"], book.sheetnames[1]
    assert len(name) <= 31 and book[name].sheet_state == "hidden"
    assert sheet["B5"].value == f'=IF(\'{name}\'!$A$1>1,"{IP_TOKEN}","{IP_TOKEN}"&"")'
    assert book.defined_names["Total"].value == sheet["B4"].hyperlink.location == f"'{name}'!$A$1"
    assert "xl/charts/chart1.xml" in holding(data, f"'{name}'!$A$1")
    assert str(sheet["B2"].value) == f"at {IP_TOKEN} now"
    assert sheet.tables["Table1"].tableColumns[0].name == sheet["E10"].value == IP_TOKEN
    assert f"['{IP_TOKEN[:-1]}']]" in sheet["F11"].value


def test_verify_passes_and_reveal_restores(scanveil):
    scanveil.regex({"a.xlsx": CROWDED})
    scanveil("verify", "out")
    scanveil("reveal", "out/a.xlsx", "-o", "back.xlsx")
    back = Path("back.xlsx").read_bytes()
    assert opened(back).sheetnames == opened(CROWDED).sheetnames
    assert values(back)[:4] == values(CROWDED)[:4]
    assert opened(back).active["B3"].hyperlink.target == f"http://{IP}/admin"
    assert holding(back, "_scanveil") == []


def test_columns_decide_and_types_stay():
    day = datetime.datetime(2031, 4, 5)
    rows = [["Report"], ["badge", "count", "day", "note"], [7731, 7731, day, f"={IP}"]]
    veiled = veil(
        workbook(rows), "a.xlsx", policy=policy({"badge": {"force": "USERNAME"}}, "detect")
    )
    expected = [token("USERNAME", "7731"), 7731, day, f"={IP_TOKEN}"]
    assert values(veiled.data)[2] == expected
    assert opened(veiled.data).active["D3"].data_type == "s"
    assert veiled.records() == [dict(zip(rows[1], expected, strict=True)) | {"day": "2031-04-05"}]


def test_copies_of_a_column_go_with_it():
    def build(book, sheet):
        sheet.autofilter("A1:B2")
        sheet.filter_column_list(0, ["plover"])
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "=Data!$A$2:$A$2", "values": "=Data!$B$2:$B$2"})
        sheet.insert_chart("H9", chart)

    data = workbook([["code", "badge"], ["plover", 773100]], build)
    definition = f"""<pivotCacheDefinition {MAIN}><cacheFields>
        <cacheField name="code"><sharedItems><s v="plover"/></sharedItems></cacheField>
        <cacheField name="badge"><sharedItems minValue="773100" maxValue="773100"/></cacheField>
        </cacheFields></pivotCacheDefinition>"""
    records = f'<pivotCacheRecords {MAIN}><r><x v="0"/><n v="773100"/></r></pivotCacheRecords>'
    data = with_part(data, "xl/cache.xml", definition, "pivotCacheDefinition")
    data = with_part(data, "xl/rows.xml", records, "pivotCacheRecords", "xl/_rels/cache.xml.rels")
    for action in ({"force": "USERNAME"}, "drop"):
        out = veil(data, "a.xlsx", policy=policy({"code": action, "badge": action})).data
        assert holding(out, "plover") == holding(out, "773100") == []


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("customXml", f'<site xmlns="urn:x" at="{IP}">{IP}<!-- {IP} --></site>'),
        ("threadedComment", f"<all><threadedComment><text>{IP}</text></threadedComment></all>"),
        (
            "person",
            '<all><person displayName="Odete Varnhagen" userId="Varnhagen" providerId="AD"/></all>',
        ),
        ("externalLink", f'<externalLink {MAIN}><sheetName val="{IP}"/><v>{IP}</v></externalLink>'),
        ("drawing", f'<a xmlns:b="http://{IP}/" c="{IP}"><d/>{IP}<?e {IP}?></a>'),
    ],
)
def test_other_parts_are_scanned(kind, content):
    out = veil(with_part(workbook(), f"xl/{IP}.xml", content, kind), "a.xlsx").data
    assert holding(out, IP) == holding(out, "Varnhagen") == []
    assert holding(out, f"/{kind}")


def test_unused_strings_and_parts_go():
    members = parts(workbook([["a"]]))
    strings = members["xl/sharedStrings.xml"].replace(b"</sst>", b"<si><t>plover</t></si></sst>")
    veiled = veil(packed({**members, "xl/sharedStrings.xml": strings, "x.txt": "plover"}), "a.xlsx")
    assert holding(veiled.data, "plover") == []
    assert len(veiled.editor.tally.notes) == 1


def test_what_cannot_be_scanned_is_removed_and_reported():
    data = workbook(
        [["a"]], lambda _, s: s.insert_image("B2", "a.png", {"image_data": io.BytesIO(PNG)})
    )
    data = with_part(data, "xl/vbaProject.bin", b"\x00", "vbaProject")
    data = with_part(data, "docProps/thumbnail.jpeg", b"\x00", "thumbnail", "_rels/.rels")
    veiled = veil(data, "a.xlsx")
    places = {reject.place for reject in veiled.editor.rejects}
    assert places == {"xl/media/image1.png", "xl/vbaProject.bin"}
    assert [place for place, _ in veiled.editor.tally.notes] == ["docProps/thumbnail.jpeg"]
    for trace in ("image1", "vbaProject", "thumbnail", "xdr:pic"):
        assert holding(veiled.data, trace) == []
    assert holding(veiled.data, ">[WITHHELD: an image]<") == ["xl/drawings/drawing1.xml"]
    assert values(veiled.data) == [["a"]]


def changed_sheet(change):
    members = parts(workbook([["plover"]]))
    return packed({**members, SHEET: change(members[SHEET])})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CROWDED[:-300], "cut short"),
        (changed_sheet(lambda xml: xml[:-30]), f"{SHEET}, line 2: not well-formed"),
        (changed_sheet(lambda xml: xml.replace(b"<v>0", b"<v>9")), "text is missing"),
        (changed_sheet(lambda xml: xml.replace(b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>')), "DTD"),
        (b"\xd0\xcf\x11\xe0" + bytes(512) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (b"\xd0\xcf\x11\xe0" + bytes(512) + "Workbook".encode("utf-16-le"), "a legacy"),
        (packed({"[Content_Types].xml": "<Types/>"}), "neither a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(data, cause):
    assert cause in rejection(data, "a.xlsx")


def test_limits():
    with constants({"limits.EXPANSION_FREE_BYTES": 0, "limits.EXPANSION": 2}):
        assert "times its size" in rejection(CROWDED, "a.xlsx")
    wide = changed_sheet(lambda xml: xml.replace(b"</row>", b"<c/>" * 50_000 + b"</row>"))
    with constants({"limits.RECORD_BYTES": 100_000}):
        assert "over the limit" in rejection(wide, "a.xlsx")


def test_a_plain_zip_is_left_to_the_archive_reader():
    assert office.recognize(io.BytesIO(packed({"a.txt": "a"})), "a.zip", Settings()) is None


def test_a_sheet_longer_than_one_read():
    rows = [["n", "note"], *([n, f"row {n % 7} {IP}"] for n in range(2500))]
    records = veil(workbook(rows), "a.xlsx").records()
    assert records == [{"n": n, "note": f"row {n % 7} {IP_TOKEN}"} for n in range(2500)]


@quick
@given(st.lists(st.lists(plain | st.integers(-99, 99) | st.booleans(), max_size=3), max_size=4))
def test_clean_content_comes_back_equal(rows):
    data = workbook(rows)
    assert values(veil(data, "a.xlsx").data) == values(data)


@quick
@given(st.lists(st.lists(texts, min_size=2, max_size=2), min_size=1, max_size=4))
def test_a_planted_address_never_survives(rows):
    data = workbook(rows)
    out = veil(data, "a.xlsx").data
    assert holding(out, IP) == []
    assert shapes(str(values(out))) == str(values(data)).replace(IP, "<IP_ADDRESS>")
