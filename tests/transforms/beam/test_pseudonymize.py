"""The public PTransforms."""

import datetime
import json
import runpy
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.test_stream import TestStream
from apache_beam.testing.util import assert_that, equal_to
from scanveil.schemas import Reject, Settings
from scanveil.transforms import KeyRef, Pseudonymize
from support import ROOT, token

HOST = token("HOSTNAME", "tamandua")
ADDRESS = token("IP_ADDRESS", "10.20.4.17")


def pipeline():
    return beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"]))


def test_the_example(scanveil):
    runpy.run_path(str(ROOT / "examples/own_pipeline.py"))["main"]("out")
    lines = next(Path("out").glob("records*")).read_text().splitlines()
    assert sorted(map(json.loads, lines), key=len) == [
        {"note": f"Isolated {HOST} and blocked {ADDRESS}.", "severity": 1},
        {"src_ip": ADDRESS, "hostname": HOST, "dst_port": token("PORT", "4444"), "severity": 3},
    ]
    assert next(Path("out").glob("rejects*")).read_text() == "record: a str, not a dict\n"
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
        result = p | beam.Create(records) | Pseudonymize(key=KeyRef.find())
        expected = [
            {"text": f"{full} reported it.", "day": day, "more": [{"by": surname}, None]},
            {ADDRESS: ADDRESS.encode()},
        ]
        assert_that(result.records, equal_to(expected))
        tokens = result.mapping | beam.Map(lambda row: row.token)
        assert_that(tokens, equal_to([full, surname, ADDRESS]), label="mapping")
        rejected = Reject("record", "", "holds a type, which cannot be scanned")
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


def test_known_names_hold_within_a_window_of_an_unbounded_collection():
    stream = (
        TestStream()
        .add_elements([{"note": "ping tamandua"}], event_timestamp=1)
        .advance_watermark_to(5)
        .add_elements([{"hostname": "tamandua"}], event_timestamp=6)
        .advance_watermark_to(20)
        .add_elements([{"later": "tamandua, 10.20.4.17"}], event_timestamp=21)
        .advance_watermark_to_infinity()
    )
    options = PipelineOptions(["--runner=BundleBasedDirectRunner", "--streaming"])
    with beam.Pipeline(options=options) as p:
        windowed = p | stream | beam.WindowInto(beam.window.FixedWindows(10))
        result = windowed | Pseudonymize(Settings(strategy="regex"), key=KeyRef.find())
        timed = result.records | beam.Map(
            lambda record, at=beam.DoFn.TimestampParam: (int(at), record)
        )
        expected = [
            (1, {"note": f"ping {HOST}"}),
            (6, {"hostname": HOST}),
            (21, {"later": f"tamandua, {ADDRESS}"}),
        ]
        assert_that(timed, equal_to(expected))
