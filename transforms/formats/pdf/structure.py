"""All of a PDF that is not on its pages. Only what is known to be needed stays."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pymupdf import mupdf

from ....schemas.spans import apply_edits
from ..base import Editor

Object = Any

# With its layers hidden from MuPDF, the text of those that are switched off is read too.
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
    "Names/EmbeddedFiles": "attached files were removed",
    "Names/JavaScript": "scripts were removed",
    "Metadata": "XMP metadata was removed",
    "StructTreeRoot": "the structure tree was removed, with its alternative texts",
    "AcroForm/Fields": "form fields became part of their pages, and signatures were removed",
}


def _get(holder: Object, path: str) -> Object:
    return mupdf.pdf_dict_getp(holder, path)


def _keys(holder: Object) -> list[str]:
    count = mupdf.pdf_dict_len(holder)
    return [mupdf.pdf_dict_get_key(holder, n).pdf_to_name() for n in range(count)]


def _items(array: Object) -> list[Object]:
    return [array.pdf_array_get(n) for n in range(array.pdf_array_len())]


def _keep(holder: Object, keys: str) -> None:
    for key in sorted(set(_keys(holder)) - set(keys.split())):
        holder.pdf_dict_dels(key)


def _handle(document: Any) -> Object:
    return mupdf.pdf_specifics(document.this)


def _reached(start: Object, *steps: str) -> Iterator[Object]:
    """The dictionaries of a tree, each once."""
    stack, seen = [start], set()
    while stack:
        node = stack.pop()
        stack += _items(node)
        if node.pdf_is_dict() and node.pdf_to_num() not in seen:
            seen.add(node.pdf_to_num() or None)
            stack += (_get(node, step) for step in steps)
            yield node


def prune(document: Any, editor: Editor) -> None:
    pdf = _handle(document)
    trailer = pdf.pdf_trailer()
    root = _get(trailer, "Root")
    for path, what in _LOSSES.items():
        if (found := _get(root, path)).pdf_is_dict() or found.pdf_array_len():
            editor.note("", what)
    if document.version_count > 1 + bool(document.is_fast_webaccess):
        editor.note("", "earlier revisions were removed")
    _rename(root, _LAYERS, _PARKED)
    pages = [mupdf.pdf_lookup_page_obj(pdf, number) for number in range(document.page_count)]
    for number, page in enumerate(pages, 1):
        kinds = {_get(note, "Subtype").pdf_to_name() for note in _items(_get(page, "Annots"))}
        if kinds - {"Link", "Widget"}:
            what = "annotations became part of the page, without their comments and files"
            editor.note(f"page {number}", what)
        if _get(page, "Thumb").pdf_is_dict():
            editor.note(f"page {number}", "the thumbnail was removed")
        mupdf.pdf_flatten_inheritable_page_items(page)
    # What an annotation or a field shows is then edited like any other text on the page.
    document.bake()
    actions = _get(root, "OpenAction/JS").m_internal or _get(root, "AA").m_internal
    lost = bool(actions) or any(_get(page, "AA").m_internal for page in pages)
    for page in pages:
        links = mupdf.pdf_new_array(pdf, 1)
        for link in _items(_get(page, "Annots")):
            if _get(link, "Subtype").pdf_to_name() == "Link":
                lost |= not _simplify_target(pdf, link)
                _keep(link, _LINK)
                links.pdf_array_push(link)
        page.pdf_dict_puts("Annots", links)
        _keep(page, _PAGE)
    for node in _reached(_get(root, "Pages"), "Kids"):
        if _get(node, "Kids").pdf_is_array():
            _keep(node, _BRANCH)
    for bookmark in _reached(_get(root, "Outlines"), "First", "Next"):
        lost |= not _simplify_target(pdf, bookmark)
        _keep(bookmark, _BOOKMARK)
    if lost:
        editor.note("", "actions that run scripts or open other files were removed")
    _keep(root, _CATALOGUE)
    _keep(_get(trailer, "Info"), _INFO)
    if not _get(trailer, "Encrypt").m_internal:
        _keep(trailer, _TRAILER)


def _rename(holder: Object, old: str, new: str) -> None:
    if _get(holder, old).pdf_is_dict():
        holder.pdf_dict_puts(new, _get(holder, old))
        holder.pdf_dict_dels(old)


def restore_layers(document: Any) -> None:
    _rename(_get(_handle(document).pdf_trailer(), "Root"), _PARKED, _LAYERS)


def _simplify_target(pdf: Object, holder: Object) -> bool:
    """Leaves a URI or a place on a page, which needs no name. False if something else went."""
    action = _get(holder, "A")
    kind = _get(action, "S").pdf_to_name()
    if kind in ("URI", "Named"):
        _keep(action, "S URI N")
        holder.pdf_dict_dels("Dest")
        return True
    target = _get(action, "D") if kind == "GoTo" else _get(holder, "Dest")
    if target.pdf_is_name() or target.pdf_is_string():
        target = mupdf.pdf_lookup_dest(pdf, target)
    if target.pdf_is_dict():
        target = _get(target, "D")
    if target.pdf_is_array():
        holder.pdf_dict_puts("Dest", target)
    else:
        holder.pdf_dict_dels("Dest")
    holder.pdf_dict_dels("A")
    return kind in ("", "GoTo")


def edit_strings(document: Any, editor: Editor) -> None:
    """Every string that is left, wherever it is: titles, links, the names of layers."""
    pdf = _handle(document)
    _keep(pdf.pdf_trailer(), _TRAILER)
    info = _get(pdf.pdf_trailer(), "Info")
    stack = [(info, True)]
    for xref in range(1, document.xref_length()):
        if xref != info.pdf_to_num():
            stack.append((mupdf.pdf_new_indirect(pdf, xref, 0), False))
    while stack:
        holder, is_info = stack.pop()
        items = _items(holder)
        # A palette is the only string in an array that is not text.
        if items and items[0].pdf_to_name() in ("Indexed", "I"):
            continue
        for index, item in enumerate(items):
            if item.pdf_is_string() and (new := _edited(item, "", editor)):
                holder.pdf_array_put(index, new)
            elif _is_inline_container(item):
                stack.append((item, False))
        for key in _keys(holder):
            value = mupdf.pdf_dict_gets(holder, key)
            if key == "Properties":
                _keep_layers(value)
            elif _ANYWHERE.fullmatch(key) and not _is_drawn(value):
                holder.pdf_dict_dels(key)
            elif value.pdf_is_string() and key not in _NOT_TEXT:
                if new := _edited(value, key if is_info or key == "URI" else "", editor):
                    holder.pdf_dict_puts(key, new)
            elif _is_inline_container(value):
                stack.append((value, False))


def _is_inline_container(value: Object) -> bool:
    return not value.pdf_is_indirect() and bool(value.pdf_is_dict() or value.pdf_is_array())


def _is_drawn(value: Object) -> bool:
    """A resource can be given any name, such as `AF`."""
    kinds = (_get(value, key).pdf_to_name() for key in ("Type", "Subtype"))
    return any(kind in ("Font", "Form", "Image") for kind in kinds)


def _keep_layers(properties: Object) -> None:
    for key in _keys(properties):
        if _get(mupdf.pdf_dict_gets(properties, key), "Type").pdf_to_name() not in ("OCG", "OCMD"):
            properties.pdf_dict_dels(key)


def _edited(string: Object, key: str, editor: Editor) -> Object | None:
    text = string.pdf_to_text_string()
    if _DATE.fullmatch(text):
        return None
    field = editor.field(("#properties", key.lower()) if key not in ("", "URI") else (), {})
    edits = editor.edit(field, text)
    if key == "URI":
        edits = [edit._replace(text=quote(edit.text.strip("[]"), "/:@%+=&?")) for edit in edits]
    if not (edits or field.dropped):
        return None
    return mupdf.pdf_new_text_string("" if field.dropped else apply_edits(text, edits))
