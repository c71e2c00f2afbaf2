"""A finished run, as the review sees it: its outputs, and the originals behind them."""

import re
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ...schemas.errors import UsageError
from ...schemas.spans import Edit
from ...transforms.engine.fields import Handling
from ...transforms.engine.files import Outcome
from ...transforms.engine.passes.reveal import Revealing
from ...transforms.io.sources import Source
from ...transforms.io.storage import Location
from ...transforms.pseudonyms.numbering import SHORT
from ...transforms.pseudonyms.tokens import open_spelling
from ...transforms.vault.mapping import read_table
from ...transforms.vault.runs import written_by
from ...transforms.vault.state import State
from ..common.stored import stored_run
from .plan import Plan

Segment = str | tuple[str, str]
"""Text that has stayed, or an original with what was written for it."""


class Output(NamedTuple):
    name: str
    file: Location
    source: Source | None
    """None for a shard."""


class Result:
    def __init__(
        self,
        output: Location,
        outcomes: Sequence[Outcome],
        state: State,
        plan: Plan,
        sources: list[Source],
    ) -> None:
        self.outcomes, self.state, self.plan, self.sources = outcomes, state, plan, sources
        self.folder, self.manifest, self.run = stored_run(output.path, state)
        self.record = state.runs / self.manifest["run"]
        named: list[tuple[str, Source | None]]
        named = [(shard["name"], None) for shard in self.manifest.get("shards", ())]
        named = named or [(o.name, o.source) for o in outcomes if o.output]
        self.outputs = [Output(name, self.folder / name, source) for name, source in named]
        self.lock = threading.RLock()
        """For what is worked out on demand, and for the vault's one connection."""

    def output(self, number: int) -> Output:
        if not 0 <= number < len(self.outputs):
            raise UsageError("The run has no such file.")
        return self.outputs[number]

    @cached_property
    def _revealing(self) -> Revealing:
        written = written_by(self.run, self.state.key, None)
        return Revealing(self.state.vault(), self.state.key, written, own=True)

    def segments(self, text: str, links: Mapping[str, str]) -> list[Segment]:
        """The original is what the vault makes of the output, so the two always line up."""
        with self.lock:
            edits = [*self._revealing.treat(Handling("rules"), text, 1, ())]
            shorts = [short for short in SHORT.finditer(text) if short[0] in links]
            edits += (Edit(*s.span(), self._revealing.reveal(links[s[0]])) for s in shorts)
        segments: list[Segment] = []
        done = 0
        for start, end, original in sorted(edits):
            if start >= done:
                segments += text[done:start], (original, text[start:end])
                done = end
        return [*filter(None, segments), *filter(None, [text[done:]])]

    def written_for(self, values: Collection[str]) -> dict[str, set[str]]:
        """For values in lower case, the pseudonyms that this run has written."""
        found: dict[str, set[str]] = defaultdict(set)
        for batch in read_table(self.run.mapping) if values else ():
            columns = (batch[name].to_pylist() for name in ("token", "hash", "original"))
            for token, digest, sealed in zip(*columns, strict=True):
                value = re.sub(
                    r"\s+", " ", open_spelling(self.state.key, sealed, digest).value.lower()
                )
                if value in values:
                    found[value].add(token)
        return found
