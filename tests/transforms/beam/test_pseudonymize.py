"""`Pseudonymize` on records."""

import datetime
import json
import runpy
from pathlib import Path
from typing import NamedTuple, Optional

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import window
from apache_beam.typehints.schemas import named_fields_from_element_type
from scanveil.schemas import Reject, Settings, UsageError
from scanveil.transforms import KeyRef, Pseudonymize, Read, WriteFiles, WriteMapping, WriteToVault
from support import ROOT, token, write
from support.pipelines import pipeline, pseudonymized

HOST = token("HOSTNAME", "tamandua")
ADDRESS = token("IP_ADDRESS", "10.20.4.17")
PORT = token("PORT", "4444")


class Peer(NamedTuple):
    ip: str
    port: Optional[int]  # noqa: UP045  Beam reads no other spelling.


class Alert(NamedTuple):
    hostname: str
    severity: int
    peers: list[Peer]
    cookie: str


class Note(NamedTuple):
    hostname: str
    severity: int


def rules(**settings):
    return Pseudonymize(Settings(strategy="regex", **settings), key=KeyRef.find())


def test_the_example(scanveil):
    runpy.run_path(str(ROOT / "examples/own_pipeline.py"))["main"]("out")
    lines = Path("out/records.jsonl").read_text().splitlines()
    assert sorted(map(json.loads, lines), key=len) == [
        {"note": f"Isolated {HOST} and blocked {ADDRESS}.", "severity": 1},
        {"src_ip": ADDRESS, "hostname": HOST, "dst_port": token("PORT", "4444"), "severity": 3},
    ]
    assert "field 0: holds binary data" in next(Path("out").glob("rejects*")).read_text()
    assert scanveil("reveal", HOST).out == "tamandua\n"


def test_records_mapping_and_rejects_with_the_model():
    day = datetime.date(2024, 1, 5)
    records = [
        {"text": "Beatriz Okonkwo reported it.", "day": day, "more": [{"by": "OKONKWO"}, None]},
        {"10.20.4.17": b"10.20.4.17"},
        {"x": object},
    ]
    full, surname = token("PERSON", "Beatriz Okonkwo"), token("PERSON", "OKONKWO")
    with pipeline() as p:
        result = p | beam.Create(records, reshuffle=False) | Pseudonymize(key=KeyRef.find())
        expected = [
            {"text": f"{full} reported it.", "day": day, "more": [{"by": surname}, None]},
            {ADDRESS: ADDRESS.encode()},
        ]
        assert_that(result.records, equal_to(expected))
        tokens = result.mapping | beam.Map(lambda row: row.token)
        assert_that(tokens, equal_to([full, surname, ADDRESS]), label="mapping")
        rejected = Reject(
            "record 2 of its bundle", "field 0", "holds a type, which cannot be scanned"
        )
        assert_that(result.rejects, equal_to([rejected]), label="rejects")


def test_an_empty_collection():
    with pipeline() as p:
        result = p | beam.Create([]) | Pseudonymize(Settings(strategy="regex"), key=KeyRef.find())
        assert_that(result.records, equal_to([]))


def test_a_collision_fails_the_job():
    records = [{"ip": f"10.0.0.{n}"} for n in range(1, 40)]
    settings = Settings(strategy="regex", slug_length=1)
    with pytest.raises(Exception, match="Token collision"), pipeline() as p:
        _ = p | beam.Create(records) | Pseudonymize(settings, key=KeyRef.find())


def test_a_record_stays_in_each_of_its_sliding_windows():
    with pipeline() as p:
        timed = (
            p | beam.Create([7]) | beam.Map(lambda at: window.TimestampedValue("10.20.4.17", at))
        )
        records = (timed | beam.WindowInto(window.SlidingWindows(10, 5)) | rules()).records
        starts = records | beam.Map(lambda text, w=beam.DoFn.WindowParam: (int(w.start), text))
        assert_that(starts, equal_to([(0, ADDRESS), (5, ADDRESS)]))


def test_every_kind_of_element_comes_back_as_its_kind():
    given = [
        "ping TAMANDUA",
        Note("tamandua", 3),
        beam.Row(note="tamandua", dst_port=4444),
        ("tamandua", {"src_ip": "10.20.4.17"}),
        ("user", "bokonkwo"),
        (7, Peer("10.20.4.17", 4444)),
        {"peer": Peer("x", 4444)},
        4444,
    ]
    records, rejects = pseudonymized(given)
    expected = [
        f"ping {HOST}",
        Note(HOST, 3),
        beam.Row(note=HOST, dst_port=PORT),
        (HOST, {"src_ip": ADDRESS}),
        ("user", token("USERNAME", "bokonkwo")),
        (7, Peer(ADDRESS, PORT)),
        {"peer": Peer("x", PORT)},
    ]
    assert sorted(map(repr, records)) == sorted(map(repr, expected))
    assert list(map(str, rejects)) == [
        "record 7 of its bundle: a int, which is no record, string or pair"
    ]


def test_pairs_can_be_grouped_afterwards():
    with pipeline() as p:
        pairs = p | beam.Create([("10.20.4.17", {"port": 4444}), ("10.20.4.17", {"port": 4444})])
        groups = (pairs | rules()).records | beam.GroupByKey() | beam.MapTuple(lambda k, g: (k, *g))
        assert_that(groups, equal_to([(ADDRESS, {"port": PORT}, {"port": PORT})]))


def test_rows_keep_a_schema_that_holds_their_tokens():
    alert = Alert("tamandua", 3, [Peer("10.20.4.17", 4444), Peer("x", None)], "c")
    with pipeline() as p:
        rows = (p | beam.Create([alert]) | rules(policy={"fields": {"cookie": "drop"}})).records
        columns = dict(named_fields_from_element_type(rows.element_type))
        assert list(columns) == ["hostname", "severity", "peers"]
        assert columns["severity"].__name__ == "int64"
        encoded = rows | beam.Reshuffle() | beam.Map(lambda r: (*r[:2], list(map(tuple, r.peers))))
        assert_that(encoded, equal_to([(HOST, 3, [(ADDRESS, PORT), ("x", None)])]))
        counted = rows | beam.GroupBy("hostname").aggregate_field("severity", sum, "total")
        assert_that(counted | beam.Map(tuple), equal_to([(HOST, 3)]), label="by field")


def test_a_named_tuple_whose_types_hold_stays_of_its_class():
    (record,), _ = pseudonymized([Note("tamandua", 3)])
    assert (type(record), record) == (Note, (HOST, 3))


def test_a_row_that_its_schema_cannot_hold_is_rejected():
    rows = [beam.Row(phone="5551234567", count=5551234567), beam.Row(phone="", count=1)]
    records, (reject,) = pseudonymized(rows, policy={"fields": {"phone": {"force": "ASSET"}}})
    assert [row.count for row in records] == [1]
    assert "Force that field" in reject.cause
    records, (reject,) = pseudonymized([beam.Row(hostname="tamandua", tamandua=1)])
    assert (records, reject.cause[:30]) == ([], "a field's name holds an identi")


def test_metrics_count_records_rejects_entities_cache_hits_and_batches():
    p = pipeline()
    given = [{"ip": "10.20.4.17"}, {"ip": "10.20.4.17", "port": 4444}, {"x": object}]
    _ = p | beam.Create(given, reshuffle=False) | rules()
    metrics = p.run().metrics().query(MetricsFilter().with_namespace("scanveil"))
    counts = {m.key.metric.name: m.committed for m in metrics["counters"]}
    assert counts.pop("texts") > counts.pop("cache_hits") >= 2
    assert counts == {"records": 2, "rejects": 1, "entities_IP_ADDRESS": 2, "entities_PORT": 1}
    (sizes,) = metrics["distributions"]
    assert (sizes.key.metric.name, sizes.committed.max) == ("batch_size", 3)


def texts(p):
    return p | beam.Create(["a"])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda p: Pseudonymize({"strategy": "regex"}, key=KeyRef.find()), "Expected a Settings"),
        (lambda p: Pseudonymize(key="a key"), "Expected a KeyRef"),
        (lambda p: p | rules(), "takes a PCollection"),
        (lambda p: p | beam.Create([1]) | rules(), "takes dicts, rows"),
        (lambda p: texts(p) | rules(policy={"default": "keep"}), "would stay in clear"),
        (lambda p: Read("nowhere", key=KeyRef.find()), "no such file"),
        (lambda p: p | Read("in", key=KeyRef.find()) | rules(), "workspace"),
        (lambda p: p | Read("in", key=KeyRef.find()) | WriteFiles("out"), "of Pseudonymize"),
        (lambda p: (texts(p) | rules()).records | WriteMapping("m"), "the `mapping`"),
        (
            lambda p: (texts(p) | rules()).mapping | WriteToVault(key=KeyRef.find(), state="x"),
            "same",
        ),
        (lambda p: (texts(p) | rules()).rejects | WriteToVault(key=KeyRef.find()), "the `mapping`"),
    ],
)
def test_misuse_fails_when_the_graph_is_built(scanveil, build, message):
    write({"a.txt": "text"})
    with pytest.raises(UsageError, match=message):
        build(pipeline())
