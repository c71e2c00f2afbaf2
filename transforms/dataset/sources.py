"""The step for each file: verify its output, and make its rows and their fingerprints."""

from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...schemas.errors import RunFailed, UnreadableInput
from ...schemas.groups import grouped
from ...schemas.recipe import Recipe
from ...schemas.tables import DATASET, LINKS
from ..engine.engine import Engine
from ..engine.files import Outcome, OutputFile
from ..engine.sinks import records_of
from ..engine.verifier import Verifier
from ..io.sealed import Sealed, code_version
from ..io.sources import Source
from ..io.storage import Location
from ..io.workspace import LEARNED, Workspace
from ..pseudonyms.canonical import canonical
from ..pseudonyms.tokens import open_spelling
from ..vault.forgotten import Form, Suppression
from ..vault.mapping import files_of, read_table, tokens_on
from ..vault.unwanted import TYPED
from . import tokenizer
from .documents import documents
from .fingerprints import FINGERPRINT, signature
from .rows import Row, Rows

WITH_LINKS = DATASET.append(LINKS.field("links"))

_BATCH_BYTES = 1 << 21
_OF_RECORDS = ("json", "jsonl", "csv", "parquet", "xlsx", "ods")


class Order(NamedTuple):
    """All that decides a training set, beside the pseudonymized files."""

    recipe: Recipe
    format: str
    tokenizer: str
    """The name of its definition in the workspace, which has its digest in it."""
    unwanted: tuple[Form, ...]
    """Whose rows were dropped for good."""
    latest: str
    """The id of the latest snapshot, which need not be made again."""


class Made(NamedTuple):
    rows: int
    dropped: Counter[str]
    boilerplate_lines: int


def make_rows(
    engine: Engine, file: OutputFile, space: Workspace, mapping: Location, sealed: Sealed[Order]
) -> OutputFile:
    """The file with its rows as its output. `mapping` is the run's table."""
    outcome, order = file.open(), sealed.open()
    if outcome.output is None:
        return file
    verified = space.name("verified", outcome.stems, outcome.name)
    if (strays := space.load(verified)) is None:
        space.save(verified, strays := _verify(engine, outcome, space, mapping))
    recipe = order.recipe.model_dump_json(
        exclude={"shard_megabytes", "deduplicate", "license", "tokenizer"}
    )
    stem = space.name("rows", verified, code_version(), recipe, order.tokenizer, order.unwanted)
    made = outcome._replace(stems=[*outcome.stems, verified, stem], output=space / f"{stem}.arrow")
    if not (space.load(stem) and (space / f"{stem}.arrow").exists()):
        counter = tokenizer.loaded(space, order.tokenizer)
        try:
            space.save(stem, _write(engine, outcome, order, space / stem, counter, strays))
        except UnreadableInput as error:
            made = made.rejected(error)
    return OutputFile(file.key, made)


def _verify(engine: Engine, outcome: Outcome, space: Workspace, mapping: Location) -> list[str]:
    """The stray originals, whose rows can be dropped. Any other leak is a fault of the run."""
    assert outcome.output
    versions = (space / LEARNED).version(), files_of(mapping)[0].version()
    written = Source(outcome.output.path, outcome.name, *outcome.output.version())
    found = [
        p for p in _verifier(engine, space, mapping, versions).check_file(written) if p.certain
    ]
    strays = sorted(next((problem.strays for problem in found if problem.strays), ()))
    in_name = any(stray in outcome.name for stray in strays)
    if fault := next((problem for problem in found if in_name or not problem.strays), None):
        raise RunFailed(f"Verification failed, so nothing was published: {fault.text}.")
    return strays


@lru_cache(maxsize=1)
def _verifier(engine: Engine, space: Workspace, mapping: Location, _: object) -> Verifier:
    known = space.load(LEARNED).whole()
    return Verifier(engine, known.names, known.notes, mapping)


def _write(
    engine: Engine, outcome: Outcome, order: Order, stem: Location, counter: Any, strays: list[str]
) -> Made:
    assert outcome.format
    originals, unwanted = dict[str, str](), set[str]()
    suppression = Suppression(order.unwanted)
    for batch in (batch for part in outcome.mapping for batch in read_table(part)):
        unwanted |= tokens_on(suppression, batch, engine.key)
        for row in filter(lambda row: row["slug"], batch.to_pylist()):
            value = open_spelling(engine.key, row["original"], row["hash"]).value
            originals[row["token"].strip("[]")] = canonical(row["type"], value)
    in_clear = Suppression(form for form in order.unwanted if form.type == TYPED)

    def is_unwanted(text: str) -> bool:
        return any(token in text for token in unwanted) or in_clear.mentioned_in(text)

    # A file that is named after them goes whole.
    judge = (lambda _: True) if is_unwanted(outcome.shown) else is_unwanted
    maker = Rows(order.recipe, engine.settings, engine.key, counter, originals, judge, strays)
    by_line = outcome.format.core.name not in _OF_RECORDS
    made = documents(records_of(outcome), order.recipe.templates, by_line=by_line)
    rows = (row for document in made for row in maker.of(document))
    count = 0
    with (
        (stem.parent / f"{stem.name}.arrow").writing(durable=True) as out,
        (stem.parent / f"{stem.name}.fingerprints").writing(durable=True) as prints,
        pa.ipc.new_stream(out, WITH_LINKS) as writer,
    ):
        for group in grouped(rows, _size, _BATCH_BYTES):
            writer.write_batch(
                pa.RecordBatch.from_pylist([row.columns for row in group], WITH_LINKS)
            )
            prints.write(np.array(list(map(_fingerprint, group)), FINGERPRINT).tobytes())
            count += len(group)
    return Made(count, maker.dropped, maker.boilerplate_lines)


def _size(row: Row) -> int:
    return len(row.columns["text"].encode()) + len(row.columns["record"].encode())


def _fingerprint(row: Row) -> tuple[Any, ...]:
    return bytes.fromhex(row.columns["id"]), row.split, _size(row), signature(row.long_text)
