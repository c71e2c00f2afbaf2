"""What a format offers, and what it may ask of the job."""

import io
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, NamedTuple, Protocol, TypeVar

from ...schemas.images import ImageDecision, ImageUse
from ...schemas.paths import FieldPath
from ...schemas.settings import Settings
from ...schemas.spans import Edit
from .limits import Budget

T = TypeVar("T")

Stream = IO[bytes]
Record = dict[str, Any]

SAMPLE_BYTES = 1 << 16


def keeps_layout(settings: Settings) -> bool:
    """An export holds text alone, and the formats that give text read more of it."""
    return settings.keep_layout and settings.format == "same"


class Member(NamedTuple):
    """What became of a file inside another."""

    name: str
    content: Stream
    """At its start. The caller closes it."""
    size: int


class Field(Protocol):
    """What the policy decided for a path."""

    @property
    def kept(self) -> bool:
        """The format need not hand out this field's text."""

    @property
    def dropped(self) -> bool:
        """The format must remove the field."""

    @property
    def forced(self) -> bool:
        """The whole value goes, even one that is never searched, such as a date."""

    @property
    def labelled(self) -> bool:
        """Its name or its rule says what type its values are."""

    @property
    def needs(self) -> frozenset[str]:
        """Attributes or siblings, in lower case, whose values could change the decision."""

    @property
    def covers_children(self) -> bool:
        """A condition decided this, and it holds for all inside the value, whatever its path."""


class Editor(Protocol):
    """The job's side of a pass over a file: discovery, rewriting, verifying or revealing."""

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
        blurred: bool = False,
    ) -> Field:
        """If the answer `needs` something, ask again with the values of those as `context`.

        `blurred` text was read from a page or picture, so its characters may be slightly off.
        """

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        """The replacements for a text that stands `count` times in the field."""

    def edit_all(
        self, field: Field, texts: Sequence[str], counts: Sequence[int]
    ) -> list[str | None]:
        """What becomes of each of a field's distinct texts, or None where nothing changes."""

    def edit_name(self, text: str, *, brackets: bool = True) -> Sequence[Edit]:
        """The replacements for a key, header or tag, with or without brackets in them."""

    def edit_namespace(self, uri: str) -> Sequence[Edit]:
        """The replacements for a URI that names a schema: public ones must survive."""

    def edit_file_name(self, name: str) -> str: ...

    def edit_file(self, name: str, stream: Stream) -> Member | None:
        """A file inside this one, from a seekable stream. None if it was rejected."""

    def edit_content(self, field: Field, data: bytes, budget: Budget) -> bytes:
        """Text, a file or compressed data in a field. What cannot be read becomes a marker."""

    def reading(self, file_format: "Format", stream: Stream) -> AbstractContextManager[None]:
        """While it lasts, fields are judged as that file's: by its template, under `auto`."""

    def unpacking(self, budget: Budget) -> AbstractContextManager[None]:
        """While it lasts, what texts hold in base64 or hex draws on this budget too."""

    def remembered(self, data: bytes, work: Callable[[], T]) -> T:
        """The result of slow work on some data, which later passes get without the work."""

    def digest(self, data: bytes) -> str:
        """A fingerprint that may be published: without the key, it confirms no guess."""

    def image_decision(self, sha256: str) -> ImageDecision:
        """The operator's, or else the default."""

    def show_picture(self, sha256: str, picture: Any) -> None:
        """Is offered the pixels of each picture as the input has it."""

    def list_image(self, use: ImageUse) -> None: ...

    def count_records(self, count: int) -> None: ...

    def reject(self, place: str, cause: str) -> None:
        """Reports a part that the format left out."""

    def note(self, place: str, what: str) -> None:
        """Reports something left out by design, which is no reason for the run to count as bad."""

    def withhold(self, place: str, what: str) -> str:
        """Reports content that cannot be read, and gives the marker to put in its place.

        `what` is a few plain words, such as "a picture", and never comes from the input.
        """


class Piece(NamedTuple):
    """A range of a file that can be edited on its own."""

    start: int = 0
    end: int | None = None
    line: int = 1
    state: Any = None
    """What the format must know of the bytes before."""


class Format(ABC):
    """A way to read one file. Instances hold its dialect, and are pickled."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def has_fields(self) -> bool:
        """False for running text."""
        return True

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        """Pieces of about `size` bytes whose outputs, joined, are the file's output.

        `drops` says that the policy removes fields.
        """
        yield Piece()

    @property
    def core(self) -> "Format":
        """The format inside the compressions and encodings that are around it."""
        return self

    def unwrapped(self, stream: Stream) -> AbstractContextManager[Stream]:
        """The bytes as `core` reads them."""
        return nullcontext(stream)

    def rewrapped(self, output: Iterator[bytes]) -> Iterator[bytes]:
        """For the output of `core`. That of several pieces can be joined."""
        return output

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Asks the editor about the fields at the file's start, so that it can be recognized."""
        deque(self.edit(io.BytesIO(stream.read(SAMPLE_BYTES)), Piece(), editor), maxlen=0)

    def output_name(self, name: str) -> str:
        return name

    def exported_name(self, name: str, export: str) -> str:
        return name if name.endswith(f".{export}") else f"{name}.{export}"

    @abstractmethod
    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        """The output for a piece, from a stream that stands at its start."""

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        """A piece's records, for a format whose fields give each other a meaning."""
        return iter(())

    @abstractmethod
    def records(self, stream: Stream) -> Iterator[Record]:
        """The records of this format's own output, for JSONL and Parquet."""


def events_of(file_format: Format, stream: Stream, piece: Piece) -> Iterator[Record]:
    """Nothing is read before the first is asked for."""
    stream.seek(piece.start)
    with file_format.unwrapped(stream) as inner:
        yield from file_format.core.events(inner, piece)
