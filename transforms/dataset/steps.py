"""The step that a refresh adds to a run: verify a file's output, and make its rows."""

from collections.abc import Iterator
from functools import lru_cache

from ...schemas.errors import RunFailed, UnreadableInput, blamed_on_input
from ...schemas.records import Reject, Tally
from ..engine.checks import check_file, make_inspector
from ..engine.steps import Outcome
from ..engine.verify import Inspector
from ..formats.base import Record, Stream
from ..io.storage import writing
from ..io.workspace import Workspace
from .rows import write_rows


def verified_rows(
    space: Workspace, sealed_outcome: bytes, known: bytes | None, mapping: str
) -> bytes:
    """The outcome with its rows as its output. `mapping` is a digest of the run's table."""
    tools = space.job.tools()
    outcome: Outcome = tools.unseal(sealed_outcome)
    if outcome.output is None:
        return sealed_outcome
    stem = space.name("rows", outcome.stems, outcome.name)
    rows, output = space.path(f"{stem}.arrow"), space.path(outcome.output)
    outcome = outcome._replace(stems=[*outcome.stems, stem])
    if not rows.exists():

        def opener() -> Stream:
            return output.open("rb")

        for problem in check_file(
            outcome.name, opener, tools.settings, _inspector(space, known, mapping)
        ):
            if problem.certain:
                raise RunFailed(f"Verification failed, so nothing was published: {problem.text}.")

        def records() -> Iterator[Record]:
            assert outcome.format
            with blamed_on_input(), opener() as stream:
                yield from outcome.format.records(stream)

        source, topic = outcome.source, outcome.source.topic
        try:
            with writing(rows, durable=True) as out:
                write_rows(
                    records(),
                    out,
                    key=tools.key,
                    origin=f"{topic.name}/{topic.partition}" if topic else source.name,
                    first=topic.start if topic else 0,
                    types=tools.settings.known_types(),
                    by_line=topic is None,
                )
        except UnreadableInput as error:
            rejects = [Reject("", error.place, error.cause)]
            return tools.seal(
                outcome._replace(output=None, tally=Tally(rejected=1), rejects=rejects)
            )
    return tools.seal(outcome._replace(output=rows.name))


@lru_cache(maxsize=1)
def _inspector(space: Workspace, known: bytes | None, mapping: str) -> Inspector:
    tools = space.job.tools()
    return make_inspector(
        tools.settings, tools.key, tools.known(known), space.path("mapping.parquet")
    )
