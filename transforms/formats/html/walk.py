"""Edits an HTML page in place."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise

from ....schemas.offsets import Decoded
from ....schemas.paths import FieldPath
from ....schemas.spans import Edit, apply_edits
from ..base import Editor
from ..charset import readable
from ..common.runs import merged, spread
from .layout import Flow, Layout
from .syntax import Token, attributes, tokens, unescaped

# Base64 is read in any text. This is for the other way to put binary data into a URL.
_DATA_URI = re.compile(
    r"""(?ix)(?<![a-z])data(?::|%3A)(?P<type>[\w.+-]++(?:\\?/|%2F)(?:[\w.+-]|%2B)++)
    (?:;\ ?[\w-]++=[\w.%-]*+|;(?!base64)[\w-]++)*,(?P<data>[^\s"'<>)]++)"""
)
_TEXTUAL = re.compile(r"(?i)text|.*(?:xml|json|javascript)\Z")
_ESCAPE_TEXT = partial(html.escape, quote=False)


def edit_html(page: str, editor: Editor) -> str:
    if re.search(r"(?i)data[:%&]", page):
        page = _without_binary_uris(page, editor)
    return _Walk(page, editor).edited()


def _without_binary_uris(page: str, editor: Editor) -> str:
    plain = unescaped(page)
    edits = []
    line, counted = 1, 0
    for uri in _DATA_URI.finditer(plain.text):
        if not (_TEXTUAL.match(uri["type"]) or uri["data"] == "[WITHHELD:"):
            line, counted = line + plain.text.count("\n", counted, uri.start()), uri.start()
            edits.append(Edit(*uri.span("data"), editor.withhold(f"line {line}", "binary data")))
    return plain.splice(edits, str)


class _Walk:
    def __init__(self, page: str, editor: Editor) -> None:
        self._page = page
        self._editor = editor
        self._edits: list[Edit] = []

    def edited(self) -> str:
        layout = Layout(self._page)
        for token in tokens(self._page):
            layout.feed(token)
            if token.kind in ("open", "close"):
                self._tag(token)
            elif token.kind != "text":
                self._comment_or_code(token)
        for flow in layout.flows():
            self._flow(flow)
        return apply_edits(self._page, sorted(self._edits))

    def _replacements(
        self, path: FieldPath, text: str, context: Mapping[str, str], count: int = 1
    ) -> Sequence[Edit]:
        field = self._editor.field(path, context)
        return [Edit(0, len(text), "")] if field.dropped else self._editor.edit(field, text, count)

    def _put(
        self, start: int, content: Decoded, edits: Sequence[Edit], escape: Callable[[str], str]
    ) -> None:
        if edits:
            self._edits.append(Edit(start, start + len(content.raw), content.splice(edits, escape)))

    def _comment_or_code(self, token: Token) -> None:
        content = unescaped(self._page[token.start : token.end])
        if token.kind == "declaration" and re.fullmatch(
            r'(?i)doctype html public\s+"-//W3C//[\w ./]+"\s+"https?://www\.w3\.org/[\w./-]+"\s*',
            content.text,
        ):
            return
        edits = self._replacements((token.name or "#comment",), content.text, {})
        self._put(token.start, content, edits, _escape_code if token.name else _escape_comment)

    def _tag(self, token: Token) -> None:
        found = [
            (attribute, unescaped(self._page[slice(*attribute.value)]))
            for attribute in attributes(self._page, token)
        ]
        context = {attribute.name: value.text for attribute, value in found}
        for attribute, value in found:
            # Names are scanned too, because an address in angle brackets parses as a tag.
            if (lead := self._page[slice(*attribute.lead)]).strip():
                names = unescaped(lead)
                edits = self._editor.edit_name(names.text, brackets=False)
                self._put(attribute.lead[0], names, edits, _ESCAPE_TEXT)
            if not value.text:
                continue
            if attribute.name.partition(":")[0] == "xmlns":
                edits = self._editor.edit_namespace(value.text)
            else:
                path = (readable(token.name), f"@{readable(attribute.name)}")
                edits = self._replacements(path, value.text, context)
            self._put(attribute.value[0], value, edits, html.escape if attribute.quoted else _bare)

    def _flow(self, flow: Flow) -> None:
        path = ("table", flow.heading) if flow.heading else ("body",)
        texts = [run.text for run in flow.runs]
        edits = self._trimmed(path, "".join(texts), 1)
        # A tag between two characters may lie inside a value or between two. Both are tried.
        ends = list(accumulate(map(len, texts)))
        joins = [
            end
            for end, (left, right) in zip(ends, pairwise(texts), strict=False)
            if left[-1:].strip() and right[:1].strip()
        ]
        if joins:
            edits = merged(edits, self._with_spaces(path, "".join(texts), joins))
        for index, own in spread(edits, texts).items():
            if content := flow.runs[index].content:
                self._put(flow.runs[index].start, content, own, _ESCAPE_TEXT)

    def _trimmed(self, path: FieldPath, text: str, count: int) -> list[Edit]:
        at = len(text) - len(text.lstrip())
        edits = self._replacements(path, text.strip(), {}, count)
        return [Edit(start + at, end + at, new) for start, end, new in edits]

    def _with_spaces(self, path: FieldPath, text: str, joins: list[int]) -> list[Edit]:
        marked = apply_edits(text, (Edit(join, join, " ") for join in joins))
        added = [join + number for number, join in enumerate(joins)]
        return [
            Edit(start - bisect_left(added, start), end - bisect_left(added, end), new)
            for start, end, new in self._trimmed(path, marked, 0)
        ]


def _bare(text: str) -> str:
    return re.sub(r"\s", lambda space: f"&#{ord(space[0])};", html.escape(text))


def _escape_code(text: str) -> str:
    return text.replace("</", "<\\/")


def _escape_comment(text: str) -> str:
    return text.replace(">", "&gt;")
