"""What a format offers, and what it may ask of the job."""

import io
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple, Protocol

from ...schemas.paths import FieldPath
from ...schemas.spans import Edit

Stream = IO[bytes]
Record = dict[str, Any]

SAMPLE_BYTES = 1 << 16


class Field(Protocol):
    """What the policy decided for a path."""

    @property
    def kept(self) -> bool:
        """The format need not hand out this field's text."""

    @property
    def dropped(self) -> bool:
        """The format must remove the field."""

    @property
    def needs(self) -> frozenset[str]:
        """Attributes or siblings, in lower case, whose values could change the decision."""


class Editor(Protocol):
    """The job's side of a pass over a file: discovery, rewriting, verifying or revealing."""

    def field(
        self,
        path: FieldPath,
        context: Mapping[str, str] | None = None,
        *,
        markup: bool = False,
        number: bool = False,
    ) -> Field:
        """If the answer `needs` something, ask again with the values of those as `context`."""

    def edit(self, field: Field, text: str, count: int = 1) -> Sequence[Edit]:
        """The replacements for a text that stands `count` times in the field."""

    def edit_name(self, text: str, *, brackets: bool = True) -> Sequence[Edit]:
        """The replacements for a key, header or tag, with or without brackets in them."""

    def edit_namespace(self, uri: str) -> Sequence[Edit]:
        """The replacements for a URI that names a schema: public ones must survive."""

    def count_records(self, count: int) -> None: ...

    def reject(self, place: str, cause: str) -> None:
        """Reports a part that the format left out."""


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

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        """Pieces of about `size` bytes whose outputs, joined, are the file's output.

        `drops` says that the policy removes fields.
        """
        yield Piece()

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Asks the editor about the fields at the file's start, so that it can be recognized."""
        deque(self.edit(io.BytesIO(stream.read(SAMPLE_BYTES)), Piece(), editor), maxlen=0)

    def output_name(self, name: str, export: str) -> str:
        return name if export == "same" or name.endswith(f".{export}") else f"{name}.{export}"

    @abstractmethod
    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        """The output for a piece, from a stream that stands at its start."""

    @abstractmethod
    def records(self, stream: Stream) -> Iterator[Record]:
        """The records of this format's own output, for JSONL and Parquet."""
