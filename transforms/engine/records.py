"""The two passes over records that are dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.paths import FieldPath
from ...schemas.policies import recognize, template
from ...schemas.policy import Policy
from ...schemas.records import MappingRow, Reject
from ...schemas.settings import Settings
from ..formats.base import Record
from ..formats.values import edit_value, paths_of
from .base import Pass
from .discover import Discovery
from .job import Job
from .learning import Discovered, pack
from .rewrite import Rewriting


def discover(job: Job, records: Sequence[Any]) -> Discovered:
    tools = job.tools()
    discovery = Discovery(first_policy(tools.settings), tools.learner)
    for _ in edit_records(records, tools.settings, discovery):
        pass
    return pack(tools, discovery)


def rewrite(
    job: Job, records: Sequence[Any], known: bytes | None
) -> tuple[list[Record | Reject], set[MappingRow]]:
    tools = job.tools()
    rewriting = Rewriting(first_policy(tools.settings), tools.replacer(known))
    return list(edit_records(records, tools.settings, rewriting)), rewriting.rows


def first_policy(settings: Settings) -> Policy:
    return settings.policy if isinstance(settings.policy, Policy) else template("generic")


def edit_records(
    records: Iterable[Any], settings: Settings, editor: Pass
) -> Iterator[Record | Reject]:
    """Under `auto` each record is recognized alone, since batches differ from run to run."""
    for record in records:
        try:
            with blamed_on_input():
                if not isinstance(record, Mapping):
                    raise UnreadableInput(f"a {type(record).__name__}, not a dict")
                policy = settings.policy
                if not isinstance(policy, Policy):
                    policy = recognized(frozenset(paths_of(record)))
                with editor.under(policy):
                    edited = edit_value(record, editor)
        except UnreadableInput as error:
            yield Reject("record", error.place, error.cause)
        else:
            yield edited


@lru_cache(maxsize=256)
def recognized(paths: frozenset[FieldPath]) -> Policy:
    return recognize(paths)
