"""A first site profile, typed into the page."""

import tempfile
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.site import Site, default_site_file
from ...transforms.io.storage import Location


def save_profile(text: str) -> None:
    """It may name no table, since that would open a file outside the inputs."""
    if (path := default_site_file()).exists():
        raise UsageError(f"{path} exists. Edit that file.")
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as draft:
        print(text, file=draft, flush=True)
        try:
            site = Site.load(Path(draft.name))
        except UsageError as error:
            raise UsageError(str(error).replace(draft.name, "The profile")) from None
    if site.assets or site.staff or not site.tells_inside:
        raise UsageError("List some networks, domains or brands. Add tables in the file itself.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    Location.of(path).write(text.encode(), private=True)
