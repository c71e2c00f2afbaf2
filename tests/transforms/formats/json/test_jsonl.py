import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.harness import IP, IP_TOKEN, policy, veil
from support.strategies import json_values, sizes, texts


@given(st.lists(json_values(texts), max_size=5), st.sampled_from(["\n", "\r\n"]), sizes, sizes)
def test_only_the_identifier_changes_wherever_the_file_is_cut(values, end, piece, block):
    text = "".join(json.dumps(value) + end for value in [{"a": 1}, *values])
    out = veil(text, "t.jsonl", piece=piece, block=block)
    assert out.text == text.replace(IP, IP_TOKEN)
    assert not out.editor.rejects


@pytest.mark.parametrize("piece", [1, 1000])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"a": "quince', "not valid JSON (invalid control character)"),
        ("quince", "not valid JSON (expecting value)"),
        ('{"a": 1} quince', "not valid JSON (extra data)"),
        ("[" * 251 + "]" * 251, "nested deeper than the limit of 250 levels"),
    ],
    ids=["cut", "text", "extra", "deep"],
)
def test_a_bad_line_is_rejected_alone(bad, cause, piece):
    out = veil(f'{{"a":1}}\n\n{bad}\n{{"a":"{IP}"}}', "t.jsonl", piece=piece)
    assert out.text == f'{{"a":1}}\n\n{{"a":"{IP_TOKEN}"}}'
    assert [(reject.place, reject.cause) for reject in out.editor.rejects] == [("line 3", cause)]


def test_dropping_keeps_each_record_on_its_line():
    text = '\ufeff{"x":1,"a":2}\r\n{"x":[{}]}\r\n{"a":3,"x":"}"}\r\n'
    out = veil(text, "t.jsonl", policy=policy({"x": "drop"}))
    assert out.text == '\ufeff{"a":2}\r\n{}\r\n{"a":3}\r\n'


def test_a_name_found_on_one_line_goes_from_all():
    out = veil('{"note":"ask rdelgado"}\n{"username":"rdelgado"}\n', "t.jsonl", piece=1)
    assert out.shapes == '{"note":"ask <USERNAME>"}\n{"username":"<USERNAME>"}\n'
