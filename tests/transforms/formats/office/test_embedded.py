"""What a document holds beside its text is carried over, or marked where it stood."""

import io

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from support.converters import as_docx
from support.harness import IP, IP_TOKEN, veil
from support.packages import as_bytes, compound, counted, packaged, packed, workbook
from support.pages import document, picture, saved

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def with_object(name, kind, content):
    made = docx.Document()
    links = [
        made.part.relate_to(
            Part(PackURI(f"/word/{own}"), "application/x-any", data, made.part.package),
            f"{RELATIONSHIPS}/{relation}",
        )
        for own, relation, data in ((name, kind, content), ("media/image1.emf", "image", b"icon"))
    ]
    inner = "".join(f'<w:part r:id="{link}"/>' for link in links)
    run = parse_xml(f"<w:r {nsdecls('w', 'r')}><w:object>{inner}</w:object></w:r>")
    made.add_paragraph("See")._p.append(run)
    made.add_paragraph("End")
    return veil(as_bytes(made), "a.docx")


def attached(name, content):
    return compound("\x01Ole10Native", counted(packaged(name, content)))


@pytest.mark.parametrize(
    ("name", "kind", "content", "expected"),
    [
        ("a.xlsx", "package", workbook([["host", "n"], [IP, 3]]), f"| {IP_TOKEN} | 3 |"),
        ("a.docx", "package", as_docx(f"at {IP}"), f"at {IP_TOKEN}"),
        ("a.rtf", "aFChunk", rb"{\rtf1 at 10.20{\b .30.41}}", f"at {IP_TOKEN}"),
        ("a.bin", "oleObject", attached("a.log", f"at {IP}".encode()), f"a.log\n\nat {IP_TOKEN}"),
        ("a.bin", "oleObject", attached("a.zip", packed({"b.txt": IP})), IP_TOKEN),
        ("a.bin", "oleObject", compound("CONTENTS", document(IP).tobytes()), IP_TOKEN),
    ],
    ids=["workbook", "document", "imported", "packaged", "archive", "pdf"],
)
def test_an_embedded_file_follows_the_text(name, kind, content, expected):
    out = with_object(name, kind, content)
    assert out.text.startswith("See (Attachment 1)\nEnd\n\n## Attachment 1\n\n")
    assert expected in out.text and IP not in out.text and "ovarn" not in out.text
    assert not out.editor.rejects and not out.editor.tally.withheld


@pytest.mark.parametrize(
    ("content", "rejects"),
    [(compound("Equation Native", IP.encode()), 0), (attached("a.exe", bytes(range(9)) * 9), 1)],
    ids=["foreign", "binary"],
)
def test_what_cannot_be_read_is_marked_in_its_place(content, rejects):
    out = with_object("embeddings/oleObject1.bin", "oleObject", content)
    assert out.text == "See [WITHHELD: an embedded file]\nEnd\n"
    assert out.editor.tally.withheld == [("word/embeddings/oleObject1.bin", "an embedded file")]
    assert len(out.editor.rejects) == rejects


def test_a_screenshot_is_read_without_cutting_its_table():
    made = docx.Document()
    cells = made.add_table(3, 2)._cells
    for cell, text in zip(cells, ("Proof", "Password", "", "zorblat", "", "plover"), strict=True):
        cell.text = text
    cells[2].paragraphs[0].add_run().add_picture(io.BytesIO(saved(picture(f"Login at {IP}"))))
    text = veil(as_bytes(made), "a.docx").shapes
    assert "| (Picture 1) | <PASSWORD> |\n|  | <PASSWORD> |" in text
    assert text.endswith("## Picture 1\n\nLogin at <IP_ADDRESS>\n")
