"""`scanveil doctor`: checks what jobs need, and says how to mend it. It downloads nothing."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ..runners.flink import check_beam, flink_runner
from ..runners.flink_jar import JAR_VARIABLE, RunnerJar
from ..schemas.errors import ScanveilError, describe
from ..schemas.settings import Settings
from ..transforms.detect.ner.device import OTHER_BUILD, why_no_kernel
from ..transforms.detect.ner.models import locate, on_disk
from ..transforms.detect.ner.tagger import shared_tagger
from ..transforms.formats.page import ocr
from ..transforms.pseudonyms.keys import KeyRef, NoKey, default_key_file, load_key
from ..transforms.vault.state import State

Status = Literal["ok", "note", "failed"]
"""A note is for what only some jobs need, or what a run sets up on its own."""

_Result = tuple[Status, str]


class Finding(NamedTuple):
    subject: str
    status: Status
    text: str


def examine(
    settings: Settings, key_file: Path | None, state: Path, beam_options: Sequence[str]
) -> Iterator[Finding]:
    checks: dict[str, Callable[[], _Result]] = {
        "key": lambda: _key(key_file),
        "vault": lambda: _vault(key_file, state),
        "model": lambda: _model(settings),
        "GPU": lambda: _gpu(settings),
        "Tesseract": lambda: _tesseract(settings),
        "Flink": lambda: _flink(beam_options),
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, *check())
        except Exception as error:
            yield Finding(subject, "failed", describe(error))


def _key(key_file: Path | None) -> _Result:
    try:
        key = KeyRef.find(key_file)
    except NoKey:
        return "note", f"None yet. The first run makes one in {default_key_file()}. Back it up."
    if key.file and Path(key.file).stat().st_mode & 0o077:
        return "failed", f"Other users can read {key.file}. Run `chmod 600 {key.file}`."
    return "ok", f"In {key.file or key.variable}, with the fingerprint {key.fingerprint}."


def _vault(key_file: Path | None, root: Path) -> _Result:
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return "failed", f"Cannot write in {nearest}. Give another folder with --state."
    if not any(root.glob("*/vault.sqlite")):
        return "note", f"None yet. The first run makes one in {root}."
    state = State(root, load_key(KeyRef.find(key_file)))
    with state.vault() as vault, vault.entries() as entries:
        next(iter(entries), None)
        return "ok", f"{state.folder} opens, and holds {len(entries):,} values."


def _model(settings: Settings) -> _Result:
    if not on_disk(settings.model):
        return "failed", (
            f"{settings.model} is not on this machine. Run "
            f"`scanveil fetch {settings.model}`. "
            "Without a network, do that elsewhere with `-o DIR`, bring DIR, "
            "and set SCANVEIL_MODELS to it."
        )
    model = locate(settings.model)
    tagger = shared_tagger(model, "cpu" if settings.device == "cpu" else "auto")
    tagger.tag(["Does this model run?"])
    return (
        "ok",
        f"{settings.model} runs on {tagger.device}. Its fingerprint is {model.fingerprint}.",
    )


def _gpu(settings: Settings) -> _Result:
    import torch

    if torch.cuda.is_available():
        if not (problem := why_no_kernel()):
            return "ok", f"{torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}."
        advice = f"{problem}. {OTHER_BUILD}"
    elif not shutil.which("nvidia-smi"):
        advice = "None, so the model runs on the CPU. An NVIDIA GPU needs its driver installed."
    elif torch.version.cuda is None:
        advice = "There is a driver, but this PyTorch is built without CUDA. Install one with it."
    else:
        advice = (
            f"PyTorch sees none. Check that `nvidia-smi` lists one, that its driver supports CUDA "
            f"{torch.version.cuda}, and CUDA_VISIBLE_DEVICES."
        )
    return "failed" if settings.device == "cuda" else "note", advice


def _tesseract(settings: Settings) -> _Result:
    try:
        missing = ocr.missing_packages(settings.lang)
    except ScanveilError as error:
        return "note", str(error)
    if missing:
        return "note", f"Some languages are missing. Run `apt-get install {' '.join(missing)}`."
    return "ok", f"Installed, with the languages {', '.join(settings.lang)}."


def _flink(beam_options: Sequence[str]) -> _Result:
    if beam_options:
        runner = flink_runner(beam_options)
        slots = runner.values["parallelism"]
        return "ok", f"{runner.cluster.url} fits {runner.jar.path}, and can run {slots} at a time."
    if not os.environ.get(JAR_VARIABLE):
        return "note", (
            f"Only --runner flink needs it. Run `make flink-jar`, set {JAR_VARIABLE}, "
            "and give --flink_master=HOST:8081 here."
        )
    check_beam(jar := RunnerJar.find(None))
    return "ok", f"{jar.path} fits. To check a cluster too, give --flink_master=HOST:8081."
