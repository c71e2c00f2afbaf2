"""Sends prose to the models, and remembers their answers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...schemas.cache import Cache
from ...schemas.settings import Settings
from ..detect import slm
from ..detect.names import Name
from ..detect.ner.judge import names_in
from ..detect.ner.models import Model
from ..detect.ner.segments import EDGE, parts_of
from ..detect.ner.tagger import Entity, shared_tagger
from ..pseudonyms.keys import Key

FEWEST_SHARDS = 16
_SEGMENTS_PER_CALL = 16_384

Device = tuple[str, str]
"""Where a model ran, and in what precision."""


class Answer(NamedTuple):
    entities: list[Entity]
    device: Device


Answers = Cache[str, Answer]
"""Offsets and labels under keyed digests, so it holds nothing of the text."""


class ModelUse(NamedTuple):
    segments: int
    remembered: int
    devices: frozenset[Device]
    slm_devices: frozenset[Device]


def new_answers() -> Answers:
    return Cache(32 << 20)


def in_shards(
    segments: Iterable[str], key: Key, count: int = FEWEST_SHARDS
) -> dict[int, list[str]]:
    """Equal segments meet in one shard, so the model reads each once."""
    shards: dict[int, list[str]] = {}
    for segment in segments:
        shards.setdefault(int(key.digest(segment.encode())[:4], 16) % count, []).append(segment)
    return shards


def read_shard(
    texts: Iterable[str], model: Model, settings: Settings, key: Key, cache: Answers
) -> tuple[set[Name], ModelUse]:
    ordered = sorted(set(texts))
    chunks = [text.removeprefix(slm.MARK) for text in ordered if text.startswith(slm.MARK)]
    segments = [text for text in ordered if not text.startswith(slm.MARK)]
    parts = sorted({part for segment in segments for _, part in parts_of(segment)})
    answers, remembered = _ask(parts, model, settings.device, key, cache)
    found = {part: answer.entities for part, answer in zip(parts, answers, strict=True)}
    names: set[Name] = set()
    for segment in segments:
        entities = (
            entity._replace(start=at + entity.start, end=at + entity.end)
            for at, part in parts_of(segment)
            for entity in found[part]
        )
        sentence = segment.replace(EDGE, "")
        names.update(names_in(sentence, entities, settings.score_threshold, settings.languages))
    if chunks:
        names.update(slm.names_in(chunks, settings))
    devices = frozenset(answer.device for answer in answers)
    slm_devices = frozenset([slm.device(settings)] if chunks else [])
    return names, ModelUse(len(parts), remembered, devices, slm_devices)


def _ask(
    segments: Sequence[str], model: Model, device: str, key: Key, cache: Answers
) -> tuple[list[Answer], int]:
    """The weights take seconds to load, so they wait for a segment that the cache lacks."""
    digests = [key.digest(f"{model.fingerprint} {device} {s}".encode())[:32] for s in segments]
    answers = {digest: known for digest in digests if (known := cache.get(digest))}
    remembered = len(answers)
    new = [pair for pair in zip(digests, segments, strict=True) if pair[0] not in answers]
    for at in range(0, len(new), _SEGMENTS_PER_CALL):
        tagger = shared_tagger(model, device)
        batch = dict(new[at : at + _SEGMENTS_PER_CALL])
        for digest, entities in zip(batch, tagger.tag(list(batch.values())), strict=True):
            answer = Answer(entities, (tagger.device, tagger.precision))
            answers[digest] = cache.put(digest, answer, 100 * len(entities))
    return [answers[digest] for digest in digests], remembered
