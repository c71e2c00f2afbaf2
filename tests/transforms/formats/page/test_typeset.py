"""What wrapping and tables do to a page's values, as text and with the layout kept."""

import pytest
from PIL import Image
from scanveil.transforms.formats.page.fragments import Fragment
from scanveil.transforms.formats.page.reading_order import typeset
from support import token
from support.harness import veil
from support.pages import both_ways, drawn, read, row, saved

HASH = "7be04d19c3a85f62e9017ad4b6c8f352"
SECRET = "Plover-Zx81"


def meant(*lines):
    content = typeset(
        Fragment(0, 12 * n, 6 * len(line), 12 * n + 11, line) for n, line in enumerate(lines)
    )
    gaps = {at: gap.meant for at, gap in content.gaps}
    return "".join(gaps.get(at, char) for at, char in enumerate(content.text))


FULL = "the quick brown fox jumps over the lazy dog and"


@pytest.mark.parametrize(
    ("first", "second", "joint"),
    [
        (FULL, "runs away", " "),
        ("a short line", "runs away", "\n"),
        (FULL, "Accept: */*", "\n"),
        (FULL, "API_MODE=fast", "\n"),
        (FULL[:-4] + " re-", "entry", ""),
        (FULL[:-9] + " 7be04d19", "c3a85f62 more", ""),
        (FULL[:-9] + " 7be04d19", "--verbose", " "),
        (FULL[:-9] + " 7be04d19", "docker run", " "),
        (FULL[:-9] + " 10.0.0.1", "10.0.0.2", " "),
        (FULL[:-9] + " a.lab.io", "b.lab.io", " "),
        (FULL[:-9] + " arn:iam::", "4711:user", ""),
        (FULL[:-5] + " LAB\\", "kim failed", ""),
        (FULL, "«Plover-81»", " "),
        ('{"one":"' + "x" * 23 + '","two":"Marisol', 'Quintanar",', " "),
        (FULL, ",→more", "\n"),
        ("entry 1 " + FULL[8:], "entry 2", "\n"),
    ],
)
def test_what_a_line_end_stands_for(first, second, joint):
    assert f"{first}{joint}{second}" in meant(FULL.upper(), first, second)


@both_ways
@pytest.mark.parametrize("cut", [4, 15, 29])
def test_a_value_that_is_cut_at_the_margin(keep_layout, cut):
    line = f"{'x' * (50 - cut)} digest: {HASH[:cut]}"
    text = read(drawn([(20, 40, f"{line}\n{HASH[cut:]} done")]), keep_layout)
    assert token("HASH", HASH) in text
    assert not any(part in text for part in (HASH[:4], HASH[-3:]))
    assert "done" in text


@both_ways
def test_a_password_that_wraps_at_its_hyphen(keep_layout):
    page = [(20, 40, "We then signed in to the portal with the password Plover-\nZx81 at noon.")]
    text = read(drawn(page), keep_layout)
    assert "Zx81" not in text
    assert "at noon" in text


@both_ways
def test_a_wrong_guess_hides_no_value(keep_layout):
    page = [(20, 40, f"{FULL} 10.20.30.41\n7zip was run there")]
    assert "30.41" not in read(drawn(page), keep_layout)


@both_ways
def test_cells_that_wrap_under_a_header_that_wraps(keep_layout):
    header = [*row(52, "login", "pw_hash"), (300, 40, "Recovered\npassword")]
    body = row(70, "mquintanar", f"{HASH[:26]}\n{HASH[26:]}", SECRET)
    text = read(drawn([(20, 20, "Findings"), *header, *body]), keep_layout)
    assert token("HASH", HASH) in text
    assert not any(value in text for value in ("mquintanar", HASH[26:], "Plover"))
    assert "pw_hash" in text


@both_ways
def test_cells_that_lie_closer_than_a_letter_is_wide(keep_layout):
    starts = (20, 86, 158)
    rows = [("Account", "Password", "Note"), ("mquintanar", SECRET, "very weak")]
    page = [bit for n, cells in enumerate(rows) for bit in row(40 + 18 * n, *cells, starts=starts)]
    text = read(drawn(page), keep_layout)
    assert "Plover" not in text
    assert "very weak" in text


@both_ways
def test_an_empty_cell_moves_no_column(keep_layout):
    page = [*row(40, "Role", "Login", "Password"), *row(58, "Auditor", "", SECRET)]
    text = read(drawn(page), keep_layout)
    assert "[PASSWORD_" in text
    assert "Auditor" in text


@both_ways
@pytest.mark.parametrize("piece", [1, 1 << 20])
def test_a_table_keeps_its_header_over_page_breaks(keep_layout, piece):
    pages = [
        [(20, 20, "Findings"), *row(230, "Role", "Note", "Password")],
        [*row(40, "Auditor", "weak", "Plover-Zx81"), *row(58, "Clerk", "weak", "Heron-Qw72")],
        [*row(40, "Editor", "weak", "Avocet-Kd63"), (20, 80, "The end")],
    ]
    text = read(drawn(*pages), keep_layout, piece=piece)
    assert text.count("[PASSWORD_") == 3
    assert all(word in text for word in ("Auditor", "Clerk", "Editor", "The end"))


@both_ways
def test_a_justified_line_is_no_table(keep_layout):
    words = [(20, 40, "with"), (84, 40, "the"), (142, 40, "password"), (230, 40, "Plover-")]
    page = [(20, 28, "We then signed in to the customer's portal"), *words, (20, 52, "Zx81 here")]
    assert "Zx81" not in read(drawn(page), keep_layout)


@both_ways
def test_a_text_beside_a_table_is_none_of_its_cells(keep_layout):
    starts = (200, 320)
    table = [*row(40, "Role", "Password", starts=starts), *row(58, "Clerk", SECRET, starts=starts)]
    assert "Plover" not in read(drawn([(20, 120, "A remark\nbeside it"), *table]), keep_layout)


def test_text_has_a_table_cell_by_cell():
    page = [*row(40, "Tier", "Platform", "State"), *row(58, "web", "Spring\nBoot", "up")]
    assert read(drawn(page), False) == "Tier\tPlatform\tState\nweb\tSpring Boot\tup\n\f"


def test_a_table_in_a_picture():
    page = [*row(40, "Role", "Password"), *row(58, "Auditor", SECRET)]
    pixmap = drawn(page)[0].get_pixmap(dpi=200, colorspace="gray", clip=(0, 20, 260, 80))
    picture = saved(Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples))
    covered = veil(picture, "a.png", keep_layout=True)
    assert covered.editor.tally.entities == {"PASSWORD": 1}
    assert "Auditor" in covered.records()[0]["text"]
