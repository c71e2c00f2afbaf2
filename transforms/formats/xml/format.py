"""XML. Text, tails, attributes, comments, CDATA, instructions and the internal DTD are fields."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from lxml import etree

from ....schemas.errors import UnreadableInput
from ..base import Editor, Format, Piece, Record, Stream
from ..charset import decode, readable
from ..common.blocks import read_blocks
from .sample import sample_paths
from .split import pieces
from .syntax import Surroundings, tokens
from .walk import Walk

_MOST_FIELDS = 200


class Xml(Format):
    name = "xml"

    def split(self, stream: Stream, size: int, *, drops: bool = False) -> Iterator[Piece]:
        # A dropped element could lie across a cut.
        return iter([Piece()]) if drops else pieces(stream, size)

    def edit(self, stream: Stream, piece: Piece, editor: Editor) -> Iterator[bytes]:
        walk = Walk(editor, piece.state or Surroundings())
        for block in tokens(stream, piece):
            yield walk.edited(block)
        yield walk.finish()

    def sample(self, stream: Stream, editor: Editor) -> None:
        sample_paths(stream, editor)

    def events(self, stream: Stream, piece: Piece) -> Iterator[Record]:
        """The root's children. The first piece has all, since one may lie across a cut."""
        elements = () if piece.start else self.records(stream)
        for _, own in groupby(elements, lambda element: element["path"].split("/", 3)[:3]):
            while fields := list(map(_field, islice(own, _MOST_FIELDS))):
                yield {"": fields}

    def records(self, stream: Stream) -> Iterator[Record]:
        """One record for each element that has text or attributes, in the order that they end.

        XML has no rows, and a row for each element loses nothing and needs no guess.
        """
        parser = etree.XMLPullParser(
            events=("start", "end"),
            encoding="utf-8",
            resolve_entities="internal",
            no_network=True,
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
        )
        levels = [_Level("")]
        for block in read_blocks(stream, Piece(), lambda data: data.rfind(b">") + 1):
            data = block.data.lstrip() if block.start == 0 else block.data
            try:
                parser.feed(readable(decode(data)).encode())
                if block.last:
                    parser.close()
            except etree.XMLSyntaxError as error:
                problem = "uses an entity or prefix that it does not define. Use --format same"
                raise UnreadableInput(problem, f"line {error.lineno}") from None
            for event, element in parser.read_events():
                if event == "start":
                    levels.append(levels[-1].enter(element))
                elif record := levels.pop().record(element):
                    yield record


def _field(element: Record) -> Record:
    """Windows writes `<Data Name="IpAddress">`, and Nmap `<address addr="…">`."""
    tag = element["path"].rpartition("/")[2].partition("[")[0]
    attributes = {pair["name"]: pair["value"] for pair in element["attributes"]}
    name = next((text for key, text in attributes.items() if key.lower() == "name"), tag)
    if element["text"]:
        return {"name": name, "value": element["text"]}
    return {"name": tag, "value": attributes}


class _Level:
    def __init__(self, path: str) -> None:
        self._path = path
        self._seen: dict[str, int] = {}
        self._tails: list[str] = []

    def enter(self, element: Any) -> "_Level":
        # Earlier children are done with. Only their tails are still needed.
        while (parent := element.getparent()) is not None and element.getprevious() is not None:
            self._tails += filter(str.strip, [parent[0].tail or ""])
            del parent[0]
        name = element.tag.rpartition("}")[2]
        self._seen[name] = self._seen.get(name, 0) + 1
        return _Level(f"{self._path}/{name}[{self._seen[name]}]")

    def record(self, element: Any) -> Record | None:
        tails = (child.tail or "" for child in element)
        text = "".join(filter(str.strip, (element.text or "", *self._tails, *tails)))
        attributes = [{"name": name, "value": value} for name, value in element.items()]
        return (
            {"path": self._path, "text": text, "attributes": attributes}
            if text or attributes
            else None
        )
