"""Synthetic Arrow columns."""

from decimal import Decimal

import pyarrow as pa

TEXTS = ["stage0-Map → Scatter, longer than a view holds", None, "", "twelve bytes"]

READABLE = {
    "null": pa.nulls(4),
    "bool": pa.array([True, None, False, True]),
    "int8": pa.array([-128, None, 0, 127], pa.int8()),
    "int32": pa.array([-5, 6, 7, 2**31 - 1], pa.int32()),
    "int64": pa.array([-(2**53), None, 0, 2**53], pa.int64()),
    "uint64": pa.array([2**63, None, 0, 1], pa.uint64()),
    "float32": pa.array([-0.5, None, 0, 1024], pa.float32()),
    "float64": pa.array([0.1, None, -1e300, 5e-324]),
    "string": pa.array(TEXTS),
    "large_string": pa.array(TEXTS, pa.large_string()),
    "string_view": pa.array(TEXTS, pa.string_view()),
}

# By the name that the refusal gives.
REFUSED = {
    "Binary": pa.array([b"x"]),
    "Decimal": pa.array([Decimal("1.5")]),
    "Dictionary": pa.array(["x"]).dictionary_encode(),
    "List": pa.array([[1]]),
    "Map": pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())),
    "Struct": pa.array([{"a": 1}]),
}
