"""Kafka's messages as a batch. Those of one policy are edited together, as a file's lines are."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.paths import FieldPath
from ...schemas.policy import Policy
from ...schemas.spans import apply_edits
from ..formats.base import Piece, events_of
from ..formats.charset import decode, encode
from ..formats.json.format import JsonLines
from ..formats.values import paths_of
from ..io.messages import Message, as_object, is_binary, on_one_line
from .batches import policy_for, refuse_near_misses
from .passes.base import Pass

T = TypeVar("T")

_TEXT = frozenset[FieldPath]({()})


class Messages:
    """One that fails in a pass is left out of all later ones."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._messages = {message.offset: message for message in messages}
        self.size = sum(len(message.value or b"") for message in self._messages.values())
        self.rejects: dict[int, str] = {}
        """Causes, by offset."""
        self._by_paths: dict[frozenset[FieldPath], list[int]] = defaultdict(list)
        for offset, (_, value, *_) in self._messages.items():
            if value is not None and (record := as_object(value)) is not None:
                self._by_paths[frozenset(paths_of(record) - _TEXT)].append(offset)
            elif value and is_binary(value):
                self.rejects[offset] = "binary, such as Avro or protobuf, which cannot be scanned"
            elif value:
                self._by_paths[_TEXT].append(offset)

    def __len__(self) -> int:
        return len(self._messages)

    def edit(self, editor: Pass) -> list[Message]:
        groups: dict[tuple[int, bool], tuple[Policy, list[int]]] = {}
        for paths, offsets in self._by_paths.items():
            policy = policy_for(editor.settings, paths)
            groups.setdefault((id(policy), paths == _TEXT), (policy, []))[1].extend(offsets)
        values: dict[int, bytes] = {}
        for (_, is_text), (policy, offsets) in groups.items():
            with editor.under(policy):
                values |= self._each(editor, _texts if is_text else _objects, sorted(offsets))
        with editor.under(policy_for(editor.settings, _TEXT)):
            edited = self._each(editor, _envelopes, list(self._messages))
        refuse_near_misses(editor)
        return [m._replace(value=values.get(offset, m.value)) for offset, m in edited.items()]

    def _each(
        self, editor: Pass, edit: Callable[[Pass, list[Message]], Sequence[T]], offsets: list[int]
    ) -> dict[int, T]:
        """A fault halves the group, until it is one message's."""
        offsets = [offset for offset in offsets if offset not in self.rejects]
        skipped, listed = editor.skipped.copy(), len(editor.rejects)
        try:
            with blamed_on_input():
                edited = edit(editor, [self._messages[offset] for offset in offsets])
                return dict(zip(offsets, edited, strict=True))
        except UnreadableInput as error:
            editor.skipped = skipped
            del editor.rejects[listed:]
            if len(offsets) < 2:
                self.rejects |= dict.fromkeys(offsets, error.cause)
                return {}
        half, again = len(offsets) // 2, partial(self._each, editor, edit)
        return again(offsets[:half]) | again(offsets[half:])


def _objects(editor: Pass, messages: list[Message]) -> list[bytes]:
    stream = io.BytesIO(b"".join(on_one_line(message.value or b"") for message in messages))
    lines = b"".join(JsonLines().edit(stream, Piece(), editor)).split(b"\n")[:-1]
    if len(lines) < len(messages):
        raise UnreadableInput(editor.rejects[-1].cause)
    editor.take_events(events_of(JsonLines(), stream, Piece()))
    return lines


def _texts(editor: Pass, messages: list[Message]) -> list[bytes]:
    if messages and not editor.settings.detects:
        raise UnreadableInput("text, which has no fields for the policy to force")
    edited = _edited(editor, (), (message.value for message in messages))
    return [edited[message.value] or b"" for message in messages]


def _envelopes(editor: Pass, messages: list[Message]) -> list[Message]:
    keys = _edited(editor, (), (message.key for message in messages))
    headers: dict[str, list[bytes | None]] = defaultdict(list)
    for name, value in (header for message in messages for header in message.headers):
        headers[name].append(value)
    names = {name: apply_edits(name, editor.edit_name(name)) for name in headers}
    values = {name: _edited(editor, (name,), own) for name, own in headers.items()}
    return [
        m._replace(key=keys[m.key], headers=[(names[n], values[n][v]) for n, v in m.headers])
        for m in messages
    ]


def _edited(
    editor: Pass, path: FieldPath, values: Iterable[bytes | None]
) -> dict[bytes | None, bytes | None]:
    """What cannot be scanned becomes a keyed digest, by which equal keys still meet."""
    counts = Counter(filter(None, values))
    texts = [value for value in counts if editor.settings.detects and not is_binary(value)]
    edited: dict[bytes | None, bytes | None] = {None: None, b"": b""}
    edited |= {value: editor.digest(value)[:32].encode() for value in counts.keys() - set(texts)}
    if texts:
        new = editor.edit_all(editor.field(path), [*map(decode, texts)], [counts[t] for t in texts])
        edited |= {old: encode(text) if text else old for old, text in zip(texts, new, strict=True)}
    return edited
