import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanveil.schemas.errors import UnreadableInput
from scanveil.transforms.formats.export import write_jsonl, write_parquet
from support.harness import IP, IP_TOKEN, blocks_of, constants, veil
from support.strategies import json_values, plain, sizes


def as_jsonl(data, name):
    write_jsonl(veil(data, name).records, out := io.BytesIO())
    return out.getvalue().decode()


def as_parquet(data, name):
    write_parquet(veil(data, name).records, out := io.BytesIO())
    return pq.read_table(pa.BufferReader(out.getvalue()))


@given(st.lists(st.dictionaries(plain, json_values(plain), max_size=3), max_size=4), sizes)
def test_the_items_of_an_array_become_rows(records, block):
    with blocks_of(block):
        lines = as_jsonl(json.dumps(records), "t.json").split("\n")[:-1]
    assert list(map(json.loads, lines)) == records
    assert as_parquet(json.dumps(records), "t.json").num_rows == len(records)


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_jsonl_loses_no_digit_or_member(name):
    text = f'{{"a":0.12345678901234567890,"b":{"9" * 5000},"c":NaN,"d":"\\ud800","d":1.10}}\n'
    assert as_jsonl(text, name) == text.replace('"d":1.10', '"d_5":1.10')


def test_values_after_the_first_are_not_lost():
    assert as_jsonl('[\n1]\n{"a": 2} [3]', "t.json") == '{"value":1}\n{"a":2}\n{"value":3}\n'


def test_a_record_over_the_limit_is_rejected():
    out = veil(json.dumps({"all": list(range(99))}), "t.json")
    with (
        constants({"limits.RECORD_BYTES": 100}),
        blocks_of(16),
        pytest.raises(UnreadableInput, match="Save it as JSON Lines"),
    ):
        out.records()


def test_every_cell_of_a_table_is_exported_as_text():
    data = f"id,,id,café\n007,NA,{IP},\n1\n2,b,c,d,e\n".encode("cp1252")
    assert list(map(json.loads, as_jsonl(data, "t.csv").splitlines())) == [
        {"id": "007", "column_2": "NA", "id_3": IP_TOKEN, "café": ""},
        {"id": "1"},
        {"id": "2", "column_2": "b", "id_3": "c", "café": "d", "column_5": "e"},
    ]


@pytest.mark.parametrize("block", [1, 1000])
def test_xml_gives_a_record_for_each_element_with_content(block):
    out = veil(f"<r>a<e k='{IP}'/>b<!-- c --><e>d</e><e/>f</r>", "t.xml")
    with blocks_of(block):
        assert out.records() == [
            {"path": "/r[1]/e[1]", "text": "", "attributes": [{"name": "k", "value": IP_TOKEN}]},
            {"path": "/r[1]/e[2]", "text": "d", "attributes": []},
            {"path": "/r[1]", "text": "abf", "attributes": []},
        ]


def test_an_external_entity_is_not_read_for_export(tmp_path):
    (tmp_path / "private").write_text("quince")
    out = veil(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{tmp_path}/private">]><r>&e;</r>', "t.xml")
    with pytest.raises(UnreadableInput, match="Use --format same"):
        out.records()


def test_text_gives_a_record_for_each_line():
    assert (
        as_jsonl("é\r\n\r\nb".encode("utf-16"), "t.log")
        == '{"text":"é"}\n{"text":""}\n{"text":"b"}\n'
    )


def test_parquet_keeps_nested_types_and_late_fields():
    text = '{"a":{"n":[1,2]},"f":1}\n' * 9 + '{"a":{"ok":true},"f":0.5,"late":"x"}\n'
    with constants({"export._BATCH_VALUES": 4}):
        table = as_parquet(text, "t.jsonl")
    nested = pa.struct({"n": pa.list_(pa.int64()), "ok": pa.bool_()})
    assert table.schema.types == [nested, pa.float64(), pa.string()]
    assert table.to_pylist()[8:] == [
        {"a": {"n": [1, 2], "ok": None}, "f": 1.0, "late": None},
        {"a": {"n": None, "ok": True}, "f": 0.5, "late": "x"},
    ]


@pytest.mark.parametrize(
    "values",
    [
        ("1", "true"),
        ("1", "[2]"),
        ("0.12345678901234567890",),
        ("9007199254740993", "0.5"),
        ("{}",),
    ],
)
def test_values_without_an_exact_type_stay_json_text(values):
    table = as_parquet("".join(f'{{"v":{value}}}\n' for value in values), "t.jsonl")
    assert table["v"].to_pylist() == list(values)


def test_deep_nesting_gives_a_readable_file():
    table = as_parquet('{"a":[' * 124 + '"end"' + "]}" * 124, "t.json")
    assert "end" in str(table.to_pylist())
