"""The source of a job on files."""

from pathlib import Path
from typing import Any

import apache_beam as beam

from ...schemas.errors import UsageError
from ..engine.files import InputFile
from ..engine.job import expect
from ..io.sources import Source, find_sources
from ..pseudonyms.keys import KeyRef
from .steps import typed


class Read(beam.PTransform):
    """Files, folders and globs, in any format that scanveil reads, for `Pseudonymize`.

    An element describes one file, encrypted. The content never crosses the runner.
    """

    def __init__(self, *inputs: str | Path | Source, key: KeyRef) -> None:
        super().__init__()
        expect(key, KeyRef, "a KeyRef, from KeyRef.find")
        for given in inputs:
            expect(given, str | Path | Source, "a path or a glob for each argument")
        paths = [str(given) for given in inputs if not isinstance(given, Source)]
        sources = find_sources(paths, clutter=[])
        sources += [given for given in inputs if isinstance(given, Source)]
        if not sources:
            raise UsageError("The inputs hold no files.")
        self._files = [InputFile(key, source) for source in sources]

    def expand(self, begin: Any) -> Any:
        return typed(begin | beam.Create(self._files), InputFile)
