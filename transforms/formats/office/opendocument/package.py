"""The parts of an OpenDocument file."""

import io
import posixpath
from collections.abc import Iterator

from odfdo import Container
from odfdo.security import SecurityError

from .....schemas.errors import UnreadableInput
from ...archive.expansion import check_expansion
from ...base import Stream
from ..markup import Element, Reader, attribute, local
from ..package import ZIP_ERRORS, damaged

MANIFEST = "META-INF/manifest.xml"
PARTS = ("content.xml", "styles.xml", "meta.xml")
_EMBEDDING = ("image", "object", "object-ole", "plugin", "applet", "fill-image", "background-image")
_CHUNK_BYTES = 1 << 16


class Package:
    def __init__(self, stream: Stream) -> None:
        check_expansion(stream)
        stream.seek(0)
        try:
            self._container = Container(io.BytesIO(stream.read()))
        except SecurityError:
            raise UnreadableInput("unpacks to too much. Save it as .xlsx or .docx") from None
        except (*ZIP_ERRORS, TypeError, KeyError, RuntimeError):
            raise damaged() from None
        self.kind: str = self._container.mimetype
        self.names: list[str] = self._container.get_parts()
        if MANIFEST in self.names and b"encryption-data" in self.read(MANIFEST):
            raise UnreadableInput("an encrypted OpenDocument file. Save it without its password")
        if "content.xml" not in self.names:
            raise damaged()

    def place(self, part: str) -> str:
        """A part's name, fit for a message."""
        return part if part in PARTS else f"part {self.names.index(part) + 1}"

    def read(self, part: str) -> bytes:
        data = self._container.get_part(part) or b""
        return data.encode() if isinstance(data, str) else data

    def tree(self, part: str) -> Element:
        data = self.read(part)
        chunks = (data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES))
        reader = Reader(chunks, self.place(part))
        return reader.whole(reader.root)

    def embedded(self, root: Element, folder: str) -> Iterator[tuple[Element, str]]:
        """Each element that shows a part or a folder of this file, with its name."""
        for element in list(root.iter()):
            link = attribute(element, "href")
            path = posixpath.normpath(posixpath.join(folder, link))
            held = path in self.names or f"{path}/content.xml" in self.names
            if link and held and (local(element) in _EMBEDDING or "image" in local(element)):
                yield element, path

    @property
    def has_macros(self) -> bool:
        return any(name.startswith(("Basic/", "Scripts/")) for name in self.names)
