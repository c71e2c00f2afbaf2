"""The pictures, charts and files in a document that becomes text.

Each is named where it stood and follows at the end, already edited, so that it neither cuts a
table in two nor is scanned twice.
"""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ....schemas.errors import UnreadableInput
from ....schemas.settings import Settings
from ....schemas.spans import apply_edits
from ..base import Editor
from ..charset import decode, readable
from ..image.decoding import check_pixels, opened
from ..image.reader import read_picture
from ..page.typeset import Typeset
from ..signatures import by_signature
from .workbook.format import Xlsx
from .workbook.reader import Workbook
from .workbook.text import workbook_lines


class Appendix:
    """Its methods return what stands in the document: a reference, or the marker of a loss."""

    def __init__(self, editor: Editor, languages: tuple[str, ...]) -> None:
        self.editor = editor
        self._languages = languages
        self._titles: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, kind: str, text: str) -> str:
        if (kind, text) not in self._titles:
            self._counts[kind] += 1
            self._titles[kind, text] = f"{kind} {self._counts[kind]}"
        return f"({self._titles[kind, text]})"

    def picture(self, data: bytes, place: str) -> str:
        asked = hashlib.sha256(data).digest() + ascii(("appendix", self._languages)).encode()
        try:
            content = self.editor.remembered(asked, partial(self._read, data))
        except UnreadableInput:
            return self.editor.withhold(place, "a vector drawing or damaged picture")
        if not content.text.strip():
            return self.editor.withhold(place, "a picture without text")
        return self.add("Picture", apply_edits(content.text, content.edits(self.editor)))

    def _read(self, data: bytes) -> Typeset:
        with opened(io.BytesIO(data)) as picture:
            check_pixels([picture.width * picture.height], "")
            picture.load()
            return read_picture(picture, self._languages).content

    def file(self, found: tuple[str, bytes] | None, place: str, suffix: str = "") -> str:
        """Takes the file's name and content, or None for an object that holds no file."""
        name, data = found or ("", b"")
        edited = found and self.edited(name or f"attachment{suffix}", data)
        if edited is None:
            return self.editor.withhold(place, "an embedded file")
        heading = f"Name: {edited[0]}\n\n" if name else ""
        return self.add("Attachment", heading + text_of_output(*edited))

    def edited(self, name: str, data: bytes) -> tuple[str, bytes] | None:
        if (member := self.editor.edit_file(name, io.BytesIO(data))) is None:
            return None
        with member.content:
            return member.name, member.content.read()

    def chunks(self) -> Iterator[bytes]:
        for (_, text), title in self._titles.items():
            yield f"\n## {title}\n\n{text.strip()}\n".encode()


def text_of_output(name: str, data: bytes) -> str:
    """The text of a file that is already edited."""
    stream = io.BytesIO(data)
    packed = by_signature(data[:2048], stream, name, Settings(keep_layout=True))
    stream.seek(0)
    if packed is None:
        wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        return data.decode("utf-16", "replace") if wide else readable(decode(data))
    if isinstance(packed, Xlsx):
        return "\n".join(workbook_lines(Workbook(stream, None)))
    return "\n".join(
        record["text"]
        if record.keys() == {"text"}
        else json.dumps(record, ensure_ascii=False, default=str)
        for record in packed.records(stream)
    )
