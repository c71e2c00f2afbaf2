"""A run's report: one HTML page that loads nothing, and names only what the outputs do."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..execution import Results
from ..indicators import listed
from ..manifest import Manifest, total_of
from ..remains import Remains

_MOST_BARS = 25
_MOST_LINES = 200
_COLOURS = 8
_SLUG = re.compile(r"(?<=[A-Z0-9])_[0-9a-f]{4,64}(?=\])")
_STAGES = {
    "Plan": ("plan",),
    "Find names": ("discover", "deal_names", "learn"),
    "Model": ("deal_prose", "read_prose"),
    "Choose surrogates": ("survey", "allot"),
    "Rewrite": ("rewrite",),
    "Assemble": ("assemble", "export", "number", "merge_group", "merge_range"),
    "Verify and make rows": ("make_rows",),
    "Compare rows and write shards": ("compare", "settle", "write"),
}


class Part(NamedTuple):
    label: str
    value: float
    colour: int
    """`_COLOURS` is the grey that the rarer types share."""


class Bar(NamedTuple):
    label: str
    total: float
    parts: list[Part]


class Share(NamedTuple):
    label: str
    hits: int
    of: int


def render(manifest: Manifest, results: Results, seconds: float, remains: Remains) -> bytes:
    import jinja2

    outcomes = results.outcomes
    total = total_of(outcomes)
    types = [kind for kind, count in total.entities.most_common() if count]
    colours = {kind: min(rank, _COLOURS) for rank, kind in enumerate(types)}
    by_field: dict[str, Counter[str]] = defaultdict(Counter)
    for (field, kind), count in total.by_field.items():
        # A map that is keyed by host would have a field for each.
        by_field[_SLUG.sub("", field)][kind] += count
    by_type = {kind: Counter({kind: total.entities[kind]}) for kind in types}
    by_file = {outcome.name: outcome.tally.entities for outcome in outcomes}
    stages = (
        (stage, sum(results.seconds.get(step, 0) for step in steps))
        for stage, steps in _STAGES.items()
    )
    uses = results.model_use
    caches = (
        Share("Texts that had been searched already", total.texts - total.searched, total.texts),
        Share(
            "Sentences that the model had read already",
            sum(use.remembered for use in uses),
            sum(use.segments for use in uses),
        ),
        Share("Files done by an earlier job", sum(not o.fresh for o in outcomes), len(outcomes)),
    )
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("page.html").render(
        run=manifest,
        seconds=seconds,
        remains=remains,
        open_points=remains.open_points(),
        legend=types[:_COLOURS] + ["other types"] * (len(types) > _COLOURS),
        by_type=_bars(by_type, colours, "types", len(types)),
        by_file=_bars(by_file, colours, "files"),
        by_field=_bars(by_field, colours, "fields"),
        stages=[Bar(stage, took, [Part(stage, took, 0)]) for stage, took in stages if took],
        caches=[share for share in caches if share.of],
        indicators=listed(outcomes),
        most_lines=_MOST_LINES,
    )
    return page.encode(errors="replace")


def _bars(
    counts: Mapping[str, Counter[str]],
    colours: Mapping[str, int],
    what: str,
    most: int = _MOST_BARS,
) -> list[Bar]:
    """The largest first, and the rest as one."""
    ranked = sorted(counts.items(), key=lambda item: (-item[1].total(), item[0]))
    ranked = [item for item in ranked if item[1].total()]
    if len(rest := ranked[most:]) > 1:
        ranked[most:] = [(f"{len(rest):,} more {what}", sum((c for _, c in rest), Counter()))]
    return [
        Bar(
            label, of.total(), [Part(kind, of[kind], colours[kind]) for kind in colours if of[kind]]
        )
        for label, of in ranked
    ]
