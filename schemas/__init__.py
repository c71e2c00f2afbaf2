"""The vocabulary that the other packages share. Only the names listed here are public."""

from .errors import RunFailed, ScanveilError, UsageError
from .records import MappingRow, Reject
from .settings import Settings

__all__ = ["MappingRow", "Reject", "RunFailed", "ScanveilError", "Settings", "UsageError"]
