"""Cached copies of cells. Only the policy knows the codes here, and they do not spread."""

import io

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from support import token
from support.harness import IP, IP_TOKEN, policy, veil
from support.packages import as_bytes, changed, holding, parts, with_part, workbook

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
FORCED = {"policy": policy({"code": {"force": "OID"}, "pin": "drop"}, "detect")}
CODE = token("OID", "warm-tea")
GONE = "[WITHHELD: a cached value]"
ROWS = [
    ["code", "pin", "address", "stage", "score"],
    ["warm-tea", 7731, IP, "Production", 7.5],
    ["cold-tea", 8842, "10.20.30.42", "Testing", 2],
]
RESULTS = [
    ("=Data!A2", "warm-tea", CODE),
    ("=UPPER(Data!A2)", "WARM-TEA", GONE),
    ("=LEFT(Data!$A$2,4)", "warm", GONE),
    ('=Data!D2&": "&Data!A2', "Production: warm-tea", GONE),
    ("=Data!B2", 7731, None),
    ("=Data!B2+1", 7732, GONE),
    ("=First", "warm-tea", CODE),
    ("=INDEX(Assets[code],1)", "warm-tea", CODE),
    ('=INDIRECT("Data!A"&2)', "warm-tea", CODE),
    ("=LOWER(B2)", "warm-tea", CODE),
    ("=VALUE(RIGHT(Data!C2,2))", 41, GONE),
    ("=[1]Logins!B2", "marbletable", GONE),
    ("='[1]Old logins'!B2*1", 9953, GONE),
    ('=CELL("filename")', "D:\\Quillfeather\\[a.xlsx]Data", GONE),
    ("=Data!G9", "since deleted", GONE),
    ("=SUM(Data!E:E)", 9.5, 9.5),
    ("=COUNTA(Data!A2:B3)", 4, 4),
    ('=SUMIF(Data!A:A,"w*",Data!E:E)*2', 15, 15),
    ("=VLOOKUP(Data!A2,Data!A:E,4,0)", "Production", "Production"),
    ("=VLOOKUP(Data!A2,Data!A:E,5,0)", 7.5, 7.5),
    ('=IF(Data!A2="","Free","In use")', "In use", "In use"),
    ('=Data!C2&" in "&Data!D2', f"{IP} in Production", f"{IP_TOKEN} in Production"),
    ("=UPPER(Data!D2)", "PRODUCTION", "PRODUCTION"),
    ('=TEXT(45000,"mmm")', "Mar", "Mar"),
]


def test_a_result_follows_what_its_formula_reads():
    def build(book, summary):
        data = book.add_worksheet("Data")
        columns = [{"header": name} for name in ROWS[0]]
        data.add_table("A1:E3", {"name": "Assets", "columns": columns, "data": ROWS[1:]})
        book.define_name("First", "=Data!$A$2")
        for column, (formula, cached, _) in enumerate(RESULTS):
            summary.write(0, column, f"c{column}")
            summary.write_formula(1, column, formula, None, cached)

    veiled = veil(workbook([], build, "Summary"), "a.xlsx", **FORCED)
    shown = list(openpyxl.load_workbook(io.BytesIO(veiled.data), data_only=True).active.values)[1]
    formulas = [formula for formula, _, _ in RESULTS]
    expected = {formula: new for formula, _, new in RESULTS}
    assert dict(zip(formulas, shown, strict=True)) == expected
    assert openpyxl.load_workbook(io.BytesIO(veiled.data)).active["B2"].value == "=UPPER(Data!A2)"
    assert veiled.editor.tally.withheld == [("xl/worksheets/sheet1.xml", "a cached value")]


def test_shared_and_array_formulas_fill_cells_that_name_no_source():
    rows = """<row r="5">
        <c r="G5" t="str"><f t="shared" ref="G5:G6" si="0">UPPER(A2)</f><v>x</v></c>
        <c r="H5" t="str"><f t="array" ref="H5:H6">A2:A3</f><v>warm-tea</v></c></row>
        <row r="6"><c r="G6" t="str"><f t="shared" si="0"/><v>COLD-TEA</v></c>
        <c r="H6" t="s"><v>8</v></c></row></sheetData>"""
    data = changed(workbook(ROWS), "xl/worksheets/sheet1.xml", "</sheetData>", rows)
    out = veil(data, "a.xlsx", **FORCED).data
    assert holding(out, "COLD") == holding(out, "cold") == holding(out, "warm") == []
    assert openpyxl.load_workbook(io.BytesIO(out)).active["H6"].value.startswith("[OID_")


def test_cells_of_a_linked_workbook_go_with_its_folder():
    link = f"""<externalLink {MAIN}><externalBook><sheetNames><sheetName val="Logins"/></sheetNames>
        <sheetDataSet><sheetData sheetId="0"><row r="2"><cell r="B2" t="str"><v>marbletable</v>
        </cell></row></sheetData></sheetDataSet></externalBook></externalLink>"""
    data = with_part(workbook(), "xl/externalLinks/externalLink1.xml", link, "externalLink")
    links = "xl/externalLinks/_rels/externalLink1.xml.rels"
    data = with_part(data, "x", "", "externalLinkPath", links)
    data = changed(data, links, '"/x"', r'"file:///D:\Clients\Heron\b.xlsx" TargetMode="External"')
    veiled = veil(data, "a.xlsx")
    assert holding(veiled.data, "marbletable") == holding(veiled.data, "Heron") == []
    assert holding(veiled.data, '"b.xlsx"') == [links]
    assert [what for _, what in veiled.editor.tally.withheld] == ["cached cells of a linked file"]


def with_pivot(source):
    """The cache's fields have other names than the columns have now."""

    def build(book, _):
        book.add_worksheet("Pivot").write_column("A3", ["Row Labels", "warm-tea", "Production"])

    definition = f"""<pivotCacheDefinition {MAIN}>
        <cacheSource type="worksheet">{source}</cacheSource>
        <cacheFields><cacheField name="a"><sharedItems><s v="warm-tea"/><s v="since deleted"/>
        <s v="also deleted"/></sharedItems></cacheField>
        <cacheField name="b"><sharedItems containsNumber="1" minValue="7731" maxValue="8842"/>
        </cacheField><cacheField name="c"/>
        <cacheField name="d"><sharedItems><s v="Production"/></sharedItems>
        </cacheField></cacheFields></pivotCacheDefinition>"""
    records = f'<pivotCacheRecords {MAIN}><r><x v="0"/><n v="7731"/></r></pivotCacheRecords>'
    table = f'<pivotTableDefinition {MAIN}><location ref="A3:A5"/></pivotTableDefinition>'
    data = with_part(workbook(ROWS, build), "xl/cache.xml", definition, "pivotCacheDefinition")
    data = with_part(data, "xl/rows.xml", records, "pivotCacheRecords", "xl/_rels/cache.xml.rels")
    return with_part(
        data, "xl/pivot.xml", table, "pivotTable", "xl/worksheets/_rels/sheet2.xml.rels"
    )


def test_a_pivot_table_follows_its_source():
    out = veil(with_pivot('<worksheetSource sheet="Data" ref="A1:D3"/>'), "a.xlsx", **FORCED).data
    for text in ("warm", "deleted", "7731", "8842"):
        assert holding(out, text) == []
    cache = parts(out)["xl/cache.xml"].decode()
    for item in (CODE, GONE, f"{GONE} (3)", "Production"):
        assert f'<s v="{item}"/>' in cache
    assert "xl/worksheets/sheet2.xml" in holding(out, CODE)


@pytest.mark.parametrize("source", ['<worksheetSource sheet="Old" ref="A1:D3"/>', ""])
def test_a_pivot_cache_without_its_source_is_withheld(source):
    veiled = veil(with_pivot(source), "a.xlsx")
    for text in ("warm", "deleted", "7731", "8842"):
        assert not {"xl/cache.xml", "xl/rows.xml"} & set(holding(veiled.data, text))
    assert {place for place, _ in veiled.editor.tally.withheld} == {"part 12", "part 14"}


def test_charts_and_linked_boxes_follow_their_cells():
    def build(book, sheet):
        chart = book.add_chart({"type": "bar"})
        for values in ("=Data!$B$2:$B$3", "=Data!$E$2:$E$3"):
            chart.add_series({"categories": "=Data!$A$2:$A$3", "values": values})
        gone = {"categories": "=Old!$A$1:$A$1", "categories_data": ["marbletable"]}
        chart.add_series({**gone, "values": "=Data!$E$2:$E$3"})
        sheet.insert_chart("H9", chart)
        sheet.insert_textbox("H1", "warm-tea", {"textlink": "=$A$2"})

    out = veil(workbook(ROWS, build), "a.xlsx", **FORCED).data
    for text in ("warm", "7731", "marbletable"):
        assert holding(out, text) == []
    assert {"xl/charts/chart1.xml", "xl/drawings/drawing1.xml"} < set(holding(out, CODE))
    assert "xl/charts/chart1.xml" in holding(out, ">7.5<")


def test_a_chart_on_a_slide_follows_its_workbook():
    made, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["warm-tea", "cold-tea"]
    data.add_series("Findings", (3, 4))
    shapes = made.slides.add_slide(made.slide_layouts[6]).shapes
    chart = shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900_000, 900_000, data).chart
    chart.chart_title.text_frame.text = f"Seen from {IP}"
    rows = [["code", "Findings"], ["warm-tea", 3], ["cold-tea", 4]]
    chart.part.chart_workbook.update_from_xlsx_blob(workbook(rows, name="Sheet1"))
    out = veil(as_bytes(made), "a.pptx", keep_layout=True, **FORCED).data
    plot = pptx.Presentation(io.BytesIO(out)).slides[0].shapes[0].chart.plots[0]
    assert (plot.categories[0], plot.series[0].values) == (CODE, (3, 4))
    text = veil(as_bytes(made), "a.pptx", **FORCED).text
    assert (
        f"## Chart 1\n\nSeen from {IP_TOKEN}\n\n|  | Findings |\n| --- | --- |\n| {CODE} | 3 |"
        in text
    )
    assert "warm" not in text
