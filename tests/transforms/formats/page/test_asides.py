"""Tables with other text beside them, and rows that must stay rows."""

import re

import pytest
from support import shapes, token
from support.harness import veil
from support.pages import both_ways, drawn, read, row

ROWS = [("Role", "Password"), ("Clerk", "marbletable"), ("Editor", "heronwing"), ("Cook", "avocet")]
TABLE = "Role\tPassword\nClerk\t<PASSWORD>\nEditor\t<PASSWORD>\nCook\t<PASSWORD>\n"
PROSE = [
    "The audit went on for three days,",
    "and all of the weak ones are shown",
    "in the table. Each of them must be",
    "changed before the end of the month,",
    "or the account will be locked by the",
    "help desk.",
]


def page(lines, side, order, pitch, top):
    x, starts = (20, (300, 380)) if side == "left" else (250, (20, 100))
    prose = [(x, top + 12 * n, line) for n, line in enumerate(lines)]
    table = [
        bit for n, cells in enumerate(ROWS) for bit in row(64 + pitch * n, *cells, starts=starts)
    ]
    return {
        "before": prose + table,
        "after": table + prose,
        "by line": sorted(prose + table, key=lambda bit: (bit[1], bit[0])),
        "by column": sorted(prose + table),
    }[order]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("order", ["before", "after", "by line", "by column"])
@pytest.mark.parametrize(("pitch", "top"), [(12, 64), (18, 64), (24, 64), (17, 45), (14, 81)])
def test_prose_and_the_table_beside_it_are_read_apart(side, order, pitch, top):
    text = shapes(read(drawn(page(PROSE, side, order, pitch, top), font="helv"), False))
    assert "\n".join(PROSE) in text
    assert TABLE in text.replace("\n\n", "\n")


@both_ways
@pytest.mark.parametrize("lines", [PROSE, ["Figure 2"], ["Weak", "ones", "only", "shown"]])
def test_no_cell_escapes_beside_any_text(keep_layout, lines):
    text = read(drawn(page(lines, "left", "before", 18, 73), font="helv"), keep_layout)
    assert text.count("[PASSWORD_") == 3
    assert all(line in text for line in lines)


def test_a_column_of_sentences_stays_in_its_table():
    remarks = ["Remark", "it was found in a list", "it was written on a note", "it was told to us"]
    bits = [b for n, cells in enumerate(ROWS) for b in row(40 + 12 * n, *cells, remarks[n])]
    for order in (bits, sorted(bits)):
        assert "Clerk\t<PASSWORD>\tit was found in a list\n" in shapes(read(drawn(order), False))


@both_ways
@pytest.mark.parametrize("between", ["   ", " | "])
def test_a_last_cell_is_not_joined_to_the_next_row(keep_layout, between):
    digest = "7be04d19c3a85f62e9017ad4b6c8f352"
    rows = [between.join((first, "open", digest)) for first in ("0xa1", "0xc3", "0xe5")]
    text = read(drawn([(20, 40, "\n".join(rows))]), keep_layout)
    assert text.count(token("HASH", digest)) == 3
    assert re.findall("0xa1|0xc3|0xe5", text) == ["0xa1", "0xc3", "0xe5"]


def test_a_shrunken_token_stays_in_its_row():
    bits = [*row(40, "Port", "Service"), *row(52, "443", "https"), *row(64, "22", "ssh")]
    [record] = veil(drawn(bits).tobytes(), "a.pdf", keep_layout=True).records()
    assert shapes(record["text"]).split() == "Port Service <PORT> https <PORT> ssh".split()


def test_text_on_both_sides():
    lines = ["The audit", "went on for", "three days,", "as shown."]
    table = [b for n, cells in enumerate(ROWS) for b in row(40 + 17 * n, *cells, starts=(170, 240))]
    left, right = ([(x, 40, "\n".join(lines))] for x in (20, 380))
    text = shapes(read(drawn(left + table + right), False))
    assert TABLE in text
    assert text.count("\n".join(lines)) == 2


@both_ways
@pytest.mark.parametrize("last", [False, True])
def test_a_header_whose_words_are_spread(keep_layout, last):
    header = [(20, 40, "Role"), (130, 40, "Newly"), (220, 40, "recovered"), (130, 52, "password")]
    bits = [*header, (300, 40, "State"), *row(70, "Clerk", "marbletable", "open")]
    text = read(drawn([bit for bit in bits if not (last and bit[0] == 300)]), keep_layout)
    assert text.count("[PASSWORD_") == 1
    assert "marbletable" not in text
