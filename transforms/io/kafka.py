"""A Kafka topic as an input. Each range of offsets is read like a file of JSON Lines."""

import logging
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from hashlib import sha256
from typing import NamedTuple

from ...schemas.errors import RunFailed
from ..formats.base import Stream
from .kafka_client import WAIT_SECONDS, Client, Topic, consumer
from .messages import Message, as_line

# Ranges start at multiples of this, so that a full one is the same in every refresh.
RANGE_OFFSETS = 20_000


class TopicRange(NamedTuple):
    topic: Topic
    partition: int
    start: int
    end: int
    content: str = ""
    """Tells it from a range of the same offsets in a recreated or compacted topic."""

    @property
    def name(self) -> str:
        return f"{self.topic.name}/{self.partition}"

    def open(self) -> Stream:
        """The file has no name, so even a crash leaves nothing of it."""
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with closing(Reader(self.topic)) as reader:
                spool.writelines(as_line(message.value or b"") for message in reader.read(self))
            spool.seek(0)
        except OSError as error:
            raise RunFailed(f"Cannot hold messages in TMPDIR: {error.strerror}.") from None
        return spool


class Reader:
    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self._client = consumer(topic)

    def close(self) -> None:
        self._client.close()

    def _at(self, partition: int, offset: int = -1) -> object:
        return self._client.kafka.TopicPartition(self.topic.name, partition, offset)

    def offsets(self) -> dict[int, range]:
        """Those that each partition holds now."""
        return {partition: self.held(partition) for partition in self._client.partitions()}

    def held(self, partition: int) -> range:
        with self._client.errors():
            handle = self._client.handle
            return range(*handle.get_watermark_offsets(self._at(partition), WAIT_SECONDS))

    def first_after(self, partition: int, milliseconds: int) -> int | None:
        with self._client.errors():
            asked = [self._at(partition, milliseconds + 1)]
            (found,) = self._client.handle.offsets_for_times(asked, WAIT_SECONDS)
        return found.offset if found.offset >= 0 else None

    def read(self, part: TopicRange) -> Iterator[Message]:
        """Without the messages that retention or compaction has taken meanwhile."""
        client, deadline = self._client, time.monotonic() + WAIT_SECONDS
        client.handle.assign([self._at(part.partition, part.start)])
        try:
            while time.monotonic() < deadline:
                if (message := client.handle.poll(1)) is None:
                    continue
                if (error := message.error()) and error.name() != "_PARTITION_EOF":
                    raise client.failure(error.name())
                if (offset := message.offset()) >= part.end:
                    return
                if not error and offset >= part.start:
                    headers, (_, sent) = message.headers() or (), message.timestamp()
                    yield Message(offset, message.value(), message.key(), headers, max(sent, 0))
                    if offset == part.end - 1:
                        return
                    deadline = time.monotonic() + WAIT_SECONDS
            raise client.failure("_TIMED_OUT")
        finally:
            with suppress(RuntimeError):  # It may be closed already.
                client.handle.unassign()

    def commit(self, ends: dict[int, int]) -> None:
        """Only tells those who watch the lag how far a job has come."""
        try:
            with self._client.errors():
                positions = [self._at(*end) for end in ends.items()]
                self._client.handle.commit(offsets=positions, asynchronous=False)
        except RunFailed as error:
            logging.getLogger("scanveil").warning("Warning: offsets were not committed. %s", error)


class About(NamedTuple):
    id: str
    compacted: bool


def about(topic: Topic) -> About:
    admin = Client(topic, "Admin")
    admin.partitions()
    kafka = admin.kafka
    with admin.errors():
        asked = admin.handle.describe_topics(kafka.TopicCollection([topic.name]))
        identity = str(asked[topic.name].result().topic_id)
    (settings,) = admin.handle.describe_configs(
        [kafka.admin.ConfigResource("topic", topic.name)]
    ).values()
    # A login that may not read the settings has to assume compaction.
    with suppress(kafka.KafkaException):
        return About(identity, "compact" in settings.result()["cleanup.policy"].value)
    return About(identity, True)


def topic_ranges(topic: Topic) -> Iterator[TopicRange]:
    """All that a topic holds now. A compacted one is read, to see which messages are left."""
    identity, compacted = about(topic)
    with closing(Reader(topic)) as reader:
        for partition, held in reader.offsets().items():
            first = held.start - held.start % RANGE_OFFSETS
            for start in range(first, held.stop, RANGE_OFFSETS) if held else ():
                bounds = max(start, held.start), min(start + RANGE_OFFSETS, held.stop)
                part = TopicRange(topic, partition, *bounds)
                left = [message.offset for message in reader.read(part)] if compacted else None
                if left != []:
                    yield part._replace(content=sha256(f"{identity}{left}".encode()).hexdigest())


def commit(ranges: Iterable[TopicRange]) -> None:
    ends: dict[Topic, dict[int, int]] = {}
    for part in sorted(ranges):
        ends.setdefault(part.topic, {})[part.partition] = part.end
    for topic, own in ends.items():
        with closing(Reader(topic)) as reader:
            reader.commit(own)
