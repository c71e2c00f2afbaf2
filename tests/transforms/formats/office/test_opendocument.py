import io
import re
import zipfile

import odfdo
import pytest
from PIL import Image
from support import shapes, token
from support.harness import policy, rejection, veil

SECRETS = r"(?i)quorv|tamandua|10\.20|kmorel|Fak3|91234"
RICH = """<text:p>Host <text:span>10.20</text:span>.4.17 has the user: kmorel<office:annotation>
<dc:creator>Zoe Quorvane</dc:creator><text:p>password: Fak3-pass1</text:p>
</office:annotation>, see<text:s/>
<text:a xlink:href="https://wiki.quorvex.lab/a">the wiki</text:a> of Zoe<text:s/>Quorvane<text:note>
<text:note-citation>1</text:note-citation><text:note-body><text:p>On tamandua</text:p>
</text:note-body></text:note></text:p>""".replace("\n<", "<")


def saved(document):
    document.meta.creator = document.meta.initial_creator = "Zoe Quorvane"
    document.meta.title = "Findings on 10.20.4.17"
    document.meta.set_user_defined_metadata("Hostname", "tamandua")
    document.save(data := io.BytesIO())
    return data.getvalue()


def table(name, *rows):
    made = odfdo.Table(name)
    made.set_values(list(map(list, rows)))
    return made


def text_document():
    document = odfdo.Document("text")
    document.body.clear()
    document.body.extend([odfdo.Header(1, "Findings"), odfdo.Element.from_tag(RICH)])
    document.body.append(table("Hosts", ("Host name", "Risk"), ("tamandua", "High")))
    Image.new("RGB", (40, 40), "red").save(picture := io.BytesIO(), "PNG")
    frame = odfdo.Frame.image_frame(document.add_file(io.BytesIO(picture.getvalue())))
    document.body.append(paragraph := odfdo.Paragraph(""))
    paragraph.append(frame)
    return saved(document)


def spreadsheet(*rows, name="Hosts"):
    document = odfdo.Document("spreadsheet")
    document.body.clear()
    document.body.append(table(name, *rows))
    return document


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode("latin-1") for name in archive.namelist()}


def values(data):
    rows = odfdo.Document(io.BytesIO(data)).body.tables[0].get_values()
    return [[shapes(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]


def test_a_text_becomes_markdown_with_its_notes_and_properties():
    result = veil(text_document(), "a.odt")
    assert result.format.output_name("a.odt") == "a.odt.txt"
    assert not re.search(SECRETS, result.text)
    lines = result.shapes.splitlines()
    assert lines[:2] == [
        "# Findings",
        "Host <IP_ADDRESS> has the user: <USERNAME>, see the wiki of <PERSON>",
    ]
    expected = {"Comment: password: <PASSWORD>", "Link: <URL>", "Note: On <HOSTNAME>"}
    expected |= {"| <HOSTNAME> | High |", "Title: Findings on <IP_ADDRESS>", "Author: <PERSON>"}
    assert expected | {"[WITHHELD: a picture without text]"} <= set(lines)


def test_a_text_keeps_its_layout():
    result = veil(text_document(), "a.odt", keep_layout=True)
    assert not re.search(SECRETS, str(parts(result.data)))
    document = odfdo.Document(io.BytesIO(result.data))
    assert shapes(document.meta.creator) == "<PERSON>"
    assert token("IP_ADDRESS", "10.20.4.17") in document.body.paragraphs[0].inner_text
    assert document.get_part(document.body.images[0].url).startswith(b"\x89PNG")
    assert "Thumbnails/thumbnail.png" not in parts(result.data)


def test_a_spreadsheet_stays_one_and_its_numbers_stay_numbers():
    rows = [("Inventory",), (), ("hostname", "phone", "score", "note")]
    rows += [("tamandua", 5511912345678, 9.5, "as on TAMANDUA"), ("quorv", "", 3, "fine")]
    result = veil(data := saved(spreadsheet(*rows)), "a.ods")
    assert not re.search(SECRETS, str(parts(result.data)))
    assert values(result.data)[3] == ["<HOSTNAME>", "<PHONE_NUMBER>", 9.5, "as on <HOSTNAME>"]
    assert [record["score"] for record in result.records()] == ["9.5", "3"]
    assert veil(data, "a.ods").data == result.data


def test_a_repeated_cell_follows_each_of_its_columns():
    document = spreadsheet(("asset", "remark", "secret"), ("x",))
    cell = odfdo.Cell("kiwi", repeated=3).serialize()
    document.body.tables[0].append(
        odfdo.Element.from_tag(f"<table:table-row>{cell}</table:table-row>")
    )
    fields = {"asset": {"force": "HOSTNAME"}, "secret": "drop"}
    result = veil(saved(document), "a.ods", policy=policy(fields))
    assert list(result.records()[-1].values()) == [token("HOSTNAME", "kiwi"), "kiwi", ""]


def test_formulas_follow_a_renamed_sheet_and_show_no_part_of_a_value():
    document = spreadsheet(("hostname", "short"), ("tamandua",), name="10.20.4.17")
    formula = 'of:=MID([$\'10.20.4.17\'.A2];4;3)&IF(1;"";"user=kmorel")'
    document.body.tables[0].set_cell("B2", odfdo.Cell("and", formula=formula))
    result = veil(saved(document), "a.ods")
    content = parts(result.data)["content.xml"]
    assert not re.search(f'{SECRETS}|[>"]and[<"]', content)
    assert f"[$'{odfdo.Document(io.BytesIO(result.data)).body.tables[0].name}'.A2]" in content


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"META-INF/manifest.xml": "<a><encryption-data/></a>"}, "encrypted"),
        ({"content.xml": "<a>"}, "not well-formed"),
        ({"content.xml": '<!DOCTYPE a [<!ENTITY x SYSTEM "file:///x">]><a>&x;</a>'}, "DTD"),
        ({"mimetype": "application/vnd.oasis.opendocument.presentation"}, "Save it as PDF"),
    ],
)
def test_what_cannot_be_read_is_rejected(change, cause):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in (parts(text_document()) | change).items():
            archive.writestr(name, content.encode("latin-1"))
    assert cause in rejection(data.getvalue(), "a.odt")
