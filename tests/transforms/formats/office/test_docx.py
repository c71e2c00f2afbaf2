import io

import docx
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, rejection, veil
from support.packages import PNG, as_bytes, with_part
from support.strategies import plain

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, tag="t"):
    return f"<w:r><w:{tag}>{text}</w:{tag}></w:r>"


def text_of(paragraph):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {NAMESPACES}>{paragraph}</w:p>"))
    return veil(as_bytes(document), "a.docx").shapes


def test_every_story_is_read():
    document = docx.Document()
    paragraph = document.add_paragraph("body")
    document.sections[0].header.paragraphs[0].text = f"top {IP}"
    document.sections[0].footer.paragraphs[0].text = f"bottom {IP}"
    document.add_comment(paragraph.runs, f"aside {IP}", author="Odete Varnhagen")
    document.add_picture(io.BytesIO(PNG))
    note = f'<w:footnote w:id="2"><w:p>{run(IP)}</w:p></w:footnote>'
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    links = "word/_rels/document.xml.rels"
    veiled = veil(
        with_part(as_bytes(document), "word/footnotes.xml", notes, "footnotes", links), "a"
    )
    for start in ("top", "bottom", "aside", "[^2]"):
        assert f"{start} {IP_TOKEN}" in veiled.text
    assert "Varnhagen" not in veiled.text
    assert veiled.format.output_name("a.docx") == "a.docx.txt"
    assert veiled.editor.tally.withheld == [("word/media/image1.png", "a picture without text")]
    assert veiled.text.startswith("body\n[WITHHELD: a picture without text]\n")
    assert veiled.records()[0] == {"text": "body"}


def test_a_header_row_is_evidence_for_its_column():
    document = docx.Document()
    table = document.add_table(2, 3)
    for cell, text in zip(
        table._cells, ["Item", "User", "Password", "a", "ovarn", "plover9"], strict=True
    ):
        cell.text = text
    assert "| a | <USERNAME> | <PASSWORD> |" in veil(as_bytes(document), "a.docx").shapes


def test_tracked_changes_give_both_versions():
    changes = f"{run('10.20.30.')}<w:del>{run('7', 'delText')}</w:del><w:ins>{run('41')}</w:ins>"
    assert text_of(changes) == "<IP_ADDRESS>\n(Before tracked changes) <IP_ADDRESS>\n"


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent><w:p>{run(IP)}</w:p></w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    text = text_of(
        f"{run('a')}<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>{run('b')}"
    )
    assert text == "ab\n<IP_ADDRESS>\n"


def test_link_targets_follow_their_paragraph():
    field = run('HYPERLINK "http://10.20.', "instrText") + run('30.41/"', "instrText")
    text = text_of(field + run("panel"))
    assert text.startswith("panel\n(Link) ") and "30.41" not in text


def test_a_file_cut_short_is_refused():
    assert "cut short" in rejection(as_bytes(docx.Document())[:-99], "a.docx")


@settings(max_examples=10, deadline=None, derandomize=True)
@given(plain, st.lists(st.integers(0, 30), max_size=4))
def test_only_the_planted_address_changes_however_runs_split_it(filler, cuts):
    text = f"{filler} {IP} end"
    document = docx.Document()
    paragraph = document.add_paragraph()
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        paragraph.add_run(text[start:end])
    assert veil(as_bytes(document), "a.docx").text == f"{filler} {IP_TOKEN} end\n"
