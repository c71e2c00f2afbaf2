"""`Pseudonymize` across windows and panes."""

import json
import runpy
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream
from apache_beam.transforms import trigger, window
from scanveil.schemas import Settings, UsageError
from scanveil.transforms import KeyRef, Pseudonymize, Veil, WriteJson, WriteMapping, WriteToVault
from scanveil.transforms.detect.names import Name
from scanveil.transforms.engine import memory
from support import ROOT, occurs, token
from support.pipelines import Collected, pipeline

HOST, ADDRESS = token("HOSTNAME", "tamandua"), token("IP_ADDRESS", "10.20.4.17")
NAMED, BARE = {"hostname": "tamandua"}, {"note": "ping tamandua"}


def early(mode):
    firing = trigger.AfterWatermark(early=trigger.AfterCount(1))
    return beam.WindowInto(window.FixedWindows(100), firing, mode)


WINDOWS = {
    "fixed": lambda: beam.WindowInto(window.FixedWindows(60)),
    "sessions": lambda: beam.WindowInto(window.Sessions(5)),
    "none": lambda: beam.Map(lambda record: record),
    "discarding": lambda: early(trigger.AccumulationMode.DISCARDING),
    "accumulating": lambda: early(trigger.AccumulationMode.ACCUMULATING),
}


def arriving(*events):
    """A pair is a record at its time, and a number is a watermark."""
    stream = test_stream.TestStream()
    for event in events:
        if isinstance(event, tuple):
            stream = stream.add_elements([event[1]], event_timestamp=event[0])
        else:
            stream = stream.advance_watermark_to(event)
    return stream.advance_watermark_to_infinity()


def streaming():
    options = ["--runner=BundleBasedDirectRunner", "--streaming", "--allow_unsafe_triggers"]
    return beam.Pipeline(options=PipelineOptions(options))


def rules(in_memory=False, **settings):
    settings = Settings(strategy="regex", **settings)
    return Pseudonymize(settings, key=KeyRef.find(), in_memory=in_memory)


def timed(records):
    with_times = beam.Map(lambda record, at=beam.DoFn.TimestampParam: (int(at), record))
    collected = Collected(records | with_times)
    return lambda: sorted(collected(), key=lambda pair: pair[0])


def written(folder):
    lines = (line for file in Path(folder).iterdir() for line in file.read_text().splitlines())
    return sorted(map(json.loads, set(lines)), key=str)


@pytest.mark.parametrize("windows", WINDOWS)
def test_a_name_carries_over_to_later_windows_and_panes(scanveil, windows):
    with streaming() as p:
        given = p | arriving((1, NAMED), 65, (70, BARE)) | WINDOWS[windows]()
        result = given | rules(in_memory=True)
        records = timed(result.records)
        _ = result.records | WriteJson("out")
    assert records() == [(1, {"hostname": HOST}), (70, {"note": f"ping {HOST}"})]
    assert written("out") == [{"hostname": HOST}, {"note": f"ping {HOST}"}]


@pytest.mark.parametrize("windows", WINDOWS)
def test_a_bounded_collection_knows_all_its_names_in_every_window(windows):
    with pipeline() as p:
        given = p | beam.Create([(1, BARE), (170, NAMED)])
        given |= beam.MapTuple(lambda at, record: window.TimestampedValue(record, at))
        records = timed((given | WINDOWS[windows]() | rules()).records)
    assert records() == [(1, {"note": f"ping {HOST}"}), (170, {"hostname": HOST})]


def test_a_window_waits_for_its_own_names_and_for_those_that_were_overtaken():
    events = (70, BARE), (1, BARE), 5, (6, NAMED), 200
    with streaming() as p:
        records = timed((p | arriving(*events) | WINDOWS["fixed"]() | rules()).records)
    assert [at for at, record in records() if HOST in str(record)] == [1, 6, 70]


def test_records_keep_their_sliding_windows():
    with streaming() as p:
        given = p | arriving((7, "10.20.4.17")) | beam.WindowInto(window.SlidingWindows(10, 5))
        starts = beam.Map(lambda text, w=beam.DoFn.WindowParam: (int(w.start), text))
        records = Collected((given | rules()).records | starts)
    assert sorted(records()) == [(0, ADDRESS), (5, ADDRESS)]


def test_a_late_records_tokens_can_be_revealed(scanveil):
    events = (61, NAMED), 200, (2, {"note": "tamandua is 10.20.4.17"})
    with streaming() as p:
        result = p | arriving(*events) | WINDOWS["fixed"]() | rules()
        records = timed(result.records)
        _ = result.mapping | WriteToVault(key=KeyRef.find())
        _ = result.mapping | WriteMapping("tables/mapping.parquet")
    assert records()[0] == (2, {"note": f"{HOST} is {ADDRESS}"})
    assert scanveil("reveal", ADDRESS).out == "10.20.4.17\n"
    assert set(pq.read_table("tables")["token"].to_pylist()) == {HOST, ADDRESS}


def test_a_stream_starts_from_the_vault_and_the_site_profile():
    Veil(Settings(strategy="regex")).record(NAMED)
    with streaming() as p:
        given = p | arriving((1, {"note": "ping tamandua of quorvex"}))
        records = timed((given | rules(site={"brands": ["Quorvex"]})).records)
    assert records() == [(1, {"note": f"ping {HOST} of {token('BRAND', 'quorvex')}"})]


def test_a_value_keeps_its_first_type():
    with streaming() as p:
        given = p | arriving((1, {"username": "tamandua"}), 65, (70, NAMED)) | WINDOWS["fixed"]()
        records = timed((given | rules(in_memory=True)).records)
    assert records()[1] == (70, {"hostname": token("USERNAME", "tamandua")})


@pytest.mark.parametrize("bounded", [True, False])
def test_surrogates_are_allotted_once_and_can_be_revealed(scanveil, bounded):
    given = [{"hostname": "tamandua", "ip": "10.20.4.17"}, BARE, {"ip": "10.20.4.18"}]
    events = (1, given[0]), 65, (70, given[1]), (71, given[2])
    with pipeline() if bounded else streaming() as p:
        source = p | (beam.Create(given) if bounded else arriving(*events))
        result = source | rules(style="surrogate")
        records = Collected(result.records)
        _ = result.mapping | WriteToVault(key=KeyRef.find())
    first, other, note = sorted(records(), key=list)
    assert note == {"note": f"ping {first['hostname']}"} and not occurs("tamandua", str(first))
    assert first["ip"].rpartition(".")[0] == other["ip"].rpartition(".")[0] != "10.20.4"
    assert Veil(Settings(strategy="regex", style="surrogate")).record(given[0]) == first
    text = f"{first['hostname']} {other['ip']}"
    assert scanveil("reveal", text, "--run", "any").out == "tamandua 10.20.4.18\n"


def test_a_stream_without_a_vault_has_no_surrogates():
    with pytest.raises(UsageError, match="in_memory"):
        _ = streaming() | arriving((1, NAMED)) | rules(in_memory=True, style="surrogate")


def test_a_full_memory_drops_the_name_that_was_met_longest_ago(monkeypatch):
    monkeypatch.setattr(memory, "NAMES_PER_PARTITION", 2)
    first, second, third = ((n, Name(f"node{n}", "HOSTNAME"), 0) for n in range(3))
    held = memory.Memory([first, second])
    assert held.add([first, third]) == [third]
    assert held.entries() == [first, third]


def test_the_memory_outlasts_the_compaction_of_its_state(monkeypatch):
    monkeypatch.setattr(memory, "PARTITIONS", 1)
    monkeypatch.setattr(memory, "NAMES_PER_PARTITION", 6)
    others = [(n, {"hostname": f"quorv{n}x", "again": "tamandua"}) for n in range(2, 12)]
    with streaming() as p:
        records = timed((p | arriving((1, NAMED), *others, (70, BARE)) | rules(True)).records)
    assert not occurs("tamandua", str(records()))


def test_the_example(scanveil):
    example = ROOT / "examples/own_stream.py"
    runpy.run_path(str(example))["main"]("out")
    assert written("out") == [{"hostname": HOST, "src_ip": ADDRESS}, {"note": f"Isolated {HOST}."}]
    assert len(example.read_text().splitlines()) < 40
