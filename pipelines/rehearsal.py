"""A run that publishes nothing, for jobs that need what a real one would learn."""

import tempfile
from collections.abc import Sequence

from ..schemas.settings import Settings
from ..transforms.engine.job import Job
from ..transforms.io.sources import Source
from ..transforms.io.workspace import Workspace
from ..transforms.pseudonyms.keys import throwaway_key
from .execution import Results, execute
from .run import StartRunner


def rehearse(sources: Sequence[Source], settings: Settings, start_runner: StartRunner) -> Results:
    """Under a key of its own. The files that the results name are gone."""
    with (
        throwaway_key() as key,
        tempfile.TemporaryDirectory() as scratch,
        start_runner(sources) as runner,
    ):
        return execute(runner, Workspace(Job.of(settings, key), scratch), sources)
