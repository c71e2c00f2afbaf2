import io
import zipfile

import docx
import pptx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from support.harness import IP, IP_TOKEN, veil
from support.packages import as_bytes
from support.pages import saved

HOST = "db7.quillon-freight.com"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def unpacked(data):
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(name.encode() + unpacked(archive.read(name)) for name in archive.namelist())


def kept(made, name, **options):
    out = veil(as_bytes(made), name, keep_layout=True, **options)
    for value in (IP, "quillon", "Quintanar"):
        assert value.encode() not in unpacked(out.data)
    return out


def add(made, inner):
    made.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'r')}>{inner}</w:p>"))


def test_a_document_keeps_its_runs_and_tables():
    made = docx.Document()
    paragraph = made.add_paragraph("At ")
    paragraph.add_run(IP[:5]).bold = True
    paragraph.add_run(f"{IP[5:]} today").italic = True
    table = made.add_table(2, 2)
    for cell, text in zip(table._cells, ("Role", "Password", "backup", "zorblat"), strict=True):
        cell.text = text
    out = kept(made, "a.docx")
    result = docx.Document(io.BytesIO(out.data))
    runs = [(run.text, run.bold) for run in result.paragraphs[0].runs]
    assert runs == [("At ", None), (IP_TOKEN, True), (" today", None)]
    assert result.tables[0].cell(1, 1).text.startswith("[PASSWORD_")
    assert IP_TOKEN in str(out.records())
    assert out.data == kept(made, "a.docx").data


def test_text_and_layout_read_merged_and_nested_tables_alike():
    made = docx.Document()
    outer = made.add_table(3, 2)
    outer.cell(0, 0).merge(outer.cell(0, 1)).text = "Accounts"
    inner = outer.cell(2, 0).add_table(2, 2)
    cells = (*outer.rows[1].cells, outer.cell(2, 1), *inner._cells)
    texts = ("Role", "Password", "zorblat", "Item", "User", "a", "ovarn")
    for cell, text in zip(cells, texts, strict=True):
        cell.text = text
    as_text = veil(as_bytes(made), "a.docx")
    assert as_text.shapes == (
        "\nAccounts\n\n| Role | Password |\n| --- | --- |\n|  | <PASSWORD> |\n"
        "\n| Item | User |\n| --- | --- |\n| a | <USERNAME> |\n\n"
    )
    assert kept(made, "a.docx").records() == as_text.records()


def test_a_clean_document_keeps_its_markup():
    made = docx.Document()
    made.add_heading("Nothing here")
    out = kept(made, "a.docx")
    assert not out.editor.tally.rejected
    assert docx.Document(io.BytesIO(out.data)).styles.element.xml == made.styles.element.xml


def test_all_around_the_body_is_clean():
    made = docx.Document()
    made.core_properties.author, made.core_properties.title = "Marisol Quintanar", HOST
    made.sections[0].header.paragraphs[0].text = HOST
    made.add_comment(made.add_paragraph("x").runs, f"see {IP}", "Marisol Quintanar", "MQ")
    picture = made.add_picture(io.BytesIO(saved(Image.new("L", (4, 4)))))
    picture._inline.docPr.set("descr", f"Login at {HOST}")
    link = made.part.relate_to(f"https://{HOST}/a", f"{RELATIONSHIPS}/hyperlink", is_external=True)
    add(made, f'<w:hyperlink r:id="{link}"><w:r><w:t>here</w:t></w:r></w:hyperlink>')
    add(made, f'<w:bookmarkStart w:id="1" w:name="{HOST}"/>')
    add(
        made,
        '<w:r><w:instrText>HYPERLINK "https://db7.quil</w:instrText></w:r>'
        '<w:r><w:instrText>lon-freight.com/"</w:instrText></w:r>',
    )
    add(
        made,
        '<w:r><w:t>10.20.</w:t></w:r><w:del w:author="Marisol Quintanar"><w:r>'
        "<w:delText>30.41</w:delText></w:r></w:del><w:ins><w:r><w:t>77.78</w:t></w:r></w:ins>",
    )
    everything = unpacked(kept(made, "a.docx").data)
    for rest in (b"lon-freight", b"30.41", b"77.78", b'"MQ"'):
        assert rest not in everything


def test_what_cannot_be_scanned_goes_and_is_reported():
    made = docx.Document()
    for name, kind in (("embeddings/oleObject1.bin", "oleObject"), ("media/quillon.emf", "image")):
        part = Part(PackURI(f"/word/{name}"), "image/x-emf", HOST.encode(), made.part.package)
        link = made.part.relate_to(part, f"{RELATIONSHIPS}/{kind}")
        add(made, f'<w:r><w:object r:id="{link}"/></w:r>')
    out = kept(made, "a.docx")
    assert out.editor.tally.rejected == 2
    assert [use.treatment for use in out.editor.tally.images] == ["blanked"]
    assert docx.Document(io.BytesIO(out.data)).paragraphs[1].text == "[WITHHELD: an embedded file]"


def test_a_removed_recording_is_marked_on_its_slide():
    made = pptx.Presentation()
    shapes = made.slides.add_slide(made.slide_layouts[6]).shapes
    poster = io.BytesIO(saved(Image.new("L", (4, 4))))
    shapes.add_movie(io.BytesIO(HOST.encode()), 5, 6, 7, 8, poster, "video/mp4")
    _, marker = pptx.Presentation(io.BytesIO(kept(made, "a.pptx").data)).slides[0].shapes
    assert (marker.text, marker.left, marker.height) == ("[WITHHELD: a recording]", 5, 8)


def presentation():
    made = pptx.Presentation()
    slide = made.slides.add_slide(made.slide_layouts[1])
    slide.shapes.title.text = f"Reaching {IP}"
    slide.notes_slide.notes_text_frame.text = f"Mention {HOST}"
    made.slide_master.placeholders[0].text = HOST
    data = CategoryChartData()
    data.categories = [IP, HOST]
    data.add_series("Findings", (3, 4))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900_000, 900_000, data)
    slide.shapes.add_picture(io.BytesIO(saved(Image.new("L", (4, 4)))), 12_700, 25_400, 127_000)
    return made


def test_a_presentation_keeps_its_chart_and_picture():
    out = kept(presentation(), "a.pptx")
    shapes = pptx.Presentation(io.BytesIO(out.data)).slides[0].shapes
    assert shapes.title.text == f"Reaching {IP_TOKEN}"
    assert shapes[2].chart.plots[0].categories[0] == IP_TOKEN
    assert IP_TOKEN.encode() in unpacked(shapes[2].chart.part.chart_workbook.xlsx_part.blob)
    [use] = out.editor.tally.images
    assert (use.place, use.pixels, use.box) == ("ppt/slides/slide1.xml", (4, 4), (1, 2, 10, 10))
    assert not out.editor.tally.rejected
    assert IP_TOKEN in str(out.records())


def test_without_the_flag_a_presentation_becomes_text():
    out = veil(as_bytes(presentation()), "a.pptx")
    assert out.format.output_name("a.pptx") == "a.pptx.txt"
    assert out.text.startswith(f"## Slide 1\n\nReaching {IP_TOKEN}\n(Chart 1)\n")
    assert "### Notes\n\nMention [" in out.text


def test_an_svg_gives_way_to_its_bitmap():
    made = docx.Document()
    picture = made.add_picture(io.BytesIO(saved(Image.new("L", (4, 4)), "GIF")))
    part = Part(
        PackURI("/word/media/image9.svg"), "image/svg+xml", HOST.encode(), made.part.package
    )
    link = made.part.relate_to(part, f"{RELATIONSHIPS}/image")
    extension = f'<a:ext uri="x"><a:svgBlip r:embed="{link}"/></a:ext>'
    next(picture._inline.iter("{*}blip")).append(
        parse_xml(f"<a:extLst {nsdecls('a', 'r')}>{extension}</a:extLst>")
    )
    out = kept(made, "a.docx")
    assert (out.editor.tally.rejected, len(out.editor.tally.images)) == (0, 1)
    assert b"svgBlip" not in unpacked(out.data)
