"""One batch, under one policy, gives the same output through every entry point."""

import json
import os
import re
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path
from unittest import mock

import apache_beam as beam
import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, Pseudonymize, Read, Veil, WriteFiles
from support import write
from support.harness import veil
from support.pipelines import pipeline, pseudonymized

COLUMNS = ["hostname", "user", "password", "src_ip", "asset", "note"]
WORDS = [
    *("tamandua", "TAMANDUA", "sagui-02.zorvia.lan", "zorvia", "bokonkwo", "Fak3-pass", "mail"),
    *("10.20.4.17", "10.20.4.17:8443", "kim@zorvia.example", "CVE-2021-44228", "Conceição"),
    *("host=quati", "user quati", "version 1.2.3.4", "the", "aG9zdCB0YW1hbmR1YSBpcyBkb3du"),
]
POLICIES = [
    "generic",
    {"fields": {"asset": {"force": "ASSET"}, "password": "drop", "user": "keep"}},
    {"default": "keep", "fields": {"hostname": {"force": "HOSTNAME"}}},
    {"fields": {"asset": {"expect": "HOSTNAME"}}, "types": {"IP_ADDRESS": "prefix-preserving"}},
]
cells = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
batches = st.lists(st.fixed_dictionaries(dict.fromkeys(COLUMNS, cells)), min_size=2, max_size=5)


def as_text(record):
    return json.dumps(record, sort_keys=True)


def lines(text):
    return list(map(json.loads, text.splitlines()))


def by_run(scanveil, records, chosen):
    scanveil("run", "in", "-o", "out", "--config", "settings.json")
    scanveil("verify", "out")
    return lines(Path("out/a.jsonl").read_text())


def by_refresh(scanveil, records, chosen):
    job = {"inputs": ["in"], "output": "set", "format": "jsonl", **chosen}
    scanveil("refresh", write({"job.json": json.dumps(job)}, ".") + "/job.json")
    rows = lines(next(Path("set/latest").glob("*.jsonl")).read_text())
    return [json.loads(row["record"]) for row in rows]


def by_transforms_on_files(scanveil, records, chosen):
    key = KeyRef.find()
    with pipeline() as p:
        transform = Pseudonymize(Settings(**chosen), key=key, workspace="work")
        _ = (p | Read("in", key=key) | transform).records | WriteFiles("own")
    return lines(Path("own/a.jsonl").read_text())


def by_transform_on_dicts(scanveil, records, chosen):
    return pseudonymized(records, **chosen)[0]


def by_transform_on_rows(scanveil, records, chosen):
    return [row._asdict() for row in pseudonymized([beam.Row(**r) for r in records], **chosen)[0]]


def by_veil(scanveil, records, chosen):
    return Veil(Settings(**chosen)).records(records)


def by_frame(scanveil, records, chosen):
    return Veil(Settings(**chosen)).frame(pd.DataFrame(records)).to_dict("records")


def by_the_tests_harness(scanveil, records, chosen):
    return lines(veil(Path("in/a.jsonl").read_text(), "a.jsonl", policy=chosen["policy"]).text)


def inspected(scanveil):
    shown = scanveil("inspect", "in/a.jsonl", "--config", "settings.json", "--overwrite").out
    return sum(map(int, re.findall(r"(?m)^ +(\d+) [A-Z_]+ ", shown)))


WAYS = [way for name, way in list(globals().items()) if name.startswith("by_")]


@settings(max_examples=6, phases=[Phase.generate])
@given(batches, st.sampled_from(POLICIES))
def test_all_agree_and_a_second_job_changes_nothing(scanveil, records, policy):
    chosen = {"strategy": "regex", "policy": policy}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write({"in/a.jsonl": "".join(json.dumps(r) + "\n" for r in records)}, ".")
        write({"settings.json": json.dumps(chosen)}, ".")
        outputs = {}
        for way in WAYS:
            with mock.patch.dict(os.environ, SCANVEIL_STATE=f"{folder}/{way.__name__}"):
                outputs[way.__name__] = sorted(map(as_text, way(scanveil, records, chosen)))
        with mock.patch.dict(os.environ, SCANVEIL_STATE=f"{folder}/by_run"):
            outputs["again"] = sorted(map(as_text, by_veil(scanveil, records, chosen)))
            manifest = json.loads(Path("out/_scanveil/manifest.json").read_text())
            assert inspected(scanveil) == Counter(manifest["entities"]).total()
    assert outputs == dict.fromkeys(outputs, outputs["by_run"])
    assert len(outputs["by_run"]) == len(records)
