"""Reads span labels, and finds the spans that a run would replace."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from ...schemas.documents import read_text
from ...schemas.errors import UsageError
from ...schemas.policies import template
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ...transforms.detect.scanner import Scanner
from ...transforms.engine.batches import File
from ...transforms.engine.fields import Fields
from ...transforms.engine.finder import find
from ...transforms.engine.job import Job
from ...transforms.io.sources import Source, find_sources
from ...transforms.pseudonyms.keys import throwaway_key
from ..common.execution import StartRunner, dry_run
from .scoring import Mark, Score

# The paper's evaluation has one type for all credentials.
_CREDENTIALS = ("USERNAME", "PASSWORD")


class Label(BaseModel):
    """A text with its spans, or the spans of one cell of a table."""

    text: str | None = None
    file: str = Field(default="", validation_alias=AliasChoices("file", "scan"))
    row: int = Field(default=0, ge=0)
    column: str = ""
    spans: list[Mark]
    optional: list[Mark] = []


def read_labels(path: Path) -> list[Label]:
    labels = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            labels += [Label.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            where = ".".join(map(str, first["loc"]))
            raise UsageError(f"{path}, line {number}: {where} {first['msg'].lower()}.") from None
    if not labels:
        raise UsageError(f"{path} holds no labels.")
    return labels


def scanner_for(
    inputs: Sequence[str], texts: Sequence[str], settings: Settings, start_runner: StartRunner
) -> Scanner:
    """It knows the names that a run on these would, without any vault's."""
    with (
        throwaway_key() as key,
        tempfile.NamedTemporaryFile("w", prefix="texts", suffix=".jsonl") as extra,
    ):
        extra.writelines(json.dumps({"text": text}) + "\n" for text in texts)
        extra.flush()
        job = Job.of(settings, key, None)
        _, known = dry_run(job, find_sources([*inputs, extra.name]), start_runner)
        return job.engine().replacer(known).scanner


def evaluate(
    labels: Sequence[Label], data: Path, settings: Settings, start_runner: StartRunner
) -> Score:
    tables = tables_of(labels, data)
    texts = [label.text for label in labels if label.text is not None]
    scanner = scanner_for([str(data)] if tables else [], texts, settings, start_runner)
    return score(labels, tables, settings, scanner)


def tables_of(labels: Sequence[Label], data: Path) -> dict[str, Source]:
    tables = {}
    for name in {label.file for label in labels if label.text is None}:
        path = next((p for p in (data / name, data / f"{name}.csv") if p.is_file()), None)
        if path is None:
            raise UsageError(f"The labels speak of {name}, which is not in {data}. Give --data.")
        (tables[name],) = find_sources([str(path)])
    return tables


def score(
    labels: Sequence[Label], tables: dict[str, Source], settings: Settings, scanner: Scanner
) -> Score:
    labelled_types = {mark.type for label in labels for mark in label.spans}
    merged = {} if labelled_types & {*_CREDENTIALS} else dict.fromkeys(_CREDENTIALS, "AUTH_TOKEN")
    result = Score()
    for place, policy, column, text, label in _cells(labels, tables, settings):
        field = Fields(policy).get((column,), {})
        marks = []
        if not field.kept:
            findings = find(scanner, field.handling, text)
            marks += [Mark(*span[:3]) for span in findings.spans]
            for blob, inner in findings.encoded:
                hidden = [span.type for layer in inner.layers() for span in layer.spans]
                marks += [Mark(blob.start, blob.end, kind) for kind in hidden[:1]]
        marks = [mark._replace(type=merged.get(mark.type, mark.type)) for mark in marks]
        result.add(place, text, label.spans, label.optional, marks)
    return result


def _cells(
    labels: Sequence[Label], tables: dict[str, Source], settings: Settings
) -> Iterator[tuple[str, Policy, str, str, Label]]:
    """Every labelled text, and every cell of a labelled row: one without a label has no spans."""
    given = settings.policy if isinstance(settings.policy, Policy) else template("generic")
    for number, label in enumerate(labels, 1):
        if label.text is not None:
            yield f"text {number}", given, "text", label.text, label
    for name, source in sorted(tables.items()):
        cells = {(c.row, c.column): c for c in labels if c.text is None and c.file == name}
        rows = {row for row, _ in cells}
        file = File.open(source, settings)
        with source.open() as stream:
            for row, record in enumerate(file.format.records(stream)):
                for column, text in record.items() if row in rows else ():
                    label = cells.pop((row, column), Label(spans=[]))
                    if any(mark.end > len(str(text)) for mark in label.spans):
                        raise UsageError(f"{name}, row {row}, {column}: a span ends past the cell.")
                    yield f"{name}, row {row}, {column}", file.policy, column, str(text), label
        for row, column in cells:
            raise UsageError(f"{source.path} has no cell in row {row} and column {column}.")
