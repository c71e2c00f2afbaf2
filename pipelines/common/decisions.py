"""What a job's summary says of the review queue."""

from collections.abc import Iterator

from ...schemas.settings import Settings
from ...transforms.vault.decisions import applying
from ...transforms.vault.state import State
from .summary import counted


def review_summary(settings: Settings, state: State) -> Iterator[str]:
    with state.vault() as vault, vault.review() as review:
        applied, waiting = applying(settings, review), review.waiting(settings.project or None)
        decided = review.items(decided=True)
        unplaced = sum(item.decision == "keep" and not item.project for item in decided)
    if applied or waiting or settings.project:
        kept = sum(item.decision == "keep" for item in applied)
        yield (
            f"Review: {counted(len(applied), 'decision')} applied ({kept:,} to keep), and "
            f"{counted(len(waiting), 'item')} waiting. What waits is replaced."
        )
    if unplaced:
        yield (
            f"Not applied, for lack of a project: {counted(unplaced, 'decision')} to keep. "
            "See `scanveil review list --all` and `scanveil review keep ID --project NAME`."
        )
