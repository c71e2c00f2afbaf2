"""A picture, written back as a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....schemas.images import ImageUse
from ..base import Editor, Format, Piece, Record, Stream
from .format import Picture, opened
from .pictures import Pictures, digest


@dataclass(frozen=True)
class PictureFile(Format):
    name = "image"
    has_fields = False

    languages: tuple[str, ...]

    def sample(self, stream: Stream, editor: Editor) -> None:
        editor.field((), blurred=True)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        edited = Pictures(editor, self.languages).edit_file(stream.read(), "")
        data, sha256, pixels, treatment = edited
        editor.list_image(ImageUse(sha256, "", pixels, (), treatment, digest(data)))
        editor.count_records(1)
        yield data

    def records(self, stream: Stream) -> Iterator[Record]:
        with opened(stream) as picture:
            count = getattr(picture, "n_frames", 1)
        pages = Picture(b"", count, self.languages).read(stream, range(count))
        return ({"page": number, "text": page.content.text} for number, page in enumerate(pages, 1))
