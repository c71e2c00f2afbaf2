"""From the command line's options to a runner."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from ...runners.local import Runner, available_cores, local_runner
from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...transforms.detect.ner.device import choose_device, may_have_gpu
from ...transforms.engine import files
from ...transforms.io.sources import Source
from ..common.execution import StartRunner

# Below this, starting processes costs more than they save.
_SMALL_JOB_BYTES = 1 << 18
_PAGED = (".pdf", ".tif", ".tiff")
# Each worker has its own caches, and on the CPU its own copy of the model.
_MOST_DEFAULT_WORKERS = 8
_OF_THIS_PROCESS = ("/proc/", "/dev/fd/", "/dev/stdin")


def local(settings: Settings, workers: int | None, streaming: bool = False) -> StartRunner:
    if settings.uses_model and settings.device == "cuda":
        choose_device("cuda")

    def start(sources: Sequence[Source]) -> AbstractContextManager[Runner]:
        paged = any(source.name.lower().endswith(_PAGED) for source in sources)
        small = sum(source.size for source in sources) < _SMALL_JOB_BYTES and not (
            paged or streaming
        )
        # A language model takes gigabytes, in each worker.
        large_model = settings.strategy == "slm" and settings.slm_server is None
        usual = 1 if small or large_model else min(available_cores(), _MOST_DEFAULT_WORKERS)
        on_gpu = settings.uses_model and settings.device != "cpu" and may_have_gpu()
        return local_runner(workers or usual, preload=[files.__name__], one_model=on_gpu)

    return start


def flink(
    settings: Settings, workers: int | None, beam_options: Sequence[str], streaming: bool
) -> StartRunner:
    from ...runners.flink import flink_runner

    model = Path(settings.model)
    if settings.uses_model and model.is_dir() and not model.is_absolute():
        raise UsageError(f"Workers run in other folders. Give the model as {model.absolute()}.")
    flink_runner(beam_options, workers, streaming=streaming)

    def start(sources: Sequence[Source]) -> AbstractContextManager[Runner]:
        if any(source.path.startswith(_OF_THIS_PROCESS) for source in sources):
            raise UsageError(
                "Flink's workers cannot read standard input, or a file that only this process "
                "has open. Save it on the shared file system, and give that path."
            )
        # Checked afresh, as the free slots may have changed since the command began.
        return nullcontext(flink_runner(beam_options, workers, streaming=streaming))

    return start


def runner_kind(name: str) -> str:
    """Beam's own names for the two runners are taken too."""
    if (kind := name.lower().removesuffix("runner")) not in ("direct", "flink"):
        raise UsageError("--runner takes direct (DirectRunner) or flink (FlinkRunner).")
    return kind


def choose(
    runner: str,
    settings: Settings,
    workers: int | None,
    beam_options: Sequence[str],
    *,
    streaming: bool = False,
) -> StartRunner:
    if runner_kind(runner) == "flink":
        return flink(settings, workers, beam_options, streaming)
    if beam_options:
        name = beam_options[0].partition("=")[0]
        hint = " Beam's options need --runner flink." if "_" in name else ""
        raise UsageError(f"No such option: {name}.{hint}")
    return local(settings, workers, streaming)
