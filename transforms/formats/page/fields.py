"""Form fields, whose values a page shows without the names that say what they are."""

import re
from collections.abc import Iterable, Iterator

from ....schemas.spans import Edit
from ..base import Editor

_SHORTEST_VALUE = 3


def field_edits(values: Iterable[tuple[str, str]], text: str, editor: Editor) -> Iterator[Edit]:
    """Replaces in a page's text whatever is replaced in a value that stands after its name."""
    for name, value in values:
        line = f"{name}: {value}"
        for start, end, new in editor.edit(editor.field((), blurred=True), line, 0):
            if start > len(name) and end - start >= _SHORTEST_VALUE:
                # A field may wrap its value, or give each character a box of its own.
                spaced = r"\s*".join(map(re.escape, "".join(line[start:end].split())))
                for found in re.finditer(rf"(?<!\w){spaced}(?!\w)", text):
                    yield Edit(*found.span(), new)
