"""From the command line's options to a runner."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from ...runners.local import Runner, available_cores, local_runner
from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...transforms.detect.ner.engine import choose_device
from ...transforms.files import steps
from ...transforms.files.sources import Source
from ..run import StartRunner

# Below this, starting processes costs more than they save.
_SMALL_JOB_BYTES = 1 << 19
_PAGED = (".pdf", ".tif", ".tiff")
# Each worker holds its own copy of the model.
_MOST_DEFAULT_WORKERS = 8


def local(settings: Settings, workers: int | None) -> StartRunner:
    if settings.uses_model and settings.device == "cuda":
        choose_device("cuda")

    def start(sources: Sequence[Source]) -> AbstractContextManager[Runner]:
        paged = any(source.name.lower().endswith(_PAGED) for source in sources)
        small = sum(source.size for source in sources) < _SMALL_JOB_BYTES and not paged
        usual = 1 if small else min(available_cores(), _MOST_DEFAULT_WORKERS)
        return local_runner(workers or usual, preload=[steps.__name__])

    return start


def choose(
    runner: str, settings: Settings, workers: int | None, beam_options: Sequence[str]
) -> StartRunner:
    if beam_options:
        raise UsageError(f"No such option: {beam_options[0].partition('=')[0]}.")
    return local(settings, workers)
