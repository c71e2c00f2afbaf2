"""The lines with which a run ends. They are for the operator, and may show input paths."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ...schemas.entities import CATALOGUE
from ...schemas.jobs import RefreshJob
from ...schemas.policies import is_template, unmatched_rules
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ...schemas.suspects import MOST_SUSPECTS
from ...transforms.engine.files import Outcome
from .indicators import listed
from .manifest import Manifest, total_of

_MOST_LINES = 20
_MOST_INDICATORS = 100


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _remarks(
    outcomes: Sequence[Outcome], manifest: Manifest, skipped: int, settings: Settings
) -> Iterator[str]:
    if skipped:
        yield f"Skipped {counted(skipped, 'item')} of clutter, such as lock files and .git."
    total = total_of(outcomes)
    policy = settings.policy
    if isinstance(policy, Policy) and not is_template(policy):
        for pattern in unmatched_rules(policy, total.matched_rules):
            yield f"Warning: the rule for `{pattern}` matched no field, or was overruled."
        for name in sorted(settings.known_types() - CATALOGUE.keys()):
            for meant in get_close_matches(name, CATALOGUE, 1, 0.85):
                yield f"Warning: {name} is a type of its own. Did you mean {meant}?"
    if kept := sorted(total.kept_fields):
        more = f" and {len(kept) - 40} more" if len(kept) > 40 else ""
        yield f"Left in clear by the policy: {', '.join(kept[:40])}{more}."
    if manifest["exemptions"]:
        yield f"Left in clear by the settings: {'; '.join(manifest['exemptions'])}."
    if any((suspects := manifest["suspects"]).values()):
        replaced, left = (f"{n:,}{'+' * (n >= MOST_SUSPECTS)}" for n in suspects.values())
        yield f"Suspects: {replaced} replaced, {left} left. `scanveil suspects` lists them."
    yield from _kept_indicators(outcomes) if settings.shares else ()
    seen = {use.sha256 for use in total.images}
    hint = "" if settings.keep_layout else " Decisions need --keep-layout."
    for at, sha256 in enumerate(settings.image_decisions):
        if at not in total.matched_decisions and sha256 not in seen:
            yield f"Warning: the decision for image {sha256[:12]} met no image.{hint}"
    if seen:
        yield f"The manifest lists {counted(len(seen), 'image')}. OCR misses logos and faces: look."
    rejects = [reject for outcome in outcomes for reject in outcome.rejects_by_path()]
    # The manifest does not name what was not read, so the first reject of each file is shown here.
    named: set[str] = set()
    shown = 0
    for number, reject in enumerate(rejects):
        if number < _MOST_LINES or reject.source not in named:
            named.add(reject.source)
            shown += 1
            yield f"Rejected {reject}."
    if len(rejects) > shown:
        yield f"The manifest lists {len(rejects) - shown:,} more in those files."
    if withheld := Counter(what for _, what in total.withheld):
        kinds = "; ".join(f"{what} ({count:,})" for what, count in withheld.most_common())
        yield f"Withheld, and marked in place: {kinds}."
    if total.notes:
        yield f"The manifest has {counted(len(total.notes), 'note')} on parts left out or not read."


def _kept_indicators(outcomes: Sequence[Outcome]) -> Iterator[str]:
    rows = listed(outcomes)
    unproven = sum(not row.indicator.hostile for row in rows)
    yield (
        f"Kept {counted(len(rows), 'indicator')}, {unproven:,} of them without a sign of being "
        "hostile. Check that none is yours" + (":" if rows else ".")
    )
    for (kind, value, hostile, _), *_ in rows[:_MOST_INDICATORS]:
        yield f"  {'hostile' if hostile else 'outside':8} {kind:14} {value[:200]}"
    if len(rows) > _MOST_INDICATORS:
        yield f"  and {len(rows) - _MOST_INDICATORS:,} more. `scanveil indicators` lists them all."


def summary(
    outcomes: Sequence[Outcome],
    manifest: Manifest,
    skipped: int,
    settings: Settings,
    where: str,
    seconds: float,
) -> Iterator[str]:
    yield from _remarks(outcomes, manifest, skipped, settings)
    total = total_of(outcomes)
    written = sum(outcome.output is not None for outcome in outcomes)
    rejected = f", {total.rejected:,} rejected" if total.rejected else ""
    yield (
        f"Wrote {counted(written, 'file')} ({counted(total.records, 'record')}{rejected}) "
        f"to {where} in {seconds:.1f} s."
    )
    types = ", ".join(f"{count:,} {name}" for name, count in total.entities.most_common())
    yield f"Replaced {types}." if types else "Found nothing to replace."


def refresh_summary(
    outcomes: Sequence[Outcome],
    manifest: Manifest,
    skipped: int,
    published: bool,
    job: RefreshJob,
    seconds: float,
) -> Iterator[str]:
    yield from _remarks(outcomes, manifest, skipped, job)
    rows = counted(sum(shard["rows"] for shard in manifest["shards"]), "row")
    fresh = sum(outcome.fresh for outcome in outcomes)
    state = "now has" if published else "is up to date, with"
    yield (
        f"{job.output}/latest {state} {rows} in {counted(len(manifest['shards']), 'shard')}. "
        f"Processed {fresh:,} of {counted(len(outcomes), 'source')} in {seconds:.1f} s."
    )
