"""Where a stream tells what it has left out: the place and the cause, never the content."""

import json
from collections.abc import Sequence

from ...schemas.records import Reject
from ...transforms.io.kafka_client import Topic
from ...transforms.io.kafka_output import writer
from ...transforms.io.messages import Message
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.keys import Key
from ...transforms.stream.rounds import Item
from ..common.manifest import position_in, unread_name


def shown_as(item: Item, key: Key) -> str:
    """A file's name may hold an identifier that nothing has found."""
    return item.source.topic.name if item.source.topic else unread_name(key, item.source)


def send(target: Topic | Location, item: Item, rejects: Sequence[Reject], key: Key) -> None:
    source = shown_as(item, key)
    letters = [
        json.dumps({"source": source, "place": position_in(place), "cause": cause}).encode()
        for _, place, cause in rejects
    ]
    if isinstance(target, Location):
        target.make_folder()
        (target / f"{item.name}.jsonl").write(b"\n".join(letters) + b"\n", durable=True)
    else:
        writer(target).write((Message(*letter) for letter in enumerate(letters)), item.name, 0)
