"""Reads what a PDF carries beside its pages: comments, form values and attached files."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..page.paged import Attached
from .bindings import Object, object_at, trailer, tree

PARTS = {"Author": "T", "Subject": "Subj", "Comment": "Contents"}
_MEDIA = ("Sound", "Movie", "Screen", "3D", "RichMedia")
_MOST_LEVELS = 32


class Annotation(NamedTuple):
    box: tuple[float, ...]
    parts: dict[str, str]
    """Its author, subject and comment, where it has them."""
    is_media: bool


class Extras(NamedTuple):
    annotations: list[Annotation]
    values: list[tuple[str, str]]
    """Of form fields, with their names."""
    links: list[str]
    files: list[Attached]


def extras_of(document: Any, number: int) -> Extras:
    """Those of a page. What belongs to no page comes with the last."""
    page, root = object_at(document, document.page_xref(number)), trailer(document)["Root"]
    annotations, fields, specs = [], [], list(page["AF"])
    links: list[str] = []
    for item in page["Annots"]:
        kind = item["Subtype"].name
        if kind == "Widget":
            fields.append(item)
        elif kind == "Link":
            links += filter(None, [item["A"]["URI"].text])
        elif kind != "Popup":
            parts = {label: _text(item[key]) for label, key in PARTS.items()}
            parts["Comment"] = parts["Comment"] or _plain(_text(item["RC"]))
            parts = {label: text for label, text in parts.items() if text}
            annotations.append(Annotation(tuple(map(float, item["Rect"])), parts, kind in _MEDIA))
            specs.append(item["FS"])
    forms = []
    if number == document.page_count - 1:
        specs += root["AF"]
        for node in tree(root["Names"]["EmbeddedFiles"], "Kids"):
            specs += node["Names"]
        everywhere = tree(root["AcroForm"]["Fields"], "Kids")
        fields += (f for f in everywhere if not (f["Kids"] or f["Subtype"].name == "Widget"))
        packets = list(root["AcroForm"]["XFA"])
        named = zip(packets[::2], packets[1::2], strict=False)
        forms = [Attached("form.xml", "", b.xref) for a, b in named if a.text == "datasets"]
    files = {file.xref: file for spec in specs if (file := _attached(spec)).xref}
    values = dict.fromkeys(_field(field) for field in fields)
    return Extras(annotations, [v for v in values if v[1]], links, [*files.values(), *forms])


def _attached(spec: Object) -> Attached:
    path = spec["UF"].text or spec["F"].text or ""
    name = re.split(r"[/\\]", " ".join(path.split()))[-1] or "attachment"
    xref = next((stream.xref for stream in spec["EF"].entries().values()), 0)
    return Attached(name, _text(spec["Desc"]), xref)


def _field(widget: Object) -> tuple[str, str]:
    levels = list(_ancestors(widget))
    name = ".".join(filter(None, (level["T"].text for level in reversed(levels))))
    value = next((level["V"] for level in levels if level["V"]), widget["V"])
    return name, ", ".join(_text(item) for item in (value if value.is_array else [value]))


def _ancestors(field: Object) -> Iterator[Object]:
    for _ in range(_MOST_LEVELS):
        yield field
        if not (field := field["Parent"]):
            return


def _text(value: Object) -> str:
    return re.sub(r"\r\n?", "\n", value.name or value.long_text()).strip()


def _plain(rich: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"</p>|<br\b[^<>]*>", "\n", rich))).strip()
