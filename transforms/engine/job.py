"""What a worker is told of a job, and makes its engine from."""

import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from ...schemas.errors import RunFailed, UsageError
from ...schemas.settings import Settings
from ..detect import slm
from ..detect.ner.models import locate
from ..io.sealed import Sealed, code_version
from ..io.storage import Location
from ..io.workspace import Workspace
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.copies import VaultCopy
from ..vault.decisions import applying, with_decisions
from ..vault.pictures import with_covers
from ..vault.state import State
from ..vault.vault import Vault
from . import bearing
from .engine import Engine
from .site import with_site


@dataclass(frozen=True)
class Job:
    """Safe in a job graph: a reference to the key, and the settings encrypted under it."""

    key: KeyRef
    settings: Sealed[str]
    code: str
    model: str | None
    """The model's fingerprint."""
    state: Path | None
    has_vault: bool
    undecided: str = ""
    """A digest of the settings without the decisions."""
    decisions: Sealed[Any] | None = None
    copy: VaultCopy | None = None
    """What the workers read in place of the vault."""

    @classmethod
    def of(cls, settings: Settings, key: KeyRef, state: Path | None) -> Self:
        """Adds the site profile and the review decisions.

        Raises `UsageError` now for what would fail on a worker.
        """
        expect(settings, Settings, "a Settings")
        expect(key, KeyRef, "a KeyRef, from KeyRef.find")
        settings = with_site(settings)
        store = State(state, load_key(key)) if state else None
        if store:
            store.check_key()
        else:
            load_key(key).refuse_if_guessable()
        given, items = settings.model_dump_json(exclude={"image_decisions"}), []
        if has_vault := bool(store and store.has_vault()):
            assert store
            with store.vault() as vault, vault.review() as review:
                settings = with_decisions(settings, items := applying(settings, review))
            settings = with_covers(settings, store)
        undecided = load_key(key).digest(ascii((given, sorted(settings.known_types()))).encode())
        decisions = Sealed(key, bearing.of_job(items, settings))
        if settings.strategy == "slm":
            slm.check(settings)
        model = locate(settings.model).fingerprint if settings.uses_model else None
        sealed = Sealed(key, settings.model_dump_json())
        job = cls(key, sealed, code_version(), model, state, has_vault, undecided, decisions)
        job.engine()
        return job

    def engine(self) -> Engine:
        """One for each process, however many threads and stages ask."""
        with _making:
            return _engine(self)

    def open_vault(self) -> AbstractContextManager[Vault | None]:
        if self.copy:
            return nullcontext(self.copy.open())
        if self.state and (state := State(self.state, load_key(self.key))).has_vault():
            return state.vault()
        if self.has_vault:
            raise RunFailed(
                f"A worker finds no vault in {self.state}, so it would miss the names of earlier "
                "runs. Share that folder with all workers."
            )
        return nullcontext()

    def with_copy(self, space: Workspace) -> Self:
        """For workers on other machines, which then need no state folder."""
        with self.open_vault() as vault:
            return replace(self, state=None, copy=VaultCopy.of(vault, space)) if vault else self

    def model_cache(self) -> Location | None:
        if self.copy:
            return self.copy.space.folder if self.copy.space.incremental else None
        if not (self.state and self.has_vault):
            return None
        return Location.of(State(self.state, load_key(self.key)).cache)

    def workspace(self, folder: Location, *, incremental: bool = False) -> Workspace:
        with self.open_vault() as vault:
            # Work from before a `vault forget` did not look for the names that it has taken away.
            erased = len(vault.forgotten) if vault else 0
        settings = self.undecided if incremental else self.settings.data
        digest = load_key(self.key).digest(ascii((settings, self.model, erased)).encode())
        decisions = self.decisions if incremental else None
        return Workspace(folder, self.key, digest, incremental, decisions)


def expect(value: object, kind: Any, what: str) -> None:
    if not isinstance(value, kind):
        raise UsageError(f"Expected {what}, not a {type(value).__name__}.")


_making = threading.Lock()


@lru_cache(maxsize=2)
def _engine(job: Job) -> Engine:
    if job.code != code_version():
        raise RunFailed("A worker has another version of scanveil. Install the same one on all.")
    key = load_key(job.key)
    engine = Engine(Settings.model_validate_json(job.settings.open()), key, job.open_vault)
    if engine.model and engine.model.fingerprint != job.model:
        raise RunFailed("A worker has another version of the model. Give all the same files.")
    return engine
