"""A wheel's motor as the kernel offers it: one constant effect that lasts as long as the lease.

Only the gate and its guardian may hold one.
"""

from typing import Protocol

import msgspec

FULL_LEVEL = 32767
LEASE_NS = 100_000_000

# The device's own effects, which only cert plays. A level is a wave's peak, or the saturation of
# a condition: an effect that answers the rim's movement.
CONDITIONS = ("spring", "damper", "friction", "inertia")
WAVES = ("sine", "square", "triangle", "saw-up", "saw-down")
EFFECTS = ("constant", *CONDITIONS, *WAVES)
# Each renewal of the lease starts a wave afresh, so its period is the time between renewals.
WAVE_PERIOD_NS = 33_000_000
# A condition's slope follows its level, since some firmware reads a saturation of 0 as no limit.
SLOPE_PER_LEVEL = 4


class UpdatePolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How often a kernel driver may be spoken to. A flood loses the stop command."""

    updates_per_s: int = 120
    plays_per_s: int | None = None  # None: play again after every update


class Motor(Protocol):
    """Every method raises DeviceGone once the wheel is unplugged."""

    @property
    def effect_id(self) -> int: ...

    def update(self, level: int) -> None:
        """Set the level, within ±FULL_LEVEL. On most wheels positive turns the rim left."""

    def play(self) -> None:
        """Start the effect, or start its lease afresh."""

    def stop(self, effect_id: int) -> None:
        """Stop an effect, whichever handle on this wheel it belongs to."""

    def open_effect(self, kind: str) -> "Motor":
        """Return another handle on this wheel, with one of EFFECTS at level 0."""

    def close(self) -> None: ...


def condition_slope(level: int) -> int:
    return min(SLOPE_PER_LEVEL * abs(level), FULL_LEVEL)
