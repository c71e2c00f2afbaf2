"""Shows the reader where a picture or an object was removed."""

from copy import deepcopy

from lxml import etree

from .markup import Element, local, sibling_tag

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_STRICT_DRAWING = "http://purl.oclc.org/ooxml/drawingml/main"
_SHAPES = ("{*}pic", "{*}graphicFrame")


def mark(reference: Element, marker: str) -> None:
    """Puts a marker beside what holds this reference, which the caller then removes."""
    if local(reference) == "altChunk":
        reference.addprevious(paragraph := reference.makeelement(sibling_tag(reference, "p")))
        _add(paragraph, "r", "t").text = marker
    elif (run := next(reference.iterancestors("{*}r"), None)) is not None:
        _add(run, "t").text = marker
    elif shapes := list(reference.iterancestors(*_SHAPES)):
        shapes[-1].addnext(_text_box(shapes[-1], marker))


def _text_box(shape: Element, text: str) -> Element:
    """As large as the shape, for a slide or a sheet."""
    drawing = f"{{{_STRICT_DRAWING if 'purl.oclc' in shape.tag else _DRAWING}}}"
    ids = (entry.get("id", "") for entry in shape.getroottree().iter("{*}cNvPr"))
    number = max(map(int, filter(str.isdecimal, ids)), default=0) + 1
    box = shape.makeelement(sibling_tag(shape, "sp"))
    names = _add(box, "nvSpPr")
    _add(names, "cNvPr").attrib.update({"id": str(number), "name": ""})
    _add(names, "cNvSpPr")
    if "presentationml" in shape.tag:
        _add(names, "nvPr")
    properties = _add(box, "spPr")
    if (frame := shape.find(".//{*}xfrm")) is not None:
        etree.SubElement(properties, f"{drawing}xfrm").extend(map(deepcopy, frame))
    etree.SubElement(properties, f"{drawing}prstGeom", prst="rect")
    etree.SubElement(body := _add(box, "txBody"), f"{drawing}bodyPr")
    _add(etree.SubElement(body, f"{drawing}p"), "r", "t").text = text
    return box


def _add(parent: Element, *path: str) -> Element:
    for name in path:
        parent = etree.SubElement(parent, sibling_tag(parent, name))
    return parent
