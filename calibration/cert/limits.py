"""What a check's limits are declared with. Their fields are a plan's keys, and so are public."""

from typing import Annotated

import msgspec
from msgspec import Meta

Percent = Annotated[float, Meta(ge=0.0, le=100.0)]
Degrees = Annotated[float, Meta(ge=0.0, le=360.0)]
Milliseconds = Annotated[float, Meta(ge=0.0, le=1000.0)]
Seconds = Annotated[float, Meta(ge=0.5, le=600.0)]
Decibels = Annotated[float, Meta(ge=0.0, le=40.0)]
Count = Annotated[int, Meta(ge=1, le=200)]


class CheckLimits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A field takes its value from the plan, or else from its default."""


class RunLimits(CheckLimits, frozen=True):
    """Those that belong to no one check."""

    span_percent: Annotated[float, Meta(ge=1.0, le=100.0)]
    abort_angle_deg: Annotated[float, Meta(ge=150.0, le=360.0)]
    abort_speed_deg_s: Annotated[float, Meta(ge=500.0, le=1200.0)]
    regression_percent: Percent
    abort_temperature_c: Annotated[float, Meta(ge=20.0, le=200.0)]
    fixture_movement_deg: Annotated[float, Meta(ge=0.1, le=3.0)]
