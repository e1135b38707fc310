"""A wheel's motor as the kernel offers it: one constant effect that lasts as long as the lease.

Only the gate and its guardian may hold one.
"""

from typing import Protocol

import msgspec

FULL_LEVEL = 32767
LEASE_NS = 100_000_000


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

    def close(self) -> None: ...
