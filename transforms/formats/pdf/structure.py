"""Prunes and edits what lies outside a PDF's pages, keeping only what is known to be needed."""

import re
from functools import reduce
from typing import Any
from urllib.parse import quote

from ....schemas.spans import apply_edits
from ..base import Editor
from .bindings import Object, named_destination, objects, standalone_page, trailer, tree

# The layer settings are renamed during the edit, so that MuPDF reads hidden layers too.
_LAYERS, _PARKED = "OCProperties", "ParkedOCProperties"
_BOXES = "MediaBox CropBox BleedBox TrimBox ArtBox Rotate"
_TRAILER = "Root Info Size Encrypt"
_CATALOGUE = f"Type Version Pages Outlines PageMode PageLayout PageLabels Lang {_PARKED}"
_PAGE = f"Type Parent Contents Resources Annots Group UserUnit {_BOXES}"
_BRANCH = f"Type Parent Kids Count {_BOXES}"
_LINK = "Type Subtype Rect QuadPoints Border BS C H F A Dest"
_BOOKMARK = "Type Title Parent First Last Next Prev Count C F A Dest"
_INFO = "Title Author Subject Keywords CreationDate ModDate"
_ANYWHERE = re.compile(
    r"Metadata|PieceInfo|AF|OPI|Alternates|Ref|StructParents?|LastModified|PTEX\..*"
)
_NOT_TEXT = frozenset("Registry Ordering CharSet Panose".split())
_DATE = re.compile(r"D:[\d+\-Z']{4,24}")
_LOSSES = {
    "Names/JavaScript": "scripts were removed",
    "Metadata": "XMP metadata was removed",
    "StructTreeRoot": "the structure tree was removed, with its alternative texts",
    "AcroForm/Fields": "form fields became part of their pages, and signatures were removed",
}


def _keep(holder: Object, keys: str) -> None:
    for key in sorted(holder.entries().keys() - set(keys.split())):
        del holder[key]


def prune(document: Any, editor: Editor) -> None:
    root = trailer(document)["Root"]
    for path, what in _LOSSES.items():
        found = reduce(Object.__getitem__, path.split("/"), root)
        if found.is_dict or list(found):
            editor.note("", what)
    if document.version_count > 1 + bool(document.is_fast_webaccess):
        editor.note("", "earlier revisions were removed")
    show_layers(document)
    pages = [standalone_page(document, number) for number in range(document.page_count)]
    for number, page in enumerate(pages, 1):
        if page["Thumb"].is_dict:
            editor.note(f"page {number}", "the thumbnail was removed")
    # Baking lets what an annotation or a field shows be edited like other text on the page.
    document.bake()
    lost = any((root["OpenAction"]["JS"], root["AA"], *(page["AA"] for page in pages)))
    for page in pages:
        page["Annots"] = links = [a for a in page["Annots"] if a["Subtype"].name == "Link"]
        for link in links:
            lost |= not _simplify_target(document, link)
            _keep(link, _LINK)
        _keep(page, _PAGE)
    for node in tree(root["Pages"], "Kids"):
        if node["Kids"].is_array:
            _keep(node, _BRANCH)
    for bookmark in tree(root["Outlines"], "First", "Next"):
        lost |= not _simplify_target(document, bookmark)
        _keep(bookmark, _BOOKMARK)
    if lost:
        editor.note("", "actions that run scripts or open other files were removed")
    _keep(root, _CATALOGUE)
    _keep(trailer(document)["Info"], _INFO)
    if not trailer(document)["Encrypt"]:
        _keep(trailer(document), _TRAILER)


def _rename(holder: Object, old: str, new: str) -> None:
    if holder[old].is_dict:
        holder[new] = holder[old]
        del holder[old]


def show_layers(document: Any) -> None:
    _rename(trailer(document)["Root"], _LAYERS, _PARKED)


def restore_layers(document: Any) -> None:
    _rename(trailer(document)["Root"], _PARKED, _LAYERS)


def _simplify_target(document: Any, holder: Object) -> bool:
    """Reduces a link's target to a URI or a place on a page, and says if that was all it did."""
    action = holder["A"]
    kind = action["S"].name
    if kind in ("URI", "Named"):
        _keep(action, "S URI N")
        del holder["Dest"]
        return True
    target = action["D"] if kind == "GoTo" else holder["Dest"]
    if target.name or target.text is not None:
        target = named_destination(document, target)
    if target.is_dict:
        target = target["D"]
    if target.is_array:
        holder["Dest"] = target
    else:
        del holder["Dest"]
    del holder["A"]
    return kind in ("", "GoTo")


def edit_strings(document: Any, editor: Editor) -> None:
    """Edits every string that is left, such as titles, links and the names of layers."""
    _keep(trailer(document), _TRAILER)
    info = trailer(document)["Info"]
    stack = [info, *(item for item in objects(document) if item.xref != info.xref)]
    while stack:
        holder = stack.pop()
        items, entries = list(holder), holder.entries()
        # A palette is the only string in an array that is not text.
        if items and items[0].name in ("Indexed", "I"):
            continue
        for index, item in enumerate(items):
            if (new := _edited(item, "", editor)) is not None:
                holder[index] = new
        for key, value in entries.items():
            if key == "Properties":
                _keep_layers(value)
            elif _ANYWHERE.fullmatch(key) and not _is_drawn(value):
                del holder[key]
            else:
                items.append(value)
                label = key if holder is info or key == "URI" else ""
                if key not in _NOT_TEXT and (new := _edited(value, label, editor)) is not None:
                    holder[key] = new
        stack += (item for item in items if not item.xref and (item.is_dict or item.is_array))


def _is_drawn(value: Object) -> bool:
    """A font, form or image must stay even under a name that means metadata, such as `AF`."""
    return any(value[key].name in ("Font", "Form", "Image") for key in ("Type", "Subtype"))


def _keep_layers(properties: Object) -> None:
    for key, value in properties.entries().items():
        if value["Type"].name not in ("OCG", "OCMD"):
            del properties[key]


def _edited(value: Object, key: str, editor: Editor) -> str | None:
    """The new text, or None if the value is not a string that has to change."""
    if (text := value.text) is None or _DATE.fullmatch(text):
        return None
    field = editor.field(("#properties", key.lower()) if key not in ("", "URI") else (), {})
    edits = editor.edit(field, text)
    if key == "URI":
        edits = [edit._replace(text=quote(edit.text.strip("[]"), "/:@%+=&?")) for edit in edits]
    if field.dropped:
        return ""
    return apply_edits(text, edits) if edits else None
