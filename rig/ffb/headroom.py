"""Suggests a strength from how near the force has come to the cap."""

import math

from sim.channels import TICK_HZ

STEP = 0.05
STRONGEST = 2.0
CLIPPED_SHARE = 0.015  # so that a lap that is a little different still stays under 2 %
LEAST_TICKS = 30 * TICK_HZ


class Headroom:
    """Counts ticks by the greatest strength at which each would not have clipped."""

    def __init__(self) -> None:
        self._ticks = [0] * (round(STRONGEST / STEP) + 1)

    def note(self, scaled_nm: float, fixed_nm: float, cap_nm: float) -> None:
        """`scaled_nm` is the part of the torque that follows the strength, at strength 1."""
        room_nm = cap_nm - fixed_nm * math.copysign(1.0, scaled_nm)
        if room_nm >= STRONGEST * abs(scaled_nm):
            self._ticks[-1] += 1
        elif room_nm > 0.0:  # Otherwise no strength would have helped.
            self._ticks[int(room_nm / abs(scaled_nm) / STEP)] += 1

    def suggested_strength(self) -> float | None:
        """Return None until there has been enough driving to tell."""
        total, clipped = sum(self._ticks), 0
        if total < LEAST_TICKS:
            return None
        for index, count in enumerate(self._ticks):
            clipped += count
            if clipped > CLIPPED_SHARE * total:
                return round(max(index, 1) * STEP, 2)
        return STRONGEST
