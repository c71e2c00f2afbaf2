"""From what discovery collected to the run's known names. All of it travels encrypted."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..detect import slm
from ..detect.brand_hints import with_brands
from ..detect.known import settle
from ..detect.names import Name
from ..detect.ner.judge import names_in
from ..detect.ner.memory import ask
from .discover import Discovery
from .job import Job, Knowledge, Tools

# Fixed, so that batches do not depend on the number of workers.
SHARDS = 16


class Discovered(NamedTuple):
    names: bytes
    segments: list[tuple[int, bytes]]
    """By shard, so that equal segments meet."""


class ModelUse(NamedTuple):
    segments: int
    remembered: int
    devices: frozenset[tuple[str, str]]
    """Each device and precision that gave an answer."""
    slm_devices: frozenset[tuple[str, str]]


def pack(tools: Tools, discovery: Discovery) -> Discovered:
    shards: dict[int, list[str]] = {}
    for segment in discovery.segments:
        shard = int(tools.key.digest(segment.encode())[:4], 16) % SHARDS
        shards.setdefault(shard, []).append(segment)
    segments = [(shard, tools.seal(texts)) for shard, texts in shards.items()]
    return Discovered(tools.seal(discovery.names), segments)


def read_with_model(job: Job, shard: int, batches: Iterable[bytes]) -> tuple[bytes, ModelUse]:
    """The sealed names that the model finds in one shard's segments."""
    tools = job.tools()
    settings = tools.settings
    assert tools.model
    segments = sorted({segment for batch in batches for segment in tools.unseal(batch)})
    chunks = [text.removeprefix(slm.MARK) for text in segments if text.startswith(slm.MARK)]
    segments = [text for text in segments if not text.startswith(slm.MARK)]
    file = Path(job.model_cache, f"model-{shard:02}") if job.model_cache else None
    answers, remembered = ask(segments, tools.model, settings.device, tools.key, file)
    names = {
        name
        for segment, answer in zip(segments, answers, strict=True)
        for name in names_in(segment, answer.entities, settings.score_threshold, settings.languages)
    }
    if chunks:
        names.update(slm.names_in(chunks, settings))
    devices = frozenset((answer.device, answer.precision) for answer in answers)
    slm_devices = frozenset([slm.device(settings)] if chunks else [])
    return tools.seal(names), ModelUse(len(segments), remembered, devices, slm_devices)


def settle_names(job: Job, batches: Iterable[bytes]) -> bytes:
    tools = job.tools()
    names: set[Name] = set()
    for batch in batches:
        names |= tools.unseal(batch)
    settings = tools.settings
    if settings.brand or settings.customer_only:
        names = with_brands(names, settings.brand, infer=settings.customer_only)
    return tools.seal(Knowledge(settle(names, settings.languages), {}))


def learn_here(job: Job, discovery: Discovery) -> set[Name]:
    """A discovery's names and the model's, without a runner."""
    tools = job.tools()
    read = (
        read_with_model(job, shard, [texts]) for shard, texts in pack(tools, discovery).segments
    )
    return discovery.names.union(*(tools.unseal(names) for names, _ in read))
