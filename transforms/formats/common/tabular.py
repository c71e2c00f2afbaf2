"""What the formats with columns share."""

from collections.abc import Iterable


def unique_names(headers: Iterable[str]) -> list[str]:
    """Keys for a record, so that no cell under an empty or repeated header is lost."""
    names: dict[str, None] = {}
    for number, header in enumerate(headers, 1):
        name = header if header.strip() else f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
