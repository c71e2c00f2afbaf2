"""A Kafka topic as an output."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any

from .kafka_client import WAIT_SECONDS, Client, Topic
from .messages import Message

ID_HEADER = "scanveil-id"

_TOO_LARGE = "MSG_SIZE_TOO_LARGE"


class Writer:
    def __init__(self, topic: Topic) -> None:
        # A broker refuses a whole batch, so a message that is too large has to travel alone.
        self._client = Client(
            topic,
            "Producer",
            enable_idempotence=True,
            message_timeout_ms=WAIT_SECONDS * 2000,
            batch_size=16_384,
        )
        self._partitions = self._client.partitions()

    def write(self, messages: Iterable[Message], origin: str, lane: int) -> list[int]:
        """Returns once the brokers have them, with the offsets of those that were too large.

        One lane's messages go to one partition, and so keep their order.
        """
        client, failed = self._client, dict[int, str]()
        partition = self._partitions[lane % len(self._partitions)]

        def note(offset: int, error: Any, _: object) -> None:
            if error:
                failed[offset] = error.name()

        for offset, value, key, headers, milliseconds in messages:
            own = [*headers, (ID_HEADER, f"{origin}/{offset}".encode())]
            send = partial(client.handle.produce, client.topic.name, value, key, partition)
            while True:
                try:
                    send(on_delivery=partial(note, offset), timestamp=milliseconds, headers=own)
                except BufferError:
                    client.handle.poll(0.1)
                    continue
                except client.kafka.KafkaException as error:
                    note(offset, error.args[0], None)
                break
        client.handle.flush()
        for code in set(failed.values()) - {_TOO_LARGE}:
            writer.cache_clear()
            raise client.failure(code)
        return sorted(failed)


@lru_cache(maxsize=2)
def writer(topic: Topic) -> Writer:
    return Writer(topic)
