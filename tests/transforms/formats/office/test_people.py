"""Who worked on a file, for which organization, and in which folder."""

import io

import docx
import openpyxl
import pptx
import pytest
from support.harness import veil
from support.packages import as_bytes, changed, holding, with_part, workbook

TENANT = "5b1f0c9e-7a42-4d18-9c3e-2f6a8d4b7e01"
PEOPLE = ("Odete Varnhagen", "ovarnhagen")
KINDS = {
    "xlsx": (workbook([["a"]]), "xl/_rels/workbook.xml.rels", openpyxl.load_workbook),
    "docx": (as_bytes(docx.Document()), "word/_rels/document.xml.rels", docx.Document),
    "pptx": (as_bytes(pptx.Presentation()), "ppt/_rels/presentation.xml.rels", pptx.Presentation),
}


def cleaned(data, kind):
    veiled = veil(data, f"a.{kind}", keep_layout=True)
    for text in (TENANT, "arnhagen", "Heron"):
        assert holding(veiled.data, text) == []
    assert not veiled.editor.rejects
    KINDS[kind][2](io.BytesIO(veiled.data))
    return veiled


@pytest.mark.parametrize("kind", KINDS)
def test_labels_logs_and_unknown_parts_go(kind):
    data, links, _ = KINDS[kind]
    label = f'<labelList><label siteId="{{{TENANT}}}"/></labelList>'
    data = with_part(
        data, "docMetadata/LabelInfo.xml", label, "classificationlabels", "_rels/.rels"
    )
    values = {f"MSIP_Label_{TENANT}_SiteId": TENANT, "Checked by": PEOPLE[1], "Stage": "Draft"}
    entries = (
        f'<property name="{k}"><vt:lpwstr>{v}</vt:lpwstr></property>' for k, v in values.items()
    )
    start = "http://schemas.openxmlformats.org/officeDocument/2006/"
    spaces = f'xmlns="{start}custom-properties" xmlns:vt="{start}docPropsVTypes"'
    properties = f"<Properties {spaces}>{''.join(entries)}</Properties>"
    data = with_part(data, "docProps/custom.xml", properties, "custom-properties", "_rels/.rels")
    for name in ("people", "commentsExtensible", "revisionHeaders", "changesInfo", "unheardOf"):
        data = with_part(data, f"more/{name}.xml", '<a><b c="Heron"/></a>', name, links)
    library = '<a xmlns="http://schemas.microsoft.com/office/2006/metadata/properties">Heron</a>'
    veiled = cleaned(with_part(data, "more/item.xml", library, "customXml", links), kind)
    assert holding(veiled.data, "more/") == holding(veiled.data, "LabelInfo") == []
    assert holding(veiled.data, "Draft") == ["docProps/custom.xml"]
    assert [what for _, what in veiled.editor.tally.withheld] == ["a part of an unknown kind"]


@pytest.mark.parametrize("person", PEOPLE)
@pytest.mark.parametrize(
    "element",
    [
        '<customWorkbookViews><customWorkbookView name="{} - Personal View" guid="{{{id}}}" '
        'windowWidth="1" windowHeight="1" activeSheetId="1"/></customWorkbookViews>',
        '<customWorkbookViews><customWorkbookView name="{} - Persönliche Ansicht" personalView="1" '
        'guid="{{{id}}}" windowWidth="1" windowHeight="1" activeSheetId="1"/>'
        "</customWorkbookViews>",
        "<definedNames><definedName name=\"a\">'D:\\Heron\\{}\\[b.xlsx]S'!A1</definedName>"
        "</definedNames>",
        '<fileSharing userName="{}"/>',
        '<AlternateContent><Choice><absPath url="D:\\Heron\\{}\\"/></Choice></AlternateContent>',
    ],
)
def test_people_in_a_workbook(element, person):
    added = element.format(person, id="00000000-0000-0000-0000-000000000001")
    cleaned(changed(KINDS["xlsx"][0], "xl/workbook.xml", "<calcPr", f"{added}<calcPr"), "xlsx")


@pytest.mark.parametrize("person", PEOPLE)
def test_people_in_a_document(person):
    added = f"""<w:p><w:permStart w:id="1" w:ed="{person}"/><w:r><w:pict>
        <o:signatureline o:suggestedsigner="{person}" o:suggestedsigneremail="{person}"/>
        <o:shape o:title="D:\\Heron\\a.png"/></w:pict></w:r>
        <w:reaction><w:user w:userId="S::{TENANT}" w:userName="{person}"/></w:reaction>
        </w:p><w:sectPr"""
    data = changed(KINDS["docx"][0], "word/document.xml", "<w:sectPr", added)
    links = "word/_rels/settings.xml.rels"
    data = with_part(data, "x", "", "attachedTemplate", links)
    data = changed(data, links, '"/x"', r'"file:///D:\Heron\Heron.dotx" TargetMode="External"')
    cleaned(data, "docx")
