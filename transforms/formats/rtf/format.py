"""The RTF format."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from .. import limits
from ..base import Editor, Format, Piece, Record, Stream
from ..common.streams import stream_of
from ..office.appendix import Appendix
from ..text import Text
from .groups import parse
from .reader import Reader

_MOST_BYTES = 4 * limits.RECORD_BYTES


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    return Rtf(settings.lang)


@dataclass(frozen=True)
class Rtf(Format):
    name = "rtf"
    has_fields = False

    languages: tuple[str, ...]

    def output_name(self, name: str) -> str:
        return f"{name}.txt"

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Running text has no fields to recognize."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        if len(data := stream.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise UnreadableInput(f"is over the limit of {_MOST_BYTES // limits.MIB} MiB for RTF")
        source = data.decode("latin-1")
        document, rest = parse(source)
        appendix = Appendix(editor, self.languages)
        lines = list(Reader(document, appendix, "\\deleted" in source).lines())
        if rest.strip("\x00\r\n\t }"):
            lines.append(editor.withhold("", "data after the end of the document"))
        yield from Text().edit(stream_of(f"{line}\n".encode() for line in lines), Piece(), editor)
        yield from appendix.chunks()

    def records(self, stream: Stream) -> Iterator[Record]:
        return Text().records(stream)
