"""An item's way: discover, rewrite into the workspace, and publish once the vault has it."""

import json
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.records import MappingRow, Reject, Tally
from ..detect.memo import Memo
from ..engine.batches import File, FileName, Named
from ..engine.engine import Discovery, Engine, Faults
from ..engine.known import Known
from ..engine.memory import Answered, known_for
from ..engine.messages import Messages
from ..engine.passes.base import new_memo
from ..engine.passes.rewrite import Rewriting
from ..engine.sinks import WRITERS
from ..formats.base import Format, Record, Stream
from ..formats.charset import decode, encode
from ..formats.export import to_json
from ..formats.json.format import JsonLines
from ..io.kafka import Reader, TopicRange
from ..io.kafka_output import writer
from ..io.messages import Message, as_line
from ..io.sealed import Sealed
from ..io.storage import Location
from ..vault.mapping import to_table, write_part
from .growth import compared
from .rounds import Item, Output, Result, Slot

_POLL_SECONDS = 0.05
_HALF_WRITTEN = "its last line may be half written. It is published once a line break ends it"


def discover(engine: Engine, slot: Slot, output: Sealed[Output]) -> tuple[Slot, Sealed[Discovery]]:
    if (found := slot.load("names")) is None:
        source, memo = slot.item().source, new_memo()
        batch: Messages | Named | FileName
        fatal = None
        if source.topic:
            batch = _messages(source.topic, not isinstance(output.open().target, Location))
        else:
            try:
                batch = Named(File.open(source, engine.settings))
            except UnreadableInput as error:
                batch, fatal = FileName(source.name), error
        found = engine.discover(batch, memo, words=True)
        slot.save("batch", (batch, Faults(fatal) if fatal else found.faults, memo))
        slot.save("names", found)
    return slot, Sealed(slot.space.key, found)


def _messages(part: TopicRange, with_envelopes: bool) -> Messages:
    with closing(Reader(part.topic)) as reader:
        read = [m if with_envelopes else Message(m.offset, m.value) for m in reader.read(part)]
        first = read[0].offset if read else part.end
        held = min(reader.held(part.partition).start, first) if first > part.start else 0
    messages = Messages(read)
    if held > part.start:
        cause = f"it and the next {held - part.start - 1:,} expired before they could be read"
        messages.rejects[part.start] = cause
    return messages


def rewrite(engine: Engine, answered: Answered[Slot], output: Sealed[Output]) -> Slot:
    slot = answered.batch
    if not (slot / "result").exists():
        batch, faults, memo = slot.load("batch")
        known = known_for(engine, answered, batch, faults, memo)
        work = _Rewrite(engine, slot, output.open(), known, faults, memo)
        try:
            result = work.messages(batch) if isinstance(batch, Messages) else work.file(batch)
        except UnreadableInput as error:
            rejects = [Reject("", error.place, error.cause)]
            result = Result("", [], known, (), Tally(rejected=1), rejects, 0)
        slot.save("result", result)
    return slot


class _Rewrite:
    def __init__(
        self, engine: Engine, slot: Slot, output: Output, known: Known, faults: Faults, memo: Memo
    ) -> None:
        self._engine, self._slot, self._output, self._known = engine, slot, output, known
        self._pass = partial(engine.rewrite, known=known, faults=faults, memo=memo)
        self._faults, self._item = faults, slot.item()
        self._mapping: list[Location] = []

    def messages(self, batch: Messages) -> Result:
        edited, rows, tally, withheld, *_, suspects = self._pass(batch, spill=self._spill)
        self._spill(rows)
        if isinstance(self._output.target, Location):
            edited = [message for message in edited if message.value]
            with tempfile.TemporaryFile() as lines:
                lines.writelines(as_line(message.value or b"") for message in edited)
                self._export(JsonLines(), lines)
        else:
            self._hold(edited)
        rejects = [Reject("", f"offset {n}", cause) for n, cause in sorted(batch.rejects.items())]
        rejects += withheld
        tally.records, tally.rejected = len(edited), len(rejects)
        name = f"{self._item.name}.{self._output.form}" if edited else ""
        return Result(name, self._mapping, self._known, suspects, tally, rejects, batch.size)

    def file(self, batch: Named | FileName) -> Result:
        if isinstance(batch, FileName):
            raise self._faults.fatal or UnreadableInput("could not be opened")
        file, namer = batch.file, Rewriting(self._engine.replacer(self._known))
        shown = namer.edit_file_name(file.source.name).replace("/", "-")
        with tempfile.TemporaryFile() as edited:
            _, rows, tally, rejects, *_, suspects = self._pass(file, out=edited, spill=self._spill)
            self._spill(rows | namer.rows)
            count = sum(1 for _ in _records(file.format, edited))
            whole, old, old_rejects, held = compared(file, count, len(rejects), self._item.earlier)
            stop = count - 1 if held else None
            if isinstance(self._output.target, Location):
                self._export(file.format, edited, old, stop)
            else:
                records = islice(enumerate(_records(file.format, edited)), old, stop)
                self._hold(Message(number, to_json(record).encode()) for number, record in records)
        tally.records, tally.rejected = count - old - held, tally.rejected - old_rejects + held
        rejects = rejects[old_rejects:]
        if held:
            rejects.append(Reject("", "", _HALF_WRITTEN))
        end = f"{shown.encode()[-200:].decode(errors='ignore')}.{self._output.form}"
        name = f"{self._item.name}-{end}" if tally.records else ""
        return Result(name, self._mapping, self._known, suspects, tally, rejects, whole.size, whole)

    def _spill(self, rows: set[MappingRow]) -> None:
        if rows:
            self._mapping.append(self._slot / f"mapping.{len(self._mapping)}")
            with self._mapping[-1].writing() as out:
                write_part(to_table(list(rows)), out)

    def _export(
        self, file_format: Format, edited: Stream, start: int = 0, stop: int | None = None
    ) -> None:
        with (self._slot / "out").writing() as out:
            if self._output.form == file_format.name == "jsonl" and (start, stop) == (0, None):
                edited.seek(0)
                out.writelines(filter(bytes.strip, edited))
            else:
                write = WRITERS[self._output.form]
                write(lambda: islice(_records(file_format, edited), start, stop), out)

    def _hold(self, messages: Iterable[Message]) -> None:
        with (self._slot / "out").writing() as out:
            out.writelines(f"{json.dumps(m, default=decode)}\n".encode() for m in messages)


def _records(file_format: Format, stream: Stream) -> Iterator[Record]:
    stream.seek(0)
    with blamed_on_input():
        yield from file_format.records(stream)


def _held(slot: Slot) -> Iterator[Message]:
    def raw(text: str | None) -> bytes | None:
        return None if text is None else encode(text)

    with (slot / "out").open() as lines:
        for offset, value, key, headers, sent in map(json.loads, lines):
            yield Message(offset, raw(value), raw(key), [(n, raw(v)) for n, v in headers], sent)


def publish(slot: Slot, output: Sealed[Output]) -> Slot:
    """It waits for the driver, so that no token goes out before its original is in the vault."""
    while not (slot / "stored").exists():
        time.sleep(_POLL_SECONDS)
    if not (slot / "done").exists():
        target, name, too_large = output.open().target, slot.load("stored"), []
        if name and isinstance(target, Location):
            (slot / "out").copy_to(target / name, durable=True)
        elif name and not isinstance(target, Location):
            too_large = writer(target).write(_held(slot), *_origin(slot.item()))
        slot.save("done", too_large)
    return slot


def _origin(item: Item) -> tuple[str, int]:
    if part := item.source.topic:
        return part.name, part.partition
    return item.name, zlib.crc32(item.name.encode())
