"""What an operator has decided for embedded images."""

from typing import Any

ImageDecisions = dict[str, Any]
