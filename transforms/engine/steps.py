"""Plan, discover, rewrite and assemble. Arguments and results that could name anyone are sealed."""

import contextlib
import hashlib
import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedIOBase
from typing import NamedTuple, TypeVar, cast

from ...schemas.errors import UnreadableInput, blamed_on_input
from ...schemas.paths import FieldPath
from ...schemas.policies import template
from ...schemas.policy import Policy
from ...schemas.records import MappingRow, Reject, Tally
from ..detect.names import names_from
from ..detect.notes import Notes, using
from ..detect.relevance import hashed
from ..formats.base import Format, Piece, Record, Stream
from ..formats.export import write_jsonl, write_parquet
from ..formats.json.format import JsonLines
from ..formats.limits import MIB
from ..formats.sniff import sniff
from ..io.sources import Source
from ..io.storage import load_sealed, save_sealed, writing
from ..io.workspace import Workspace
from ..vault.mapping import merge_parts, to_table, write_part, write_table
from .base import Pass, Surroundings
from .discover import Discovery
from .learning import Discovered, pack
from .probe import choose_policy
from .rewrite import Rewriting

T = TypeVar("T")

_EXPORTS = {"jsonl": write_jsonl, "parquet": write_parquet}


class Unit(NamedTuple):
    """A piece of a file. One without a format stands for a file that could not be planned."""

    source: Source
    number: int = 0
    piece: Piece = Piece()
    size: int = 0
    format: Format | None = None
    policy: Policy | None = None
    problem: Reject | None = None


class Part(NamedTuple):
    """What became of a unit."""

    unit: Unit
    output: str
    mapping: list[str]
    tally: Tally
    rejects: list[Reject]
    kept: set[FieldPath]
    by_path: Counter[tuple[FieldPath, str]]
    forced: set[tuple[str, str]]
    problem: Reject | None = None
    stems: tuple[str, ...] = ()
    fresh: bool = False


class Outcome(NamedTuple):
    """What became of a file."""

    source: Source
    name: str
    """As it is to be published, or shown if it was rejected."""
    output: str | None
    format: Format | None
    tally: Tally
    rejects: list[Reject]
    stems: list[str]
    """What its results in the workspace are called."""
    fresh: bool
    """Whether this job worked on it, and did not find it all done."""


def _reject(error: UnreadableInput) -> Reject:
    return Reject("", error.place, error.cause)


def plan(space: Workspace, sealed_source: bytes) -> list[tuple[str, bytes]]:
    """A file's units, each under its name."""
    tools = space.job.tools()
    source: Source = tools.unseal(sealed_source)
    try:
        with blamed_on_input():
            units = space.once(
                f"{space.name('file', source)}.plan", lambda: list(_units(space, source))
            )
    except UnreadableInput as error:
        units = [Unit(source, size=source.size, problem=_reject(error))]
    return [(space.name("unit", source, unit.number), tools.seal(unit)) for unit in units]


def _units(space: Workspace, source: Source) -> Iterator[Unit]:
    settings = space.job.tools().settings
    with source.open() as stream:
        file_format = JsonLines() if source.topic else sniff(stream, source.name, settings)
        stream.seek(0)
        policy = choose_policy(settings, file_format, stream)
        stream.seek(0)
        # Not chosen by the number of workers, which must have no say in the output.
        size = min(max(source.size // 8, MIB), 16 * MIB)
        pieces = (
            [Piece()] if source.topic else list(file_format.split(stream, size, drops=policy.drops))
        )
    for index, piece in enumerate(pieces):
        yield Unit(source, index, piece, source.size // len(pieces), file_format, policy)


def surroundings(space: Workspace, name: str) -> Surroundings:
    def remember(data: bytes, work: Callable[[], T]) -> T:
        return space.once(f"{name}.{space.name('read', hashlib.sha256(data).digest())}", work)

    return Surroundings(space.job.tools().settings, remember)


def edit_unit(unit: Unit, editor: Pass) -> Iterator[bytes]:
    if unit.problem:
        raise UnreadableInput(unit.problem.cause, unit.problem.place)
    assert unit.format
    with blamed_on_input(), unit.source.open() as stream:
        stream.seek(unit.piece.start)
        yield from unit.format.edit(stream, unit.piece, editor)


def discover(space: Workspace, name: str, sealed_unit: bytes) -> Discovered:
    tools = space.job.tools()
    unit: Unit = tools.unseal(sealed_unit)

    def work() -> Discovered:
        discovery = Discovery(unit.policy or template("generic"), tools.learner)
        discovery.surroundings = surroundings(space, name)
        discovery.words = set() if space.lasting else None
        if unit.number == 0:
            discovery.edit_file_name(unit.source.name)
        # The rewrite meets the same fault, and reports it.
        with using(Notes()) as notes, contextlib.suppress(UnreadableInput):
            deque(edit_unit(unit, discovery), maxlen=0)
        save_sealed(space.path(f"{name}.notes"), tools.key, notes.taken)
        if discovery.words is not None:
            save_sealed(space.path(f"{name}.words"), tools.key, hashed(discovery.words))
        return pack(tools, discovery)

    # A file that could not be read this time may be readable the next.
    discovered = work() if unit.problem else space.once(f"{name}.names", work)
    space.advance(f"{name}.names", unit.size)
    return discovered


def rewrite(
    space: Workspace, name: str, sealed_unit: bytes, known: bytes | None
) -> tuple[tuple[str, bytes], Discovered]:
    """The unit's `Part` under a name for its file, and the names that it forced undiscovered."""
    tools = space.job.tools()
    unit: Unit = tools.unseal(sealed_unit)
    words = load_sealed(space.path(f"{name}.words"), tools.key)
    all_counts = words is None or tools.settings.surrogates
    relevant = tools.digest(known) if all_counts else tools.relevance(known).among(words)
    stem = space.name("part", name, relevant)
    worked: list[Part] = []

    def work() -> Part:
        with using(Notes(load_sealed(space.path(f"{name}.notes"), tools.key) or {})):
            worked.append(_rewrite(space, name, stem, unit, known))
        return worked[0]

    def is_whole(part: Part) -> bool:
        return not part.problem and all(
            space.path(n).exists() for n in (part.output, *part.mapping)
        )

    part = space.once(stem, work, is_whole)._replace(stems=(name, stem), fresh=bool(worked))
    space.advance(stem, unit.size)
    names = {name for forced in part.forced for name in names_from(*forced)}
    return (space.name("file", unit.source), tools.seal(part)), Discovered(tools.seal(names), [])


def _rewrite(space: Workspace, name: str, stem: str, unit: Unit, known: bytes | None) -> Part:
    mapping: list[str] = []
    spill = partial(_write_rows, space, stem, mapping)
    editor = Rewriting(unit.policy or template("generic"), space.job.tools().replacer(known), spill)
    editor.surroundings = surroundings(space, name)
    try:
        with writing(space.path(f"{stem}.out")) as out:
            out.writelines(edit_unit(unit, editor))
    except UnreadableInput as error:
        return Part(unit, "", [], Tally(), [], set(), Counter(), set(), _reject(error))
    editor.tally.matched_rules = editor.fields.matched_rules
    spill(editor.rows)
    return Part(
        unit,
        f"{stem}.out",
        mapping,
        editor.tally,
        editor.rejects,
        editor.fields.kept_leaves(),
        editor.by_path,
        editor.forced or set(),
    )


def _write_rows(space: Workspace, stem: str, written: list[str], rows: set[MappingRow]) -> None:
    if rows:
        written.append(f"{stem}.{len(written)}.mapping")
        with writing(space.path(written[-1])) as out:
            write_part(to_table(list(rows)), out)


def assemble(
    space: Workspace, name: str, sealed_parts: Iterable[bytes], known: bytes | None
) -> tuple[bytes, list[str]]:
    """A file's `Outcome` and mapping parts. One bad part rejects all of it."""
    tools = space.job.tools()
    parts: list[Part] = sorted(map(tools.unseal, sealed_parts), key=lambda part: part.unit.number)
    unit = parts[0].unit
    namer = Rewriting(template("generic"), tools.replacer(known))
    namer.surroundings = surroundings(space, name)
    shown = namer.edit_file_name(unit.source.name)
    stems = [name, *(stem for part in parts for stem in part.stems)]
    stems.append(whole := space.name("whole", stems, shown))
    fresh = any(part.fresh for part in parts)
    mapping: list[str] = []
    _write_rows(space, whole, mapping, namer.rows)
    try:
        if problem := next(filter(None, (part.problem for part in parts)), None):
            raise UnreadableInput(problem.cause, problem.place)
        assert unit.format
        output = _exported(space, whole, unit.format, _joined(space, whole, parts))
    except UnreadableInput as error:
        outcome = Outcome(
            unit.source, shown, None, None, Tally(rejected=1), [_reject(error)], stems, fresh
        )
    else:
        tally = Tally()
        for part in parts:
            tally.add(part.tally)
            tally.kept_fields.update(map(namer.shown, part.kept))
            for (path, kind), count in part.by_path.items():
                tally.by_field[namer.shown(path), kind] += count
            mapping += part.mapping
        rejects = [reject for part in parts for reject in part.rejects]
        export = tools.settings.format
        same = export == "same"
        shown = unit.format.output_name(shown) if same else unit.format.exported_name(shown, export)
        outcome = Outcome(unit.source, shown, output, unit.format, tally, rejects, stems, fresh)
    return tools.seal(outcome), mapping


def _joined(space: Workspace, name: str, parts: list[Part]) -> str:
    if len(parts) == 1:
        return parts[0].output
    if not space.path(f"{name}.out").exists():
        with writing(space.path(f"{name}.out")) as out:
            for part in parts:
                with space.path(part.output).open("rb") as stream:
                    shutil.copyfileobj(stream, out, MIB)
    return f"{name}.out"


def _exported(space: Workspace, name: str, file_format: Format, output: str) -> str:
    export: Callable[[Callable[[], Iterable[Record]], Stream], None] | None
    if (export := _EXPORTS.get(space.job.tools().settings.format)) is None:
        return output

    def records() -> Iterator[Record]:
        with blamed_on_input(), space.path(output).open("rb") as stream:
            yield from file_format.records(stream)

    with writing(space.path(f"{name}.export")) as out:
        export(records, out)
    return f"{name}.export"


def write_mapping(space: Workspace, parts: Iterable[str]) -> str:
    """Joins the parts into the run's table and gives its digest. Fails on a token collision."""
    with writing(space.path("mapping.parquet"), mode=0o600) as out:
        write_table(merge_parts([space.path(part) for part in sorted(parts)]), out)
        out.seek(0)
        return hashlib.file_digest(cast(BufferedIOBase, out), "sha256").hexdigest()
