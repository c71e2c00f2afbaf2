import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, constants, policy, rejection, veil
from support.strategies import json_values, plain, sizes, texts

layouts = st.fixed_dictionaries(
    {
        "indent": st.sampled_from([None, 1]),
        "ensure_ascii": st.booleans(),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" , ", " : ")]),
    }
)


def veil_cutting_objects(text, **options):
    with constants({"json.syntax._WHOLE_OBJECT_BYTES": 0}):
        return veil(text, "t.json", **options)


def without(value, key):
    if isinstance(value, dict):
        return {k: without(v, key) for k, v in value.items() if k != key}
    return [without(item, key) for item in value] if isinstance(value, list) else value


@given(st.lists(json_values(plain)), layouts, sizes, sizes)
def test_nothing_to_replace_changes_no_byte(value, layout, piece, block):
    text = json.dumps(value, **layout)
    assert veil_cutting_objects(text, piece=piece, block=block).text == text


@given(st.lists(json_values(texts)), layouts, sizes, sizes)
def test_only_the_identifier_changes_wherever_the_file_is_cut(value, layout, piece, block):
    text = json.dumps({"all": value}, **layout)
    out = veil_cutting_objects(text, piece=piece, block=block)
    assert out.text == text.replace(IP, IP_TOKEN)


@given(st.lists(json_values(st.sampled_from(["a", "b", "gone", '",']))), layouts, sizes)
def test_dropping_leaves_valid_json_at_any_block_size(value, layout, block):
    text, drop = json.dumps(value, **layout), policy({"**.gone": "drop"})
    out = veil_cutting_objects(text, block=block, policy=drop)
    assert json.loads(out.text) == without(value, "gone")
    assert out.text == veil(text, "t.json", policy=drop).text


@pytest.mark.parametrize("piece", [1, 7, 20, 33])
def test_paths_survive_cuts(piece):
    layout = '{"a":{"n":[1,2],"b":[{"c":@,"d":"v"},{"d":"v","c":[@,@]}],"c":"v"},"c":"v"}'
    fields = policy({"a.b.c": {"force": "X"}})
    out = veil_cutting_objects(layout.replace("@", '"v"'), piece=piece, block=5, policy=fields)
    assert out.shapes == layout.replace("@", '"<X>"')


@pytest.mark.parametrize("shape", [list, dict.fromkeys])
def test_one_huge_value_is_split(shape):
    text = json.dumps({"all": shape(f"{n} at {IP}" for n in range(300))})
    out = veil_cutting_objects(text, piece=500, block=200)
    assert out.pieces > 10
    assert out.text == text.replace(IP, IP_TOKEN)


def test_escapes_hide_nothing_and_stay_as_spelt():
    text = r'{"\u00310.20.30.41": "a\/b \ud83d\ude00 \ud800 10\u002e20.30.41\t\\"}'
    expected = r'{"@": "a\/b \ud83d\ude00 \ud800 @\t\\"}'
    assert veil(text, "t.json").text == expected.replace("@", IP_TOKEN)


def test_numbers_keep_their_spelling():
    text = f"[1.10, -0, 1E400, 0.1234567890123456789012, {'9' * 5000}, NaN, -Infinity]"
    assert veil(text, "t.json").text == text


def test_a_replaced_number_becomes_a_string():
    fields = policy({"id": {"force": "X"}})
    out = veil('{"id": [12, -1.5e3, null, true], "n": 12}', "t.json", policy=fields)
    assert out.shapes == '{"id": ["<X>", "<X>", null, true], "n": 12}'


@pytest.mark.parametrize("size", [1, 12, 30, 1000])
def test_conditions_read_siblings_on_either_side(size):
    fields = policy({"v[k=yes|1]": {"force": "X"}, "v[k=out]": "drop"})
    text = '[{"k":"yes","v":"p"},{"v":"q","k":"yes"},{"v":"r"},{"v":5,"k":1},{"v":{},"k":"out"}]'
    assert veil(text, "t.json", piece=size, block=size, policy=fields).shapes == (
        '[{"k":"yes","v":"<X>"},{"v":"<X>","k":"yes"},{"v":"r"},{"v":"<X>","k":1},{"k":"out"}]'
    )


@pytest.mark.parametrize("label", ["name", "field"])
def test_a_later_sibling_labels_a_value(label):
    out = veil(json.dumps({"value": "Tr0ub4dor", label: "password"}), "t.json")
    assert json.loads(out.shapes)["value"] == "<PASSWORD>"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_comes_back(encoding):
    layout = '[\r\n"café @",\r\n"€"]'
    out = veil(layout.replace("@", IP).encode(encoding), "t.json", piece=3, block=3)
    assert out.data == layout.replace("@", IP_TOKEN).encode(encoding)


@pytest.mark.parametrize("piece", [1, 1000])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[1,\n2,\n"quince', "line 3: not valid JSON (the file is cut short)"),
        ("[1,\n2,", "line 2: not valid JSON (the file is cut short)"),
        ("[1,\n2,\nquince,\n4]", "line 3: not valid JSON (expecting value)"),
        ('[1,\n"qu\x01ince"]', "line 2: not valid JSON (invalid control character)"),
        ("[1,\n2}, 3]", "line 2: not valid JSON (expecting ',' delimiter)"),
    ],
)
def test_damage_is_rejected_with_its_place(text, said, piece):
    assert rejection(text, "t.json", piece=piece) == said


@pytest.mark.parametrize("depth", [251, 5000])
def test_nesting_has_a_limit(depth):
    assert "nested deeper than the limit" in rejection("[" * depth + "]" * depth, "t.json")


def test_nesting_up_to_the_limit_is_read():
    text = "[" * 250 + f'"{IP}"' + "]" * 250
    assert veil(text, "t.json").text == text.replace(IP, IP_TOKEN)


def test_a_string_over_the_limit_is_rejected():
    with constants({"limits.RECORD_BYTES": 100}):
        assert "longer than the limit" in rejection(f'["{"x" * 999}"]', "t.json", piece=16)
