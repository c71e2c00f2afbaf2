"""Writes a record as `label: value` lines: all its fields, or those that a template chooses."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ...schemas.recipe import TextTemplate
from ..formats.base import Record
from ..formats.export import to_json
from .blocks import Block, Document, Rank

_BREAK = re.compile(r"(?i)</?(?:p|br|li|ul|ol)\s*/?>")
_MARKUP = re.compile(r"(?i)</?(?:b|i|strong|em|code|a)(?:\s[^<>]{0,300})?>")


def leaves(
    value: Any, path: str = "", rank: Rank = Rank.PARAGRAPH
) -> Iterator[tuple[str, str, Rank]]:
    """Each value that is not empty, with its path. The first of an object in a list ranks high."""
    if isinstance(value, dict):
        for key, member in value.items():
            for leaf in leaves(member, f"{path}.{key}" if path else str(key), rank):
                yield leaf
                rank = Rank.PARAGRAPH
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path, Rank.HEADING if isinstance(item, dict) else rank)
            rank = Rank.LINE
    elif text := (
        value if isinstance(value, str) else "" if value is None else to_json(value)
    ).strip():
        yield path, text, rank


def field_blocks(record: Record) -> list[Block]:
    return [b for path, text, rank in leaves(record) for b in _blocks(path, path, text, rank)]


def _blocks(label: str, path: str, text: str, rank: Rank) -> Iterator[Block]:
    first, *others = text.split("\n")
    yield Block(first, rank, f"{label}: ", path)
    yield from (
        Block(line, Rank.LINE if line[:1].strip() else Rank.SENTENCE, field=path) for line in others
    )


def templated(record: Record, templates: Sequence[TextTemplate]) -> list[Document]:
    """By the first template that fits. Items that it does not fit are written field by field."""
    for template in (template for template in templates if not template.root):
        items = list(_items(record, template.each.split("."))) if template.each else [record]
        made = [_filled(template, _values(item)) for item in items]
        if any(made):
            pairs = zip(made, items, strict=True)
            return [Document(blocks or field_blocks(item), item) for blocks, item in pairs]
    return []


def _items(value: Any, steps: Sequence[str]) -> Iterator[Record]:
    if isinstance(value, list):
        for item in value:
            yield from _items(item, steps)
    elif isinstance(value, dict):
        yield from _items(value.get(steps[0]), steps[1:]) if steps else [value]


def _values(record: Record) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for path, text, _ in leaves(record):
        values[_plain(path)].append(text)
    # An empty column still tells whose export it is.
    return {_plain(key): [] for key in record} | values


def _plain(path: str) -> str:
    return re.sub(r"[\s_-]+", " ", path.strip().lower())


def _filled(template: TextTemplate, values: dict[str, list[str]]) -> list[Block]:
    needed = [(path,) for path in template.when] or template.fields.values()
    if not all(any(_plain(path) in values for path in paths) for paths in needed):
        return []
    blocks: list[Block] = []
    for label, paths in template.fields.items():
        if path := next((path for path in paths if values.get(_plain(path))), None):
            texts = list(dict.fromkeys(map(_without_markup, values[_plain(path)])))
            gap = "\n" if any(" " in text for text in texts) else ", "
            blocks += _blocks(label, path, gap.join(texts), Rank.PARAGRAPH)
    return blocks


def _without_markup(text: str) -> str:
    """Scanners write their advice in a little HTML. What they quote of a page has more."""
    if not re.match(r"(?i)<p>|.{0,2000}?<(?:p|br)/?>", text) or re.search(
        r"(?i)<(?:html|script|div)", text
    ):
        return text
    lines = html.unescape(_MARKUP.sub("", _BREAK.sub("\n", text))).split("\n")
    return "\n".join(filter(str.strip, lines))


def templated_elements(
    elements: Iterable[Record], templates: Sequence[TextTemplate]
) -> Iterator[Document | Iterable[Record]]:
    """A document for each element that a template names.

    What lies around those is left out. If there is none, the elements are given back.
    """
    names = ("/".join(rf"{re.escape(s)}\[\d+\]" for s in t.each.split(".")) for t in templates)
    start = re.compile(rf".*?/(?:{'|'.join(names)})")
    others: list[Record] = []
    has_records = False
    for prefix, own in groupby(elements, lambda e: (found := start.match(e["path"])) and found[0]):
        if prefix:
            record, has_records = _flat(own, prefix), True
            made = (_filled(template, _values(record)) for template in templates)
            blocks = next(filter(None, made), None)
            yield Document(blocks or field_blocks(record), record)
        elif not has_records:
            others += own
    if others and not has_records:
        yield others


def _flat(elements: Iterable[Record], prefix: str) -> Record:
    values: dict[str, list[str]] = defaultdict(list)
    for element in elements:
        steps = re.findall(r"/([^/\[]+)", element["path"][len(prefix) :])
        values[".".join(steps)] += filter(None, [element["text"].strip()])
        for item in element["attributes"]:
            values[".".join([*steps, f"@{item['name']}"])].append(item["value"])
    return {path: own[0] if len(own) == 1 else own for path, own in values.items() if own}
