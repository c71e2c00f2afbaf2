"""A Kafka topic as an input. Each range of offsets is read like a file of JSON Lines."""

import json
import logging
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ...schemas.errors import RunFailed, UsageError
from ..formats.base import Stream
from ..formats.charset import decode, readable

SCHEME = "kafka://"

# Ranges start at multiples of this, so that a full one is the same in every refresh.
RANGE_OFFSETS = 20_000
_WAIT_SECONDS = 30

Options = tuple[tuple[str, str], ...]


class TopicRange(NamedTuple):
    brokers: str
    name: str
    partition: int
    start: int
    end: int
    options: Options
    """For the client. They may hold a password, and travel sealed like all of a source."""

    def __repr__(self) -> str:
        """What its messages depend on, which names the results of work on them."""
        return repr(tuple(self[:-1]))

    def open(self) -> Stream:
        """The file has no name, so even a crash leaves nothing of it."""
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            spool.writelines(map(_as_line, self._values()))
            spool.seek(0)
        except OSError as error:
            raise RunFailed(f"Cannot hold messages in TMPDIR: {error.strerror}.") from None
        return spool

    def _values(self) -> Iterator[bytes]:
        kafka = _library()
        with closing(_consumer(self.brokers, self.options)) as consumer:
            consumer.assign([kafka.TopicPartition(self.name, self.partition, self.start)])
            deadline = time.monotonic() + _WAIT_SECONDS
            while time.monotonic() < deadline:
                if (message := consumer.poll(1)) is None:
                    continue
                error = message.error()
                if error and error.code() != kafka.KafkaError._PARTITION_EOF:
                    raise _failure(self.name, error.name())
                if message.offset() >= self.end:
                    return
                if not error:
                    deadline = time.monotonic() + _WAIT_SECONDS
                    yield message.value() or b""
                    if message.offset() == self.end - 1:
                        return
        raise _failure(self.name, "timed out")


def _as_line(value: bytes) -> bytes:
    """One line for each message, so that rows can be numbered by offset."""
    if b"\x00" in value:
        return b"binary\n"  # Not JSON, so it is rejected and counted.
    try:
        if isinstance(json.loads(decode(value), parse_int=str), dict):
            return value.replace(b"\n", b" ").replace(b"\r", b" ") + b"\n"
    except (ValueError, RecursionError):
        pass
    return json.dumps({"text": readable(decode(value))}).encode() + b"\n"


def topic_ranges(address: str, options: Options) -> list[TopicRange]:
    """All that a topic holds now. `address` is `kafka://BROKER[,BROKER...]/TOPIC`."""
    parts, kafka = urlsplit(address), _library()
    brokers, name = parts.netloc, parts.path.strip("/")
    if not brokers or not name or "@" in brokers:
        raise UsageError("A topic is written kafka://HOST:PORT/TOPIC, with logins under `kafka`.")
    ranges = []
    try:
        with closing(_consumer(brokers, options)) as consumer:
            topic = consumer.list_topics(name, _WAIT_SECONDS).topics[name]
            if topic.error:
                raise _failure(name, topic.error.name())
            for partition in sorted(topic.partitions):
                low, high = consumer.get_watermark_offsets(
                    kafka.TopicPartition(name, partition), _WAIT_SECONDS
                )
                for start in (
                    range(low - low % RANGE_OFFSETS, high, RANGE_OFFSETS) if high > low else ()
                ):
                    bounds = max(start, low), min(start + RANGE_OFFSETS, high)
                    ranges.append(TopicRange(brokers, name, partition, *bounds, options))
    except kafka.KafkaException as error:
        raise _failure(name, error.args[0].name()) from None
    return ranges


def commit(ranges: Iterable[TopicRange]) -> None:
    """Tells the brokers how far a published snapshot reaches, for those who watch the lag."""
    kafka = _library()
    for last in {(r.brokers, r.name, r.partition): r for r in sorted(ranges)}.values():
        try:
            with closing(_consumer(last.brokers, last.options)) as consumer:
                position = kafka.TopicPartition(last.name, last.partition, last.end)
                consumer.commit(offsets=[position], asynchronous=False)
        except kafka.KafkaException as error:
            logging.getLogger("scanveil").warning(
                "Warning: the snapshot is published, but its offsets were not committed (%s).",
                error.args[0].name(),
            )


def _failure(topic: str, cause: str) -> RunFailed:
    return RunFailed(
        f"Cannot read the Kafka topic {topic} ({cause}). Check the brokers and the `kafka` "
        f"settings."
    )


def _consumer(brokers: str, options: Options) -> Any:
    fixed = {
        "bootstrap.servers": brokers,
        "enable.auto.commit": False,
        "enable.partition.eof": True,
        "auto.offset.reset": "error",
    }
    return _library().Consumer({"group.id": "scanveil", "log_level": 0, **dict(options), **fixed})


def _library() -> Any:
    try:
        import confluent_kafka
    except ImportError:
        raise UsageError("A Kafka topic needs scanveil's `kafka` extra. Install it.") from None
    return confluent_kafka
