"""The step that a refresh adds to a run: verify a file's output, and make its rows."""

from functools import lru_cache

from ...schemas.errors import RunFailed, UnreadableInput
from ..engine.engine import Engine
from ..engine.files import OutputFile
from ..engine.sinks import records_of
from ..engine.verifier import Verifier
from ..io.sources import Source
from ..io.storage import Location
from ..io.workspace import LEARNED, Workspace
from ..vault.mapping import files_of
from .rows import write_rows


def verified_rows(
    engine: Engine, file: OutputFile, space: Workspace, mapping: Location
) -> OutputFile:
    """The file with its rows as its output. `mapping` is the run's table."""
    outcome = file.open()
    if outcome.output is None:
        return file
    stem = space.name("rows", outcome.stems, outcome.name)
    rows, outcome = space / f"{stem}.arrow", outcome._replace(stems=[*outcome.stems, stem])
    if not rows.exists():
        assert outcome.output
        verifier = _verifier(
            engine,
            space,
            mapping,
            tuple(part.version() for part in (space / LEARNED, files_of(mapping)[0])),
        )
        written = Source(outcome.output.path, outcome.name, *outcome.output.version())
        for problem in verifier.check_file(written):
            if problem.certain:
                raise RunFailed(f"Verification failed, so nothing was published: {problem.text}.")
        source, topic = outcome.source, outcome.source.topic
        try:
            with rows.writing(durable=True) as out:
                write_rows(
                    records_of(outcome),
                    out,
                    key=engine.key,
                    origin=topic.name if topic else source.name,
                    first=topic.start if topic else 0,
                    types=engine.settings.known_types(),
                    by_line=topic is None,
                )
        except UnreadableInput as error:
            return OutputFile(file.key, outcome.rejected(error))
    return OutputFile(file.key, outcome._replace(output=rows))


@lru_cache(maxsize=1)
def _verifier(engine: Engine, space: Workspace, mapping: Location, _: object) -> Verifier:
    known = space.load(LEARNED).whole()
    return Verifier(engine, known.names, known.notes, mapping)
