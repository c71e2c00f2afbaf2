"""Finds what has to go from one field's text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...schemas.spans import Evidence, Span
from ..detect import misreadings
from ..detect.disguises import Blob, blobs
from ..detect.labels import find_by_label
from ..detect.resolve import resolve
from ..detect.scanner import Scanner
from ..formats.charset import readable
from .fields import Handling

NAME = Handling("rules", unique=True)
BARE_NAME = Handling("rules", unique=True, brackets=False)
NAMESPACE = Handling("rules", label="#namespace", brackets=False)
FILE_NAME = Handling("detect", unique=True, brackets=False)

_ENCODING_DEPTH = 2


class Findings(NamedTuple):
    text: str
    spans: Sequence[Span]
    encoded: Sequence[tuple[Blob, "Findings"]] = ()
    """Base64 that no span covers, with the findings in its decoded text."""

    def layers(self) -> Iterator["Findings"]:
        yield self
        for _, inner in self.encoded:
            yield from inner.layers()


def find(scanner: Scanner, handling: Handling, text: str) -> Findings:
    text = readable(text)
    if handling.action == "force":
        return Findings(text, _forced(scanner, handling.types, text))
    if handling == NAMESPACE:
        return Findings(text, scanner.scan_namespace(text))
    if handling.number:
        return Findings(text, scanner.scan_number(text, handling.label))
    if handling.action == "expect" and len(text) < 256:
        for start, end, kind in find_by_label(handling.types[0], text):
            if (
                end - start == len(text)
                and scanner.selection.replaces(kind)
                and (spans := _forced(scanner, (kind,), text))
            ):
                return Findings(text, spans)
    mended = _through_misreadings(scanner, text) if handling.blurred else []
    return _searched(scanner, text, handling.label, _ENCODING_DEPTH, mended)


def _forced(scanner: Scanner, types: tuple[str, ...], text: str) -> list[Span]:
    value = text.strip()
    if not value or scanner.is_token(value) or scanner.selection.allows(value):
        return []
    kind = types[0]
    if len(types) > 1:
        found = [span for span in scanner.candidates(text) if span.type in types]
        # With none of them found the value still goes: the policy says that it identifies.
        kind = max(found, key=lambda span: span.end - span.start).type if found else kind
    if not scanner.selection.replaces(kind, forced=True):
        return []
    start = text.index(value)
    return [Span(start, start + len(value), kind, "policy", Evidence.CONTEXT)]


def _through_misreadings(scanner: Scanner, text: str) -> list[Span]:
    """What the text holds once its wraps and misreadings are undone, with the clean spellings."""
    views = [misreadings.unwrapped(text)]
    views.append(misreadings.reshaped(views[-1].text))
    if scanner.known:
        views.append(scanner.known.spellings.corrected(views[-1].text))
    clean = views[-1].text
    mangled = scanner.select(clean, misreadings.mangled_addresses(clean))
    spans = []
    for span in _preferring(scanner.scan(clean), mangled):
        start, end = span.start, span.end
        for view in reversed(views):
            start, end = view.to_raw(start, end)
        value = span.value_in(clean)
        spans.append(
            span._replace(start=start, end=end, value=None if value == text[start:end] else value)
        )
    return resolve(spans)


def _preferring(first: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """Both lists in one. Of `others`, only what reaches beyond the first counts."""
    starts = [span.start for span in first]

    def is_covered(span: Span) -> bool:
        at = bisect_right(starts, span.start)
        return at > 0 and first[at - 1].end >= span.end

    return resolve([*first, *(span for span in others if not is_covered(span))])


def _searched(
    scanner: Scanner, text: str, label: str | None, depth: int, mended: Sequence[Span] = ()
) -> Findings:
    spans = scanner.scan(text, label)
    if mended:
        spans = _preferring(mended, spans)
    encoded: list[tuple[Blob, Findings]] = []
    starts = [span.start for span in spans]
    inside: set[Span] = set()
    for blob in blobs(text) if depth else ():
        first = max(bisect_right(starts, blob.start) - 1, 0)
        near = spans[first : bisect_right(starts, blob.end - 1)]
        touching = [span for span in near if span.end > blob.start]
        if any(s.start <= blob.start or s.end >= blob.end for s in touching):
            continue
        inner = _searched(scanner, readable(blob.text), None, depth - 1)
        encoded.append((blob, inner))
        if any(layer.spans for layer in inner.layers()):
            inside.update(touching)
    return Findings(text, [span for span in spans if span not in inside], encoded)
