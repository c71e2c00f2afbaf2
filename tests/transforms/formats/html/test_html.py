import base64
import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, veil
from support.strategies import plain, planted

PLACES = [
    "<p>{}</p>",
    '<a href="{}">x</a>',
    "<i title='{}'>",
    "<!-- {} -->",
    "<script>{}</script>",
    "<style>{}</style>",
    "<table><tr><th>{}<tr><td>x</table>",
    "<?note {} ?>",
    "<p {}>",
    '<p class="{}',
]


@given(st.sampled_from(PLACES), plain)
def test_a_page_without_identifiers_comes_back_equal(place, text):
    assert veil(place.format(text), "a.html").text == place.format(text)


@given(st.sampled_from(PLACES), planted, st.booleans())
def test_a_planted_identifier_never_survives(place, text, escaped):
    assert IP not in veil(place.format(html.escape(text) if escaped else text), "a.html").text


@given(st.integers(1, len(IP) - 1), st.sampled_from(["<b>", "</i><i>", "<wbr>", "<!---->"]))
def test_values_split_by_inline_tags(cut, tag):
    assert veil(f"<p>at {IP[:cut]}{tag}{IP[cut:]}.", "a.html").text == f"<p>at {IP_TOKEN}{tag}."


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (f"<i>{IP}</i><i>443</i>", "<i><IP_ADDRESS></i><i>443</i>"),
        ("&lt;ana&#64;lumen&#x2e;example&gt;&nbsp;", "&lt;<EMAIL_ADDRESS>&gt;&nbsp;"),
        ('<input name="password" value="tulip">', '<input name="password" value="<PASSWORD>">'),
        ("<dl><dt>Password<dd>tulip</dl>", "<dl><dt>Password<dd><PASSWORD></dl>"),
        (
            "<table><tr><th>N<th>Password<tr><td rowspan=2>1<td>tulip<tr><td>aster</table>",
            "<table><tr><th>N<th>Password<tr><td rowspan=2>1<td><PASSWORD>"
            "<tr><td><PASSWORD></table>",
        ),
        ("<table><tr><td>Login:<td>qvarga</table>", "<table><tr><td>Login:<td><USERNAME></table>"),
    ],
)
def test_evidence(page, expected):
    assert veil(page, "a.html").shapes == expected


def test_public_boilerplate_stays():
    page = (
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" '
        '"http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">'
        '<html xmlns="http://www.w3.org/1999/xhtml"></html>'
    )
    out = veil(page, "saved")
    assert (out.format.name, out.text) == ("html", page)


@pytest.mark.parametrize("charset", ["shift_jis", "iso-2022-jp", "koi8-r", "utf-16"])
def test_declared_charsets(charset):
    page = f"<html><meta charset={charset}><p>да {{}}</p>"
    out = veil(page.format(IP).encode(charset), "a.html")
    assert out.data.decode(charset) == page.format(IP_TOKEN)


def test_data_uris():
    def uri(text):
        return "data:text/plain;base64," + base64.b64encode(text.encode()).decode()

    page = '<img src="data:image/png;base64,{}"><img src="data:image/gif,{}"><a href="{}">'
    out = veil(page.format("iVBORw0KGgoA\nAAANSUhE UgAAAAE=", "GIF89a%01%00", uri(IP)), "a.html")
    assert out.text == page.format(
        "[WITHHELD: a picture]", "[WITHHELD: binary data]", uri(IP_TOKEN)
    )
    assert out.editor.tally.withheld == [("line 2", "binary data"), ("field img.@src", "a picture")]
    assert veil(out.data, "a.html").data == out.data


def test_records():
    out = veil(f"<h1>A <b>b</b></h1><table><tr><th>IP<tr><td>{IP}</table>end", "a.html")
    found = [(record["heading"], record["text"]) for record in out.records()]
    assert found == [(None, "A b"), (None, "IP"), ("IP", IP_TOKEN), (None, "end")]
