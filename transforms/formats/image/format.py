"""PNG, JPEG and TIFF, read by OCR and written as text or back as a picture."""

import warnings
from collections.abc import Iterator

from PIL import ImageOps

from ....schemas.settings import Settings
from ..base import Editor, Format, Piece, Record, Stream, keeps_layout
from ..page.paged import Page, PageFormat, PagesAsText, digest_of, page_records
from .decoding import check_pixels, frame_count, opened
from .pictures import Pictures
from .reader import read_picture


def recognize(stream: Stream, name: str, settings: Settings) -> Format:
    with opened(stream) as picture, warnings.catch_warnings():
        if picture.format == "TIFF":
            # Pillow only warns when a TIFF's later pages are cut off.
            warnings.filterwarnings("error", "(?i).*(corrupt|truncated)")
        pages = frame_count(picture)
        if picture.format == "PNG":
            picture.verify()
    if keeps_layout(settings):
        return PictureLayout(settings.lang)
    return Picture(settings.lang, digest_of(stream), pages)


class Picture(PagesAsText):
    name = "image"

    def read(self, stream: Stream, numbers: range) -> list[Page]:
        return [_page(stream, number, self.languages) for number in numbers]


class PictureLayout(PageFormat):
    name = "image"

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        edited = Pictures(editor, self.languages).edit_file(stream.read(), "")
        editor.list_image(edited.use("", ()))
        editor.count_records(1)
        yield edited.data

    def records(self, stream: Stream) -> Iterator[Record]:
        with opened(stream) as picture:
            numbers = range(frame_count(picture))
        return page_records(_page(stream, n, self.languages).content.text for n in numbers)


def _page(stream: Stream, number: int, languages: tuple[str, ...]) -> Page:
    with opened(stream, place := f"page {number + 1}") as picture:
        picture.seek(number)
        check_pixels([picture.width * picture.height], place)
        upright = ImageOps.exif_transpose(picture)
    content = read_picture(upright, languages).content
    return Page(content, notes=() if content.text else ("no text was found in the picture",))
