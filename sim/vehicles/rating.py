"""One number for how quick a vehicle is, worked out from its limits without driving it."""

import math

from sim.maths import GRAVITY_MPS2
from sim.vehicles.kinds import kind_of
from sim.vehicles.parts.entry import Entry
from sim.vehicles.parts.limits import ASPHALT, top_speed_mps
from sim.vehicles.parts.spec import VehicleSpec

# A notional dry lap: each right-angled corner's radius, and the straight that follows it.
LAP_M = ((25, 400), (60, 250), (130, 900), (40, 150))
STEP_M = 5
POINTS_PER_MPS = 15.0


def performance_rating(car: VehicleSpec) -> int:
    """Return 15 times the mean speed in m/s round the notional lap."""
    entry = Entry(car)
    limits, pushes_mps2, traction, _ = kind_of(entry).abilities(entry, "clear")
    grip = limits.grip[ASPHALT]
    side = min(grip * limits.cornering_friction, limits.tipping_mps2 / GRAVITY_MPS2)
    braking_mps2 = min(grip * limits.braking_friction * GRAVITY_MPS2, limits.most_braking_mps2)
    top_mps = top_speed_mps(pushes_mps2, limits.drag_per_m)

    def corner_mps(radius_m: float) -> float:
        need_per_m = max(1.0 / radius_m - side * limits.downforce_per_m, 1e-9)
        return min(math.sqrt(side * GRAVITY_MPS2 / need_per_m), top_mps)

    time_s = length_m = 0.0
    for (radius_m, straight_m), (next_m, _) in zip(LAP_M, (*LAP_M[1:], LAP_M[0]), strict=True):
        speed_mps, entry_mps = corner_mps(radius_m), corner_mps(next_m)
        time_s += 0.5 * math.pi * radius_m / speed_mps
        length_m += 0.5 * math.pi * radius_m + straight_m
        for left_m in range(straight_m, 0, -STEP_M):
            push_mps2 = min(pushes_mps2[int(speed_mps)], traction * grip * GRAVITY_MPS2)
            push_mps2 -= limits.drag_per_m * speed_mps * speed_mps
            squared = min(
                speed_mps * speed_mps + 2.0 * max(push_mps2, 0.0) * STEP_M,
                entry_mps * entry_mps + 2.0 * braking_mps2 * left_m,
            )
            speed_mps = min(math.sqrt(squared), top_mps)
            time_s += STEP_M / speed_mps
    return round(POINTS_PER_MPS * length_m / time_s)
