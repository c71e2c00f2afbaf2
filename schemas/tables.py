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

DATASET = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("text", pa.string()),
        ("record", pa.string()),
        # Not a map, which Hugging Face's `datasets` cannot read.
        ("entities", pa.list_(pa.struct([("type", pa.string()), ("count", pa.int64())]))),
        ("position", pa.int64()),
        ("date", pa.string()),
        ("language", pa.string()),
        ("tokens", pa.int64()),
    ],
    metadata={VERSION_KEY: b"2"},
)
"""A training set's rows."""

LINKS = pa.schema(
    [("id", pa.string()), ("links", pa.map_(pa.string(), pa.string()))],
    metadata={VERSION_KEY: b"1"},
)
"""For a row or a file, the token that each of its short pseudonyms stands for."""
