"""Generated content. None of it is an identifier unless it is planted."""

from hypothesis import strategies as st

from support.harness import IP

_FILLERS = [
    "ok ",
    "né ",
    "漢",
    "😀",
    " ",
    ",",
    ";",
    '"',
    "'",
    "\n",
    "\t",
    "<",
    "&",
    "]]>",
    "{",
    "[",
    "\\",
]

plain = st.lists(st.sampled_from(_FILLERS), max_size=5).map("".join)
planted = st.builds(lambda before, after: f"{before} {IP} {after}", plain, plain)
texts = plain | planted
sizes = st.integers(1, 90)


def json_values(strings):
    scalars = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | strings
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(strings, inner, max_size=4),
        max_leaves=12,
    )
