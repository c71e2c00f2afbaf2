"""Finds what has arrived in a stream's topics, and makes a round of it and of the new files."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ...transforms.io.kafka import Reader, TopicRange, about
from ...transforms.io.kafka_client import Topic
from ...transforms.io.sources import Source
from ...transforms.stream.rounds import Item
from .folders import FILE, Folders
from .progress import Arrived, Planned, Progress

_FIRST_RANGE, _LONGEST_RANGE = 1000, 50_000
_RANGE_BYTES = 8 << 20


class Topics:
    def __init__(self, topics: Sequence[Topic]) -> None:
        self._readers = {f"{topic.name}/{about(topic).id}": Reader(topic) for topic in topics}
        self._lengths: dict[Topic, int] = {}

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def source(self, lane: str, start: int, end: int) -> Source | None:
        name, _, partition = lane.rpartition("/")
        if not (reader := self._readers.get(name)):
            return None
        part = TopicRange(reader.topic, int(partition), start, end)
        return Source.of_range(part, repr(reader.topic))

    def arrived(self, progress: Progress) -> Arrived:
        """A backlog is cut at one time in all partitions, so that names are learnt in order."""
        ranges: dict[str, tuple[Reader, TopicRange]] = {}
        cuts: dict[str, int] = {}
        for name, reader in self._readers.items():
            for partition, held in reader.offsets().items():
                lane = f"{name}/{partition}"
                # A partition that has become shorter was cut off by the loss of a broker.
                start = min(progress.done.get(lane, (0, held.start))[1], held.stop)
                end = max(start, held.start) + self._lengths.get(reader.topic, _FIRST_RANGE)
                if start < held.stop:
                    part = TopicRange(reader.topic, partition, start, min(end, held.stop))
                    ranges[lane] = reader, part
                    if end < held.stop:
                        after = next(reader.read(part._replace(start=end, end=held.stop)), None)
                        cuts[lane] = after.milliseconds if after else 0
        sources = []
        for lane, (reader, part) in ranges.items():
            end, cut = part.end, min(cuts.values(), default=0)
            if cut and cuts.get(lane) != cut:
                later = reader.first_after(part.partition, cut)
                end = end if later is None else min(end, later)
            if end > part.start and (source := self.source(lane, part.start, end)):
                sources.append((lane, source))
        return Arrived(sources, bool(cuts))

    def finish(self, parts: Sequence[tuple[TopicRange, int]]) -> None:
        """Takes each range with its bytes, and sizes the next ones by them."""
        for reader in self._readers.values():
            if own := [(part, size) for part, size in parts if part.topic == reader.topic]:
                each = max(size // (part.end - part.start) for part, size in own) + 1
                most = min(self._lengths.get(reader.topic, _FIRST_RANGE) * 8, _LONGEST_RANGE)
                self._lengths[reader.topic] = min(_RANGE_BYTES // each + 1, most)
                reader.commit({part.partition: part.end for part, _ in own})


def pending(progress: Progress, topics: Topics, folders: Folders) -> list[Item]:
    """What a crash has left unfinished. A file that has changed since is taken as a new one."""
    files = folders.listed(progress)
    items = []
    for name, lane, start, end in progress.pending:
        file = files.get(lane)
        same = file if file and (file.size, file.modified) == (start, end) else None
        if source := same if lane.startswith(FILE) else topics.source(lane, start, end):
            items.append(Item(name, source, folders.earlier(lane, progress)))
    return items


def plan(progress: Progress, sources: Sequence[tuple[str, Source]], folders: Folders) -> list[Item]:
    now, items, planned = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ"), [], []
    for lane, source in sources:
        progress.count += 1
        part = source.topic
        bounds = (part.start, part.end) if part else (source.size, source.modified)
        items.append(Item(f"{now}-{progress.count:06}", source, folders.earlier(lane, progress)))
        planned.append(Planned(items[-1].name, lane, *bounds))
    progress.plan(planned)
    return items
