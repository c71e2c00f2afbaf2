"""The text of a workbook that is embedded in a document."""

from collections.abc import Iterator

from ..charts import markdown_table
from .reader import Workbook
from .records import cell_values
from .strings import text_of

_BESIDE_CELLS = ("comments", "threadedComment", "drawing")


def workbook_lines(book: Workbook) -> Iterator[str]:
    value = cell_values(book)
    for name, sheet in book.sheets.items():
        rows = [{c.column: str(value(c)) for c in cells} for _, cells in book.filled_rows(sheet)]
        yield from (f"### {name}", "", *markdown_table(rows), "")
        for link in book.package.relationships(sheet):
            if link.part and link.kind in _BESIDE_CELLS:
                for holder in book.package.tree(link.part).iter("{*}text", "{*}p"):
                    yield text_of(holder) or holder.text or ""
            elif link.external:
                yield f"(Link) {link.target}"
