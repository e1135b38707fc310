"""The channels of a driver's own row that the server has the say in. The rest are predicted."""

from collections.abc import Iterable
from typing import Any

from sim.channels import BODY_CHANNELS
from sim.frame_tables import ROW_CHANNELS, ROW_DTYPE
from sim.vehicles.kinds import KIND_CHANNELS

_JUDGED = {
    "laps_done", "lap_time_s", "last_lap_s", "best_lap_s", "lap_valid", "last_lap_valid", "sector",
    "last_sector_s", "checkpoints", "retired", "impacts", "impact_mps",
}  # fmt: skip
_SIMULATED = {
    channel.name for table in (BODY_CHANNELS, *KIND_CHANNELS.values()) for channel in table
}
STANDING_CHANNELS = tuple(
    channel.name
    for channel in ROW_CHANNELS
    if channel.name in _JUDGED or channel.name not in _SIMULATED
)


def spans_of(names: Iterable[str]) -> list[slice]:
    """Return the stretches of a row's bytes that hold these channels."""
    spans: list[slice] = []
    fields: Any = ROW_DTYPE.fields
    for start, size in sorted((fields[name][1], ROW_DTYPE[name].itemsize) for name in names):
        first = spans.pop().start if spans and spans[-1].stop == start else start
        spans.append(slice(first, start + size))
    return spans
