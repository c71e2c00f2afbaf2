import datetime
import io
import uuid
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given, settings
from hypothesis import strategies as st
from scanveil.schemas.policy import Policy
from support import token
from support.harness import IP, IP_TOKEN, policy, rejection, veil
from support.strategies import texts

NESTED = pa.schema(
    {
        "a": pa.large_string(),
        "b": pa.list_(pa.struct({"c": pa.string(), "d": pa.int8()})),
        "e": pa.map_(pa.string(), pa.list_(pa.string())),
        "f": pa.dictionary(pa.int32(), pa.string()),
    }
)


def written(table, **options):
    pq.write_table(pa.table(table), out := io.BytesIO(), compression="none", **options)
    return out.getvalue()


def read(data):
    return pq.ParquetFile(io.BytesIO(data)).read()


def maybe(values):
    return st.none() | values


rows = st.fixed_dictionaries(
    {
        "a": maybe(texts),
        "b": maybe(st.lists(maybe(st.fixed_dictionaries({"c": maybe(texts), "d": st.just(1)})))),
        "e": maybe(st.dictionaries(texts, maybe(st.lists(texts, max_size=2)), max_size=2)),
        "f": maybe(texts),
    }
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(rows, max_size=4), st.integers(1, 3))
def test_only_the_planted_address_changes(records, group):
    data = written(pa.Table.from_pylist(records, NESTED), row_group_size=group)
    out = veil(data, "a").data
    assert IP.encode() not in out
    assert read(out).schema == read(data).schema
    assert str(read(out).to_pylist()) == str(read(data).to_pylist()).replace(IP, IP_TOKEN)


def test_types_without_identifiers_stay():
    data = written(
        {
            "when": pa.array([1, None], pa.timestamp("ns", "UTC")),
            "day": [datetime.date(2031, 4, 5), None],
            "price": [Decimal("1.50"), None],
            "small": pa.array([3, None], pa.decimal32(4, 1)),
            "ratio": [0.1, float("inf")],
            "ok": [True, None],
            "raw": [b"text", None],
            "pair": pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)),
            "doc": pa.array(["{}", None], pa.json_()),
            "none": [None, None],
        }
    )
    veiled = veil(data, "a.parquet")
    assert read(veiled.data).equals(read(data))
    assert veiled.records()[0]["when"] == "1970-01-01 00:00:00.000000001Z"


def test_numbers_become_strings_for_the_whole_file():
    data = written({"kind": ["a", "b", "b"], "badge": [7, 7731, 7731]}, row_group_size=1)
    veiled = veil(data, "a.parquet", policy=policy({"badge[kind=b]": {"force": "USERNAME"}}))
    assert read(veiled.data)["badge"].to_pylist() == ["7", *[token("USERNAME", "7731")] * 2]
    assert veiled.editor.tally.entities == {"USERNAME": 2}


def test_uuids_can_be_forced():
    data = written({"id": pa.array([uuid.UUID(int=5).bytes], pa.uuid())})
    out = veil(data, "a.parquet", policy=policy({"id": {"force": "USERNAME"}})).data
    assert read(out)["id"].to_pylist() == [token("USERNAME", str(uuid.UUID(int=5)))]


def test_names_metadata_and_unused_categories():
    frame = pd.DataFrame(
        {IP: pd.Categorical(["b"], [IP, "b"], True), "badge": pd.array([7], "Int64")}
    )
    frame.attrs["origin"] = IP
    table = pa.Table.from_pandas(frame)
    table = table.replace_schema_metadata({**table.schema.metadata, IP: f"from {IP}"})
    out = veil(written(table), "a", policy=policy({"badge": {"force": "USERNAME"}}, "detect")).data
    assert IP.encode() not in out and IP not in str(read(out).schema.metadata)
    back = read(out).to_pandas()
    assert list(back[IP_TOKEN].cat.categories) == [IP_TOKEN, "b"]
    assert list(back["badge"]) == [token("USERNAME", "7")]


def test_dropped_fields_go():
    tags = pa.array([[("x", "1"), ("y", "2")]], pa.map_(pa.string(), pa.string()))
    data = written({"raw": [b"\x00"], "s": [{"x": 1, "y": 2}], "m": tags})
    chosen = policy({"raw": "drop", "s.x": "drop", "m.x": "drop"})
    assert veil(data, "a", policy=chosen).records() == [{"s": {"y": 2}, "m": {"y": "2"}}]


def test_bad_input_is_refused():
    data = written({"a": ["plover"], "b": [b"\x00\xff"]})
    assert rejection(data, "a").startswith("column 2: holds binary data")
    assert "footer: this Parquet file is damaged" in rejection(data[:-20], "a")
    assert "row group 1: " in rejection(data[:4] + b"\xff" * 20 + data[24:], "a")
    assert "encrypted" in rejection(b"PARE" + bytes(20) + b"PARE", "a")


def test_a_repeated_string_is_measured_before_it_is_expanded():
    column = pa.DictionaryArray.from_arrays([0] * 60_000, ["x" * 200_000])
    assert "times its size" in rejection(written({"a": column}, store_schema=False), "a")


def test_text_that_starts_like_parquet():
    assert veil("PARENT,CHILD\na,b\n", "a.csv").format.name == "csv"


def test_an_export_verifies_and_is_revealed(scanveil):
    scanveil.regex(
        {"a.jsonl": f'{{"n": 1, "at": {{"ips": ["{IP}"]}}}}\n' * 2}, "--format", "parquet"
    )
    scanveil("verify", "out")
    scanveil("reveal", "out/a.jsonl.parquet", "-o", "back.parquet")
    assert (
        read(Path("back.parquet").read_bytes()).to_pylist() == [{"n": 1, "at": {"ips": [IP]}}] * 2
    )


def test_a_forced_timestamp_goes_and_another_stays():
    moment = [datetime.datetime(1980, 2, 3, 4, 5)]
    forcing = policy({"born": {"force": "DATE"}})
    table = read(veil(written({"born": moment, "seen": moment}), "a.parquet", policy=forcing).data)
    assert table.to_pydict() == {"born": [token("DATE", "1980-02-03 04:05:00")], "seen": moment}


def test_ports_stay_integers_as_stand_ins_and_become_strings_as_tokens(scanveil):
    ports = [443, 8443, None, 443, 50_000]
    data = written({"port": pa.array(ports, pa.int32())}, row_group_size=2)
    tokens = read(veil(data, "a.parquet").data)["port"]
    assert tokens.to_pylist() == [port and token("PORT", str(port)) for port in ports]

    Path("policy.yaml").write_text("types: {PORT: stand-in}")
    scanveil.regex({"a.parquet": data}, "--policy", "policy.yaml")
    column = pq.read_table("out/a.parquet")["port"]
    new = column.to_pylist()
    assert column.type == pa.int32()
    assert new[0] == new[3] and new[2] is None and set(new) & set(ports) == {None}
    scanveil("verify", "out")
    scanveil("reveal", "out/a.parquet", "-o", "back.parquet")
    assert pq.read_table("back.parquet").equals(read(data))


def test_a_stand_in_that_overflows_its_column_makes_it_strings():
    standing_in = Policy.model_validate({"types": {"PORT": "stand-in"}})
    ports = list(range(1, 40)) * 2
    wide, narrow = (
        veil(written({"port": pa.array(ports, kind)}, row_group_size=9), "a", policy=standing_in)
        for kind in (pa.int32(), pa.int8())
    )
    numbers = read(wide.data)["port"].to_pylist()
    assert max(numbers) > 127
    assert read(narrow.data)["port"].to_pylist() == list(map(str, numbers))
    assert wide.editor.tally.entities == narrow.editor.tally.entities == {"PORT": len(ports)}
