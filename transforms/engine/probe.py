"""Recognizes an export by the fields at its start."""

import contextlib
from collections.abc import Sequence

from ...schemas.errors import UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.policies import recognize, template
from ...schemas.policy import Policy
from ...schemas.settings import Settings
from ...schemas.spans import Edit
from ..formats.base import Format, Stream
from .base import Pass
from .fields import Handling

_MOST_PATHS = 2000


class Probe(Pass):
    def __init__(self) -> None:
        super().__init__(template("generic"))

    def treat(self, handling: Handling, text: str, count: int, path: FieldPath) -> Sequence[Edit]:
        return ()


def choose_policy(settings: Settings, file_format: Format, stream: Stream) -> Policy:
    if isinstance(settings.policy, Policy):
        if not (settings.policy.detects or file_format.has_fields):
            raise UnreadableInput(
                "has no fields for the policy to force, so all of it would stay in clear. Run it "
                "under another policy"
            )
        return settings.policy
    probe = Probe()
    # The sample ends anywhere. What is really wrong with the file shows in the passes.
    with contextlib.suppress(UnreadableInput):
        file_format.sample(stream, probe)
    return recognize(probe.fields.paths()[:_MOST_PATHS])
