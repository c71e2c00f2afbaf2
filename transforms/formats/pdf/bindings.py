"""The only module that uses PyMuPDF's private names and raw MuPDF bindings.

They change between releases without notice, which is why pyproject.toml caps the version.
"""

from collections.abc import Iterator
from typing import Any

import pymupdf
from pymupdf import mupdf


class Object:
    """A PDF object, with references followed. An entry that is missing is false and empty."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.xref: int = raw.pdf_to_num()  # 0 unless it was reached by a reference.
        self.name: str = raw.pdf_to_name()
        self.is_dict = bool(raw.pdf_is_dict())
        self.is_array = bool(raw.pdf_is_array())
        self.text: str | None = raw.pdf_to_text_string() if raw.pdf_is_string() else None

    def __bool__(self) -> bool:
        return bool(self._raw.m_internal)

    def __int__(self) -> int:
        return int(self._raw.pdf_to_int())

    def __float__(self) -> float:
        return float(self._raw.pdf_to_real())

    def __iter__(self) -> Iterator["Object"]:
        return (Object(self._raw.pdf_array_get(n)) for n in range(self._raw.pdf_array_len()))

    def __getitem__(self, key: str) -> "Object":
        return Object(self._raw.pdf_dict_gets(key))

    def __setitem__(self, key: str | int, value: "Object | str | list[Object]") -> None:
        if isinstance(value, list):
            array = self._raw.pdf_dict_put_array(mupdf.pdf_new_name(key), len(value))
            for item in value:
                array.pdf_array_push(item._raw)
        else:
            put = self._raw.pdf_array_put if self.is_array else self._raw.pdf_dict_puts
            put(key, mupdf.pdf_new_text_string(value) if isinstance(value, str) else value._raw)

    def __delitem__(self, key: str) -> None:
        self._raw.pdf_dict_dels(key)

    def append(self, item: "Object | str") -> None:
        raw = mupdf.pdf_new_text_string(item) if isinstance(item, str) else item._raw
        self._raw.pdf_array_push(raw)

    def long_text(self) -> str:
        """A text that may be stored as a string or as a stream."""
        if self.text is None and self._raw.pdf_is_stream():
            return str(self._raw.pdf_load_stream_or_string_as_utf8())
        return self.text or ""

    def entries(self) -> dict[str, "Object"]:
        keys = (self._raw.pdf_dict_get_key(n) for n in range(self._raw.pdf_dict_len()))
        return {key.pdf_to_name(): Object(self._raw.pdf_dict_get(key)) for key in keys}

    def matrix(self) -> Any:
        return pymupdf.Matrix(self._raw.pdf_to_matrix())

    def add_resource(self, kind: str, name: str, resource: "Object") -> None:
        mupdf.pdf_dict_putp(self._raw, f"Resources/{kind}/{name}", resource._raw)

    def glyph_width(self, code: bytes) -> float:
        """The width of a code in this font, at size 1."""
        pdf = self._raw.pdf_get_bound_document()
        font = mupdf.ll_pdf_load_font(pdf.m_internal, None, self._raw.m_internal)
        try:
            glyph = mupdf.ll_pdf_lookup_cmap(font.encoding, int.from_bytes(code))
            return float(mupdf.ll_pdf_lookup_hmtx(font, glyph).w / 1000)
        finally:
            mupdf.ll_pdf_drop_font(font)

    def jpeg(self) -> bytes:
        """This image's JPEG, without the other filters that may be wrapped around it."""
        image = mupdf.pdf_load_image(self._raw.pdf_get_bound_document(), self._raw)
        stored = mupdf.ll_fz_compressed_image_buffer(image.m_internal).buffer
        return bytes(mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(stored)).fz_buffer_extract_copy())


def tree(start: Object, *steps: str) -> Iterator[Object]:
    """The dictionaries that the keys in `steps` lead to, each once."""
    stack, seen = [start], set()
    while stack:
        node = stack.pop()
        stack += node
        if node.is_dict and node.xref not in seen:
            seen.add(node.xref or None)
            stack += (node[step] for step in steps)
            yield node


def _pdf(document: Any) -> Any:
    return mupdf.pdf_specifics(document.this)


def object_at(document: Any, xref: int) -> Object:
    return Object(mupdf.pdf_new_indirect(_pdf(document), xref, 0))


def objects(document: Any) -> list[Object]:
    return [object_at(document, xref) for xref in range(1, document.xref_length())]


def trailer(document: Any) -> Object:
    return Object(_pdf(document).pdf_trailer())


def standalone_page(document: Any, number: int) -> Object:
    """The page's dictionary, after copying into it what it inherits from the page tree."""
    page = mupdf.pdf_lookup_page_obj(_pdf(document), number)
    mupdf.pdf_flatten_inheritable_page_items(page)
    return Object(page)


def named_destination(document: Any, name: Object) -> Object:
    return Object(mupdf.pdf_lookup_dest(_pdf(document), name._raw))


def embed_font(document: Any, font: Any) -> Object:
    return Object(mupdf.pdf_add_cid_font(_pdf(document), font.this))


def filter_page(page: Any, *, sanitize: bool) -> None:
    """Writes one operator to a line, without comments.

    With `sanitize`, unused resources go too, and the page gets its own copy of each form.
    """
    options = pymupdf._make_PdfFilterOptions(
        recurse=1, instance_forms=sanitize, ascii=1, sanitize=sanitize
    )
    options.newlines = 1
    mupdf.pdf_filter_page_contents(_pdf(page.parent), pymupdf._as_pdf_page(page), options)
