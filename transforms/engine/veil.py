"""The plain Python API: no Beam, and no files but the vault."""

import threading
import warnings
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ...schemas.errors import RunFailed, UsageError
from ...schemas.policies import unmatched_rules
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.audit import audit
from ..vault.mapping import distinct, refuse_collisions, to_table
from ..vault.state import State, state_folder
from ..vault.vault import Vault
from ..vault.written import Written
from .batches import Batch, Frame, Records
from .engine import Engine, Rewritten
from .executor import Executor
from .job import Job, expect
from .passes.reveal import Revealing

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class Veil:
    """Pseudonymizes values in this process, with the tokens that `scanveil run` gives.

    It starts from the vault's names, and a name that one call finds is replaced in all later calls
    too. Inputs are never changed. What cannot be scanned raises `RunFailed`, and nothing of that
    call is returned.

    The key and the state folder are found as the command line finds them. With `in_memory`, nothing
    is read from a vault or stored in one, and so nothing can be revealed.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        key: KeyRef | None = None,
        state: str | Path | None = None,
        in_memory: bool = False,
    ) -> None:
        expect(key := key or KeyRef.find(create=True), KeyRef, "a KeyRef, from KeyRef.find")
        self._state = None if in_memory else State(state_folder(state), load_key(key))
        if self._state:
            self._state.create()
        job = Job.of(settings or Settings(), key, None if in_memory else state_folder(state))
        self._engine = job.engine()
        if in_memory:
            unnamed = Vault(None, self._engine.key)
            self._engine = self._engine.with_vault(lambda: nullcontext(unnamed))
        self._written = None if in_memory else Written(self._engine.key)
        self._lock = threading.Lock()

    def text(self, text: str) -> str:
        """A string with its identifiers replaced."""
        expect(text, str, "a string")
        if not self._engine.settings.detects:
            raise UsageError("This policy only forces fields, so a text would stay in clear.")
        veiled: str = self._run(Records([text])).output[0]
        return veiled

    def record(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of a dict, which may be nested, with its identifiers replaced."""
        return self.records([record])[0]

    def records(self, records: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """As `record`, but a name that is found in the last is replaced in the first too."""
        return list(self._run(Records(list(records))).output.values())

    def frame(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """A copy of a pandas DataFrame with the identifiers in its cells and labels replaced."""
        import pandas as pd

        expect(frame, pd.DataFrame, "a DataFrame")
        rewritten = self._run(Frame(frame))
        if isinstance(policy := self._engine.settings.policy, Policy):
            for pattern in unmatched_rules(policy, rewritten.tally.matched_rules):
                warnings.warn(f"The rule for `{pattern}` matched no field.", stacklevel=2)
        return rewritten.output

    def reveal(self, text: str, *, reason: str = "") -> str:
        """A text with the originals back. The audit log records the call.

        It warns of what it has to leave: unknown or shortened tokens, and surrogates or stand-ins
        that this `Veil` did not make.
        """
        expect(text, str, "a string")
        if self._state is None:
            raise UsageError("With in_memory nothing is stored, so nothing can be revealed.")
        with self._lock, self._state.vault() as vault:
            revealing = Revealing(vault, self._state.key, self._written)
            original = revealing.reveal(text)
        audit(self._state, "reveal", reason, revealing.restored, unknown=len(revealing.unknown))
        for problem in revealing.problems():
            warnings.warn(problem, stacklevel=2)
        return original

    def _run(self, batch: Batch[T]) -> Rewritten[T]:
        allotting = self._engine.settings.surrogates
        with self._lock, self._state.in_use(allotting=allotting) if self._state else nullcontext():
            return Executor().call(_run, self._engine, batch, self._written)


def _run(engine: Engine, batch: Batch[T], written: Written | None) -> Rewritten[T]:
    rewritten, known = engine.run(batch)
    if isinstance(batch, Records) and batch.rejects:
        raise RunFailed(str(batch.rejects[min(batch.rejects)]))
    if rewritten.rows:
        refuse_collisions(table := distinct(to_table(list(rewritten.rows))))
        engine.store([table], [(known, None)])
        if written:
            written.add(table)
    return rewritten
