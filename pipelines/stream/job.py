"""The driver of a stream. It plans each round, fills the vault, and notes what is published."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from hashlib import sha256
from itertools import count
from threading import Event

from ...runners.flink import Cancelled
from ...runners.local import Runner
from ...schemas.errors import RunFailed, TokenCollision, UsageError
from ...schemas.jobs import StreamJob
from ...schemas.records import Reject, Tally
from ...transforms.engine.job import Job
from ...transforms.engine.memory import NAMES_PER_PARTITION, PARTITIONS
from ...transforms.io.kafka_client import SCHEME, Topic
from ...transforms.io.kafka_output import Writer
from ...transforms.io.sealed import Sealed
from ...transforms.io.sources import REPORT_FOLDER, Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import KeyRef, load_key
from ...transforms.stream import rounds
from ...transforms.stream.rounds import Item, Output, Result, Slot
from ...transforms.vault.audit import audit
from ...transforms.vault.mapping import merge_parts
from ...transforms.vault.state import State, state_folder
from ..common.job_files import finished_files, kept_workspace, output_of
from . import dead_letters, inputs
from .folders import Folders
from .inputs import Topics
from .progress import Progress
from .workers import Workers, workers

_LOOK_SECONDS = 1
_SECONDS_FOR_A_FILE = 10
_ATTEMPTS = 5
# A cluster has a copy of the vault, which is renewed long before its memory could drop a name.
_NAMES_PER_COPY = PARTITIONS * NAMES_PER_PARTITION // 8
_MOST_SHOWN = 5

_log = logging.getLogger("scanveil")


class Stream:
    def __init__(self, file: StreamJob, key: KeyRef, say: Callable[[str], None]) -> None:
        self._file, self._key, self._say = file, key, say
        self._state = State(state_folder(file.state), load_key(key))
        self._name = output_of(file)
        self._folder = self._state.streams / self._state.key.digest(os.fsencode(self._name))[:16]
        self._output = Output(self._target(file.output), file.format)
        folder = target if isinstance(target := self._output.target, Location) else None
        usual = (folder / REPORT_FOLDER if folder else self._folder) / "dead-letters"
        self._dead_letters = self._target(file.dead_letters) if file.dead_letters else usual
        self._seconds = file.roll_seconds or (_SECONDS_FOR_A_FILE if folder else 0)
        group = {"group.id": f"scanveil-stream-{sha256(os.fsencode(self._name)).hexdigest()[:12]}"}
        topics = [given for given in file.inputs if given.startswith(SCHEME)]
        self._topics = [Topic.at(address, group | file.kafka) for address in topics]
        self._paths = [given for given in file.inputs if given not in topics]
        self._results: dict[Slot, Result] = {}
        self.total = Tally()
        self._check()

    def _target(self, given: str) -> Topic | Location:
        if not given.startswith(SCHEME):
            return Location.of(given)
        own = self._file.output_kafka
        return Topic.at(given, self._file.kafka if own is None else own)

    def _check(self) -> None:
        """A fault that is there from the start is not waited out."""
        targets = (self._output.target, self._dead_letters)
        written = [target[:2] for target in targets if isinstance(target, Topic)]
        if len(set(written)) < len(written) or {t[:2] for t in self._topics} & set(written):
            raise UsageError(
                "The inputs, the output and the dead letters need topics of their own."
            )
        if isinstance(targets[0], Topic) and self._file.format != "jsonl":
            raise UsageError("A topic gets JSON, so drop `format`.")
        Topics(self._topics).close()
        for target in targets:
            if isinstance(target, Topic):
                Writer(target)
        finished_files(self._file, [], self._key)
        for given in self._paths:
            # A glob or a prefix may be empty for now.
            if (folder := Location.of(given)).is_local and not set("*?[") & set(given):
                self._look(given)
            else:
                folder.exists()

    def _look(self, given: str) -> list[Source]:
        own = [self._dead_letters] if isinstance(self._dead_letters, Location) else []
        return finished_files(self._file, [given], self._key, own)[0]

    def run(
        self, start_runner: Callable[[], AbstractContextManager[Runner]], stop: Event, drain: bool
    ) -> None:
        """Until `stop` is set or, with `drain`, until all that has arrived is published."""
        self._state.create()
        with self._folder.locked(self._name), self._state.in_use():
            self._progress = Progress(self._folder / "progress", self._state.key)
            audit(self._state, "stream", "")
            self._say(f"Streaming to {self._name}. Dead letters go to {self._dead_letters}.")
            self._failures = 0
            while not stop.is_set():
                try:
                    if self._attempt(start_runner, stop, drain):
                        return
                except (TokenCollision, Cancelled):
                    raise
                except RunFailed as error:
                    self._failures += 1
                    if self._failures == _ATTEMPTS:
                        raise
                    _log.warning("%s Trying again.", error)
                    stop.wait(2**self._failures - 1)

    def _attempt(
        self, start_runner: Callable[[], AbstractContextManager[Runner]], stop: Event, drain: bool
    ) -> bool:
        """False if the workers have to start afresh."""
        self._job = job = Job.of(self._file.settings(), self._key, self._state.root)
        space = job.workspace(kept_workspace(self._file, self._state))
        space.begin()
        self._results.clear()
        if isinstance(target := self._output.target, Location):
            target.make_folder()
            target.remove_drafts()
        with ExitStack() as stack:
            stack.callback((space / "job").remove)
            runner = stack.enter_context(start_runner())
            names = self._names()
            team = stack.enter_context(workers(runner, job, space, Sealed(self._key, self._output)))
            self._reading = stack.enter_context(closing(Topics(self._topics)))
            folders = Folders(self._paths, self._look, self._state.key, job.engine().settings)
            items = inputs.pending(self._progress, self._reading, folders)
            for number in count():
                if not (items := items or self._next_round(folders, team, stop, drain)):
                    break
                team.work(rounds.begin(space, number, items), self._store, self._finish)
                items, self._failures = [], 0
                if runner.is_cluster and self._names() - names > _NAMES_PER_COPY:
                    return False
        return True

    def _names(self) -> int:
        with self._state.vault() as vault:
            return vault.names.last_id()

    def _next_round(self, folders: Folders, team: Workers, stop: Event, drain: bool) -> list[Item]:
        """Nothing, if the stream is to end."""
        due = time.monotonic() + self._seconds * (not drain)
        while not stop.is_set():
            team.check()
            found = self._reading.arrived(self._progress), folders.arrived(self._progress)
            sources = [source for each in found for source in each.sources]
            if sources and (time.monotonic() >= due or any(each.is_full for each in found)):
                return inputs.plan(self._progress, sources, folders)
            if drain and folders.is_settled:
                break
            stop.wait(_LOOK_SECONDS)
        return []

    def _store(self, slots: Sequence[Slot]) -> None:
        for slot in slots:
            result: Result = slot.load("result")
            engine = self._job.engine()
            engine.store(merge_parts(result.mapping), [(result.known, None)], result.suspects)
            self._results[slot] = result
            slot.save("stored", result.name)

    def _finish(self, slots: Sequence[Slot]) -> None:
        finished, ranges = {}, []
        for slot in slots:
            item, result, too_large = slot.item(), self._results.pop(slot), slot.load("done")
            finished[item.name] = result.published
            place = "offset" if item.source.topic else "record"
            cause = "larger than the output's topic takes"
            if rejects := result.rejects + [Reject("", f"{place} {n}", cause) for n in too_large]:
                dead_letters.send(self._dead_letters, item, rejects, self._state.key)
                self._tell(item, rejects)
            self.total.records += result.tally.records - len(too_large)
            self.total.rejected += result.tally.rejected + len(too_large)
            ranges += [(item.source.topic, result.size)] if item.source.topic else []
            for file in (slot / "batch", slot / "out", *result.mapping):
                file.remove()
        self._progress.finish(finished)
        self._reading.finish(ranges)

    def _tell(self, item: Item, rejects: Sequence[Reject]) -> None:
        source = dead_letters.shown_as(item, self._state.key)
        source = source if item.source.topic else f"{item.source.path} ({source})"
        for reject in rejects[:_MOST_SHOWN]:
            self._say(f"Rejected {reject._replace(source=source)}.")
        if len(rejects) > _MOST_SHOWN:
            self._say(f"Rejected {len(rejects) - _MOST_SHOWN:,} more of {source}.")
