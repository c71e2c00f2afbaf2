"""Arrow schemas of what is stored."""

import pyarrow as pa

VERSION_KEY = b"scanveil.format_version"
MAPPING_VERSION = b"1"

MAPPING = pa.schema(
    [
        ("type", pa.string()),
        ("token", pa.string()),
        ("slug", pa.string()),
        ("hash", pa.string()),
        ("original", pa.binary()),
        ("canonical", pa.bool_()),
    ],
    metadata={VERSION_KEY: MAPPING_VERSION},
)
"""One `MappingRow` per row."""
