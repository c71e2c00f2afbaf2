"""Remembers what the model said of each segment, within a process and between runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....schemas.cache import RecentCache
from ...io.storage import load_sealed, save_sealed
from ...pseudonyms.keys import Key
from .engine import Entity, shared_engine
from .models import Model

_RECENT: RecentCache[tuple[str, str], "Answer"] = RecentCache(32 << 20)
_STORED_PER_FILE = 50_000
_SEGMENTS_PER_CALL = 16_384


class Answer(NamedTuple):
    entities: list[Entity]
    device: str
    precision: str


def ask(
    segments: Sequence[str], model: Model, device: str, key: Key, file: Path | None
) -> tuple[list[Answer], int]:
    """An answer for each segment, and how many of them were remembered.

    The file holds offsets and labels under keyed digests, so nothing of the text. The model is
    not even loaded if it knows all the answers.
    """
    asked = f"{model.fingerprint} {device}"
    stored: dict[str, Answer] = (load_sealed(file, key) if file else None) or {}
    digests = [key.digest(f"{asked} {segment}".encode())[:32] for segment in segments]
    answers = {d: known for d in digests if (known := stored.get(d) or _RECENT.get((asked, d)))}
    remembered = len(answers)
    new = [pair for pair in zip(digests, segments, strict=True) if pair[0] not in answers]
    for at in range(0, len(new), _SEGMENTS_PER_CALL):
        engine = shared_engine(model, device)
        batch = dict(new[at : at + _SEGMENTS_PER_CALL])
        for digest, entities in zip(batch, engine.tag(list(batch.values())), strict=True):
            answer = Answer(entities, engine.device, engine.precision)
            answers[digest] = _RECENT.put((asked, digest), answer, 200 + 100 * len(entities))
    if file and answers.keys() - stored.keys():
        latest = [*(item for item in stored.items() if item[0] not in answers), *answers.items()]
        save_sealed(file, key, dict(latest[-_STORED_PER_FILE:]))
    return [answers[digest] for digest in digests], remembered
