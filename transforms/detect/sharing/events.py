"""Reads the evidence in a record, whose fields say of an address what no cell of it does alone."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ....schemas.labels import ACTOR, type_of_field, words_of
from ....schemas.paths import FieldPath
from .. import ip
from ..disguises import undisguised
from ..domains import judge
from ..labels import is_placeholder
from ..names import Name
from .evidence import Place, has_file_name, notes_for, plain_words, says
from .notes import FAILED, notes_on
from .scope import Sharing

_LONGEST, _MOST_WORDS = 2000, 30
_PAIR_NAMES = ("name", "key")
_FEWEST_OF_AN_EVENT = 4
_MENTION = re.compile(
    r"""(?P<URL>[A-Za-z]{2,10}://[^\s"'<>]+)
      | (?<![\w.+-])(?P<EMAIL_ADDRESS>[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)+)
      | (?<![\w.-])(?P<HOSTNAME>(?:[\w-]{1,63}+\.){1,10}[^\W\d_][\w-]{1,30}+)
      | (?<![^\W_])(?P<HASH>(?:[0-9A-Fa-f]{2}:?){16,64}+(?![^\W_])|\d+:[\w+/]{6,}:[\w+/]{3,})""",
    re.VERBOSE,
)
# Windows' events say by their number what their text would.
_EVENT_IDS = {
    **dict.fromkeys(("4624", "4648", "4768", "4778", "1149"), "logon success"),
    **dict.fromkeys(("4625", "4771"), "logon failure"),
}


class Cell(NamedTuple):
    path: FieldPath
    text: str


class _Label(NamedTuple):
    words: str
    names_account: bool


@lru_cache(maxsize=1 << 12)
def _label(path: FieldPath) -> _Label:
    steps = tuple(step for step in path if step and not step.startswith("#"))
    kind = (type_of_field(steps) or "").lstrip("?*!")
    words = " ".join(map(words_of, steps[-2:]))
    return _Label(words, kind in ("USERNAME", ACTOR) or bool(re.search(r"\buser\b.*mail", words)))


def _events(value: Any, path: FieldPath, cells: list[Cell]) -> Iterator[list[Cell]]:
    """Adds a value's cells to its event's. The larger objects of a list are events of their own."""
    if isinstance(value, Mapping):
        keys = {str(key).lower(): key for key in value}
        named = next((keys[name] for name in _PAIR_NAMES if name in keys), None)
        if named and "value" in keys and isinstance(value[named], str) and len(keys) < 4:
            yield from _events(value[keys["value"]], (*path, value[named]), cells)
            return
        for key, member in value.items():
            yield from _events(member, (*path, str(key)), cells)
    elif isinstance(value, list | tuple):
        for item in value:
            own: list[Cell] = []
            yield from _events(item, path, own)
            if isinstance(item, Mapping) and min(len(item) + 1, len(own)) >= _FEWEST_OF_AN_EVENT:
                yield own
            else:
                cells += own
    elif value is not None and (text := str(value).strip()):
        cells.append(Cell(path, text))


def notes_in_record(record: Mapping[str, Any], sharing: Sharing) -> Iterator[Name]:
    cells: list[Cell] = []
    for event in (*_events(record, (), cells), cells):
        yield from _notes(event, sharing)


def hosts_with_addresses(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """For the events that are about one machine, and name no client of it."""
    cells: list[Cell] = []
    for event in (*_events(record, (), cells), cells):
        whole = [
            (kind, text, _label(path).words)
            for path, text in event
            for kind, value in (_mentions(text) if _is_short(text) else ())
            if value == text
        ]
        addresses = {text for kind, text, _ in whole if kind == "IP_ADDRESS"}
        of_a_client = any(says("source", label) for *_, label in whole) or any(
            _label(path).names_account for path, _ in event
        )
        if len(addresses) == 1 and not of_a_client:
            address = addresses.pop()
            yield from ((text, address) for kind, text, _ in whole if kind == "HOSTNAME")


@lru_cache(maxsize=1 << 15)
def _mentions(text: str) -> tuple[tuple[str, str], ...]:
    plain = view.text if (view := undisguised(text)) else text
    found = [(m.lastgroup or "", m[0]) for m in _MENTION.finditer(plain)]
    named = (pair for pair in found if pair[0] != "HOSTNAME" or judge(pair[1]) != "no")
    return (*named, *(("IP_ADDRESS", str(address)) for address in ip.addresses_in(plain)))


@lru_cache(maxsize=1 << 15)
def _words(label: str, text: str) -> str:
    """What a cell adds to its event. A flag, a code or an event's number speaks by its label."""
    if re.search(r"event ?(?:id|code)", label):
        return _EVENT_IDS.get(text, "")
    if re.search(r"error ?code\Z|result type\Z", label):
        return "success" if text == "0" else "failure"
    if text.lower() in ("true", "yes"):
        return label
    return plain_words(text)


def _is_short(text: str) -> bool:
    """Prose is read sentence by sentence, with the other texts."""
    return len(text) <= _LONGEST and text.count(" ") <= _MOST_WORDS


def _notes(event: list[Cell], sharing: Sharing) -> Iterator[Name]:
    cells = [(_label(path), text) for path, text in event if _is_short(text)]
    values = [(label, text, *found) for label, text in cells for found in _mentions(text)]
    inside = {(kind, value) for *_, kind, value in values if sharing.is_ours(kind, value)}
    inside -= {pair for pair in inside if pair[0] == "URL"}
    if not (outside := [value for value in values if value[2:] not in inside]):
        return
    words = " ".join(_words(label.words, text) for label, text in cells)
    accounts = [t for label, t in cells if label.names_account and not is_placeholder(t)]
    if says("sign-in", words):
        accounts += (value for kind, value in sorted(inside) if kind == "EMAIL_ADDRESS")
    # A mail's headers name the machine on which its sender wrote it.
    senders = [
        value
        for label, _, kind, value in values
        if label.words == "from" and kind == "EMAIL_ADDRESS" and (kind, value) in inside
    ]
    event_place = Place(
        "",
        "",
        words,
        has_inside_address=any(kind == "IP_ADDRESS" for kind, _ in inside),
        has_file=any(has_file_name(text) for _, text in cells),
    )
    for label, text, kind, value in outside:
        own = accounts or senders * bool(re.search("originating|sender ip|client ip", label.words))
        place = event_place._replace(
            type=kind,
            label=label.words,
            has_account=bool(own),
            listed="pattern" in label.words
            or (text == value and bool(re.search(r"value|indicator|ioc", label.words))),
        )
        for note in notes_for(place):
            yield from notes_on(note, kind, value, own[0] if note == FAILED else "")
