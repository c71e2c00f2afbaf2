"""`Read` and the sinks, around `Pseudonymize`."""

import datetime
import json
from pathlib import Path
from typing import NamedTuple

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.transforms import window
from apache_beam.utils.timestamp import Timestamp
from scanveil.schemas import Settings
from scanveil.transforms import (
    KeyRef,
    Pseudonymize,
    Read,
    WriteFiles,
    WriteJson,
    WriteMapping,
    WriteParquet,
    WriteToVault,
)
from support import shapes, token, tree, write
from support.pipelines import Collected, pipeline, pseudonymized

HOST, PORT = token("HOSTNAME", "tamandua"), token("PORT", "4444")
FILES = {"tamandua/a.csv": "hostname,n\ntamandua,1\n", "b.txt": "TAMANDUA", "cut.json": '{"a": ['}
SCAN = {"hostname": ["tamandua", "x"], "dst_port": pa.array([4444, None], pa.int32()), "n": [1, 2]}


class Scored(NamedTuple):
    at: Timestamp
    ips: list[str]
    scores: dict[str, float]


def rules(workspace=None, **settings):
    chosen = Settings(strategy="regex", **settings)
    return Pseudonymize(chosen, key=KeyRef.find(), workspace=workspace)


@pytest.mark.parametrize(
    ("sink", "form"), [(WriteFiles, "same"), (WriteJson, "jsonl"), (WriteParquet, "parquet")]
)
def test_files_come_out_as_from_the_command_line(scanveil, sink, form):
    key = KeyRef.find()
    with pipeline() as p:
        files, mapping, rejects = p | Read(write(FILES), key=key) | rules("work")
        _ = files | sink("own")
        _ = mapping | WriteMapping("mapping.parquet")
        _ = mapping | WriteToVault(key=key)
        rejected = Collected(rejects)
    assert [(Path(r.source).name, r.place) for r in rejected()] == [("cut.json", "line 1")]
    assert pq.read_table("mapping.parquet")["token"].to_pylist() == [HOST]
    assert scanveil("reveal", HOST).out == "tamandua\n"
    scanveil.regex(FILES, "--format", form, status=3)
    assert tree("own") == {n: data for n, data in tree("out").items() if "_scanveil" not in n}
    assert len(tree("own")) == 2


def through_read(p, **settings):
    _ = (p | Read("a.parquet", key=KeyRef.find()) | rules("work", **settings)).records | WriteFiles(
        "out"
    )


def as_dicts(p, **settings):
    _ = (p | beam.io.ReadFromParquet("a.parquet") | rules(**settings)).records | WriteParquet("out")


def as_rows(p, **settings):
    rows = p | beam.io.ReadFromParquet("a.parquet", as_rows=True)
    _ = (rows | rules(**settings)).records | beam.io.WriteToParquet("out/a")


def written():
    return pq.read_table(*Path("out").iterdir()).sort_by("n")


@pytest.mark.parametrize("build", [through_read, as_dicts, as_rows])
def test_parquet_with_an_integer_port_column_gives_parquet(scanveil, build):
    pq.write_table(pa.table(SCAN), "a.parquet")
    with pipeline() as p:
        build(p)
    assert written().to_pylist()[0] == {"hostname": HOST, "dst_port": PORT, "n": 1}
    assert written().to_pylist()[1]["dst_port"] is None


@pytest.mark.parametrize("build", [through_read, as_rows])
def test_with_stand_ins_the_port_column_stays_an_integer(scanveil, build):
    pq.write_table(pa.table(SCAN), "a.parquet")
    with pipeline() as p:
        build(p, policy={"types": {"PORT": "stand-in"}})
    assert written().schema.field("dst_port").type == pa.int32()
    port, missing = written()["dst_port"].to_pylist()
    assert (0 <= port < 65536, port != 4444, missing) == (True, True, None)


@pytest.mark.parametrize("build", [through_read, as_dicts, as_rows])
def test_the_keys_of_a_parquet_map_label_its_values(scanveil, build):
    tags = [[("password", "marblequince"), ("hostname", "tamandua"), ("colour", "blue")]]
    pq.write_table(
        pa.table({"n": [1], "m": pa.array(tags, pa.map_("string", "string"))}), "a.parquet"
    )
    with pipeline() as p:
        build(p)
    values = {key: shapes(value) for key, value in written()["m"].to_pylist()[0]}
    assert values == {"password": "<PASSWORD>", "hostname": "<HOSTNAME>", "colour": "blue"}


def test_a_rows_times_lists_and_maps_of_scores_keep_their_types(scanveil):
    with pipeline() as p:
        rows = p | beam.Create([Scored(Timestamp(5), ["10.20.4.17"], {"cvss": 7.5})])
        _ = (rows | rules()).records | WriteJson("out")
    assert json.loads(Path("out/records.jsonl").read_text()) == {
        "at": "1970-01-01T00:00:05+00:00",
        "ips": [token("IP_ADDRESS", "10.20.4.17")],
        "scores": {"cvss": 7.5},
    }


def test_records_keep_their_types_and_late_fields(scanveil):
    at = datetime.datetime(2024, 1, 5, 7, tzinfo=datetime.UTC)
    records = [{"n": 1, "at": at, "day": at.date(), "raw": b"x"}, {"n": 2, "tags": ("a",)}, "text"]
    with pipeline() as p:
        veiled = (p | beam.Create(records) | rules()).records
        _ = veiled | WriteParquet("out")
        _ = veiled | WriteJson("json")
    empty = dict.fromkeys(["n", "at", "day", "raw", "tags", "text"])
    expected = [records[0], {"n": 2, "tags": ["a"]}, {"text": "text"}]
    assert written().to_pylist() == [empty | record for record in expected]
    lines = list(map(json.loads, Path("json/records.jsonl").read_text().splitlines()))
    assert {"n": 1, "at": "2024-01-05T07:00:00+00:00", "day": "2024-01-05", "raw": "x"} in lines


def test_each_window_has_a_file_of_its_own(scanveil):
    with pipeline() as p:
        timed = (
            p | beam.Create([1, 61]) | beam.Map(lambda n: window.TimestampedValue({"port": n}, n))
        )
        records, mapping, _ = timed | beam.WindowInto(window.FixedWindows(60)) | rules()
        _ = records | WriteJson("out")
        _ = mapping | WriteMapping("tables/mapping.parquet")
    assert tree("out") == {
        f"records-19700101T000{minute}00.000000Z.jsonl": b'{"port":"%b"}\n' % port.encode()
        for minute, port in enumerate([token("PORT", "1"), token("PORT", "61")])
    }
    assert sorted(pq.read_table("tables")["type"].to_pylist()) == ["PORT", "PORT"]


def test_the_vault_gets_the_defanged_spelling_and_nothing_forgotten(scanveil):
    records = [{"hostname": "tamandua"}, "hxxp://bad[.]example/a", "http://bad.example/a"]
    link = token("URL", "http://bad.example/a")
    pseudonymized(records, store=True)
    scanveil("vault", "forget", "tamandua")
    assert pseudonymized(["So TAMANDUA it is"], store=True)[0] == [f"So {HOST} it is"]
    assert scanveil("reveal", link, HOST, status=3).out.split() == ["hxxp://bad[.]example/a", HOST]
