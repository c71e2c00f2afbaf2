import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import token
from support.harness import IP, IP_TOKEN, constants, policy, rejection, veil
from support.strategies import plain, sizes, texts

FORCE_OWNER = policy({"owner": {"force": "PERSON"}})
dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)


def tables(cells):
    return st.lists(st.lists(cells, min_size=3, max_size=3), max_size=6)


def written(rows, dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def parsed(text, dialect):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=dialect["delimiter"]))


@given(tables(plain), dialects, sizes, sizes)
def test_nothing_to_replace_changes_no_byte(rows, dialect, piece, block):
    text = written([["a", "b", "c"], *rows], dialect)
    assert veil(text, "t.csv", piece=piece, block=block).text == text


@given(tables(texts), dialects, sizes, sizes)
def test_only_the_identifier_changes_wherever_the_file_is_cut(rows, dialect, piece, block):
    text = written([["a", f"on {IP}", "c"], *rows], dialect)
    out = veil(text, "t.csv", piece=piece, block=block, header_row=1)
    assert out.text == text.replace(IP, IP_TOKEN)
    assert out.editor.tally.records == len(rows)


@given(tables(plain), dialects, st.sets(st.sampled_from("abc"), min_size=1, max_size=2), sizes)
def test_dropping_columns_keeps_every_row(rows, dialect, dropped, piece):
    rows = [["a", "b", "c"], *rows]
    drop = policy(dict.fromkeys(sorted(dropped), "drop"))
    out = veil(written(rows, dialect), "t.csv", piece=piece, policy=drop, header_row=1)
    left = [
        [cell for name, cell in zip("abc", row, strict=True) if name not in dropped] for row in rows
    ]
    assert parsed(out.text, dialect) == left


@pytest.mark.parametrize("size", [1, 9, 1000])
@pytest.mark.parametrize(
    "layout",
    [
        pytest.param("id,owner\r\n007,@\r\nNA,\r\n", id="crlf-na-leading-zeros"),
        pytest.param("id,owner\r1,@\r2,@", id="cr"),
        pytest.param("\ufeffowner,id\n@,1\n", id="bom"),
        pytest.param('\ufeff"owner","id"\n"@","1"\n', id="bom-quoted"),
        pytest.param("score;owner;risk\n7,5;@;1,25\n9,8;@;0,5\n", id="decimal-commas"),
        pytest.param("sep=;\nid;owner\n1;@\n", id="declared-delimiter"),
        pytest.param("Weekly scan\n\nid,owner,note\n1,@,x\n2,@,y\n", id="title"),
        pytest.param("Weekly scan,,\n,,\nid,owner,note\n1,@,x\n", id="padded-title"),
        pytest.param("owner,,owner,\n@,x,@,y\n", id="duplicate-and-empty-headers"),
        pytest.param("id, OWNER \n1,@\n", id="header-case"),
        pytest.param("id,owner,note\n1\n\n2,@\n,,\n3,@,x,y\n", id="ragged"),
        pytest.param('id,owner\n5" disk,@\n3" disk,@\n', id="stray-quotes"),
        pytest.param("owner\n@\n\n@\n", id="one-column"),
    ],
)
def test_the_named_column_is_found(layout, size):
    out = veil(layout.replace("@", "Odile"), "t.csv", piece=size, block=size, policy=FORCE_OWNER)
    assert out.text == layout.replace("@", token("PERSON", "Odile"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_encoding_comes_back(encoding):
    layout = "café,owner\r\n5 €,{}\r\n"
    out = veil(layout.format("Zoë").encode(encoding), "t.csv", block=5, policy=FORCE_OWNER)
    assert out.data == layout.format(token("PERSON", "Zoë")).encode(encoding)


def test_a_first_row_of_data_is_treated_as_data():
    out = veil(f"{IP},Odile\n{IP},Ivo\n", "t.csv", policy=policy({"2": {"force": "PERSON"}}))
    assert out.shapes == f"{IP},<PERSON>\n{IP},<PERSON>\n"


def test_a_title_is_scanned():
    out = veil(f"Scan of {IP}\nid,a,b\n1,x,y\n", "t.csv")
    assert out.text == f"Scan of {IP_TOKEN}\nid,a,b\n1,x,y\n"


def test_keep_force_and_drop():
    fields = policy({"a": "keep", "b": {"force": "X"}, "c": "drop"}, "detect")
    out = veil(f"a,b,c,d\n{IP},v,w,at {IP}\n", "t.csv", policy=fields)
    assert out.shapes == f"a,b,d\n{IP},<X>,at <IP_ADDRESS>\n"


def test_conditions_read_siblings_on_either_side():
    fields = policy({"v[before=yes]": {"force": "X"}, "v[after=yes]": "drop"})
    out = veil("before,v,after\nyes,p,no\nno,q,yes\nno,r\nno,s,no\n", "t.csv", policy=fields)
    assert out.shapes == "before,v,after\nyes,<X>,no\nno,,yes\nno,r\nno,s,no\n"


def test_a_huge_cell_is_scanned_to_its_end():
    text = 'a,b\n1,"' + "so it goes\n" * 30_000 + f'{IP}"\n2,x\n'
    assert veil(text, "t.csv", piece=4096).text == text.replace(IP, IP_TOKEN)


@pytest.mark.parametrize(
    "cell", [f"{IP}=1+1", f"'={IP}", f'"{IP},=1+1"', f'"{IP}"",=1"', f" ={IP}"]
)
def test_an_edit_makes_no_formula(cell):
    out = veil(f"a,b\nx,{cell}\n", "t.csv")
    _, (_, edited) = parsed(out.text, {"delimiter": ","})
    assert IP not in edited
    assert edited[0] not in "=+-@"


@pytest.mark.parametrize("piece", [1, 1000])
def test_a_file_cut_inside_a_quote_is_rejected(piece):
    said = rejection('a,b\n1,x\n2,y\n3,"quince\nand', "t.csv", piece=piece)
    assert said == "line 4: a quoted cell never ends, so the file is probably cut short"


def test_a_record_over_the_limit_is_rejected():
    with constants({"limits.RECORD_BYTES": 100}):
        said = rejection('a,b\n1,x\n2,"' + "x" * 999, "t.csv", piece=16)
    assert said.startswith("line 3: a record is longer than the limit")


def test_an_ambiguous_delimiter_is_not_guessed():
    assert rejection("a;b|c\nd;e|f\n", "t.csv").endswith("Give --delimiter")


@pytest.mark.parametrize("action", ["force", "expect"])
def test_a_column_replaced_in_bulk_gets_the_same_tokens(action):
    values = [f"{n:08x}-e89b-12d3-a456-426614174000" for n in range(1, 400)]
    result = veil(
        "\n".join(["id,n", *(f"{v},1" for v in values * 2)]),
        "t.csv",
        policy=policy({"id": {action: "UUID"}}),
    )
    assert result.text.split("\n")[1:] == [f"{token('UUID', value)},1" for value in values * 2]
    assert (result.editor.tally.entities, len(result.editor.rows)) == ({"UUID": 798}, 399)


def test_a_row_that_groups_the_columns_is_not_the_header():
    table = f"Asset,,Finding,\nName,IP,User,Score\nweb,{IP},mquintanar,7.5\n"
    assert veil(table, "a.csv").shapes.endswith("\n<HOSTNAME>,<IP_ADDRESS>,<USERNAME>,7.5\n")
    unnamed = "User,Password,,\nmquintanar,Plover,new,ok\nkim,4711,old,ok\n"
    assert "Plover" not in veil(unnamed, "a.csv").text
