"""The work. Only the names listed here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .beam.records import Pseudonymize, Pseudonymized, WriteToVault
    from .engine.veil import Veil
    from .pseudonyms.keys import KeyRef

__all__ = ["KeyRef", "Pseudonymize", "Pseudonymized", "Veil", "WriteToVault"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line and local workers can do without Beam."""
    if name not in __all__:
        raise AttributeError(name)
    module = {"KeyRef": ".pseudonyms.keys", "Veil": ".engine.veil"}.get(name, ".beam.records")
    return getattr(import_module(module, __name__), name)
