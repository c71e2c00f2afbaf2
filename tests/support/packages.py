"""Takes Office files apart and puts them together."""

import io
import struct
import zipfile

import xlsxwriter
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


def changed(data, name, old, new):
    members = parts(data)
    assert old.encode() in members[name]
    return packed({**members, name: members[name].replace(old.encode(), new.encode(), 1)})


def holding(data, text):
    return [name for name, part in parts(data).items() if text.encode() in part or text in name]


def workbook(rows=(), build=None, name="Data"):
    out = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(out, {**options, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet(name)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if build:
            build(book, sheet)
    return out.getvalue()


def counted(data):
    return struct.pack("<I", len(data)) + data


def packaged(name, content):
    """A file as Windows' Packager wraps it."""
    path = rb"C:\Users\ovarn\%s" % name.encode() + b"\0"
    return b"\2\0" + name.encode() + b"\0" + path + b"\0\0\3\0" + counted(path) + counted(content)


def compound(name, content):
    """An OLE file with one stream of up to 4096 bytes, which is padded to that size."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(title, kind, child, start, size):
        text = f"{title}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", text, len(text), kind, 1, free, free, child, start, size
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, 4096)
    sectors = header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return sectors + content.ljust(4096, b"\0")
