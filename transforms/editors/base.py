"""What all passes share: the policy's decisions, the counts, and files inside files."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ...schemas.paths import FieldPath
from ...schemas.policy import Policy
from ...schemas.records import Reject, Tally
from ...schemas.spans import Edit
from ..formats.base import Field
from .fields import Fields, Handling, PolicyField
from .finder import BARE_NAME, NAME, NAMESPACE

_MOST_REJECTS = 1000


class Pass(ABC):
    """An `Editor` that leaves only `treat` to its subclasses."""

    def __init__(self, policy: Policy) -> None:
        self.fields = Fields(policy)
        self._others: dict[str, Fields] = {}
        self.tally = Tally(policies={policy.name})
        self.rejects: list[Reject] = []

    @abstractmethod
    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        """The replacements for a text that stands `count` times at a path."""

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
    ) -> PolicyField:
        return self.fields.get(path, context, markup=markup, number=number)

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        assert isinstance(field, PolicyField)
        if field.kept or field.dropped or not text:
            return ()
        return self.treat(field.handling, text, count, field.path)

    def edit_name(self, text: str, *, brackets: bool = True) -> Sequence[Edit]:
        # Names are counted once per block that holds them, which would say nothing.
        return self._treat_name(NAME if brackets else BARE_NAME, text)

    def edit_namespace(self, uri: str) -> Sequence[Edit]:
        return self._treat_name(NAMESPACE, uri)

    def _treat_name(self, handling: Handling, text: str) -> Sequence[Edit]:
        return self.treat(handling, text, 0, ("#name",)) if self.fields.policy.detects else ()

    def count_records(self, count: int) -> None:
        self.tally.records += count

    def reject(self, place: str, cause: str) -> None:
        self.tally.rejected += 1
        if len(self.rejects) < _MOST_REJECTS:
            self.rejects.append(Reject("", place, cause))

    @contextmanager
    def under(self, policy: Policy) -> Iterator[None]:
        """Goes on under another policy for a while."""
        outer = self.fields
        if policy is not outer.policy:
            self.fields = self._others.get(policy.name) or Fields(policy)
            self._others[policy.name] = self.fields
            self.tally.policies.add(policy.name)
        try:
            yield
        finally:
            outer.kept |= self.fields.kept
            self.fields = outer
