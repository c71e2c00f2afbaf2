"""What all passes share: the policy's decisions, the counts, and files inside files."""

import pickle
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any, TypeVar

from ....schemas.cache import Cache
from ....schemas.errors import UnreadableInput, blamed_on_input
from ....schemas.images import ImageDecision, ImageUse, image_id
from ....schemas.paths import FieldPath
from ....schemas.policies import public_name, recognize, template, with_fields, with_types
from ....schemas.policy import Policy
from ....schemas.records import Reject, Tally
from ....schemas.settings import Settings
from ....schemas.spans import Edit, apply_edits
from ...detect.memo import Memo
from ...formats.base import Field, Format, Member, Piece, Record, Stream, events_of
from ...formats.charset import decode, encode
from ...formats.limits import FILES_IN_FILES, MIB, Budget
from ...formats.sniff import sniff
from ...io.naming import edited_name
from ...pseudonyms.keys import Key
from ..fields import Fields, Handling, PolicyField
from ..findings import BARE_NAME, FILE_NAME, NAME, NAMESPACE

T = TypeVar("T")

Skipped = Counter[tuple[int, str]]
"""A pass's rejects by the number of the inner file and the cause, which all passes agree on."""

_MEMO_BYTES = 128 * MIB
_MOST_REJECTS = 1000
_MEMBER_IN_MEMORY = 8 * MIB


def new_memo() -> Memo:
    return Cache(_MEMO_BYTES)


class Pass:
    """The `Editor` that formats talk to. On its own it only learns a file's paths."""

    def __init__(
        self, settings: Settings, memo: Memo | None = None, key: Key | None = None
    ) -> None:
        """A pass that publishes nothing and follows no image decisions needs no key."""
        self.settings = settings
        self._key = key
        self.memo = memo or new_memo()
        self.fields = Fields(template("generic"))
        self.by_policy: dict[int, Fields] = {}
        self.tally = Tally()
        self.rejects: list[Reject] = []
        self.skipped: Skipped = Counter()
        self.budget: Budget | None = None
        self._members = 0
        self._inside: list[str] = []

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        """The replacements for a text that stands `count` times at a path, or 0 for a name."""
        return ()

    def write(self, chunks: Iterable[bytes]) -> None:
        """Takes a file's output."""
        deque(chunks, maxlen=0)

    def take_events(self, events: Iterable[Record]) -> None:
        """Is offered the records that were just edited, each whole. They are read on demand."""

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> PolicyField:
        return self.fields.get(path, context, markup=markup, number=number, blurred=blurred)

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        assert isinstance(field, PolicyField)
        if field.kept or field.dropped or not text:
            return ()
        return self.treat(field.handling, text, count, field.path)

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        assert isinstance(field, PolicyField)
        if field.kept or field.dropped:
            return [None] * len(texts)
        treat, handling, path = self.treat, field.handling, field.path
        return [
            apply_edits(text, edits) if text and (edits := treat(handling, text, n, path)) else None
            for text, n in zip(texts, counts, strict=True)
        ]

    def edit_name(self, text: str, *, brackets: bool = True) -> Sequence[Edit]:
        handling = NAME if brackets else BARE_NAME
        if stand_ins := self.fields.policy.stand_ins:
            handling = handling._replace(stand_ins=stand_ins)
        return self._treat_name(handling, text)

    def edit_namespace(self, uri: str) -> Sequence[Edit]:
        return self._treat_name(NAMESPACE, uri)

    def _treat_name(self, handling: Handling, text: str) -> Sequence[Edit]:
        return self.treat(handling, text, 0, ("#name",)) if self.fields.policy.detects else ()

    def count_records(self, count: int) -> None:
        self.tally.records += count

    def reject(self, place: str, cause: str) -> None:
        self.tally.rejected += 1
        self.skipped[self._members, cause] += 1
        if len(self.rejects) < _MOST_REJECTS:
            self.rejects.append(Reject("", self._within(place), cause))

    def note(self, place: str, what: str) -> None:
        if len(self.tally.notes) < _MOST_REJECTS:
            self.tally.notes.append((self._within(place), what))

    def withhold(self, place: str, what: str) -> str:
        self.tally.withheld.append((self._within(place), what))
        return f"[WITHHELD: {what}]"

    def digest(self, data: bytes) -> str:
        return self._key.digest(data) if self._key else sha256(data).hexdigest()

    def image_decision(self, sha256: str) -> ImageDecision:
        names = (sha256, image_id(sha256, self.digest))
        decisions = enumerate(self.settings.image_decisions.items())
        found = {at: decision for at, (name, decision) in decisions if name in names}
        self.tally.matched_decisions.update(found)
        # Of two decisions for one image the later holds, as with a key that is given twice.
        return found[max(found)] if found else ImageDecision()

    def show_picture(self, sha256: str, picture: Any) -> None:
        pass

    def list_image(self, use: ImageUse) -> None:
        name = image_id(use.sha256, self.digest)
        self.tally.images.append(use._replace(sha256=name, place=self._within(use.place)))

    def _within(self, place: str) -> str:
        return ", ".join(filter(None, (*self._inside, place)))

    def remembered(self, data: bytes, work: Callable[[], T]) -> T:
        key = sha256(data).digest()
        result: T | None = self.memo.get(key)
        if result is None:
            result = work()
            self.memo.put(key, result, len(pickle.dumps(result)))
        return result

    def edit_file_name(self, name: str) -> str:
        if self.settings.keep_names:
            return name
        return edited_name(name, lambda stem: self.treat(FILE_NAME, stem, 0, ("#file name",)))

    def edit_stream(self, name: str, stream: Stream) -> Iterator[bytes]:
        """The output for a whole file of any format."""
        file_format = sniff(stream, name, self.settings)
        with self.reading(file_format, stream):
            yield from file_format.edit(stream, Piece(), self)

    def edit_file(self, name: str, stream: Stream) -> Member | None:
        shown = self.edit_file_name(name)
        # It has no name on disk, so nothing of it can be left behind.
        content = tempfile.SpooledTemporaryFile(_MEMBER_IN_MEMORY)  # noqa: SIM115
        counted = self.tally.records, self.tally.entities.copy()
        listed, withheld = len(self.tally.images), len(self.tally.withheld)
        self._members += 1
        self._inside.append(shown)
        try:
            if len(self._inside) > FILES_IN_FILES:
                raise UnreadableInput(f"lies more than {FILES_IN_FILES} files deep")
            with blamed_on_input(), self.listing_if_read():
                file_format = sniff(stream, name, self.settings)
                with self.reading(file_format, stream):
                    for chunk in file_format.edit(stream, Piece(), self):
                        content.write(chunk)
                self.take_events(events_of(file_format, stream, Piece()))
        except UnreadableInput as error:
            content.close()
            self.tally.records, self.tally.entities = counted
            del self.tally.images[listed:], self.tally.withheld[withheld:]
            self.reject(error.place, error.cause)
            return None
        finally:
            self._inside.pop()
        size = content.tell()
        content.seek(0)
        return Member(file_format.output_name(shown), content, size)

    def edit_content(self, field: Field, data: bytes, budget: Budget) -> bytes:
        text = decode(data)
        return encode(apply_edits(text, self.edit(field, text)))

    @contextmanager
    def reading(self, file_format: Format, stream: Stream) -> Iterator[None]:
        with self.under(choose_policy(self.settings, file_format, stream)):
            yield

    @contextmanager
    def listing_if_read(self) -> Iterator[None]:
        """The indicators of content that fails are not in the output, and so in no list."""
        outer, self.tally.indicators = self.tally.indicators, Counter()
        try:
            yield
            outer.update(self.tally.indicators)
        finally:
            self.tally.indicators = outer

    @contextmanager
    def unpacking(self, budget: Budget) -> Iterator[None]:
        outer, self.budget = self.budget, budget
        try:
            yield
        finally:
            self.budget = outer

    @contextmanager
    def under(self, policy: Policy) -> Iterator[None]:
        outer = self.fields
        if id(policy) not in self.by_policy:
            self.by_policy[id(policy)] = Fields(policy)
            self.tally.policies.add(public_name(policy))
        self.fields = self.by_policy[id(policy)]
        try:
            yield
        finally:
            self.fields = outer


def choose_policy(settings: Settings, file_format: Format, stream: Stream) -> Policy:
    """The user's, or the template that fits the file's fields. It rewinds the stream."""
    stream.seek(0)
    if policy := settings.fixed_policy:
        if not (policy.detects or file_format.has_fields):
            raise UnreadableInput(
                "has no fields for the policy to force, so all of it would stay in clear. Run it "
                "under another policy"
            )
        return with_fields(policy, settings.fields)
    probe = Pass(Settings())
    # The sample may end inside a record. A real fault shows again in the passes.
    with suppress(UnreadableInput):
        file_format.sample(stream, probe)
    stream.seek(0)
    return with_fields(
        with_types(recognize(probe.fields.paths()), settings.policy), settings.fields
    )
