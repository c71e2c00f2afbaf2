"""Values that a page break cuts in two, as text and with the layout kept."""

import base64
import random
import re
import textwrap

import pytest
from support import token
from support.harness import veil
from support.pages import both_ways, document, drawn, picture, read, row, saved

MAIL = "marisol.quintanar@quillon-freight.com.br"
FILLER = "The review of the portal went on for several more days and found little."
FURNITURE = {
    "none": lambda n: [],
    "number": lambda n: [(250, 250, f"- {n} -")],
    "repeated": lambda n: [(20, 14, "Annual review"), *row(250, "Draft", "", f"Page {n} of 9")],
    "not on the first page": lambda n: [(20, 14, "Annual review"), (250, 250, "ii")] * (n > 1),
    "changing": lambda n: [(20, 14, ("Scope", "Findings", "Annex")[n % 3]), (20, 250, "iv" * n)],
}


def paged(furniture, *bodies, font="helv"):
    pages = [[*FURNITURE[furniture](n), (20, 50, body)] for n, body in enumerate(bodies, 1)]
    return drawn(*pages, font=font)


def tokens(text):
    return re.findall(r"\[[A-Z_]+_[0-9a-f]+\]", text)


@both_ways
@pytest.mark.parametrize("furniture", FURNITURE)
def test_a_mail_address_between_running_heads(keep_layout, furniture):
    cut = random.Random(furniture).randint(9, 30)
    made = paged(furniture, f"{FILLER}\nWrite to {MAIL[:cut]}", f"{MAIL[cut:]} today.\n{FILLER}")
    text = read(made, keep_layout, piece=1)
    assert tokens(text) == [token("EMAIL_ADDRESS", MAIL)]
    assert not re.search("marisol|anar|@|ight|com", text)
    assert all(part in text for _, _, part in FURNITURE[furniture](1) + FURNITURE[furniture](2))
    assert "Write to" in text
    assert "today." in text


@pytest.mark.parametrize(
    ("label", "value", "cuts"),
    [
        ("Write to", MAIL, (4, 7, 8, 12, 17, 18, 22, 26, 33, 34, 35, 37, 38)),
        ("It came from", "10.20.30.41", (3, 5, 6, 8, 9)),
        ("See", "https://portal.quillon-freight.com/reset?user=kim", (8, 15, 35, 41)),
        ("It ran on", "db7.quillon-freight.com", (4, 8, 12, 19, 20)),
        ("The key is", "AKIAQ7XW2MLPZR4TNB6D", (6, 10, 13)),
        ("password:", "q8Zr41LmXv07TtYb92Kcdpqdc712345", (20, 25)),
        ("It came from", "2a02:8071:22c1:7e00::1f3", (10, 15)),
        ("The card is", "3c:52:82:1a:9f:e0", (9,)),
        ("api_key =", "q8Zr41LmXv07TtYb92KcWd5HnE3s", (5, 20)),
        ("digest", "7be04d19c3a85f62e9017ad4b6c8f352", (4, 21)),
    ],
)
def test_a_cut_value_has_the_token_of_the_whole(label, value, cuts):
    [whole] = tokens(read(paged("none", f"{label} {value} today"), False))
    for cut in cuts:
        made = paged("repeated", f"{FILLER}\n{label} {value[:cut]}", f"{value[cut:]} today")
        first, second = (page["text"] for page in veil(made.tobytes(), "a.pdf").records())
        assert f"{label} {whole}\n" in first, cut
        assert "\n today\n" in second, cut


@both_ways
@pytest.mark.parametrize(
    ("furniture", "cuts"),
    [("none", (1,)), ("repeated", (5,)), ("changing", (12,)), ("changing", (3, 10))],
)
def test_a_private_key_over_pages(keep_layout, furniture, cuts):
    digits = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(540)).decode(), 64)
    lines = ["-----BEGIN RSA PRIVATE KEY-----", *digits, "-----END RSA PRIVATE KEY-----"]
    [whole] = tokens(veil("\n".join(lines), "a.txt").text)
    parts = ["\n".join(lines[a:b]) for a, b in zip((0, *cuts), (*cuts, None), strict=True)]
    parts[0], parts[-1] = f"We found:\n{parts[0]}", f"{parts[-1]}\nThat is all."
    made = paged(furniture, *parts, font="cour")
    text = read(made, keep_layout, piece=1)
    heads = [text for n in range(len(parts)) for _, _, text in FURNITURE[furniture](n + 1)]
    assert sorted(text.split()) == sorted(
        f"We found: {whole} That is all. {' '.join(heads)}".split()
    )
    assert text == read(made, keep_layout)


@both_ways
def test_a_label_and_a_name_reach_over_the_break(keep_layout):
    made = paged("repeated", "password:", "Zx81-marble\nIt was set by Marisol", "Quintanar too")
    text = read(made, keep_layout, word_list={"PERSON": ["Marisol Quintanar"]})
    assert tokens(text)[1:] == [token("PERSON", "Marisol Quintanar")]
    assert not re.search("marble|Marisol|Quintanar", text)


@both_ways
def test_a_row_that_the_break_cuts(keep_layout):
    header = ("Role", "Contact", "State")
    first = [*row(200, *header), *row(218, "Clerk", MAIL[:22], "open")]
    second = [*row(40, *header), *row(58, "", MAIL[22:]), *row(76, "Editor", "none", "shut")]
    text = read(drawn(first, second), keep_layout)
    assert tokens(text) == [token("EMAIL_ADDRESS", MAIL)]
    assert "freight" not in text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("It came from 10.20.30.4", "7 more were seen"),
        ("It came from 10.20.30.4", "10.20.30.5 too"),
        ("Write to kim@quillon.com", "for more"),
        ("Write to kim@quillon.com.", "The rest is known"),
        ("Write to", "kim@quillon.com today"),
        ("login user=kim7", "2024-03-01T10:00:00Z done"),
        ("db7.quillon.com", "web2.zelmira.net"),
        ("Write to kim@quillon.de", "for more"),
        ("See https://portal.quillon.com/a1", "CVE-2021-44228 applies"),
        ("password: Zx81-plover", "CVE-2021-44228 applies"),
        ("We run MySQL 8.0", "2.1.3 Findings"),
        ("Please contact us at", "kim@quillon.com today"),
        ("We run OpenSSL 3.0", "1.2 is older"),
        ("It is fixed in nginx 1.25.", "3 hosts are left"),
        ("7be04d19c3a85f62e9017ad4b6c8f352", "c3a85f627be04d19b6c8f352e9017ad4"),
    ],
)
def test_what_only_meets_at_a_break_stays_apart(first, second):
    pages = veil(paged("none", f"{FILLER}\n{first}", second).tobytes(), "a.pdf").records()
    expected = veil(f"{FILLER}\n{first}\n{second}\n", "a.txt").text
    assert "".join(page["text"] for page in pages) == expected


@both_ways
def test_a_table_keeps_its_header_below_the_rest_of_a_row(keep_layout):
    first = [*row(200, "Remark", "Role", "Password"), *row(218, "It was", "Clerk", "heronwing")]
    second = [(20, 40, "found\nin a\nlong\nlist"), *row(100, "None", "Editor", "marbletable")]
    second += row(118, "None", "Cook", "avocet")
    assert read(drawn(first, second), keep_layout).count("[PASSWORD_") == 3


def test_scanned_pages_are_read_across_the_break_too():
    made = document("", "")
    for page, text in zip(made, ("It came from 10.20.", "30.41 today"), strict=True):
        page.insert_image((20, 60, 320, 110), stream=saved(picture(text)))
    out = veil(made.tobytes(), "a.pdf", keep_layout=True)
    assert [use.treatment for use in out.editor.tally.images] == ["ocr", "ocr"]
