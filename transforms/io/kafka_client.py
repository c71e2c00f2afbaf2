"""Kafka's clients, with errors that name the cause and never a setting's value."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ...schemas.errors import RunFailed, UsageError

SCHEME = "kafka://"
WAIT_SECONDS = 30

Options = tuple[tuple[str, str], ...]

_CAUSES = {
    "_AUTHENTICATION": "the brokers refuse the login. Check sasl.username, sasl.password and "
    "sasl.mechanism",
    "_SSL": "the TLS handshake failed. Check security.protocol, ssl.ca.location and the brokers' "
    "names",
    "_RESOLVE": "a broker's name is unknown to this machine",
    "_TRANSPORT": "no broker answers. Check the address and security.protocol",
    "_TIMED_OUT": "no broker answers in time",
    "UNKNOWN_TOPIC_OR_PART": "there is no such topic",
    "TOPIC_AUTHORIZATION_FAILED": "this login may not use it",
}
# Waiting does not mend these.
_FINAL = ("_AUTHENTICATION", "_SSL")
_SETTING = re.compile(r"""property:? "([\w.]+)"|\b((?:ssl|sasl|security)(?:\.\w+)+)""")


class Topic(NamedTuple):
    brokers: str
    name: str
    options: Options
    """For the client. They may hold a password, and travel sealed."""

    @classmethod
    def at(cls, address: str, options: dict[str, str]) -> "Topic":
        """`address` is `kafka://BROKER[,BROKER...]/TOPIC`."""
        parts = urlsplit(address)
        brokers, name = parts.netloc, parts.path.strip("/")
        if not brokers or not name or "@" in brokers:
            raise UsageError(
                "A topic is written kafka://HOST:PORT/TOPIC, with logins under `kafka`."
            )
        return cls(brokers, name, tuple(sorted(options.items())))

    def __repr__(self) -> str:
        return f"{SCHEME}{self.brokers}/{self.name}"


class Client:
    """A request fails with a vague code, while the cause reaches only a callback."""

    def __init__(self, topic: Topic, kind: str, **fixed: object) -> None:
        self.topic, self.kafka = topic, _library()
        self._seen: list[str] = []
        settings = {"group.id": "scanveil"} if kind == "Consumer" else {}
        settings |= {"log_level": "0", **dict(topic.options), "bootstrap.servers": topic.brokers}
        fixed = {name.replace("_", "."): value for name, value in fixed.items()}
        make = self.kafka.admin.AdminClient if kind == "Admin" else getattr(self.kafka, kind)
        try:
            self.handle = make(settings | fixed | {"error_cb": self._note})
        except self.kafka.KafkaException as error:
            raise _wrong_setting(error.args[0].str()) from None

    def _note(self, error: Any) -> None:
        self._seen.append(error.name())

    def failure(self, code: str) -> RunFailed:
        code = next((seen for seen in self._seen if seen in _FINAL), code)
        cause = f": {_CAUSES[code]}" if code in _CAUSES else ""
        return RunFailed(f"Cannot use the Kafka topic {self.topic.name} ({code}){cause}.")

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except self.kafka.KafkaException as error:
            raise self.failure(error.args[0].name()) from None

    def partitions(self) -> list[int]:
        """It is the first request, so it asks in short turns, and looks for the cause between."""
        deadline, name = time.monotonic() + WAIT_SECONDS, self.topic.name
        while True:
            try:
                found = self.handle.list_topics(name, 2).topics[name]
            except self.kafka.KafkaException as error:
                self.handle.poll(0)
                if time.monotonic() > deadline or set(self._seen) & set(_FINAL):
                    raise self.failure(error.args[0].name()) from None
            else:
                if found.error:
                    raise self.failure(found.error.name())
                return sorted(found.partitions)

    def close(self) -> None:
        if hasattr(self.handle, "close"):
            self.handle.close()


def consumer(topic: Topic) -> Client:
    """An offset that retention has passed leads to the first message that is left."""
    return Client(
        topic,
        "Consumer",
        enable_auto_commit=False,
        enable_partition_eof=True,
        auto_offset_reset="earliest",
        fetch_wait_max_ms=50,
    )


def _wrong_setting(message: str) -> UsageError:
    named = found[found.lastindex or 0] if (found := _SETTING.search(message)) else "a setting"
    if named.endswith(".location"):
        cause = "names a file that is missing, unreadable or not PEM"
    else:
        cause = "is unknown" if "No such conf" in message else "has no value that Kafka takes"
    return UsageError(f"Under `kafka`, {named} {cause}.")


def _library() -> Any:
    try:
        import confluent_kafka
        import confluent_kafka.admin
    except ImportError:
        raise UsageError("A Kafka topic needs scanveil's `kafka` extra. Install it.") from None
    return confluent_kafka
