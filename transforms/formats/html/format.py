"""HTML. Text, attributes, comments and scripts are fields; a table's cells go by their headings."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..base import Editor, Format, Piece, Record, Stream
from ..charset import read_declared, readable, refuse_utf16, write_declared
from ..common.blocks import read_blocks
from .layout import Layout
from .syntax import tokens
from .walk import edit_html

_OPENING = re.compile(rb"(?is)(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html[\s>])")
_CHARSET = re.compile(
    rb"""(?i)<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,200}?encoding)\s*=\s*["']?([\w.:-]+)"""
)


def recognize(start: bytes, suffix: str) -> Format | None:
    named = suffix in (".html", ".htm", ".xhtml", ".xhtm") and not start.startswith((b"{", b"[{"))
    return Html() if named or _OPENING.match(start) else None


def declared_charset(page: bytes) -> str | None:
    found = _CHARSET.search(page, 0, 1 << 16)
    return found[1].decode() if found else None


class Html(Format):
    """A page is not split, because a heading or an open tag affects all that follows it."""

    name = "html"
    has_fields = False

    def sample(self, stream: Stream, editor: Editor) -> None:
        """Reads nothing, since no template applies to HTML."""

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        data = _whole(stream)
        refuse_utf16(data, 1)
        page, codec = read_declared(data, declared_charset(data))
        editor.count_records(1)
        new = edit_html(page, editor)
        yield data if new == page else write_declared(new, codec, "xmlcharrefreplace")

    def records(self, stream: Stream) -> Iterator[Record]:
        """One record for each line of text that shows, in the page's order."""
        data = _whole(stream)
        page, _ = read_declared(data, declared_charset(data))
        layout = Layout(page)
        for token in tokens(page):
            layout.feed(token)
        lines = []
        for flow in layout.flows():
            for shows, group in groupby(flow.runs, lambda run: run.content is not None):
                if shows:
                    runs = list(group)
                    lines.append((runs[0].start, flow.heading, "".join(run.text for run in runs)))
        for _, heading, line in sorted(lines):
            if text := readable(line).strip("\ufeff \t\r\n"):
                yield {"text": text, "heading": heading or None}


def _whole(stream: Stream) -> bytes:
    block = next(read_blocks(stream, Piece(), lambda _: 0))
    return block.bom + block.data
