"""A language model as one more detector.

It proposes names and never sees what the rules found, so it cannot cancel a finding.
"""

from collections.abc import Iterator, Sequence

from ....schemas.errors import RunFailed, UsageError
from ....schemas.settings import Settings
from ..names import Name
from ..ner.device import choose_device
from . import judge, local
from .kinds import CATEGORIES, KINDS
from .passages import chunks
from .prompts import Backend
from .server import Server

__all__ = ["MARK", "check", "chunks", "device", "names_in"]

MARK = "\x00"
"""Starts a chunk that travels among the NER model's segments."""


def check(settings: Settings) -> None:
    """Raises `UsageError` now for a model or server that the workers could not use."""
    if settings.slm_server is None:
        local.locate(settings.slm_model)
        if settings.device == "cuda":
            choose_device(settings.device)
        return
    try:
        Server(settings.slm_server, settings.slm_model).find("Nothing to report.", KINDS)
    except RunFailed as error:
        raise UsageError(str(error)) from None


def device(settings: Settings) -> tuple[str, str]:
    """Where the model that has just answered runs, and in what precision."""
    if settings.slm_server is not None:
        return "server", "unknown"
    model = local.shared_model(settings.slm_model, settings.device)
    return model.device, model.precision


def names_in(texts: Sequence[str], settings: Settings) -> Iterator[Name]:
    backend: Backend = (
        local.shared_model(settings.slm_model, settings.device)
        if settings.slm_server is None
        else Server(settings.slm_server, settings.slm_model)
    )
    prompts = CATEGORIES if settings.slm_prompts == "per-category" else (KINDS,)
    return judge.names_in(texts, backend, prompts, settings.lang)
