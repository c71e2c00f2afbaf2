"""What a PDF holds beside its pages' visible text."""

import base64
import gzip
import io

import pymupdf
import pypdf
import pytest
from support import shapes
from support.harness import IP, IP_TOKEN, veil
from support.pages import both_ways, document, read

TABLE = f"address,password\n{IP},marbletable\n".encode()
EDITED = "address,password\n<IP_ADDRESS>,<PASSWORD>\n"


def with_files():
    made = document("one", "two")
    made.embfile_add("list", TABLE, filename=f"{IP}.csv", desc=f"From {IP}")
    made.embfile_add("packed", gzip.compress(TABLE), filename="more.csv.gz")
    made.embfile_add("inner", document(f"Inner {IP}").tobytes(), filename="inner.pdf")
    made[0].add_file_annot((300, 20), f"Pinned {IP}".encode(), "pinned.txt")
    return made.tobytes()


def add_field(page, name, value, top, **more):
    widget = pymupdf.Widget()
    widget.field_type, widget.field_name, widget.field_value = (
        pymupdf.PDF_WIDGET_TYPE_TEXT,
        name,
        value,
    )
    widget.rect = pymupdf.Rect(20, top, 300, top + 20)
    vars(widget).update(more)
    page.add_widget(widget)


def test_attachments_follow_the_text():
    first, last = (shapes(page["text"]) for page in veil(with_files(), "a.pdf").records())
    assert "Attachment: pinned.txt\n" in first
    assert "Pinned <IP_ADDRESS>\n" in first
    assert f"From <IP_ADDRESS>\n{EDITED}" in last
    assert "Inner <IP_ADDRESS>\n" in last
    assert IP not in first + last
    packed = base64.b64decode(last.partition(";base64,")[2].split()[0])
    assert shapes(gzip.decompress(packed).decode()) == EDITED


def test_attachments_stay_attached():
    out = veil(with_files(), "a.pdf", keep_layout=True).data
    files = {name: data for name, [data] in pypdf.PdfReader(io.BytesIO(out)).attachments.items()}
    assert shapes(files.pop(f"{IP_TOKEN[1:-1]}.csv").decode()) == EDITED
    assert shapes(gzip.decompress(files.pop("more.csv.gz")).decode()) == EDITED
    assert IP_TOKEN in pymupdf.open(stream=files.pop("inner.pdf"))[0].get_text()
    assert files == {"pinned.txt": f"Pinned {IP_TOKEN}".encode()}


@both_ways
@pytest.mark.parametrize("damaged", [False, True])
def test_an_attachment_that_cannot_be_read_is_marked(keep_layout, damaged):
    made = document("one")
    xref = made.embfile_add("a.bin", bytes(range(256)) * 4 + IP.encode())
    if damaged:
        made.update_stream(xref, b"not deflated", compress=False)
        made.xref_set_key(xref, "Filter", "/FlateDecode")
    out = veil(made.tobytes(), "a.pdf", keep_layout=keep_layout)
    assert out.editor.tally.withheld == [("page 1", "an attachment that cannot be read")]
    text = veil(out.data, "a.pdf").text if keep_layout else out.text
    assert "[WITHHELD: an attachment that cannot be read]" in text
    assert "Attachment" not in text


@both_ways
def test_comments_and_form_values_are_carried(keep_layout):
    made = document("one")
    page = made[0]
    page.add_highlight_annot((20, 30, 40, 42)).set_info(
        title="Marisol Quintanar", content=f"Is {IP}?"
    )
    rich = page.add_text_annot((300, 20), "")
    made.xref_set_key(rich.xref, "RC", f"(<body><p>Rich &amp; <b>{IP}</b></p></body>)")
    add_field(page, "password", "table", 60)
    add_field(page, "hidden", f"at {IP}", 90, field_display=1)
    page.insert_link({"kind": 2, "from": pymupdf.Rect(0, 0, 9, 9), "uri": f"https://{IP}/a"})
    out = veil(made.tobytes(), "a.pdf", keep_layout=keep_layout)
    # The second run finds no more than the first has left.
    kept = {"preserve_entities": ["IP_ADDRESS", "PASSWORD", "PERSON", "URL"]}
    text = shapes(veil(out.data, "a.pdf", **kept).text if keep_layout else out.text)
    for line in (
        "Author: <PERSON>",
        "Is <IP_ADDRESS>?",
        "Rich & <IP_ADDRESS>",
        "password: <PASSWORD>",
        "hidden: at <IP_ADDRESS>",
        "Link: ",
    ):
        assert line in text
    assert not any(value in text for value in (IP, "table", "Marisol"))


def test_text_beyond_the_edges_and_in_hidden_layers_is_read():
    made = document(f"{'A line that runs over the edge of the page ' * 2}to {IP} here")
    made[0].insert_text((20, 400), f"Below {IP}")
    made[0].insert_text((20, 90), f"Layered {IP}", oc=made.add_ocg("layer", on=False))
    text = read(made, False)
    assert all(
        part in text for part in (f"to {IP_TOKEN} here", f"Below {IP_TOKEN}", f"Layered {IP_TOKEN}")
    )
