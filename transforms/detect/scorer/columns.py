"""A column with a sure host is a column of hosts."""

from collections.abc import Sequence

import numpy as np

from ....schemas.spans import LIKELY, SURE
from .weighing import WORD, Weighed

Raised = tuple[tuple[int, int], ...]
"""The words of a text that follow their column, each with the column's type."""

AS_ITS_COLUMN = (LIKELY + SURE) / 2

_FOR_PUBLIC_WORDS, _FOR_OTHERS = 2 / 3, 1 / 20


def raised_in(texts: Sequence[Weighed]) -> list[Raised]:
    """A public word follows its column only where most of the column's values are sure."""
    raised: list[list[tuple[int, int]]] = [[] for _ in texts]
    every = np.frombuffer(b"".join(texts), WORD)
    led = every["column"][(every["score"] >= SURE) & (every["column"] > 0)]
    if len(led) and len(at := np.flatnonzero(np.isin(every["column"], led))) > len(led):
        words = every[at]
        _, column = np.unique(words["column"], return_inverse=True)
        value = words["column"] + words["word"]
        sure = words["score"] >= SURE
        values = np.bincount(column[np.unique(value, return_index=True)[1]])
        sure_values = np.bincount(column[sure][np.unique(value[sure], return_index=True)[1]])
        enough = np.where(words["public"], _FOR_PUBLIC_WORDS, _FOR_OTHERS)
        follows = ((sure_values / values)[column] >= enough) & words["may_count"]
        follows &= words["score"] < AS_ITS_COLUMN
        by_score = np.lexsort((-words["score"], column))
        kinds = words["kind"][by_score[np.unique(column[by_score], return_index=True)[1]]]
        offsets = np.cumsum([0, *map(len, texts)]) // WORD.itemsize
        text = np.searchsorted(offsets, at[follows], "right") - 1
        places = text.tolist(), (at[follows] - offsets[text]).tolist()
        for n, word, kind in zip(*places, kinds[column[follows]].tolist(), strict=True):
            raised[n].append((word, kind))
    return list(map(tuple, raised))
