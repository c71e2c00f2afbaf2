"""What one pass over a batch leaves for the next."""

from hashlib import sha256
from typing import Any

from ...schemas.cache import Cache

Memo = Cache[Any, Any]
"""The rules' and the scorer's findings, and pages read by OCR."""


def key_of(work: str, text: str) -> bytes:
    return sha256(f"{work}\0{text}".encode()).digest()[:16]
