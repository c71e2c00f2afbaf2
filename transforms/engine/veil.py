"""The plain Python API: no Beam, and no files but the vault."""

import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ...schemas.errors import UnreadableInput, UsageError
from ...schemas.policies import unmatched_rules
from ...schemas.policy import Policy
from ...schemas.records import MappingRow, Reject
from ...schemas.settings import Settings
from ...schemas.spans import apply_edits
from ..beam.calls import Caller
from ..detect.names import Name
from ..detect.relevance import hashed
from ..pseudonyms.keys import KeyRef, load_key
from ..vault.audit import audit
from ..vault.decisions import uncertain, with_decisions
from ..vault.mapping import refuse_collisions, to_table
from ..vault.state import State, state_folder
from .base import Pass
from .discover import Discovery
from .job import Job, Knowledge
from .learning import learn_here, settle_names
from .records import edit_records, first_policy, recognized
from .reveal import Revealing
from .rewrite import Rewriting
from .survey import Survey

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_call = Caller()


class Veil:
    """Pseudonymizes values in this process, with the tokens that `scanveil run` gives.

    A name that one call finds is replaced in all later calls too. Inputs are never changed. What
    cannot be scanned raises `RunFailed`, and nothing of that call is returned.

    The key and the state folder are found as the command line finds them. With `in_memory`, nothing
    is stored, and so nothing can be revealed.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        key: KeyRef | None = None,
        state: str | Path | None = None,
        in_memory: bool = False,
    ) -> None:
        _expect(settings, Settings | None, "a Settings")
        _expect(key, KeyRef | None, "a KeyRef, from KeyRef.find")
        key, settings = key or KeyRef.find(create=True), settings or Settings()
        self._state = None
        if not in_memory:
            self._state = State(state_folder(Path(state) if state else None), load_key(key))
            self._state.create()
            settings = with_decisions(settings, self._state)
        self._job = Job.of(settings, key)
        self._tools = self._job.tools()
        self._policy = first_policy(settings)
        self._names: set[Name] = set()
        self._known = settle_names(self._job, [])
        self._allotted: dict[str, str] = {}
        self._lock = threading.Lock()

    def text(self, text: str) -> str:
        """A string with its identifiers replaced."""
        _expect(text, str, "a string")
        if not self._policy.detects:
            raise UsageError("This policy only forces fields, so a text would stay in clear.")
        return self._veiled(lambda editor: apply_edits(text, editor.edit(editor.field(()), text)))

    def record(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of a dict, which may be nested, with its identifiers replaced."""
        return self.records([record])[0]

    def records(self, records: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """As `record`, but a name that is found in the last is replaced in the first too."""
        given = list(records)

        def edit(editor: Pass) -> list[dict[str, Any]]:
            results = []
            for at, result in enumerate(edit_records(given, self._tools.settings, editor)):
                if isinstance(result, Reject):
                    raise UnreadableInput(result.cause, f"record {at}")
                results.append(result)
            return results

        return self._veiled(edit)

    def frame(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """A copy of a pandas DataFrame with the identifiers in its cells and labels replaced."""
        import pandas as pd

        from ..formats.frames import edit_frame, paths_of_frame

        _expect(frame, pd.DataFrame, "a DataFrame")
        policy = self._tools.settings.policy
        chosen = policy if isinstance(policy, Policy) else recognized(paths_of_frame(frame))

        def edit(editor: Pass) -> "pd.DataFrame":
            with editor.under(chosen):
                edited = edit_frame(frame, editor)
                matched.update(editor.fields.matched_rules)
            return edited

        matched: set[int] = set()
        result = self._veiled(edit)
        for pattern in unmatched_rules(chosen, matched):
            warnings.warn(f"The rule for `{pattern}` matched no field.", stacklevel=2)
        return result

    def reveal(self, text: str, *, reason: str = "") -> str:
        """A text with the originals back. Unknown tokens stay. The audit log records the call."""
        _expect(text, str, "a string")
        if self._state is None:
            raise UsageError("With in_memory nothing is stored, so nothing can be revealed.")
        with self._state.vault() as vault:
            revealing = Revealing(vault)
            original = revealing.reveal(text)
        audit(self._state, "reveal", reason, revealing.restored, unknown=len(revealing.unknown))
        return original

    def _veiled(self, edit: Callable[[Pass], T]) -> T:
        allotting = self._tools.settings.surrogates
        with self._lock, self._state.in_use(allotting=allotting) if self._state else nullcontext():
            result: T = _call(self._both_passes, edit)
        return result

    def _both_passes(self, edit: Callable[[Pass], T]) -> T:
        tools = self._tools
        if tools.settings.detects:
            discovery = Discovery(self._policy, tools.learner)
            edit(discovery)
            self._learn(learn_here(self._job, discovery))
        known = self._with_surrogates(edit) if tools.settings.surrogates else self._known
        rewriting = Rewriting(self._policy, tools.replacer(known))
        result = edit(rewriting)
        self._store(rewriting.rows)
        return result

    def _learn(self, names: set[Name]) -> None:
        if not names <= self._names:
            self._names |= names
            self._known = settle_names(self._job, [self._tools.seal(self._names)])

    def _with_surrogates(self, edit: Callable[[Pass], object]) -> bytes:
        tools = self._tools
        surrogates = tools.surrogates({})
        survey = Survey(self._policy, tools.new_replacer(self._known, surrogates))
        edit(survey)
        if self._state:
            with self._state.vault() as vault:
                self._allotted |= vault.atoms()
        allotted = tools.allot(surrogates.atoms.used, hashed(survey.words), self._allotted)
        if self._state:
            with self._state.vault() as vault:
                vault.add_atoms(allotted)
        self._allotted |= allotted
        return tools.seal(Knowledge(tools.known(self._known), allotted))

    def _store(self, rows: set[MappingRow]) -> None:
        ordered = sorted(rows, key=lambda row: (row.hash, row.token, row.original))
        refuse_collisions(to_table([row for row in ordered if row.slug]))
        if self._state and rows:
            with self._state.vault() as vault:
                vault.merge([to_table(ordered)])
                with vault.review() as review:
                    review.put(uncertain(self._tools.known(self._known)))


def _expect(value: object, kind: Any, what: str) -> None:
    if not isinstance(value, kind):
        raise UsageError(f"Expected {what}, not a {type(value).__name__}.")
