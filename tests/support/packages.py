"""Takes Office files apart and puts them together."""

import io
import zipfile

from PIL import Image

Image.new("L", (1, 1)).save(_png := io.BytesIO(), "png")
PNG = _png.getvalue()


def as_bytes(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def with_part(data, name, content, kind, source="xl/_rels/workbook.xml.rels"):
    members = parts(data)
    start = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="rId9{len(members)}" Type="{start}/{kind}" Target="/{name}"/>'
    old = members.get(source, b"<Relationships></Relationships>")
    members[source] = old.replace(b"</Relationships>", link.encode() + b"</Relationships>")
    return packed({**members, name: content})
