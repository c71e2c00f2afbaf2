"""The text of an RTF document.

striprtf decodes it, but skips all except the body. So every other story is cut out and decoded
on its own.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from striprtf.striprtf import charset_map, destinations, rtf_to_text

from ....schemas.errors import UnreadableInput
from ..office.appendix import Appendix
from ..office.ole import unwrapped_from_rtf
from ..office.people import is_label, is_person
from . import layout
from .groups import Group

_STORIES = {
    **dict.fromkeys(("header", "headerf", "headerl", "headerr"), "Headers"),
    **dict.fromkeys(("footer", "footerf", "footerl", "footerr"), "Footers"),
    **dict.fromkeys(("shptxt", "dptxbxtext"), "Text boxes"),
    "annotation": "Comments",
}
_INLINE = frozenset(
    "shp shpgrp shpinst shppict do ud listtext pntext nesttableprops formfield mmath".split()
)
# Formatting, editing state, and second copies for older readers.
_NO_CONTENT = frozenset(
    """fonttbl colortbl stylesheet latentstyles listtable listoverridetable rsidtbl revtbl pgptbl
    xmlnstbl generator themedata colorschememapping datastore defchp defpap pn pnseclvl pgdsctbl
    wgrffmtfilter fchars lchars ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn bkmkstart bkmkend
    atnid atnref atndate atnparent atrfstart atrfend nonshppict shprslt mmathPict mmathPr
    nonesttables datafield template password passwordhash protusertbl protstart protend oldcprops
    oldpprops oldsprops oldtprops xmlopen xmlclose htmltag mhtmltag ffname
    expandedcolortbl""".split()
)
_SHAPE_TEXTS = ("wzDescription", "gtextUNICODE")
_LINK_FIELD = re.compile(r'(?:HYPERLINK|INCLUDE\w+)\s+(?:\\[a-km-z]\s+)*(?:"([^"]+)"|([^\s\\]\S*))')
_TOKEN = re.compile(
    r"""\\(?P<word>[A-Za-z]{1,32})(?P<number>-?\d{1,10})?\ ?
      | (?:\\'(?P<hex>[89A-Fa-f][0-9A-Fa-f])|(?P<byte>[\x80-\xff]))[\r\n]*(?P<next>[@-\[\]-z|~])?
      | \\. | [\r\n]+""",
    re.VERBOSE | re.DOTALL,
)
_CODE_PAGES = {"mac": "10000", "pc": "437", "pca": "850"}
_MARKS = {
    **dict.fromkeys(("intbl", "trowd"), layout.IN_TABLE),
    "cell": layout.CELL,
    "row": layout.ROW,
    "nestcell": layout.INNER_CELL,
    "nestrow": layout.INNER_ROW,
}
_CHANGES = {"deleted": layout.DELETED, "revised": layout.INSERTED, "plain": layout.PLAIN}
# Optional and non-breaking hyphens and spaces would cut a value in two.
_PLAIN_SIGNS = {0xAD: None, 0x2011: "-", 0xA0: " ", 0: None, 13: "\n"}


# The library cuts text out after `\pict`, even where the backslash is a path's own.
_BACKSLASH = r"\'5c"


class _Style(NamedTuple):
    """What a story inherits from the place where it stands."""

    f: str
    """The font, which can have a code page of its own."""
    uc: str = "1"
    """How many characters stand in for each `\\u` one."""


def _escaped(text: str) -> str:
    return re.sub(r"[{}]", r"\\\g<0>", text.replace("\\", _BACKSLASH))


def _characters(token: re.Match[str]) -> str:
    """The library decodes only escaped bytes, so both bytes of a wide character are escaped."""
    if token["hex"] or token["byte"]:
        rest = (token["byte"] or "") + (token["next"] or "")
        return "".join(
            rf"\'{code}" for code in (token["hex"], *(f"{ord(c):x}" for c in rest)) if code
        )
    if token[0] in ("\\\\", r"\*"):
        return _BACKSLASH if token[0] == "\\\\" else ""
    return token[0] if token[0][0] == "\\" else ""


class Reader:
    def __init__(self, document: Group, appendix: Appendix, tracks_changes: bool) -> None:
        self._document, self._appendix, self._tracks_changes = document, appendix, tracks_changes
        self._stories: dict[str, list[str]] = {}
        header = " ".join(item for item in document.items[:3] if isinstance(item, str))
        page = re.search(r"\\ansicpg(\d+)", header) or re.search(r"\\(mac|pca?)\b", header)
        self._codec = _codec(_CODE_PAGES.get(page[1], page[1]) if page else "1252")
        default = re.search(r"\\deff(\d+)", header)
        self._default = _Style(default[1] if default else "0")
        self._fonts = "".join(map(self._font_table, islice(document.find("fonttbl"), 1)))

    def _font_table(self, table: Group) -> str:
        """Only the fonts that have a code page of their own, since the others use the file's."""
        entries = (item.items[0] if isinstance(item, Group) else item for item in table.items)
        fonts = re.findall(
            r"\\f(\d+)(?:(?!\\f\d)[^;])*?\\fcharset(\d+)", "".join(map(str, entries))
        )
        own = (rf"{{\f{n}\fcharset{c} x;}}" for n, c in fonts if int(c) >= 77 and _is_known(int(c)))
        return rf"{{\fonttbl{''.join(own)}}}"

    def lines(self) -> Iterator[str]:
        yield self._text(self._document, self._default).rstrip("\n")
        for heading, texts in self._stories.items():
            if any(texts):
                # Sections repeat their headers.
                own = texts if heading == "Comments" else dict.fromkeys(texts)
                yield from ("", f"## {heading}", "", *filter(None, own))

    def _text(self, group: Group, style: _Style) -> str:
        source = self._source(group.content(), style)
        source = rf"{{\rtf1{self._fonts}\f{style.f}\uc{style.uc} {source}}}"
        try:
            text = rtf_to_text(source, self._codec, "replace")  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, OverflowError):
            raise UnreadableInput("this RTF file is damaged or cut short") from None
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return layout.laid_out(text.translate(_PLAIN_SIGNS))

    def _source(self, items: Iterable[str | bytes | Group], style: _Style) -> str:
        """RTF that holds only running text. What belongs elsewhere is set aside."""

        def token(match: re.Match[str]) -> str:
            nonlocal style
            name, number = match["word"], match["number"] or ""
            if name is None:
                return _characters(match)
            mark = _MARKS.get(name, "")
            if self._tracks_changes and name in _CHANGES:
                mark = layout.PLAIN if number == "0" else _CHANGES[name]
            if name == "plain":
                name, number = "f", self._default.f
            if name in _Style._fields:
                style = style._replace(**{name: (number := number or "0")})
            # The library would drop all that follows a destination.
            if name in _MARKS or name in destinations or name == "ansicpg":
                name = "b"
            return rf"\{name}{number} {mark}"

        pieces = []
        for item in items:
            if isinstance(item, Group):
                source = self._group(item, style)
                marked = layout.OPEN + source + layout.CLOSE if self._tracks_changes else source
                pieces.append(f"{{{marked}}}")
            elif isinstance(item, str):
                pieces.append(_TOKEN.sub(token, item))
            else:
                pieces.append(self._withheld("binary data"))
        return "".join(pieces)

    def _group(self, group: Group, style: _Style) -> str:
        name, source = group.name, ""
        if name in _NO_CONTENT:
            return ""
        if name in _STORIES:
            self._add(_STORIES[name], self._text(group, style))
        elif name == "footnote":
            mark = f"[^{len(self._stories.get('Footnotes', ())) + 1}]"
            self._add("Footnotes", f"{mark} {self._text(group, style).strip()}")
            source = f" {mark}"
        elif name == "atnauthor":
            self._add("Comments", f"Author: {self._text(group, style).strip()}")
        elif name in ("info", "userprops", "docvar"):
            self._properties(group, style)
        elif name == "pict":
            source = _escaped(f" {self._appendix.picture(group.data(), 'a picture')} ")
            source += self._source(group.find("sp"), style)
        elif name == "object":
            source = self._object(group, style)
        elif name == "field":
            source = self._field(group, style)
        elif name == "sp":
            if any(self._text(key, style).strip() in _SHAPE_TEXTS for key in group.find("sn")):
                self._add("Text boxes", "".join(self._text(v, style) for v in group.find("sv")))
            source = self._source(group.find("pict"), style)
        elif name == "upr":
            source = self._source(group.find("ud"), style)
        elif name in _INLINE or name.startswith("moMath"):
            source = self._source(group.content(), style)
        elif group.is_optional or (name in destinations and not _is_equation(name)):
            source = self._other(group, style)
        else:
            source = self._source(group.items, style)
        return source

    def _add(self, heading: str, text: str) -> None:
        self._stories.setdefault(heading, []).append(text.strip())

    def _withheld(self, what: str) -> str:
        return _escaped(self._appendix.editor.withhold("", what))

    def _other(self, group: Group, style: _Style) -> str:
        """A kind of group that is not known here."""
        text = self._text(group, style).strip()
        if re.fullmatch(r"[0-9A-Fa-f\s]{64,}", text):
            return self._withheld("binary data")
        self._add("Other text", text)
        return ""

    def _properties(self, group: Group, style: _Style) -> None:
        pairs: list[tuple[str, str]] = []
        inner = [item for item in group.items if isinstance(item, Group)]
        inner = [own for item in inner for own in _unicode_version(item)]
        if group.name == "info":
            for item in inner:
                pairs.append((item.name, self._text(item, style)))
        else:
            texts = [self._text(item, style) for item in inner if item.name != "linkval"]
            pairs += zip(texts[::2], texts[1::2], strict=False)
        for name, text in pairs:
            if text.strip() and name not in _NO_CONTENT and not is_label(name):
                name = "author" if is_person(name) or name == "operator" else name
                self._add("Properties", f"{name[:1].upper()}{name[1:]}: {text.strip()}")

    def _field(self, group: Group, style: _Style) -> str:
        inner = (item for item in group.items if isinstance(item, Group))
        code = "".join(self._text(item, style) for item in inner if item.name == "fldinst")
        shown = [i for i in group.content() if not isinstance(i, Group) or i.name != "fldinst"]
        links = (_escaped(quoted or bare) for quoted, bare in _LINK_FIELD.findall(code))
        return self._source(shown, style) + "".join(
            layout.LINK + link + layout.LINK_END for link in links
        )

    def _object(self, group: Group, style: _Style) -> str:
        found = unwrapped_from_rtf(b"".join(data.data() for data in group.find("objdata")))
        reference = _escaped(f" {self._appendix.file(found, 'an object')} ")
        previews = () if found else group.find("result")
        return reference + "".join(self._source(preview.content(), style) for preview in previews)


def _unicode_version(group: Group) -> list[Group]:
    if group.name != "upr":
        return [group]
    return [
        # The controls that open the `\ud` group hold for each property in it.
        Group([rf"\{item.name} ", own.content()[0], *item.content()])
        for own in group.find("ud")
        for item in own.items
        if isinstance(item, Group)
    ]


def _is_equation(name: str) -> bool:
    return name[0] == "m" and not name.startswith(("mailmerge", "manager"))


def _is_known(charset: int) -> bool:
    try:
        return bool(codecs.lookup(charset_map.get(charset, "")))
    except LookupError:
        return False


def _codec(page: str) -> str:
    try:
        return codecs.lookup({"10000": "mac_roman", "0": "cp1252"}.get(page, f"cp{page}")).name
    except LookupError:
        raise UnreadableInput("this RTF file declares an unknown code page") from None
