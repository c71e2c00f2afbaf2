"""The work. Only the names listed here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .beam.pseudonymize import Pseudonymize as Pseudonymize
    from .beam.pseudonymize import Pseudonymized as Pseudonymized
    from .beam.read import Read as Read
    from .beam.write import WriteFiles as WriteFiles
    from .beam.write import WriteJson as WriteJson
    from .beam.write import WriteMapping as WriteMapping
    from .beam.write import WriteParquet as WriteParquet
    from .beam.write import WriteToVault as WriteToVault
    from .engine.veil import Veil as Veil
    from .pseudonyms.keys import KeyRef as KeyRef

_MODULES = {
    "KeyRef": "pseudonyms.keys",
    "Veil": "engine.veil",
    "Read": "beam.read",
    **dict.fromkeys(["Pseudonymize", "Pseudonymized"], "beam.pseudonymize"),
    **dict.fromkeys(
        ["WriteFiles", "WriteJson", "WriteMapping", "WriteParquet", "WriteToVault"], "beam.write"
    ),
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line and local workers can do without Beam."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
