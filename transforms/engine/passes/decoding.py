"""Sends what a text holds in base64 or hex through the readers, or withholds it."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from ....schemas.errors import UnreadableInput, blamed_on_input
from ....schemas.paths import FieldPath
from ....schemas.policy import Policy
from ....schemas.settings import Settings
from ....schemas.spans import Edit, apply_edits
from ...detect.disguises import blobs
from ...detect.encoded.blob import PACKET, Blob, as_bytes, charset_of
from ...formats.archive.compressions import compression_of
from ...formats.base import Field, Format, Piece, events_of
from ...formats.charset import decode, encode
from ...formats.common.runs import merged
from ...formats.common.streams import View
from ...formats.http import edit_messages, is_message
from ...formats.limits import ENCODINGS, Budget, TooLarge
from ...formats.signatures import PICTURE, by_signature
from ...formats.sniff import HEAD_BYTES, sniff
from ..fields import Handling, PolicyField
from .base import Pass

_IN_RUNNING_TEXT = ("#encoded",)


class Holder(NamedTuple):
    """The field that holds the content which is being read, and how often it does."""

    path: FieldPath
    times: int


class _Unread(Exception):
    """Its argument says what the content is."""


class Decoding(Pass):
    """A text's findings are cached, but its payloads are read wherever they stand.

    So what they add to the counts, notes and rejects does not depend on the caches.
    """

    withholds = True
    holder: Holder | None = None
    _depth = 0

    def place_of(self, path: FieldPath) -> str:
        """A field's name without identifiers, in a pass that reports places."""
        return ""

    def unread(self, what: str) -> str:
        return self.withhold("", what)

    def edit_payloads(
        self, payloads: Sequence[Blob], handling: Handling, count: int, path: FieldPath
    ) -> list[Edit]:
        edits = []
        for blob in payloads:
            with self._within_field(blob.data, count, path) as budget:
                new = self._payload(blob, handling, budget)
            if new is not None:
                edits.append(Edit(blob.start, blob.end, new))
        return edits

    def edit_content(self, field: Field, data: bytes, budget: Budget) -> bytes:
        assert isinstance(field, PolicyField)
        with self.unpacking(budget), self._within_field(data, 1, field.path) as own:
            return self._content_or_marker(data, field.handling, own)

    def _content_or_marker(self, data: bytes, handling: Handling, budget: Budget) -> bytes:
        try:
            return self._content(data, charset_of(data), handling, budget)
        except _Unread as error:
            return self.unread(str(error)).encode() if self.withholds else data

    def _payload(self, blob: Blob, handling: Handling, budget: Budget) -> str | None:
        try:
            data = self._content(blob.data, blob.charset, handling, budget)
        except _Unread as error:
            if not self.withholds:
                return None
            marker = self.unread(str(error) if blob.data else "a dump of bytes")
            # A policy with stand-ins is for a schema that prescribes the shape of its fields.
            return blob.spell(marker.encode()) if handling.stand_ins and blob.data else marker
        return None if data == blob.data else blob.spell(data)

    def _content(self, data: bytes, charset: str, handling: Handling, budget: Budget) -> bytes:
        """Raises `_Unread`, after which nothing of the content counts."""
        tally = self.tally
        counted = tally.entities.copy(), len(tally.withheld), len(tally.images)
        self._depth += 1
        try:
            if self._depth > ENCODINGS:
                raise _Unread("content that is encoded too many times over")
            budget.check()
            with blamed_on_input(), self.listing_if_read():
                new = self._by_reader(data, charset, handling, budget)
            if new is None:
                raise _Unread(_kind_of(data))
            return new
        except UnreadableInput as error:
            tally.entities = counted[0]
            del tally.withheld[counted[1] :], tally.images[counted[2] :]
            if isinstance(error, TooLarge):
                self.reject("", f"encoded content {error.cause}")
                raise _Unread("content that unpacks to too much") from None
            # If another pass could read it, that would not know the names in it.
            self.skipped[self._members, error.cause] += 1
            raise _Unread("a file that cannot be read") from None
        finally:
            self._depth -= 1

    def _by_reader(
        self, data: bytes, charset: str, handling: Handling, budget: Budget
    ) -> bytes | None:
        part_or_marker = partial(self._content_or_marker, handling=handling, budget=budget)
        if charset not in ("", "utf-8"):
            plain = encode(data.decode(charset))
            new = part_or_marker(plain)
            return data if new == plain else as_bytes(decode(new), charset)
        if is_message(data):
            return edit_messages(data, part_or_marker, budget)
        if compression := not charset and compression_of(data):
            plain = b"".join(compression.unpack_all(io.BytesIO(data), budget))
            new = part_or_marker(plain) if plain else plain
            same = new == plain and compression.is_bare(data)
            return data if same else b"".join(compression.pack([new]))
        if not data or PICTURE.match(data):
            return None
        with View(lambda: [data], budget) as view:
            if file_format := by_signature(data[:HEAD_BYTES], view, "", self.settings):
                return self._file(file_format, view)
            if not charset:
                return None
            if file_format := self._format_of_text(data):
                return self._file(file_format, view)
        text = decode(data)
        inner = Handling("rules" if handling.action == "rules" else "detect")
        # A space for a NUL lets the rules see a command's arguments.
        edits = self.treat(inner, text.replace("\0", " "), 1, _IN_RUNNING_TEXT)
        return encode(apply_edits(text, edits))

    def _format_of_text(self, data: bytes) -> Format | None:
        """None for running text, and for the fragments of JSON, XML or a table in a capture."""
        with suppress(UnreadableInput):
            file_format = sniff(io.BytesIO(data), "", self.settings)
            if file_format.has_fields and file_format.name not in ("eml", "mbox"):
                trial = Pass(self.settings)
                trial.write(file_format.edit(io.BytesIO(data), Piece(), trial))
                return None if trial.rejects else file_format
            return None if file_format.name == "text" else file_format
        return None

    def _file(self, file_format: Format, view: View) -> bytes:
        with self.reading(file_format, view):
            new = b"".join(file_format.edit(view, Piece(), self))
        self.take_events(events_of(file_format, view, Piece()))
        return new

    @cached_property
    def _inner_settings(self) -> Settings:
        """The dialect flags, and a policy's choice to keep other fields, speak of the inputs."""
        update: dict[str, object] = dict.fromkeys(("encoding", "delimiter", "header_row"))
        if isinstance(policy := self.settings.policy, Policy) and policy.default == "keep":
            update["policy"] = policy.model_copy(update={"default": "detect"})
        return self.settings.model_copy(update=update)

    @contextmanager
    def _within_field(self, data: bytes, count: int, path: FieldPath) -> Iterator[Budget]:
        """Reads once for a text that stands `count` times. Its records are not the input's."""
        tally, outer = self.tally, self.holder
        saved = self.settings, self.budget, self._members, tally.records
        lists: Sequence[list[Any]] = (tally.withheld, tally.notes, tally.images, self.rejects)
        lengths, rejected = list(map(len, lists)), tally.rejected
        self.holder = Holder(path or _IN_RUNNING_TEXT, count)
        if outer:
            self.holder = Holder(outer.path, outer.times * count)
        self.settings = self._inner_settings
        self.budget = Budget.of_encoded(len(data), self.budget)
        # Passes need not meet the same payloads, so these are numbered by their content.
        self._members = int.from_bytes(hashlib.sha256(data).digest()[:12])
        self._inside.append(f"field {self.place_of(path)}" if path and not outer else "")
        try:
            yield self.budget
        finally:
            self._inside.pop()
            self.holder = outer
            self.settings, self.budget, self._members, tally.records = saved
        tally.rejected += (tally.rejected - rejected) * (count - 1)
        for reported, length in zip(lists, lengths, strict=True):
            reported[length:] = reported[length:] * count


class Unpacking(Decoding):
    """For a pass that has no findings, and reads encoded text itself. It withholds nothing."""

    withholds = False

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        assert isinstance(field, PolicyField)
        edits = super().edit(field, text, count)
        packed = [blob for blob in blobs(text) if not blob.charset or is_message(blob.data)]
        if not packed or field.kept or field.dropped:
            return edits
        return merged(self.edit_payloads(packed, field.handling, count, field.path), edits)

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        edits = map(partial(self.edit, field), texts, counts)
        return [apply_edits(t, own) if own else None for t, own in zip(texts, edits, strict=True)]


def _kind_of(data: bytes) -> str:
    if PICTURE.match(data):
        return "a picture"
    return "a network packet" if PACKET.match(data) else "binary data"
