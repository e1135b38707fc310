"""Nested tables as dotted keys."""

from collections.abc import Mapping
from typing import Any


def dotted(table: Mapping[str, Any], lead: str = "") -> dict[str, Any]:
    """Turn `{"body": {"mass": 1}}` into `{"body.mass": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        name = f"{lead}{key}"
        flat |= dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat
