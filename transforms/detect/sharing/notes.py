"""What the inputs say of outside values. A job gathers these notes with its names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..ip import parsed
from ..names import Name
from .hosts import domain_of, is_everyones
from .urls import is_random, long_steps

HOSTILE = "#hostile"
"""It is called an attacker's."""
PRIVATE = "#private"
"""It is said to be someone's own, or a secret. No other note overrules this."""
SIGNED_IN = "#signed in"
"""Someone signed in from this address."""
FILE_HASH = "#file hash"
FAILED = "#failed"
"""A sign-in from this address failed, for the account in the note's context."""
SENDER = "#sender"

_KINDS = (HOSTILE, PRIVATE, SIGNED_IN, FILE_HASH, FAILED, SENDER)
_ACCOUNTS_OF_AN_ATTACK = 3
_HOST_OF_A_URL = re.compile(r"(?:[\w+.:-]+://)?(?:[^/?#]*@)?(?:\[([^\]]*)\]|([^/?#:]*))")


def is_note(name: Name) -> bool:
    return name.type in _KINDS


def is_lasting(note: Name) -> bool:
    """Whether later jobs on the vault should know it."""
    return note.type != FILE_HASH


def spelling(kind: str, value: str) -> str:
    """The one under which a value's notes are filed."""
    if kind == "IP_ADDRESS":
        return str(parsed(value) or value)
    return re.sub("[: ]", "", value).lower() if kind == "HASH" else value.lower().rstrip(".")


def host_of(url: str) -> str:
    match = _HOST_OF_A_URL.match(url)
    assert match
    return match[1] or match[2] or ""


def notes_on(note: str, kind: str, value: str, account: str = "") -> Iterator[Name]:
    if kind == "URL":
        steps = (value[start:end] for start, end in long_steps(value, 0, len(value)))
        secrets = (s for s in steps if is_random(s) or re.fullmatch("[0-9A-Fa-f]+", s))
        yield from (Name(step.lower(), note) for step in secrets)
        host = host_of(value)
        yield from notes_on(note, "IP_ADDRESS" if parsed(host) else "HOSTNAME", host)
        return
    yield Name(spelling(kind, value), note, context=account.lower())
    host = value.rpartition("@")[2]
    if note == HOSTILE and kind in ("HOSTNAME", "EMAIL_ADDRESS") and not is_everyones(host):
        yield Name(domain_of(host), note)


class Notes:
    def __init__(self, notes: Iterable[Name] = ()) -> None:
        self._values: dict[str, set[str]] = {kind: set() for kind in _KINDS}
        tried: dict[str, set[str]] = defaultdict(set)
        for note in notes:
            self._values[note.type].add(note.text)
            if note.type == FAILED:
                tried[note.text].add(note.context)
        # A user mistypes a password too, but for an account of their own.
        guessing = (a for a, accounts in tried.items() if len(accounts) >= _ACCOUNTS_OF_AN_ATTACK)
        self._values[HOSTILE].update(guessing)

    def say(self, note: str, value: str) -> bool:
        return value in self._values[note]

    def all(self, *notes: str) -> Iterator[Name]:
        return (Name(value, note) for note in notes for value in sorted(self._values[note]))
