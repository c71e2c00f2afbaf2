"""Takes the running heads, feet and page numbers off a document's pages."""

import re
from collections import Counter
from collections.abc import Sequence

_DEEPEST = 4
_NEIGHBOURS = 5
_PAGE_NUMBER = re.compile(
    r"(?i)[\W_]*(?:(?:p[aá]g\w*|seite|p)\W*)?0(?:\W*(?:of|de|von|/)\W*0)?[\W_]*"
)


def without_running_heads(pages: Sequence[str]) -> list[list[str]]:
    """Each page's lines. A running head is a line that nearby pages have at the same edge."""
    lines = [page.strip("\n").split("\n") for page in pages]
    for edge in (0, -1) if len(pages) > 1 else ():
        peeling = set(range(len(pages)))
        for _ in range(_DEEPEST):
            shapes = {n: _shape(lines[n][edge]) for n in peeling if lines[n]}
            peeling = {n for n in shapes if _recurs(n, shapes, len(pages))}
            for number in peeling:
                own = lines[number]
                own.pop(edge)
                while own and not own[edge].strip():
                    own.pop(edge)
    return lines


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", " ".join(line.split()))


def _recurs(number: int, shapes: dict[int, str], pages: int) -> bool:
    """Odd and even pages may have heads of their own."""
    near = range(max(number - _NEIGHBOURS, 0), min(number + _NEIGHBOURS + 1, pages))
    count = Counter(map(shapes.get, near))[shapes[number]]
    return bool(_PAGE_NUMBER.fullmatch(shapes[number])) or count >= max(len(near) / 3, 2)
