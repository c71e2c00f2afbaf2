"""What a run's output still has in clear or unseen. It counts, and names no value."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...schemas.settings import Settings
from ...schemas.suspects import MOST_SUSPECTS, Suspect
from ...transforms.vault import pictures
from ...transforms.vault.state import State
from .indicators import Listed
from .manifest import Manifest
from .summary import counted


class Remains(NamedTuple):
    suspects_left: dict[str, int]
    """By type, those in clear that no reviewer has kept."""
    pictures_not_looked_at: list[dict[str, Any]]
    indicators_without_evidence: int
    exemptions: list[str]
    kept_fields: list[str]
    rejected: int
    withheld: int

    def open_points(self) -> list[str]:
        """What somebody should look at before the output is sent."""
        left, points = sum(self.suspects_left.values()), []
        if left:
            points.append(
                f"{counted(left, 'suspect')}{' or more' * (left >= MOST_SUSPECTS)} left in clear"
            )
        if self.pictures_not_looked_at:
            points.append(f"{counted(len(self.pictures_not_looked_at), 'picture')} not looked at")
        if count := self.indicators_without_evidence:
            points.append(f"{counted(count, 'kept indicator')} without a sign of being hostile")
        if self.kept_fields:
            points.append(f"{counted(len(self.kept_fields), 'field')} left in clear, unread")
        if self.rejected:
            points.append(
                f"{counted(self.rejected, 'part')} of the inputs rejected, and so missing"
            )
        return points


def what_remains(
    manifest: Manifest,
    suspects: Sequence[Suspect],
    indicators: Sequence[Listed],
    settings: Settings,
    state: State | None,
) -> Remains:
    """`settings` have the review decisions in them."""
    kept = {text.lower() for text in settings.allow_list}
    left = Counter(s.type for s in suspects if not s.replaced and s.value.lower() not in kept)
    seen = {
        *settings.image_decisions,
        *(pictures.looked_at(state, settings.project) if state else ()),
    }
    unseen: dict[str, dict[str, Any]] = {}
    for use in manifest.get("images", ()):
        if use["sha256"] not in seen and use["treatment"] != "blanked":
            unseen.setdefault(
                use["sha256"], {"id": use["sha256"], "file": use["source"], "place": use["place"]}
            )
    return Remains(
        dict(left.most_common()),
        list(unseen.values()),
        sum(
            not (row.indicator.hostile or row.indicator.value.lower() in kept) for row in indicators
        ),
        manifest.get("exemptions", []),
        manifest["kept_fields"],
        manifest["rejected"],
        len(manifest.get("withheld", ())),
    )
