"""Strips a picture's metadata without decoding it, so that nothing of its quality is lost."""

import re

from PIL import ExifTags, Image

_PNG_CHUNKS = b"IHDR PLTE tRNS IDAT IEND gAMA cHRM sRGB sBIT pHYs".split()
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_SCAN, _END, _COMMENT, _JFIF, _ADOBE = 0xDA, 0xD9, 0xFE, 0xE0, 0xEE


def orientation(picture: Image.Image) -> bytes:
    """EXIF that says only which way is up, or nothing if that is the usual way."""
    turn = picture.getexif().get(ExifTags.Base.Orientation, 1)
    if turn not in range(2, 9):
        return b""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = turn
    return exif.tobytes()


def stripped_png(data: bytes) -> bytes:
    kept, at, kind = [data[:8]], 8, b""
    while kind != b"IEND" and at < len(data):
        end, kind = at + 12 + int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8]
        if kind in _PNG_CHUNKS:
            kept.append(data[at:end])
        at = end
    return b"".join(kept)


def stripped_jpeg(data: bytes, exif: bytes = b"") -> bytes:
    """Removes comments, metadata, previews and any bytes after the picture's end."""
    head, kept, at = [data[:2]], [], 2
    while (marker := _JPEG_MARKER.search(data, at)) and (kind := marker[0][1]) != _END:
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        body = data[marker.end() + 2 : at]
        if kind == _START_OF_SCAN:
            following = _JPEG_MARKER.search(data, at)
            at = following.start() if following else len(data)
        if kind == _JFIF and body.startswith(b"JFIF\x00"):
            head.append(_segment(kind, body[:12] + b"\x00\x00"))
        elif kind == _ADOBE:  # This segment stays, since it says how the colours are coded.
            kept.append(_segment(kind, body[:12]))
        elif kind != _COMMENT and kind & 0xF0 != 0xE0:
            kept.append(data[marker.start() : at])
    return b"".join((*head, _segment(0xE1, exif) if exif else b"", *kept, b"\xff\xd9"))


def _segment(kind: int, body: bytes) -> bytes:
    return bytes((0xFF, kind)) + (len(body) + 2).to_bytes(2) + body
