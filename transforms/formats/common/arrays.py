"""Tables written as arrays of arrays, with their header in the first rows or under another key."""

from collections.abc import Iterator, Sequence

from ....schemas.labels import DOUBTFUL, SECRETS, heading_type, type_of_field, words_of
from .header import find_header
from .layout import TITLE, TITLE_ROWS, Cells, Layout

NAME_KEYS = ("name", "text", "label", "title", "field", "key", "id")
"""Where an object that describes a column has its name."""
HEADER_DEPTH = 3
"""How many keys down from the table's own object a header may lie: `meta.view.columns`."""
_HEADER_KEYS = tuple(
    f" {word}"
    for word in "columns,cols,header,headers,head,headings,fields,names,keys,labels,meta,schema,"
    "row type,colunas,columnas,colonnes,spalten".split(",")
)


def may_hold_header(key: str) -> bool:
    return f" {words_of(key)}".endswith(_HEADER_KEYS)


class ArrayTable:
    """Arrays add no step to a path, so a column's name reaches its cells as their caption."""

    def __init__(self, rows: Sequence[Sequence[str]], headers: Sequence[Sequence[str]]) -> None:
        """`rows` are the first ones, and `headers` the lists nearby that may name the columns."""
        width = max(map(len, rows))
        fitting = [names for names in headers if len(names) >= width]
        first = [list(row) for row in rows[: 2 * TITLE_ROWS]]
        # `[["X-Api-Key", "abc"], ["Accept", "*/*"]]` is a map.
        top = Cells(first[0])
        is_map = (
            width == 2 and top.paired and top.kinds[0] in SECRETS and not top.texts[1].istitle()
        )
        self._header_row = 1 if fitting else 0 if is_map else find_header(first)
        self._layout = Layout.start(has_header=self._header_row > 0)
        if fitting:
            self._layout.read(min(fitting, key=len), header=True)

    def captions(self, texts: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Those of the next row, each after its column."""
        row = self._layout.next(texts, header=self._layout.rows + 1 == self._header_row)
        for at, text in enumerate(texts):
            if at in row.names:
                # What was taken for a header may be data, which the array's own key labels.
                caption = "" if heading_type(text) is None else TITLE[0]
            elif (name := row.columns.name(at)) and type_of_field((name,)):
                caption = row.captions.get(at, "")
                caption = caption if caption and caption[0] != DOUBTFUL else name
            else:
                caption = row.captions.get(at) or row.columns.caption(at)
                caption = caption or (name and DOUBTFUL + name)
            if caption:
                yield at, caption
