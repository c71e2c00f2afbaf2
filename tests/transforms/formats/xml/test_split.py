"""A document in pieces has the output that it has whole."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, constants, rejection, veil

RECORDS = [
    f"<r><host>orion</host><note>from {IP} &amp; orion</note></r>",
    '<r a="1>2"><value>fraca</value><name>password</name></r>',
    f"<r><!-- </r><r> {IP} --><x/></r>",
    f"<r><![CDATA[</r><r><x/> {IP}]]><x:y ip='{IP}'/></r>",
    "<r><?pi </r><r>?><r><r/><r/></r><t>a/>b</t></r>",
    f'<r ip="{IP}"/>',
    "<name>password</name><value>fraca</value><value>outra</value>",
    "</group>\n<group n='2'>",
]
HEAD = '<?xml version="1.0"?>\n<!DOCTYPE all>\n<all xmlns:x="urn:x"><group>\n'


def document(records):
    return HEAD + "\n".join(records) + "</group></all>\n"


@pytest.fixture(autouse=True)
def _short_head():
    with constants({"xml.split._LONGEST_PROLOG": 100}):
        yield


@given(st.lists(st.sampled_from(RECORDS), min_size=20, max_size=50), st.integers(60, 500))
def test_any_cuts(records, size):
    whole, cut = (veil(document(records), "a.xml", piece=piece) for piece in (1 << 20, size))
    assert cut.data == whole.data
    assert cut.editor.tally.records == whole.editor.tally.records
    assert cut.editor.tally.entities == whole.editor.tally.entities
    assert IP not in cut.text


def test_records_are_shared_out():
    assert veil(document(RECORDS[:1] * 100), "a.xml", piece=600).pieces > 8


def test_a_table_stays_with_its_header():
    rows = ["<row><cell>Password</cell></row>", *["<row><cell>fraca</cell></row>"] * 100]
    veiled = veil(document(rows), "a.xml", piece=300)
    assert veiled.pieces == 1
    assert "fraca" not in veiled.text


def test_entities_keep_a_document_whole():
    text = "<!DOCTYPE a [<!ENTITY e 'orion'>]><a>" + "<r><host>&e;</host></r>" * 100 + "</a>"
    assert veil(text, "a.xml", piece=200).pieces == 1


@pytest.mark.parametrize("fault", ["<r><a></b></r>", "<r>", "</r>", "<r a=1/>"])
def test_a_fault_in_a_later_piece_rejects_it_with_its_line(fault):
    text = document([*RECORDS[:1] * 50, fault, *RECORDS[:1] * 50])
    assert rejection(text, "a.xml", piece=400) == rejection(text, "a.xml")
