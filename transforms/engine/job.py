"""What a worker knows of the job, and the tools that it makes from that."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...schemas.errors import RunFailed
from ...schemas.settings import Settings
from ..detect import slm
from ..detect.known import KnownNames, Settled
from ..detect.ner.models import Model, locate
from ..detect.relevance import Relevance, hashed
from ..detect.scanner import Scanner
from ..io.storage import code_version, seal, unseal
from ..pseudonyms.keys import KeyRef, load_key
from ..pseudonyms.surrogates.atoms import Atom, allot
from ..pseudonyms.surrogates.shapes import Surrogates
from ..pseudonyms.tokens import Pseudonymizer
from .discover import Learner
from .rewrite import Replacer


class Knowledge(NamedTuple):
    """What the rewrite needs to know of the whole run. It travels sealed."""

    names: Settled
    surrogates: dict[str, str]


@dataclass(frozen=True)
class Job:
    """Safe in a job graph: a reference to the key, and the settings encrypted under it."""

    key: KeyRef
    settings: bytes
    code: str
    model: str | None
    """The model's fingerprint."""
    model_cache: str | None = None

    @classmethod
    def of(cls, settings: Settings, key: KeyRef, model_cache: Path | None = None) -> Self:
        """Raises `UsageError` now for what would fail on a worker."""
        Scanner(settings)
        if settings.strategy == "slm":
            slm.check(settings)
        model = locate(settings.model).fingerprint if settings.uses_model else None
        sealed = seal(load_key(key), settings.model_dump_json())
        return cls(key, sealed, code_version(), model, str(model_cache) if model_cache else None)

    def tools(self) -> "Tools":
        with _making:
            return _tools(self)


class Tools:
    """Made once per process and job. Holds the key, so it cannot be pickled."""

    def __init__(self, job: Job) -> None:
        if job.code != code_version():
            raise RunFailed(
                "A worker has another version of scanveil. Install the same one on all."
            )
        self.job = job
        self.key = load_key(job.key)
        self.settings = Settings.model_validate_json(self.unseal(job.settings))
        # Each is for the latest sealed knowledge.
        latest = lru_cache(maxsize=1)
        self.knowledge = latest(self._knowledge)
        self.replacer = latest(self.new_replacer)
        self.relevance = latest(lambda known: Relevance(self.known(known)))
        self.scanner = latest(lambda known: Scanner(self.settings, KnownNames(self.known(known))))

    def seal(self, value: Any) -> bytes:
        return seal(self.key, value)

    def unseal(self, sealed: bytes) -> Any:
        return unseal(self.key, sealed)

    def digest(self, sealed: bytes | None) -> str:
        return hashlib.sha256(sealed or b"").hexdigest()

    @cached_property
    def model(self) -> Model | None:
        model = locate(self.settings.model) if self.job.model else None
        if model and model.fingerprint != self.job.model:
            raise RunFailed("A worker has another version of the model. Give all the same files.")
        return model

    @cached_property
    def learner(self) -> Learner:
        return Learner(Scanner(self.settings), self.model, self.settings)

    @cached_property
    def pseudonymizer(self) -> Pseudonymizer:
        settings = self.settings
        return Pseudonymizer(
            self.key, slug_length=settings.slug_length, exact_values=settings.exact_values
        )

    def _knowledge(self, sealed: bytes | None) -> Knowledge:
        knowledge: Knowledge = self.unseal(sealed) if sealed else Knowledge([], {})
        return knowledge

    def known(self, sealed: bytes | None) -> Settled:
        return self.knowledge(sealed).names

    def surrogates(self, allotted: Mapping[str, str]) -> Surrogates:
        return Surrogates(self.key, allotted, self.settings.pins)

    def allot(self, wanted: set[Atom], words: Any, earlier: Mapping[str, str]) -> dict[str, str]:
        """Surrogates that are neither a pin nor one of the inputs' hashed `words`."""
        taken = {*words.tolist(), *hashed(map(str.lower, self.settings.pins.values())).tolist()}
        atoms = self.surrogates({}).atoms
        return allot(atoms, wanted, earlier, lambda text: int(hashed([text.lower()])[0]) in taken)

    def new_replacer(self, known: bytes | None, surrogates: Surrogates | None = None) -> Replacer:
        if self.settings.surrogates:
            surrogates = surrogates or self.surrogates(self.knowledge(known).surrogates)
        return Replacer(self.scanner(known), self.pseudonymizer, surrogates, self.settings.pins)


_making = threading.Lock()
_tools = lru_cache(maxsize=2)(Tools)
