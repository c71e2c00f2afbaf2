"""Which findings are replaced, as the user's settings and the policy say."""

import copy
import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Self

from ...schemas.entities import CATALOGUE, PUBLIC_KNOWLEDGE, entity_type
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ...schemas.spans import Evidence, Span
from . import customer
from .names import Name
from .phrases import Phrases, fold
from .public_links import without_public_links
from .resolve import resolve
from .sharing import scope
from .site import SITE
from .slots import note_own, pin
from .wildcards import Wildcards

# Keeping one of these keeps its own text, and not the identifiers that it happens to hold.
_CONTAINERS = ("FILE_PATH", "REGISTRY_KEY")


class Selection:
    def __init__(self, settings: Settings) -> None:
        self.treatments = settings.policy.types if isinstance(settings.policy, Policy) else {}
        treated = {name for name, how in self.treatments.items() if how.method != "keep"}
        self._only = set(settings.entities)
        self._preserved = {
            *settings.preserve_entities,
            *self.treatments.keys() - treated,
        } - self._only
        self._listed = {*settings.word_list, *(p.entity_type for p in settings.custom_patterns)}
        self._listed |= {"BRAND"} if settings.brand else set()
        self._listed |= {"CUSTOM"} if settings.pins else set()
        self._customer_only = settings.customer_only
        self.sharing = scope.Sharing(settings) if settings.shares else None
        off = {name for name, kind in CATALOGUE.items() if kind.kept}
        off |= customer.NEVER if self._customer_only else scope.NEVER if self.sharing else set()
        self._keeps_public_links = settings.trains
        off |= PUBLIC_KNOWLEDGE if settings.trains else set()
        # A token would spoil a column of numbers, and another number would mislead.
        off |= {"PORT"} if settings.surrogates else set()
        self._off = off - treated - self._listed
        self._allowed = {fold(" ".join(value.split())) for value in settings.allow_list}
        self.has_allow_list = bool(self._allowed)
        self._allowed_phrases = Phrases((value, None) for value in settings.allow_list)
        self._allowed_many = Wildcards((value, None) for value in settings.allow_list)
        self._by_digits = any(re.search("[0-9?]", value) for value in settings.allow_list)

    def knowing(self, notes: Iterable[Name]) -> Self:
        selection = copy.copy(self)
        selection.sharing = self.sharing and self.sharing.knowing(notes)
        return selection

    def with_ports(self) -> Self:
        selection = copy.copy(self)
        selection._off = self._off - {"PORT"}
        return selection

    def replaces(self, kind: str, *, forced: bool = False) -> bool:
        """What a policy forces or a list names goes even if `--entities` leaves its type out."""
        if self._only and not forced and kind not in self._listed:
            return kind in self._only
        return kind not in self._preserved and (forced or kind not in self._off)

    def allows(self, value: str) -> bool:
        return bool(self._allowed) and (
            fold(" ".join(value.split())) in self._allowed
            or (bool(self._allowed_many) and self._allowed_many.covers(value))
        )

    def allows_span(self, text: str, span: Span) -> bool:
        if self._by_digits:
            note_own(span.start, span.end, self.allows)
            if span.value is not None:
                pin(text, span.start, span.end)
        return self.allows(span.value_in(text))

    def choose(self, text: str, spans: Iterable[Span]) -> list[Span]:
        """The spans to replace. They may still overlap."""
        spans = list(spans)
        ours = [span for span in spans if span.found_by == SITE]
        if self.sharing:
            spans = self.sharing.sort(text, spans).ours
        elif self._customer_only:
            spans = list(customer.within_scope(text, spans))
        elif self._keeps_public_links:
            spans = list(without_public_links(text, spans))
        if not (spans and (self._only or self._preserved or self._allowed)):
            return [*ours, *(span for span in spans if span.type not in self._off)]
        chosen = [*ours, *(span for span in spans if self.replaces(span.type))]
        if self._allowed:
            allowed = [
                Span(s, e, "", "")
                for s, e, _ in self._allowed_phrases.find(text)
                if _alone(text, s, e)
            ]
            allowed += [span for span in spans if self.allows_span(text, span)]
            chosen = [span for span, cover in _covers(chosen, allowed) if cover is None]
        if self._preserved:
            kept = [
                s for s in resolve(spans) if s.type in self._preserved and s.type not in _CONTAINERS
            ]
            chosen = [
                s for s, cover in _covers(chosen, kept) if cover is None or _shows_through(s, cover)
            ]
        return chosen


def _alone(text: str, start: int, end: int) -> bool:
    """Allowing `acme.com` does not allow `db.acme.com`, nor `10.0.0.1` in `10.0.0.1.5`."""
    return text[start - 1 : start] not in (".", "-", "@") and text[end : end + 1] != "@"


def _covers(spans: list[Span], shields: list[Span]) -> Iterable[tuple[Span, Span | None]]:
    shields = resolve(shields)
    starts = [shield.start for shield in shields]
    for span in spans:
        at = bisect_right(starts, span.start) - 1
        yield span, shields[at] if at >= 0 and shields[at].end >= span.end else None


def _shows_through(span: Span, kept: Span) -> bool:
    """A kept URL must not give away a secret, an address or a name that is hidden elsewhere."""
    if span.evidence == Evidence.USER or span.found_by == SITE:
        return True
    if entity_type(span.type).secret:
        return (span.start, span.end) != (kept.start, kept.end)
    own_part = span.type in ("URL", "HOSTNAME", "PORT") and span.evidence != Evidence.KNOWN
    return kept.type == "URL" and not own_part
