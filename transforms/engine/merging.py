"""The steps that merge a job's mapping parts: first in groups, and then by range of hashes."""

from collections.abc import Sequence
from typing import NamedTuple

from ..io.storage import Location
from ..vault.mapping import MappingParts, Ranges, merge_parts, ranges_for, write_table

# Each range reads from every part, so there must not be many of both.
_PARTS_PER_GROUP = 128
_RANGES_PER_TASK = 4


class Task(NamedTuple):
    parts: list[Location]
    target: Location
    ranges: Ranges
    """For a group, those of the whole job."""


def plan_groups(files: Sequence[MappingParts]) -> list[Task]:
    parts = sorted(part for file in files for part in file.locations)
    ranges = ranges_for(sum(file.rows for file in files))
    # A short slug can span ranges, which one task then has to check for collisions.
    ranges = ranges if files[0].slug_length > 2 else ranges._replace(divisible=False)
    starts = range(0, max(len(parts), 1), _PARTS_PER_GROUP)
    folder = files[0].folder
    return [
        Task(parts[at : at + _PARTS_PER_GROUP], folder / f"group-{at}", ranges) for at in starts
    ]


def merge_group(group: Task) -> Task:
    if len(group.parts) < _PARTS_PER_GROUP:
        return group
    with group.target.writing() as out:
        write_table(merge_parts(group.parts), out, as_part=True)
    return group._replace(parts=[group.target])


def plan_ranges(groups: Sequence[Task]) -> list[Task]:
    parts = sorted(part for group in groups for part in group.parts)
    table, ranges = groups[0].target.parent / "mapping", groups[0].ranges
    step = _RANGES_PER_TASK if ranges.divisible else len(ranges.bounds)
    return [
        Task(parts, table / f"{at:04}", Ranges(ranges.bounds[at : at + step + 1]))
        for at in range(0, len(ranges.bounds) - 1, step)
    ]


def merge_range(task: Task) -> Location:
    """Gives the table, which is a folder with a file for each task. Fails if two share a token."""
    task.target.parent.make_folder()
    with task.target.writing(private=True) as out:
        write_table(merge_parts(task.parts, task.ranges), out)
    return task.target.parent
