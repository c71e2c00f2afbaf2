"""Makes documents of a file's records: text as text, mail as mail, and a record field by field."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

from ...schemas.recipe import TextTemplate
from ..formats.base import Record
from ..formats.html.format import Html
from .blocks import Block, Document, Rank, ranked
from .running_heads import without_running_heads
from .templates import field_blocks, templated, templated_elements

_KINDS = {
    frozenset({"text"}): "line",
    frozenset({"text", "heading"}): "line",
    frozenset({"text", "page"}): "page",
    frozenset({"path", "text", "attributes"}): "element",
    frozenset({"member", "record"}): "member",
}
_OF_RECORDS = re.compile(r"(?i)\.(?:jsonl?|ndjson|[ct]sv|parquet|xlsx|ods)(?:\.\w+)?\Z")
# A header needs a valid address, and a text does not.
_AS_ADDRESS = re.compile(r"<?\b([A-Z_]+_[0-9a-f]+)@pseudonym\.invalid>?")
_HEADERS = ("from", "to", "cc", "date", "subject")


def documents(
    records: Iterable[Record], templates: Sequence[TextTemplate], *, by_line: bool
) -> Iterator[Document]:
    """`by_line` says that a record with only a text is a line, and no document of its own."""
    for kind, run in groupby(records, _kind):
        if kind == "line" and by_line:
            yield Document(ranked(map(_line, run)))
        elif kind == "line":
            yield from (Document(list(ranked(_lines(r["text"]))), r) for r in run)
        elif kind == "page":
            yield Document(ranked(_pages(list(run))))
        elif kind == "element":
            yield from _of_elements(run, templates)
        elif kind == "member":
            for name, own in groupby(run, lambda record: record["member"]):
                inner = (record["record"] for record in own)
                yield from documents(inner, templates, by_line=not _OF_RECORDS.search(name))
        elif kind == "mail":
            yield from (Document(list(_mail(record)), record) for record in run)
        else:
            for record in run:
                yield from templated(record, templates) or [Document(field_blocks(record), record)]


def _kind(record: Record) -> str:
    """A table can have columns of these names too, so the values have to fit."""
    kind = _KINDS.get(frozenset(record), "")
    fitting: dict[str, type[Any]] = {"text": str, "page": int, "attributes": list, "record": dict}
    if all(isinstance(record[key], of) for key, of in fitting.items() if kind and key in record):
        is_mail = record.keys() >= {*_HEADERS, "body", "parts"} and isinstance(
            record["parts"], list
        )
        return "mail" if is_mail else kind
    return ""


def _line(record: Record) -> Block:
    if "heading" not in record:
        return Block(record["text"])
    return Block(record["text"], Rank.HEADING if record["heading"] else Rank.PARAGRAPH)


def _lines(text: str) -> Iterator[Block]:
    return map(Block, text.replace("\r\n", "\n").strip("\n").split("\n"))


def _pages(pages: Sequence[Record]) -> Iterator[Block]:
    for page, lines in zip(pages, without_running_heads([p["text"] for p in pages]), strict=True):
        yield from (Block(line, page=page["page"]) for line in lines)


def _of_elements(run: Iterator[Record], templates: Sequence[TextTemplate]) -> Iterator[Document]:
    first = next(run)
    elements = chain([first], run)
    root = first["path"].split("/")[1].partition("[")[0]
    own = [template for template in templates if root in template.root]
    for made in templated_elements(elements, own) if own else [elements]:
        yield made if isinstance(made, Document) else Document(_elements(made))


def _elements(elements: Iterable[Record]) -> Iterator[Block]:
    last: list[str] = []
    for element in elements:
        steps = element["path"].split("/")
        name = steps[-1].partition("[")[0]
        attributes = "".join(f" {item['name']}={item['value']}" for item in element["attributes"])
        # An element comes after its children, so a deeper path that parts early starts anew.
        shared = next((n for n, (a, b) in enumerate(zip(steps, last, strict=False)) if a != b), 99)
        rank = Rank.LINE if shared >= len(steps) - 1 else Rank.PARAGRAPH
        text = f"{name}{attributes}: {element['text'].strip()}".removesuffix(": ")
        yield Block(text, rank, element=element)
        last = steps


def _mail(record: Record) -> Iterator[Block]:
    for name in _HEADERS:
        if record[name]:
            yield Block(
                _AS_ADDRESS.sub(r"[\1]", " ".join(record[name].split())),
                Rank.WORD,
                f"{name.title()}: ",
                name,
            )
    parts = [part for part in record["parts"] if part["text"] and part["type"].startswith("text/")]
    bodies = [part for part in parts if not part["name"]]
    plain = [part for part in bodies if part["type"] == "text/plain" and part["text"].strip()]
    for part in (*(plain or bodies), *(part for part in parts if part["name"])):
        title = [Block(f"Attachment: {part['name']}", Rank.HEADING)] if part["name"] else []
        lines: Iterable[Block] = _lines(part["text"])
        if part["type"] == "text/html":
            page = io.BytesIO(b"\xef\xbb\xbf" + part["text"].encode())
            lines = map(_line, Html().records(page))
        for block in ranked([Block(""), *title, *lines]):
            yield block._replace(field="body")
