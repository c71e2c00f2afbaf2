"""Checks a published shard."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.policies import template
from ...schemas.settings import Settings
from ..engine.checks import Problem, problems_of
from ..engine.records import edit_records
from ..engine.verify import Inspector, Verifying
from ..formats.base import Record
from ..formats.charset import readable
from .rows import text_of


def check_shard(path: Path, settings: Settings, inspector: Inspector) -> Iterator[Problem]:
    """Records go through the policy. A text is scanned unless it only repeats its record."""
    verifying = Verifying(template("generic"), inspector)

    def records() -> Iterator[Record]:
        for row in _rows(path):
            record = json.loads(row["record"], parse_float=Decimal)
            if not settings.keep_names:
                verifying.edit_file_name(row["source"])
            if row["text"] != readable(text_of(record)):
                verifying.edit(verifying.field(("text",)), row["text"])
            yield record

    try:
        with blamed_on_input():
            for result in edit_records(records(), settings, verifying):
                if not isinstance(result, dict):
                    verifying.reject(result.place, result.cause)
    except UnreadableInput as error:
        verifying.reject(error.place, error.cause)
    return problems_of(verifying, path.name)


def _rows(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        if path.suffix == ".jsonl":
            yield from map(json.loads, file)
        else:
            for batch in pq.ParquetFile(file).iter_batches(1000):
                yield from batch.to_pylist()
