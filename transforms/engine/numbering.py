"""Under the preset `training`, a run numbers the pseudonyms within each file."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.images import ImageDecision
from ...schemas.paths import FieldPath
from ...schemas.policies import template
from ...schemas.settings import Settings
from ...schemas.spans import Edit
from ..formats.base import Stream
from ..io.storage import Location
from ..pseudonyms.numbering import SHORT, Numbering, token_pattern
from .engine import Engine
from .fields import Handling
from .files import OutputFile
from .passes.base import Pass


class _Swapping(Pass):
    """Goes through an output's format. Names and encoded content keep their tokens."""

    def __init__(
        self, settings: Settings, pattern: re.Pattern[str], swap: Callable[[re.Match[str]], str]
    ) -> None:
        as_read = ("encoding", "delimiter", "header_row") * (settings.format == "same")
        own = {name: getattr(settings, name) for name in as_read}
        super().__init__(
            Settings(policy=template("generic"), strategy="regex", keep_names=True, **own)
        )
        self._pattern, self._swap = pattern, swap

    def image_decision(self, sha256: str) -> ImageDecision:
        return ImageDecision(keep=True)

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        found = self._pattern.finditer(text) if handling.brackets else ()
        return [Edit(*each.span(), self._swap(each)) for each in found if each[0][0] == "["]

    def write_to(self, out: Stream, name: str, stream: Stream) -> None:
        with blamed_on_input():
            out.writelines(self.edit_stream(name, stream))
        if self.rejects:
            raise UnreadableInput(self.rejects[0].cause, self.rejects[0].place)


def number(engine: Engine, file: OutputFile) -> OutputFile:
    outcome, taken = file.open(), set[str]()
    if not outcome.output:
        return file
    target = outcome.output.parent / f"{outcome.stems[-1]}.numbered"
    tokens = token_pattern(engine.settings.known_types())

    def note(short: re.Match[str]) -> str:
        taken.add(short[0])
        return short[0]

    try:
        with outcome.output.open() as stream, target.writing() as out:
            _Swapping(engine.settings, SHORT, note).write_to(out, outcome.name, stream)
            stream.seek(out.truncate(out.seek(0)))
            numbering = Numbering(tokens, taken)
            _Swapping(engine.settings, tokens, numbering.of).write_to(out, outcome.name, stream)
    except UnreadableInput as error:
        return OutputFile(file.key, outcome.rejected(error))
    return OutputFile(file.key, outcome._replace(output=target, links=numbering.links))


@contextmanager
def with_tokens(file: Location, settings: Settings, links: Mapping[str, str]) -> Iterator[Stream]:
    """A numbered file as it was before."""
    with file.open() as stream, tempfile.TemporaryFile() as out:
        swapping = _Swapping(settings, SHORT, lambda short: links.get(short[0], short[0]))
        swapping.write_to(out, file.name, stream)
        out.seek(0)
        yield out
