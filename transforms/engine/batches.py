"""What the engine works on: anything that can hand its fields to a pass, as often as asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.labels import type_of_label
from ...schemas.misspelt import near_misses, refuse_misspelt
from ...schemas.paths import FieldPath
from ...schemas.policies import recognize, with_fields, with_types
from ...schemas.policy import Policy
from ...schemas.records import Reject
from ...schemas.settings import Settings
from ..formats.base import Format, Piece, events_of
from ..formats.json.format import JsonLines
from ..formats.sniff import sniff
from ..formats.values import edit_value, is_record, paths_of, plain
from ..io.sources import Source
from .passes.base import Pass, choose_policy
from .staging import Staged

if TYPE_CHECKING:
    import pandas as pd

T_co = TypeVar("T_co", covariant=True)

_recognized = lru_cache(maxsize=256)(recognize)


class Batch(Protocol[T_co]):
    def edit(self, editor: Pass) -> T_co: ...


def policy_for(settings: Settings, paths: set[FieldPath] | frozenset[FieldPath]) -> Policy:
    found = settings.fixed_policy or with_types(_recognized(frozenset(paths)), settings.policy)
    return with_fields(found, settings.fields)


class FileName(NamedTuple):
    name: str

    def edit(self, editor: Pass) -> str:
        return editor.edit_file_name(self.name)


class File(NamedTuple):
    """Some pieces of a file, by default all of it. The output goes to the pass's `write`."""

    source: Source
    format: Format
    policy: Policy
    pieces: Sequence[Piece] = (Piece(),)
    staged: Staged | None = None
    """The copy that the pieces are of, if it is not the source itself."""

    @classmethod
    def open(cls, source: Source, settings: Settings) -> "File":
        with blamed_on_input(), source.open() as stream:
            file_format = JsonLines() if source.topic else sniff(stream, source.name, settings)
            return cls(source, file_format, choose_policy(settings, file_format, stream))

    def split(self, size: int, most: int | None = None) -> list[Piece]:
        file_format = self.format.core if self.staged else self.format
        with blamed_on_input(), (self.staged or self.source).open() as stream:
            return list(islice(file_format.split(stream, size, drops=self.policy.drops), most))

    def edit(self, editor: Pass) -> None:
        opened = self.staged or self.source
        with blamed_on_input(), opened.open() as stream, editor.under(self.policy):
            for piece in self.pieces:
                stream.seek(piece.start)
                if self.staged:
                    editor.write(
                        self.format.rewrapped(self.format.core.edit(stream, piece, editor))
                    )
                else:
                    editor.write(self.format.edit(stream, piece, editor))
                read = self.format.core if self.staged else self.format
                editor.take_events(events_of(read, stream, piece))
        editor.tally.near_misses |= _near_misses(editor)[1]


class Named(NamedTuple):
    """A file with its name, which can hold identifiers too."""

    file: File

    def edit(self, editor: Pass) -> None:
        editor.edit_file_name(self.file.source.name)
        self.file.edit(editor)


@dataclass
class Records:
    """Dicts, named tuples, Beam's rows, strings and key-value pairs.

    A record that fails in one pass is dropped from the batch, so no later pass can let it through.
    """

    values: list[Any]
    labels: Sequence[str] = ()
    """What rejects call each record. By default, its index."""
    rejects: dict[int, Reject] = field(default_factory=dict)

    def edit(self, editor: Pass) -> dict[int, Any]:
        """The edited records, by index."""
        edited = {}
        for at, value in enumerate(self.values):
            skipped, withheld = editor.skipped.copy(), len(editor.tally.withheld)
            try:
                with blamed_on_input():
                    if at not in self.rejects:
                        edited[at] = _edit_record(value, editor)
            except UnreadableInput as error:
                # Later passes do not see this record, nor what was left out of it.
                editor.skipped = skipped
                del editor.tally.withheld[withheld:]
                label = self.labels[at] if self.labels else f"record {at}"
                self.rejects[at], self.values[at] = Reject(label, error.place, error.cause), None
        editor.count_records(len(edited))
        refuse_near_misses(editor)
        return edited


def _edit_record(value: Any, editor: Pass) -> Any:
    """Under `auto` each record is recognized alone, since batches differ from run to run."""
    if type(value) is tuple and len(value) == 2:
        key, content = value
        # In `("password", "x")` the key says what the value is.
        labels = isinstance(key, str) and not is_record(content) and type_of_label((key,))
        return _edit_part(key, editor, ()), _edit_part(content, editor, (key,) if labels else ())
    if not (is_record(value) or isinstance(value, str)):
        raise UnreadableInput(f"a {type(value).__name__}, which is no record, string or pair")
    return _edit_part(value, editor, ())


def _edit_part(value: Any, editor: Pass, path: FieldPath) -> Any:
    if isinstance(value, str) and not editor.settings.detects:
        raise UnreadableInput("a string, which has no fields for the policy to force")
    with editor.under(policy_for(editor.settings, paths_of(value))):
        edited = edit_value(value, editor, path)
    editor.take_events(map(plain, filter(is_record, [value])))
    return edited


class Frame(NamedTuple):
    frame: "pd.DataFrame"

    def edit(self, editor: Pass) -> "pd.DataFrame":
        # pandas is slow to import.
        from ..formats.frames import edit_frame, paths_of_frame, rows_of_frame

        with editor.under(policy_for(editor.settings, paths_of_frame(self.frame))):
            edited = edit_frame(self.frame, editor)
        editor.take_events(rows_of_frame(self.frame))
        refuse_near_misses(editor)
        return edited


def _near_misses(editor: Pass) -> tuple[set[int], set[str]]:
    """The user's rules that this pass has matched, and those that it has nearly matched."""
    policy, used = editor.settings.policy, editor.by_policy.values()
    if not (isinstance(policy, Policy) and policy.fields):
        return set(), set()
    matched = {position for fields in used for position in fields.matched_rules}
    return matched, near_misses(policy, matched, {p for fields in used for p in fields.paths()})


def refuse_near_misses(editor: Pass) -> None:
    """A job on files decides this at its end. A stream never ends, so each batch is checked."""
    matched, near = _near_misses(editor)
    if near and isinstance(editor.settings.policy, Policy):
        refuse_misspelt(editor.settings.policy, matched, near)
