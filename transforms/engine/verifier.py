"""Checks output against a run's mapping table and known names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...schemas.errors import UnreadableInput
from ...schemas.images import ImageDecision, ImageUse, image_id
from ..detect.known import KnownName, KnownNames, choose_names
from ..detect.names import Name, names_from
from ..detect.phrases import Phrases
from ..formats.charset import readable
from ..io.sources import Source
from ..io.storage import Location
from ..pseudonyms.tokens import open_original
from ..vault.entries import Entry
from ..vault.mapping import read_table
from .batches import Batch, File, Named
from .engine import Engine
from .passes.verify import LeakFinder, Originals, Verdict, Verifying

_SAME_POSITION = 0.25
"""In points. Rewriting a page rounds its numbers."""


class Problem(NamedTuple):
    """Its text says where, and never what."""

    certain: bool
    """False for a finding that this run did not replace anywhere."""
    text: str
    only_likely: bool = False
    """No run has replaced it."""
    strays: Collection[str] = ()
    """If it is only of originals that stand as plain text in odd places, all those of its file."""


class Verifier:
    """`entries` has all that any run has replaced, and `lasting` what a new run would know."""

    def __init__(
        self,
        engine: Engine,
        known: Iterable[KnownName],
        notes: Sequence[Name],
        mapping: Location,
        entries: Iterable[Entry] = (),
        lasting: Iterable[Name] = (),
    ) -> None:
        self._settings = engine.settings
        self._decisions = {
            name: decision
            for given, decision in engine.settings.image_decisions.items()
            for name in (given, image_id(given, engine.key.digest))
        }
        originals: list[tuple[str, str]] = []
        hashes: set[str] = set()
        stand_ins: set[str] = set()
        for batch in read_table(mapping):
            columns = (batch[name].to_pylist() for name in ("type", "token", "hash", "original"))
            for kind, token, digest, sealed in zip(*columns, strict=True):
                originals.append((kind, readable(open_original(engine.key, sealed, digest))))
                hashes.add(digest)
                if not token.startswith("["):
                    stand_ins.add(token)
        others = [(e.type, readable(e.original), e.hash) for e in entries if e.hash not in hashes]
        names = (n for kind, text, _ in others for n in names_from(kind, text, with_parts=False))
        texts = {name.text.lower() for name in lasting}
        names = (name for name in names if name.text.lower() in texts)
        of_others = KnownNames(choose_names(names, engine.settings.lang))
        self._finder = LeakFinder(
            engine.scanner.knowing(KnownNames(known), Originals(originals), notes=notes),
            engine.scanner.knowing(of_others, notes=notes) if others else None,
            engine.pseudonymizer,
            frozenset(hashes),
            frozenset(digest for _, _, digest in others),
            Phrases((text, None) for text in stand_ins),
        )

    def check(self, batch: Batch[object], name: str) -> Iterator[Problem]:
        verifying = Verifying(self._settings, self._finder)
        try:
            batch.edit(verifying)
        except UnreadableInput as error:
            verifying.reject(error.place, error.cause)
        return _problems(verifying, name)

    def check_file(self, source: Source, images: Sequence[ImageUse] = ()) -> Iterator[Problem]:
        """`images` are those that the manifest lists for the file."""
        settings = self._settings
        # The flags that describe the inputs do not describe what was exported from them.
        of_inputs = ("encoding", "delimiter", "header_row") if settings.format != "same" else ()
        # What the operator has exempted from OCR is exempt here, under the digest that it has now.
        exempt = {
            use.output_sha256: ImageDecision(keep=True)
            for use in images
            if (decision := self._decisions.get(use.sha256)) and (decision.keep or not decision.ocr)
        }
        update = {**dict.fromkeys(of_inputs), "image_decisions": exempt}
        verifying = Verifying(settings.model_copy(update=update), self._finder)
        try:
            Named(File.open(source, verifying.settings)).edit(verifying)
        except UnreadableInput as error:
            verifying.reject(error.place, error.cause)
        yield from _problems(verifying, source.name)
        for difference in _image_differences(images, verifying):
            yield Problem(True, f"{verifying.shown(source.name)}: {difference}")


def _image_differences(listed: Sequence[ImageUse], verifying: Verifying) -> Iterator[str]:
    found = verifying.tally.images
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
        elif image_id(before.output_sha256, verifying.digest) != now.sha256:
            yield f"{image} is not the one that the run wrote"


def _problems(verifying: Verifying, name: str) -> Iterator[Problem]:
    name = verifying.shown(name)
    for reject in verifying.rejects:
        yield Problem(True, f"{reject._replace(source=name)}, so it cannot be checked")
    for (verdict, kind, field, line, stray), count in verifying.sightings.items():
        place = filter(None, (name, field and f"field {field}", f"line {line}" if line else ""))
        yield Problem(
            verdict == Verdict.LEAK,
            f"{', '.join(place)}: {count} {kind} {verdict.value}",
            verdict == Verdict.LIKELY,
            verifying.strays if stray else (),
        )
