"""`scanveil reveal`: originals back in place of tokens."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.records import Reject
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.formats.base import Stream
from ...transforms.formats.charset import decode, encode
from ...transforms.formats.limits import MIB
from ...transforms.io.sources import Source
from ...transforms.vault.audit import audit
from ...transforms.vault.state import State

Work = Callable[[Revealing], Iterable[bytes]]


class Revealed(NamedTuple):
    content: Stream
    unknown: list[str]
    rejects: list[Reject]


@contextmanager
def revealed(state: State, work: Work, reason: str) -> Iterator[Revealed]:
    """Holds the result back, in a file without a name, until the audit log has it."""
    with tempfile.SpooledTemporaryFile(64 * MIB) as content:
        with state.vault() as vault:
            revealing = Revealing(vault)
            for chunk in work(revealing):
                content.write(chunk)
        audit(state, "reveal", reason, revealing.restored, unknown=len(revealing.unknown))
        content.seek(0)
        yield Revealed(content, sorted(revealing.unknown), revealing.rejects)


def of_texts(texts: Iterable[str]) -> Work:
    def work(revealing: Revealing) -> Iterator[bytes]:
        for text in texts:
            if (original := revealing.reveal(text)) == text and len(text.split()) == 1:
                revealing.unknown.add(text)
            yield f"{original}\n".encode(errors="replace")

    return work


def of_file(source: Source) -> Work:
    """Goes through the file's format, so that originals are quoted and escaped as it needs."""

    def work(revealing: Revealing) -> Iterator[bytes]:
        try:
            with blamed_on_input(), source.open() as stream:
                yield from revealing.edit_stream(source.name, stream)
        except UnreadableInput as error:
            place = f"{source.name}, {error.place}".rstrip(", ")
            raise UnreadableInput(error.cause, place) from None

    return work


def of_pipe(source: Source) -> Work:
    """A chat's answer may start like JSON and go on in prose. Then it is read as text."""

    def work(revealing: Revealing) -> Iterator[bytes]:
        with source.open() as stream:
            is_text = b"\x00" not in stream.read(MIB)
        try:
            for _ in of_file(source)(revealing):
                pass
        except UnreadableInput:
            if not is_text:
                raise
        else:
            if not (revealing.rejects and is_text):
                revealing.rejects.clear()
                yield from of_file(source)(revealing)
                return
        revealing.rejects.clear()
        with source.open() as stream:
            yield from (encode(revealing.reveal(decode(line))) for line in stream)

    return work
