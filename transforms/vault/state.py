"""The state folder: one vault, and the records of past runs, for each key."""

import fcntl
import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs

from ...schemas.errors import RunFailed, UsageError
from ..detect.known import for_later_runs
from ..detect.names import Name
from ..io.storage import Location, refuse_url
from ..pseudonyms.keys import Key
from .runs import read_record
from .vault import Vault, refuse_read_only

_ELSEWHERE = "elsewhere"

_log = logging.getLogger("scanveil")


def state_folder(given: str | Path | None) -> Path:
    chosen = given or os.environ.get("SCANVEIL_STATE") or platformdirs.user_data_path("scanveil")
    refuse_url(chosen)
    return Path(chosen).resolve()


class State:
    """`ROOT/FINGERPRINT/vault.sqlite` and `ROOT/FINGERPRINT/runs/ID/`, for the owner only."""

    def __init__(self, root: Path, key: Key) -> None:
        self.root = root
        self.key = key
        self.folder = root / key.fingerprint
        self.cache = self.folder / "cache"
        self.workspaces = self.folder / "refresh"
        self.streams = Location.of(self.folder / "streams")
        self.runs = Location.of(self.folder / "runs")
        self.audit_log = self.folder / "audit.jsonl"
        self._vault = self.folder / "vault.sqlite"

    def workspace(self, job: str, elsewhere: Location | None = None) -> Location:
        """For work that is kept. One that lies elsewhere is noted, so that it can be erased."""
        own = Location.of(self.workspaces / self.key.digest(os.fsencode(job))[:16])
        if elsewhere:
            own.make_folder()
            (own / _ELSEWHERE).write(os.fsencode(elsewhere.path), durable=True)
        return elsewhere or own

    def remove_workspaces(self) -> None:
        for note in self.workspaces.glob(f"*/{_ELSEWHERE}"):
            Location.of(os.fsdecode(note.read_bytes())).remove()
        Location.of(self.workspaces).remove()

    def check_key(self) -> None:
        """For a key without a vault. A mistyped one would give tokens that join nothing."""
        if not self.has_vault():
            self._refuse_other_key("If this key is meant to be new, run `scanveil vault init`.")
            self.key.refuse_if_guessable()

    def _refuse_other_key(self, advice: str) -> None:
        vaults = (path.parent.name for path in self.root.glob("*/vault.sqlite"))
        if others := sorted(set(vaults) - {self.key.fingerprint}):
            raise UsageError(
                f"Wrong key: its fingerprint is {self.key.fingerprint}, and {self.root} only holds "
                f"vaults for {', '.join(others)}. {advice}"
            )

    def create(self, *, beside_others: bool = False) -> None:
        if not beside_others:
            self.check_key()
        elif not self.has_vault():
            self.key.refuse_if_guessable()
        refuse_read_only(self.folder)
        try:
            for folder in (self.root, self.folder, self.folder / "runs", self.cache):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for leftover in self.cache.glob(".*"):
                if leftover.stat().st_mtime < time.time() - 3600:
                    leftover.unlink(missing_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise UsageError(
                f"Cannot write in the state folder {self.root}: {error.strerror}."
            ) from None
        with self._open():
            pass

    def has_vault(self) -> bool:
        return self._vault.exists()

    def vault(self) -> Vault:
        if self._vault.exists():
            return self._open()
        self._refuse_other_key("Give the key of the run with --key-file.")
        if (self.root / "entities.db").exists():
            raise UsageError(f"{self.root} is AnonShield's. See `scanveil vault import --help`.")
        raise UsageError(f"There is no vault in {self.root}. Give the run's folder with --state.")

    @contextmanager
    def in_use(self, *, allotting: bool = False) -> Iterator[None]:
        """Any number of jobs can share the folder, but those that allot surrogates take turns."""
        with self._lock("lock") as lock, self._lock("surrogates.lock") as turn:
            fcntl.flock(lock, fcntl.LOCK_SH)
            if allotting and not _try_alone(turn):
                _log.warning("Waiting for another job to finish choosing its surrogates.")
                fcntl.flock(turn, fcntl.LOCK_EX)
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Refuses while a job runs, since that job could store again what is being erased."""
        with self._lock("lock") as lock:
            if not _try_alone(lock):
                raise UsageError(f"A job is using {self.root}. Wait for it to end.")
            yield

    def _lock(self, name: str) -> IO[str]:
        refuse_read_only(self.folder)
        return os.fdopen(os.open(self.folder / name, os.O_RDWR | os.O_CREAT, 0o600), "r+")

    def _open(self) -> Vault:
        # SQLite takes an empty or missing file for a new database.
        emptied = not self._vault.exists() or self._vault.stat().st_size == 0
        if emptied and any(self.folder.glob("runs/*")):
            raise RunFailed(f"{self._vault} is empty or gone. Restore it from a backup.")
        return Vault(self._vault, self.key, self._run_names)

    def _run_names(self) -> Iterator[Name]:
        for folder in self.runs.children():
            if record := read_record(folder, self.key):
                yield from for_later_runs(record.known)


def _try_alone(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
