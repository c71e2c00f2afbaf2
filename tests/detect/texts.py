"""Runs both passes on a text of its own, without Beam."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scanveil.schemas import Settings
from scanveil.transforms import KeyRef, records
from scanveil.transforms.job import Job


class Case(NamedTuple):
    text: str
    gone: list[str]
    stay: list[str]


def read_cases(path):
    lines = Path(path).read_text().split("\n")
    if Path(path).suffix == ".jsonl":
        return [Case(c["text"], c["gone"], c["stay"]) for c in map(json.loads, filter(None, lines))]
    marked = (
        line.replace("⏎", "\n").replace("⇥", "\t") for line in lines if line[:3] not in ("", "## ")
    )
    return [
        Case(re.sub("[«»‹›]", "", m), re.findall("(?s)«(.*?)»", m), re.findall("(?s)‹(.*?)›", m))
        for m in marked
    ]


@cache
def _job(settings):
    return Job.of(Settings(**json.loads(settings)), KeyRef.find())


def veil_record(record, **settings):
    job = _job(json.dumps({"strategy": "regex", **settings}))
    (result,), _ = records.pseudonymize(job, [record])
    return result


def veil(text, **settings):
    return veil_record({"text": text}, **settings)["text"]
