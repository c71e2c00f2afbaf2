"""`scanveil inspect`: what a run would do to the start of one file. It stores nothing."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...schemas.errors import UnreadableInput, UsageError, blamed_on_input
from ...schemas.policy import Policy
from ...schemas.records import Reject
from ...schemas.settings import Settings
from ...transforms.engine.base import Pass, Surroundings
from ...transforms.engine.discover import Discovery
from ...transforms.engine.job import Job
from ...transforms.engine.learning import learn_here, settle_names
from ...transforms.engine.preview import Place, Preview, Seen
from ...transforms.engine.probe import choose_policy
from ...transforms.formats.limits import MIB
from ...transforms.formats.sniff import sniff
from ...transforms.io.sources import Source, find_sources
from ...transforms.pseudonyms.keys import throwaway_key

_SAMPLE_BYTES = 4 * MIB


class Inspection(NamedTuple):
    format: str
    policy: Policy
    """The file's own. Files inside it may have others."""
    policies: dict[str, Policy]
    fields: dict[Place, Seen]
    records: int
    whole: bool
    rejects: list[Reject]


def inspect(path: Path, settings: Settings, *, whole: bool = False) -> Inspection:
    if not path.is_file():
        raise UsageError(f"{path} is not a file. `inspect` takes one file.")
    try:
        with throwaway_key() as key, blamed_on_input():
            return _inspect(find_sources([str(path)])[0], Job.of(settings, key), whole)
    except UnreadableInput as error:
        raise UnreadableInput(error.cause, f"{path}, {error.place}".rstrip(", ")) from None


def _inspect(source: Source, job: Job, whole: bool) -> Inspection:
    tools, read = job.tools(), dict[bytes, Any]()

    def remember(data: bytes, work: Callable[[], Any]) -> Any:
        return read[data] if data in read else read.setdefault(data, work())

    with source.open() as stream:
        file_format = sniff(stream, source.name, tools.settings)
        stream.seek(0)
        policy = choose_policy(tools.settings, file_format, stream)
        stream.seek(0)
        splitting = file_format.split(stream, _SAMPLE_BYTES, drops=policy.drops)
        pieces = list(splitting if whole else islice(splitting, 2))
        sample = pieces if whole else pieces[:1]

        def go_through(editor: Pass) -> None:
            editor.surroundings = Surroundings(tools.settings, remember)
            editor.edit_file_name(source.name)
            for piece in sample:
                stream.seek(piece.start)
                deque(file_format.edit(stream, piece, editor), maxlen=0)

        discovery = Discovery(policy, tools.learner)
        go_through(discovery)
        known = settle_names(job, [tools.seal(learn_here(job, discovery))])
        preview = Preview(policy, tools.scanner(known))
        go_through(preview)
    inner = {place.path[:n] for place in preview.seen for n in range(len(place.path))}
    return Inspection(
        file_format.name,
        policy,
        preview.policies,
        {p: seen for p, seen in preview.seen.items() if seen.values or p.path not in inner},
        preview.tally.records,
        sample == pieces,
        preview.rejects,
    )
