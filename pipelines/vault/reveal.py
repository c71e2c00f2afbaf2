"""`scanveil reveal`: originals back in place of tokens."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ...schemas.errors import UnreadableInput, UsageError, blamed_on_input
from ...schemas.settings import Settings
from ...schemas.tables import DATASET
from ...transforms.dataset.shards import write_shard
from ...transforms.engine import numbering
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.formats.base import Piece, Stream
from ...transforms.formats.limits import MIB
from ...transforms.formats.text import Text
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location
from ...transforms.vault import links
from ...transforms.vault.audit import audit
from ...transforms.vault.mapping import to_table
from ...transforms.vault.runs import RunRecord, read_record, written_by
from ...transforms.vault.state import State
from ...transforms.vault.written import Written
from ..common.manifest import MANIFEST, read_manifest
from ..common.stored import latest_in
from ..refresh.people import rows_with_tokens

Work = Callable[[Revealing], Iterable[bytes]]

ANY_RUN = "any"

_TURNED_TO_TEXT = ("pdf", "docx", "pptx", "odt", "image")


class Origin(NamedTuple):
    """The run that an input comes from."""

    run: RunRecord | None = None
    name: str | None = None
    """Its name in the run's output, if the run wrote this very file."""
    as_read: bool = False
    """Whether that has the format, and so the encoding and the fields, of the run's input."""
    any_run: bool = False
    """Streams and pipelines of one's own leave no record, so all look-alikes count."""


class Revealed(NamedTuple):
    content: Stream
    problems: list[str]


def origin_of(state: State, file: Location | None, given: str | None) -> Origin:
    """The run that is `given` by its folder or id, or else that whose manifest lists the file."""
    if given == ANY_RUN:
        return Origin(any_run=True)
    run = _named_run(state, given) if given else None
    for folder in file.real().parents() if file else ():
        if file and (folder / MANIFEST).exists():
            manifest, name = read_manifest(folder), file.real().path[len(folder.path) :].lstrip("/")
            listed = manifest.get("shards") or manifest["files"]
            if not (entry := next((entry for entry in listed if entry["name"] == name), None)):
                continue
            same_key = manifest["key_fingerprint"] == state.key.fingerprint
            own = _record(state, manifest["run"]) if same_key else None
            if run and not (own and own.mapping == run.mapping):
                break
            kind = entry.get("format", "image").partition("+")[0]
            as_read = manifest["settings"]["format"] == "same" and kind not in _TURNED_TO_TEXT
            return Origin(own, name, as_read and own is not None)
    return Origin(run)


def _record(state: State, run_id: str) -> RunRecord | None:
    return read_record(state.runs / Path(run_id).name, state.key)


def _named_run(state: State, given: str) -> RunRecord:
    folder = latest_in(given)
    is_id = re.fullmatch("[0-9a-f]{24}", given) and not folder.exists()
    if not (run := _record(state, given if is_id else read_manifest(folder)["run"])):
        raise UsageError(
            f"{state.root} has no record of the run {given}, so its surrogates and stand-ins "
            "cannot be revealed. Give the run's state folder with --state."
        )
    return run


def _settings(origin: Origin) -> Settings | None:
    """Those that tell how the run read its inputs, and which of their numbers were ports."""
    if not origin.run or not (origin.as_read or origin.run.settings.detects):
        return None
    names = ["policy", "word_list", "custom_patterns", "allow_list", "preserve_entities"]
    names += ["encoding", "delimiter", "header_row"] * origin.as_read
    given = {name: getattr(origin.run.settings, name) for name in names}
    return Settings(strategy="regex", keep_layout=True).model_copy(update=given)


@contextmanager
def revealed(state: State, work: Work, origin: Origin, reason: str) -> Iterator[Revealed]:
    """Holds the result back, in a file without a name, until the audit log has it."""
    with tempfile.SpooledTemporaryFile(64 * MIB) as content:
        with state.vault() as vault:
            written = written_by(origin.run, state.key, origin.name) if origin.run else None
            if origin.any_run:
                (written := Written(state.key)).add(to_table(vault.look_alike_rows()))
            own = origin.name is not None
            revealing = Revealing(
                vault, state.key, written, _settings(origin), own=own, as_read=origin.as_read
            )
            for chunk in work(revealing):
                content.write(chunk)
        audit(state, "reveal", reason, revealing.restored, unknown=len(revealing.unknown))
        problems = [*revealing.problems(), *(f"Left out {r}." for r in revealing.rejects)]
        if own and not origin.run:
            problems.append(
                f"{state.root} has no record of the run that wrote this file, so its surrogates "
                "and stand-ins, if it has any, were left as they are."
            )
        content.seek(0)
        yield Revealed(content, problems)


def of_texts(texts: Iterable[str]) -> Work:
    def work(revealing: Revealing) -> Iterator[bytes]:
        for text in texts:
            original = revealing.reveal(text)
            if original == text and len(text.split()) == 1 and text not in revealing.foreign:
                revealing.unknown.add(text)
            yield f"{original}\n".encode(errors="replace")

    return work


def of_rows(texts: Iterable[str]) -> Work:
    return lambda revealing: (f"{revealing.reveal(t)}\n".encode(errors="replace") for t in texts)


@contextmanager
def _with_tokens(source: Source, origin: Origin) -> Iterator[Stream]:
    """Under the preset `training`, the file's short pseudonyms first become tokens again."""
    run, name, file = origin.run, origin.name, Location.of(source.path)
    if not (run and name and run.settings.trains):
        with source.open() as stream:
            yield stream
    elif (file.parent / MANIFEST).exists() and "shards" in (manifest := read_manifest(file.parent)):
        groups = rows_with_tokens(file.parent, manifest, run.mapping.parent, name)
        with tempfile.TemporaryDirectory() as scratch:
            batches = (pa.RecordBatch.from_pylist(group, DATASET) for group in groups)
            write_shard(batches, DATASET, copy := Location.of(scratch) / name)
            with copy.open() as stream:
                yield stream
    else:
        own = links.of_file(run.mapping.parent, name)
        with numbering.with_tokens(file, run.settings, own) as stream:
            yield stream


def of_file(source: Source, origin: Origin | None = None) -> Work:
    """Goes through the file's format, so that originals are quoted and escaped as it needs."""

    def work(revealing: Revealing) -> Iterator[bytes]:
        try:
            with blamed_on_input(), _with_tokens(source, origin or Origin()) as stream:
                yield from revealing.edit_stream(source.name, stream)
        except UnreadableInput as error:
            place = f"{source.name}, {error.place}".rstrip(", ")
            raise UnreadableInput(error.cause, place) from None

    return work


def of_pipe(source: Source) -> Work:
    """A chat's answer may start like JSON and go on in prose. Then it is read as text."""

    def work(revealing: Revealing) -> Iterator[bytes]:
        with source.open() as stream:
            is_text = b"\x00" not in stream.read(MIB)
        try:
            for _ in of_file(source)(revealing):
                pass
        except UnreadableInput:
            if not is_text:
                raise
        else:
            if not (revealing.rejects and is_text):
                revealing.rejects.clear()
                yield from of_file(source)(revealing)
                return
        revealing.rejects.clear()
        with source.open() as stream, revealing.reading(Text(), stream):
            yield from Text().edit(stream, Piece(), revealing)

    return work
