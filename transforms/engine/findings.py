"""Puts what the policy, the detectors and the scorer say of a text together."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from ...schemas.spans import SURE, Evidence, Span
from ..detect import misreadings
from ..detect.disguises import blobs, note_possible_blobs
from ..detect.encoded.blob import Blob, is_file
from ..detect.labels import find_by_label
from ..detect.resolve import resolve
from ..detect.scanner import Scanner
from ..detect.scorer.columns import Raised
from ..detect.site import SITE
from ..detect.slots import UNIQUE, in_view, is_noting, note_again, unnoted
from ..formats.charset import readable
from .fields import Handling

NAME = Handling("rules", unique=True)
BARE_NAME = Handling("rules", unique=True, brackets=False)
NAMESPACE = Handling("rules", label="#namespace", brackets=False)
FILE_NAME = Handling("detect", unique=True, brackets=False)

_KEYS = ("AUTH_TOKEN", "CERTIFICATE", "CRYPTOGRAPHIC_KEY", "PGP_BLOCK")
_LONGEST_DIGEST = 64
_LONGEST_VALUE = 256
# A key has no context, and a wrong finding breaks a schema. Only hosts and serials are that plain.
_IN_A_NAME = 0.97
_IN_DOUBT = 0.5
_NUMBERED = re.compile(r"(?=.*\d)[A-Z\d]{10,}|[A-Za-z]{3,}0\d|[A-Za-z]\w*(?:-[A-Za-z]\w*)+-?\d")
_Range = TypeVar("_Range", Span, Blob)


class Findings(NamedTuple):
    text: str
    spans: Sequence[Span]
    encoded: Sequence[tuple[Blob, "Findings"]] = ()
    """Encoded values that no span covers, with the findings in their decoded text."""
    payloads: Sequence[Blob] = ()
    """Other encoded content that no span covers. It needs a reader, so a pass has to take it."""
    suspects: Sequence[tuple[Span, bool]] = ()
    """Each with whether it is replaced."""
    outside: Sequence[tuple[Span, bool]] = ()
    """Under the preset `share`, the outside values, each with whether it stays."""
    samples: Sequence["Findings"] = ()
    """Texts that stand for this one's parts, and differ from them in their digits only."""

    def all_spans(self) -> list[Span]:
        return [*self.spans, *(span for span, _ in (*self.suspects, *self.outside))]

    def layers(self) -> Iterator["Findings"]:
        yield self
        for _, inner in self.encoded:
            yield from inner.layers()


def by_policy(scanner: Scanner, handling: Handling, text: str) -> Findings | None:
    """None if the field's handling leaves the text to be searched."""
    sharing = scanner.selection.sharing
    if handling.action == "force" and not (sharing and handling.types == ("URL",)):
        return Findings(text, _forced(scanner, handling.types, text) or scanner.scan_for_site(text))
    if handling == NAMESPACE:
        return Findings(text, scanner.scan_namespace(text))
    if handling.number:
        return Findings(text, scanner.scan_number(text, handling.label))
    if handling.action == "expect" and len(text) < 256 and not sharing:
        for start, end, kind in find_by_label(handling.types[0], text):
            if (
                end - start == len(text)
                and scanner.selection.replaces(kind)
                and (spans := _forced(scanner, (kind,), text))
            ):
                return Findings(text, spans)
    return None


def searched(
    scanner: Scanner, handling: Handling, text: str, raised: Raised | None = None
) -> Findings:
    mended = _through_misreadings(scanner, text) if handling.blurred else []
    if handling == FILE_NAME:
        mended = scanner.scan_glued(text)
    candidates = scanner.candidates(text, handling.label)
    if handling.unique and _NUMBERED.search(text):
        scored = scanner.scored(text, "", candidates)
        numbered = (
            span
            for span in scored
            if span.type in ("HOSTNAME", "CERT_SERIAL") and _NUMBERED.fullmatch(span.value_in(text))
        )
        candidates += (span for span in numbered if span.score >= _IN_A_NAME)
    if handling.action != "detect" or handling.unique:
        return _with_blobs(scanner, text, handling, candidates, mended)
    scored = scanner.scored(text, handling.heading, candidates, raised)
    # Misread words are in no lexicon, so on a page only the context can tell.
    least = SURE if handling.blurred else scanner.least_score
    taken = {span[:3]: span for span in scored if span.score >= least}
    # The run knows the scorer's names too, but here it is the scorer that finds them.
    candidates = [
        span._replace(found_by=own.found_by)
        if span.evidence == Evidence.KNOWN
        and span.found_by != SITE
        and (own := taken.get(span[:3]))
        else span
        for span in candidates
    ]
    found = _with_blobs(scanner, text, handling, [*candidates, *taken.values()], mended)
    return found._replace(suspects=[*found.suspects, *_suspects(scanner, found, scored)])


def _suspects(
    scanner: Scanner, found: Findings, scored: Sequence[Span]
) -> Iterator[tuple[Span, bool]]:
    selection = scanner.selection
    blobs = sorted([*found.payloads, *(blob for blob, _ in found.encoded)], key=lambda b: b.start)
    outside = resolve(span for span, _ in found.outside)
    for span in (span for span in scored if span.score < SURE and not _touching(outside, span)):
        over = _touching(found.spans, span)
        if any(other.score >= SURE for other in over) or _touching(blobs, span):
            continue
        if selection.replaces(span.type) and not selection.allows_span(found.text, span):
            yield span, bool(over)


def _forced(scanner: Scanner, types: tuple[str, ...], text: str) -> list[Span]:
    value = text.strip()
    if not value or scanner.tokens.is_own(value) or scanner.selection.allows(value):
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


def _with_blobs(
    scanner: Scanner, text: str, handling: Handling, candidates: list[Span], mended: Sequence[Span]
) -> Findings:
    spans = scanner.select(text, candidates)
    if mended:
        spans = _preferring(mended, spans)
    found = blobs(text)
    blanked = scanner.tokens.blanked(text) if found or is_noting() else text
    if is_noting():
        in_view(text, blanked, 0, note_possible_blobs)
    # The digits of a token are hex too.
    if not (found := [blob for blob in found if blanked[blob.start] == text[blob.start]]):
        return _with_outside(scanner, Findings(text, spans), candidates)
    note_again([UNIQUE])
    around = unnoted(_around_blobs, scanner, handling, Findings(text, spans), candidates, found)
    return _with_outside(scanner, around, candidates)


def _with_outside(scanner: Scanner, found: Findings, candidates: Sequence[Span]) -> Findings:
    """What was replaced in doubt is a suspect, so that a reviewer can release it."""
    if not (sharing := scanner.selection.sharing):
        return found
    _, theirs, doubtful = sharing.sort(found.text, candidates)
    going = [span for span in doubtful if _touching(found.spans, span)]
    addresses = (span for span in theirs if span.type == "IP_ADDRESS")
    left = [s for s in addresses if sharing.verdict(s.type, s.value_in(found.text)).contested]
    outside = dict.fromkeys([*theirs, *doubtful], True) | dict.fromkeys(going, False)
    return found._replace(
        outside=sorted(outside.items(), key=lambda item: item[0][:3]),
        suspects=[(span._replace(score=_IN_DOUBT), span not in left) for span in (*going, *left)],
    )


def _around_blobs(
    scanner: Scanner, handling: Handling, plain: Findings, candidates: list[Span], found: list[Blob]
) -> Findings:
    text, spans, *_ = plain
    encoded: list[tuple[Blob, Findings]] = []
    payloads: list[Blob] = []
    inside: set[Span] = set()
    widened: list[Span] = []
    # A key that no span replaces is one that the settings keep.
    keys = resolve(span for span in candidates if span.type in _KEYS)
    for blob in found:
        end = blob.start + len(text[blob.start : blob.end].rstrip("="))
        touching = [s for s in _touching(spans, blob) if not _is_mere_shape(s, blob)]
        if any(s.start <= blob.start and s.end >= end for s in touching):
            continue
        claims = [s for s in touching if _claims(s, blob)]
        if _is_value(blob):
            if not any(s.start <= blob.start or s.end >= end for s in touching):
                value = readable(blob.text).replace("\0", " ")
                within = scanner.candidates(value)
                inner = Findings(value, scanner.select(value, within))
                encoded.append((blob, _with_outside(scanner, inner, within)))
                inside.update(_touching(spans, blob) if inner.spans else ())
            elif claims:
                widened.append(_widened(claims[0], blob))
        elif claims:
            widened.append(_widened(claims[0], blob))
        elif scanner.selection.allows(text[blob.start : blob.end]) or any(
            key.start <= blob.start and key.end >= end and not scanner.selection.replaces(key.type)
            for key in _touching(keys, blob)
        ):
            continue
        elif handling.unique:
            # A name has no room for a marker, and two names must not become one.
            widened.append(Span(blob.start, blob.end, "AUTH_TOKEN", "encoded-name"))
        else:
            payloads.append(blob)
            inside.update(_touching(spans, blob))
    spans = resolve([*(span for span in spans if span not in inside), *widened])
    if widened:
        encoded = [(blob, inner) for blob, inner in encoded if not _touching(widened, blob)]
        payloads = [blob for blob in payloads if not _touching(spans, blob)]
    return Findings(text, spans, encoded, payloads)


def _touching(ordered: Sequence[_Range], other: Span | Blob) -> Sequence[_Range]:
    first = bisect_right(ordered, other.start, key=lambda each: each.end)
    return ordered[first : bisect_left(ordered, other.end, key=lambda each: each.start)]


def _is_value(blob: Blob) -> bool:
    """Whether it is a short line of text, in which no reader would find more than the rules do."""
    if not blob.charset or len(blob.data) > _LONGEST_VALUE:
        return False
    text = blob.text.strip()
    return "\n" not in text and not text.startswith(("{", "[", "<")) and not blobs(text)


def _is_mere_shape(span: Span, blob: Blob) -> bool:
    """The scorer takes base64 for a word, and a rule takes hex of any length for a digest."""
    return span.evidence == Evidence.MODEL or (
        span.type == "HASH"
        and span.evidence == Evidence.SHAPE
        and (len(blob.data) > _LONGEST_DIGEST and bool(blob.charset or is_file(blob.data)))
    )


def _claims(span: Span, blob: Blob) -> bool:
    """Whether a finding is about the whole of a blob, though it covers only a part."""
    labelled = span.start == blob.start and span.evidence <= Evidence.CONTEXT
    return labelled or span.start < blob.start or span.end > blob.end


def _widened(span: Span, blob: Blob) -> Span:
    return span._replace(start=min(span.start, blob.start), end=max(span.end, blob.end), value=None)
