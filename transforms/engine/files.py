"""The steps of a job on files: plan, discover, rewrite and assemble.

The data goes from file to file in the workspace, and only descriptions of it cross the runner.
"""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from typing import Any, NamedTuple

from ...schemas.errors import UnreadableInput, blamed_on_input, is_transient
from ...schemas.records import MappingRow, Reject, Tally
from ...schemas.suspects import Suspect, Suspects
from ..detect.memo import Memo
from ..detect.occurrence import Words, hashed, united, words_in
from ..formats.base import Format
from ..formats.limits import MIB
from ..io.sealed import Sealed
from ..io.sources import Source
from ..io.storage import Location
from ..io.workspace import Workspace
from ..pseudonyms.surrogates.atoms import Atoms
from ..vault.mapping import MappingParts, rows_in, to_table, write_part
from .batches import Batch, File, FileName, Named
from .bearing import on_unit
from .engine import Discovery, Engine, Faults, Rewritten, Survey
from .known import Known
from .learned import Learned
from .learning import BatchNames, batch_names
from .passes.base import new_memo
from .passes.rewrite import Rewriting
from .staging import Staged

_STAGED_BYTES = MIB // 4
_AHEAD_BYTES = 5 * MIB


class Unit(NamedTuple):
    """A piece of a file. One without a `file` stands for a file that could not be opened."""

    source: Source
    file: File | None
    id: str
    number: int = 0
    size: int = 0
    faults: Faults = Faults()

    @property
    def with_name(self) -> File | Named | FileName:
        """What discovery reads: the first unit of a file has its name too."""
        if self.file is None:
            return FileName(self.source.name)
        return self.file if self.number else Named(self.file)


class Part(NamedTuple):
    """What became of a unit."""

    unit: Unit
    stem: str
    rewritten: Rewritten[None] | None
    mapping: list[Location]
    fault: UnreadableInput | None = None
    fresh: bool = False


class Outcome(NamedTuple):
    """What became of a file."""

    source: Source
    shown: str
    """The source's name, pseudonymized."""
    name: str
    """As it is to be published, or `shown` if it was rejected."""
    output: Location | None
    format: Format | None
    tally: Tally
    rejects: list[Reject]
    stems: list[str]
    """What its results in the workspace are called."""
    fresh: bool
    """Whether this job worked on it, and did not find it all done."""
    mapping: tuple[Location, ...] = ()
    suspects: Sequence[Suspect] = ()
    links: Mapping[str, str] | None = None
    """The token behind each of its short pseudonyms, if it has those."""

    def rejected(self, error: UnreadableInput) -> "Outcome":
        rejects = [Reject("", error.place, error.cause)]
        return self._replace(
            name=self.shown,
            output=None,
            format=None,
            tally=Tally(rejected=1),
            rejects=rejects,
            suspects=(),
        )

    def rejects_by_path(self) -> list[Reject]:
        """For the operator, who may see input paths."""
        path = "stdin" if self.source.name == "stdin" else self.source.path
        return [reject._replace(source=path) for reject in self.rejects]


class InputFile(Sealed[Source]):
    """An element of `Read`."""


class OutputFile(Sealed[Outcome]):
    """A pseudonymized file that waits in the workspace, or a rejected one."""


class Discovered(NamedTuple):
    unit: Sealed[Unit]
    found_names: BatchNames
    size: int


class RewrittenUnit(NamedTuple):
    file_id: str
    part: Sealed[Part]
    found_names: BatchNames | None
    """Under a policy that only forces. File names still have to lose the forced values."""
    size: int
    records: int


class Assembled(NamedTuple):
    file: OutputFile
    mapping: MappingParts
    rejects: list[Reject]
    tally: Tally


def plan(engine: Engine, given: InputFile, space: Workspace) -> list[tuple[str, Sealed[Unit]]]:
    source = given.open()
    name = space.name("file", source)
    try:
        if not (units := space.load(f"{name}.plan")):
            space.save(f"{name}.plan", units := _units(engine, source, name, space))
    except UnreadableInput as error:
        units = [Unit(source, None, name, 0, source.size, Faults(error))]
    return [(unit.id, Sealed(space.key, _in(space, unit))) for unit in units]


def _in(space: Workspace, unit: Unit) -> Unit:
    """A workspace may have been moved since its plan was saved."""
    if not (unit.file and unit.file.staged):
        return unit
    return unit._replace(file=unit.file._replace(staged=unit.file.staged._replace(space=space)))


def _units(engine: Engine, source: Source, name: str, space: Workspace) -> list[Unit]:
    file = File.open(source, engine.settings)
    if not source.topic:
        file = _staged(file, space) or file._replace(pieces=file.split(_unit_size(source.size)))
    size = source.size // len(file.pieces)
    return [
        Unit(source, file._replace(pieces=[piece]), f"{name}-{n}", n, size)
        for n, piece in enumerate(file.pieces)
    ]


def _unit_size(size: int) -> int:
    """Not chosen by the number of workers, which must have no say in the output."""
    return min(max(size // 8, MIB), 16 * MIB)


def _staged(file: File, space: Workspace) -> File | None:
    """A compressed or transcoded file in pieces, if it is large and its content can be split."""
    core = file.format.core
    if core is file.format or type(core).split is Format.split or file.source.size < _STAGED_BYTES:
        return None
    staged = Staged(file.source, file.format, space)
    # A fault shows again in the passes, which learn the names before it.
    with suppress(UnreadableInput), blamed_on_input():
        file = file._replace(staged=staged)
        if len(pieces := file.split(_unit_size(staged.size()))) > 1:
            return file._replace(pieces=pieces)
    return None


def discover(engine: Engine, sealed: Sealed[Unit], space: Workspace) -> Discovered:
    unit = sealed.open()
    found: Discovery | None = space.load(f"{unit.id}.names") if unit.file else None
    is_stale = found and list(found.decisions) != on_unit(space, found.words, found.images)
    if found is None or is_stale or (found.words is None and engine.vault_has_names()):
        memo = (is_stale and space.load(f"{unit.id}.memo")) or new_memo()
        found = engine.discover(unit.with_name, memo, words=space.incremental)
        found = found._replace(decisions=on_unit(space, found.words, found.images))
        # A file that could not be read this time may be readable the next.
        fatal, skipped = found.faults
        if unit.file and not fatal and not any(is_transient(cause) for _, cause in skipped):
            space.save(f"{unit.id}.memo", memo)
            space.save(f"{unit.id}.names", found)
    unit = unit._replace(faults=found.faults) if unit.file else unit
    return Discovered(Sealed(space.key, unit), batch_names(engine, space.key, found), unit.size)


def discover_ahead(engine: Engine, sealed: Sealed[Unit], space: Workspace) -> None:
    """Leaves its result in the workspace, where `discover` counts it.

    The graph waits for this, so it takes only a short range of bytes, and no pages to read by OCR.
    """
    unit = sealed.open()
    if unit.file and unit.file.pieces[0].end is not None and unit.size <= _AHEAD_BYTES:
        discover(engine, sealed, space)


def survey(
    engine: Engine, sealed: Sealed[Unit], space: Workspace, learned: Learned
) -> Sealed[Survey]:
    unit = sealed.open()
    found: Discovery | None = space.load(f"{unit.id}.names") if space.incremental else None
    inputs = _bearing_on(found, learned.whole()) if found else None
    earlier, made = space.load(f"{unit.id}.survey") or (None, None)
    if not (made and inputs and earlier == inputs):
        memo = space.load(f"{unit.id}.memo")
        made = engine.survey(unit.with_name, learned.whole(), unit.faults, memo)
        if inputs:
            space.save(f"{unit.id}.survey", (inputs, made))
    return Sealed(space.key, made)


def _bearing_on(found: Discovery, known: Known) -> str:
    assert found.words is not None
    return sha256(ascii((known.cache_key_for(found.words), found.decisions)).encode()).hexdigest()


def _surrogates_of(engine: Engine, unit: Unit, space: Workspace, known: Known) -> object:
    _, surveyed = space.load(f"{unit.id}.survey") or (None, None)
    if not surveyed:
        return sorted(known.surrogates.items())
    digests = sorted(map(Atoms(engine.key, {}).digest, surveyed.atoms))
    return [(digest, known.surrogates.get(digest)) for digest in digests]


def rewrite(
    engine: Engine, sealed: Sealed[Unit], space: Workspace, learned: Learned
) -> RewrittenUnit:
    unit = sealed.open()
    wants_words = space.incremental or learned.is_large
    found: Discovery | None = space.load(f"{unit.id}.names") if wants_words else None
    words = found.words if found else None

    @cache
    def known() -> Known:
        if not learned.is_large:
            return learned.whole()
        if words is not None:
            return learned.among(words)
        return learned.among(_words(engine, unit.with_name, space.load(f"{unit.id}.memo")))

    if space.incremental and found and words is not None:
        own = _surrogates_of(engine, unit, space, known()) if engine.settings.surrogates else ()
        stem = space.name("part", unit.id, _bearing_on(found, known()), own)
    else:
        stem = space.name("part", unit.id, learned.digest(), on_unit(space, None, ()))
    part: Part | None = None if unit.faults.fatal else space.load(stem)
    if not (part and all(file.exists() for file in (space / f"{stem}.out", *part.mapping))):
        part = _rewrite(engine, unit, stem, space, known())
    found_names, records = None, part.rewritten.tally.records if part.rewritten else 0
    if not engine.settings.detects:
        found = engine.discover(FileName(unit.source.name))
        found.names.update(part.rewritten.forced if part.rewritten else ())
        found_names = batch_names(engine, space.key, found)
    file_id = space.name("file", unit.source)
    return RewrittenUnit(file_id, Sealed(space.key, part), found_names, unit.size, records)


def _words(engine: Engine, batch: Batch[Any], memo: Memo | None = None) -> Words:
    """Discovery does not collect them unless it knows that they are needed."""
    words = engine.discover(batch, memo, words=True).words
    assert words is not None
    return words


def _names_for_naming(engine: Engine, parts: Sequence[Part], learned: Learned) -> Known:
    """For a file's name, and for the names of its fields."""
    if not learned.is_large:
        return learned.whole()
    done = [part.rewritten for part in parts if part.rewritten]
    paths = {path for each in done for path in (*each.kept, *(path for path, _ in each.by_path))}
    in_paths = hashed(word for path in paths for step in path for word in words_in(step))
    return learned.among(united(in_paths, _words(engine, FileName(parts[0].unit.source.name))))


def _rewrite(engine: Engine, unit: Unit, stem: str, space: Workspace, known: Known) -> Part:
    if unit.file is None:
        return Part(unit, stem, None, [], unit.faults.fatal, fresh=True)
    mapping: list[Location] = []
    spill = partial(_write_rows, space, stem, mapping)
    memo = space.load(f"{unit.id}.memo")
    try:
        with (space / f"{stem}.out").writing() as out:
            rewritten = engine.rewrite(unit.file, known, unit.faults, memo, out, spill)
    except UnreadableInput as error:
        # The fault may have been discovery's, so the next job starts afresh.
        (space / f"{unit.id}.names").remove()
        return Part(unit, stem, None, [], error, fresh=True)
    spill(rewritten.rows)
    part = Part(unit, stem, rewritten._replace(rows=set()), mapping)
    only_now = rewritten.tally.rejected > unit.faults.skipped.total()
    if only_now or any(is_transient(reject.cause) for reject in rewritten.rejects):
        # Under another name, so that the next job tries again and takes nothing made from it.
        part = part._replace(stem=space.name("part", stem, rewritten.rejects))
        (space / f"{stem}.out").move_to(space / f"{part.stem}.out")
    else:
        space.save(stem, part)
    return part._replace(fresh=True)


def _write_rows(
    space: Workspace, stem: str, written: list[Location], rows: set[MappingRow]
) -> None:
    if rows:
        written.append(space / f"{stem}.{len(written)}.mapping")
        with written[-1].writing() as out:
            write_part(to_table(list(rows)), out)


def assemble(
    engine: Engine, file: tuple[str, Iterable[Sealed[Part]]], space: Workspace, learned: Learned
) -> Assembled:
    """Joins a file's parts, and names it. One bad part rejects all of it."""
    parts = sorted((part.open() for part in file[1]), key=lambda part: part.unit.number)
    unit = parts[0].unit
    namer = Rewriting(engine.replacer(_names_for_naming(engine, parts, learned)))
    shown = namer.edit_file_name(unit.source.name)
    stems = [file[0], *(stem for part in parts for stem in (part.unit.id, part.stem))]
    stems.append(whole := space.name("whole", stems, shown))
    mapping: list[Location] = []
    _write_rows(space, whole, mapping, namer.rows)
    tally, fresh = Tally(), any(part.fresh for part in parts)
    outcome = Outcome(unit.source, shown, shown, None, None, tally, [], stems, fresh)
    if fault := next((part.fault for part in parts if part.fault), None):
        outcome = outcome.rejected(fault)
    else:
        suspects = Suspects()
        for part in parts:
            assert part.rewritten
            suspects.add(part.rewritten.suspects)
            tally.add(part.rewritten.tally)
            tally.kept_fields.update(map(namer.shown, part.rewritten.kept))
            for (path, kind), count in part.rewritten.by_path.items():
                tally.by_field[namer.shown(path), kind] += count
            outcome.rejects.extend(part.rewritten.rejects)
            mapping += part.mapping
        assert unit.file
        outcome = outcome._replace(
            name=unit.file.format.output_name(shown),
            output=_joined([space / f"{part.stem}.out" for part in parts], space / f"{whole}.out"),
            format=unit.file.format,
            suspects=suspects.ranked(),
        )
    sealed = OutputFile(space.key, outcome._replace(mapping=tuple(mapping)))
    rows = MappingParts(mapping, rows_in(mapping), engine.settings.slug_length, space / "job")
    return Assembled(sealed, rows, outcome.rejects_by_path(), outcome.tally)


def _joined(parts: list[Location], whole: Location) -> Location:
    if len(parts) == 1:
        return parts[0]
    if not whole.exists():
        with whole.writing() as out:
            for part in parts:
                with part.open() as stream:
                    shutil.copyfileobj(stream, out, MIB)
    return whole
