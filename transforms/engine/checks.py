"""Checks output against a run's mapping table and known names."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.images import ImageDecision, ImageUse
from ...schemas.policies import template
from ...schemas.settings import Settings
from ..detect.known import KnownNames, Settled, settle
from ..detect.names import names_from
from ..detect.scanner import Scanner
from ..formats.base import Stream
from ..pseudonyms.keys import Key
from ..pseudonyms.tokens import Pseudonymizer, open_original
from ..vault.entries import Entry
from ..vault.mapping import read_table
from .base import Surroundings
from .verify import Inspector, Originals, Verdict, Verifying

_SAME_POSITION = 0.25
"""In points. Rewriting a page rounds its numbers."""


class Problem(NamedTuple):
    """Says where, and never what."""

    certain: bool
    text: str


def make_inspector(
    settings: Settings,
    key: Key,
    known: Settled,
    mapping: Path,
    vault: Iterable[Entry] = (),
) -> Inspector:
    """`vault` has all that any run has replaced."""
    originals: list[tuple[str, str]] = []
    hashes: set[str] = set()
    stand_ins: set[str] = set()
    for batch in read_table(mapping):
        columns = (batch[name].to_pylist() for name in ("type", "token", "hash", "original"))
        for kind, token, digest, sealed in zip(*columns, strict=True):
            originals.append((kind, open_original(key, sealed, digest)))
            hashes.add(digest)
            if not token.startswith("["):
                stand_ins.add(token)
    others = [
        (entry.type, entry.original, entry.hash) for entry in vault if entry.hash not in hashes
    ]
    names = (name for kind, text, _ in others for name in names_from(kind, text, with_parts=False))
    return Inspector(
        Scanner(settings, KnownNames(known), Originals(originals)),
        Scanner(settings, KnownNames(settle(names, settings.lang))) if others else None,
        Pseudonymizer(key, slug_length=settings.slug_length, exact_values=settings.exact_values),
        frozenset(hashes),
        frozenset(digest for _, _, digest in others),
        frozenset(stand_ins),
    )


def check_file(
    name: str,
    opener: Callable[[], Stream],
    settings: Settings,
    inspector: Inspector,
    images: Sequence[ImageUse] = (),
) -> Iterator[Problem]:
    """`images` are those that the manifest lists for the file."""
    verifying = Verifying(template("generic"), inspector)
    # The flags that describe the inputs do not describe what was exported from them.
    of_inputs = ("encoding", "delimiter", "header_row") if settings.format != "same" else ()
    # What the operator has exempted from OCR is exempt here, under the digest that it has now.
    exempt = {
        use.output_sha256: ImageDecision(keep=True)
        for use in images
        if (decision := settings.image_decisions.get(use.sha256))
        and (decision.keep or not decision.ocr)
    }
    update = {**dict.fromkeys(of_inputs), "image_decisions": exempt}
    verifying.surroundings = Surroundings(settings.model_copy(update=update))
    verifying.edit_file_name(name)
    try:
        with blamed_on_input(), opener() as stream:
            deque(verifying.edit_stream(name, stream), maxlen=0)
    except UnreadableInput as error:
        verifying.reject(error.place, error.cause)
    yield from problems_of(verifying, name)
    for difference in _image_differences(images, verifying.tally.images):
        yield Problem(True, f"{verifying.shown(name)}: {difference}")


def _image_differences(listed: Sequence[ImageUse], found: Sequence[ImageUse]) -> Iterator[str]:
    if len(listed) != len(found):
        yield f"the manifest lists {len(listed)} images, but there are {len(found)}"
        return
    for before, now in zip(listed, found, strict=True):
        image = f"image {before.sha256[:12]} ({before.place})"
        shifts = (abs(a - b) for a, b in zip(before.box, now.box, strict=False))
        if tuple(before.pixels) != now.pixels:
            yield f"{image} has another size than the manifest says"
        elif before.place != now.place or max(shifts, default=0) > _SAME_POSITION:
            yield f"{image} is not where the manifest says"
        elif before.output_sha256 != now.sha256:
            yield f"{image} is not the one that the run wrote"


def problems_of(verifying: Verifying, name: str) -> Iterator[Problem]:
    name = verifying.shown(name)
    for reject in verifying.rejects:
        yield Problem(True, f"{reject._replace(source=name)}, so it cannot be checked")
    for (verdict, kind, field, line), count in verifying.sightings.items():
        place = filter(None, (name, field and f"field {field}", f"line {line}" if line else ""))
        yield Problem(
            verdict == Verdict.LEAK, f"{', '.join(place)}: {count} {kind} {verdict.value}"
        )
