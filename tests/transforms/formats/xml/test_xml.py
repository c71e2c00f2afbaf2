import re
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support import token
from support.harness import IP, IP_TOKEN, constants, policy, rejection, veil
from support.strategies import plain, sizes, texts

FORCE_V = {"**.v[k=yes]": {"force": "X"}}


def documents(strings):
    leaves = st.one_of(
        strings.map(escape),
        strings.map(lambda text: f"<![CDATA[{text.replace(']]>', '')}]]><s/>"),
        strings.map("<!--{}-->".format),
        strings.map("<?pi {}?>".format),
    ).map("<s/>{}".format)

    def elements(inner):
        return st.builds(
            lambda value, parts: f"<e a={quoteattr(value)}>{''.join(parts)}</e >",
            strings,
            st.lists(inner, max_size=3),
        )

    return elements(st.recursive(leaves, elements, max_leaves=8))


def canonical(text):
    return etree.tostring(etree.fromstring(text.encode()), method="c14n").decode()


@given(documents(plain), sizes)
def test_nothing_to_replace_changes_no_byte(text, block):
    assert veil(text, "t.xml", block=block).text == text


@given(documents(texts), sizes)
def test_only_the_identifier_changes_wherever_the_file_is_cut(text, block):
    out = veil(text, "t.xml", block=block)
    assert out.text == text.replace(IP, IP_TOKEN)
    assert canonical(out.text) == canonical(text).replace(IP, IP_TOKEN)


@pytest.mark.parametrize("block", [1, 1000])
@pytest.mark.parametrize(
    "layout",
    [
        "\ufeff\n <?xml version='1.0'?>\r\n<!-- @ --><r>@</r><?after @?>\r\n",
        "<r a='x > @'><b/>@<![CDATA[ <raw> ]]]]><b/></r>",
        "<r é='@' ü='b'><漢>@</漢></r>",
        '<r xmlns="http://www.w3.org/2005/Atom" xmlns:p="urn:p"><p:a p:b="@">@</p:a></r>',
        '<!DOCTYPE r [<!ENTITY e "@"><!-- @ \' --><?pi @?><!ATTLIST r a CDATA "@">]><r/>',
        "<!DOCTYPE r [<!ELEMENT r (#PCDATA)><!ENTITY % p '<!-- @ -->'>]><r>@</r>",
    ],
)
def test_every_place_is_scanned(layout, block):
    out = veil(layout.replace("@", IP), "t.xml", block=block)
    assert out.text == layout.replace("@", IP_TOKEN)


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        ("&#49;0.20&#x2e;30.41 &apos;", "@ &apos;"),
        ("10.20.<![CDATA[30.41 <]]>", "@ &lt;"),
        ("&net;.30.41", "@"),
        (f"&net; {IP} <![CDATA[<{IP}]>]]>&#13;", "&net; @ <![CDATA[<@]]]><![CDATA[>]]>&#13;"),
        (f"{IP}]>", "@]&gt;"),
    ],
)
def test_escapes_hide_nothing(spelt, expected):
    layout = '<!DOCTYPE r [<!ENTITY net "10.20">]><r>{}</r>'
    out = veil(layout.format(spelt), "t.xml")
    assert out.text == layout.format(expected.replace("@", IP_TOKEN))


@pytest.mark.parametrize(
    "layout",
    [
        "<@ @='1'><@/></@>",
        "<@:r xmlns:@='http://@.example/ns'/>",
        "<!DOCTYPE @ [<!ENTITY @ 'x'>]><@ a='&@;'>&@;</@>",
        "<!DOCTYPE r PUBLIC '-//@//EN' 'http://@.example/r.dtd'><r/>",
    ],
)
def test_names_get_legal_stand_ins(layout):
    out = veil(layout.replace("@", "vexlor"), "t.xml", word_list={"X": ["vexlor"]})
    assert "vexlor" not in out.text
    assert len(list(etree.fromstring(out.data).iter())) == len(re.findall("<[@r]", layout))


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("UTF-16", "utf-16"),
        ("windows-1252", "cp1252"),
        ("ISO-8859-15", "iso8859-15"),
        ("UTF-16LE", "utf-8"),
        ("UTF-16", "cp1252"),
    ],
)
def test_the_encoding_comes_back(declared, encoding):
    layout = f'<?xml version="1.0" encoding="{declared}"?><é>€ @</é>'
    out = veil(layout.replace("@", IP).encode(encoding), "t.xml", block=7)
    assert out.data == layout.replace("@", IP_TOKEN).encode(encoding)


def test_attribute_names_that_would_collide_are_rejected():
    words = {"X": ["vexlor", "quarn"]}
    said = rejection("<r vexlor='1' quarn='2'/>", "t.xml", word_list=words, slug_length=0)
    assert said.startswith("two attribute names get the same token")


def test_keep_force_and_drop():
    fields = {"r.a": "keep", "r.b": {"force": "X"}, "r.c": "drop", "r.@z": "drop"}
    text = f'<r z="1" y="2"><a>{IP}</a><b> v </b><c><c/>w</c>{IP}<c/></r>'
    out = veil(text, "t.xml", policy=policy(fields, "detect"))
    assert out.shapes == f'<r y="2"><a>{IP}</a><b> <X> </b><IP_ADDRESS></r>'


@pytest.mark.parametrize(
    "layout",
    [
        "<v k='yes'>@</v><v k='no'>p</v>",
        "<k>yes</k><v>@</v>",
        "<v>@</v><k>yes</k>",
        "<k>no</k><v>p</v><k>yes</k><v>@</v><k>no</k><v>p</v>",
        "<v>p</v><k>no</k><v>@</v><k>yes</k><v>p</v><k>no</k>",
    ],
)
def test_conditions_read_attributes_and_siblings(layout):
    layout = "<r>" + f"<e>{layout}</e>" * 40 + "<e><v>p</v></e></r>"
    out = veil(layout.replace("@", "p"), "t.xml", block=len(layout) // 41, policy=policy(FORCE_V))
    assert out.shapes == layout.replace("@", "<X>")


def test_a_sibling_counts_beside_an_attribute():
    layout = "<r><value type='string'>{}</value><name>password</name></r>"
    assert veil(layout.format("Tr0ub4dor"), "t.xml").shapes == layout.format("<PASSWORD>")


def test_a_dropped_sibling_still_decides():
    fields = policy(FORCE_V | {"r.k": "drop"})
    assert veil("<r><k>yes</k><v>p</v></r>", "t.xml", policy=fields).shapes == "<r><v><X></v></r>"


@pytest.mark.parametrize("block", [4, 16, 1000])
def test_a_large_element_is_dropped_by_its_sibling(block):
    text = "<r><k>yes</k><v>" + "<a><b>p</b></a>" * 50 + "</v><z/></r>"
    out = veil(text, "t.xml", block=block, policy=policy({"r.v[k=yes]": "drop"}))
    assert out.text == "<r><k>yes</k><z/></r>"


def test_external_entities_are_not_read(tmp_path):
    (tmp_path / "private").write_text("quince <broken")
    uri = (tmp_path / "private").as_uri()
    text = f'<!DOCTYPE r SYSTEM "{uri}" [<!ENTITY e SYSTEM "{uri}">]><r>&e;</r>'
    stand_in = token("URL", uri).strip("[]")
    assert veil(text, "t.xml").text == text.replace(uri, stand_in)


@pytest.mark.parametrize("body", ["&e9;", ""])
def test_an_entity_bomb_is_rejected(body):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with constants({"xml.entities._EXPANSION_LIMIT": 10_000}):
        said = rejection(f'<!DOCTYPE r [<!ENTITY e0 "ha">{levels}]><r>{body}</r>', "t.xml")
    assert "entities expand past the limit" in said


@pytest.mark.parametrize("block", [1, 1000])
@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("<r>\n<quince>x", 2, "the file is cut short"),
        ("\n\n<r>\n<quince></r>", 4, "tag name mismatch"),
        ("<r>\n<a b=quince/></r>", 2, "attribute not started"),
        ("<r/>\n<quince/>", 2, "document end"),
    ],
)
def test_damage_is_rejected_with_its_place(text, line, cause, block):
    assert rejection(text, "t.xml", block=block) == f"line {line}: not well-formed XML ({cause})"


@given(documents(texts), st.data(), sizes)
def test_a_damaged_file_is_rejected_or_read_whole(text, data, block):
    at = data.draw(st.integers(1, len(text) - 1))
    text = text[:at] + data.draw(st.sampled_from(["<", "&#x;", "&a;", "</e>", '"'])) + text[at:]
    try:
        etree.fromstring(text)
    except etree.XMLSyntaxError:
        assert "not well-formed" in rejection(text, "t.xml", block=block)
    else:
        assert IP not in canonical(veil(text, "t.xml", block=block).text)


def test_nesting_has_a_limit():
    assert "nested deeper than the limit" in rejection("<a>" * 251 + "</a>" * 251, "t.xml")


def test_a_text_over_the_limit_is_rejected():
    with constants({"limits.RECORD_BYTES": 100}):
        assert "longer than the limit" in rejection(f"<r>{'x' * 999}</r>", "t.xml", block=16)
