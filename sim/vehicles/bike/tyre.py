"""A round-section tyre: slip and camber thrust share one Magic Formula curve."""

import math

from sim.compiler.kernel import kernel
from sim.maths import atan, clamp, sin
from sim.physics.state import STEP_S
from sim.vehicles.bike.settings import BikeWheelDesign
from sim.vehicles.bike.state import BikeWheel

SHAPE = 1.45
PEAK = 2.75  # the demand at which grip peaks, as a multiple of what a linear tyre would give there
MOST_SLIP = 1.2
STANDING_DAMPING_S = 0.004  # A tyre that does not roll would otherwise ring like a spring.
FALLEN_GRIP = 0.5  # of the tyre's friction, for a bike that slides on its side


@kernel
def roll(
    design: BikeWheelDesign, wheel: BikeWheel, along_mps: float, across_mps: float, is_down: bool
) -> None:
    """Deflect the tread for a step by how fast it slides on the road, and find its forces."""
    speed_mps, relaxation_m = abs(wheel.ground_speed_mps), design.relaxation_m
    kept = 1.0 / (1.0 + speed_mps * STEP_S / relaxation_m)
    most_m = MOST_SLIP * relaxation_m * min(0.2 + 0.2 * speed_mps, 1.0)
    wheel.along_m = clamp((wheel.along_m + along_mps * STEP_S) * kept, -most_m, most_m)
    wheel.across_m = clamp((wheel.across_m + across_mps * STEP_S) * kept, -most_m, most_m)
    damping_s = STANDING_DAMPING_S * max(1.0 - 0.3 * speed_mps, 0.0)
    per_m = wheel.sharpness / (relaxation_m * wheel.friction)
    along = design.long_stiffness * per_m * (wheel.along_m + damping_s * along_mps)
    slipping = design.side_stiffness * per_m * (wheel.across_m + damping_s * across_mps)
    tangent = 0.0 if is_down else wheel.lean / math.sqrt(max(1.0 - wheel.lean * wheel.lean, 0.1))
    # Thrust comes of rolling, so it fades as the wheel stops or locks.
    tangent *= min(abs(wheel.spin_rad_s) * design.radius_m, 1.0)
    across = slipping + design.camber_stiffness * tangent * wheel.sharpness / wheel.friction
    demand = math.sqrt(along * along + across * across + 1e-18)
    per_demand_n = wheel.friction * wheel.load_n * sin(SHAPE * atan(demand / SHAPE)) / demand
    wheel.along_n, wheel.across_n = per_demand_n * along, per_demand_n * across
    wheel.combined_slip = demand / PEAK
    gripping = max(1.0 - wheel.combined_slip, 0.0)
    wheel.aligning_nm = design.twist_m * wheel.load_n * wheel.lean * min(2.0 * gripping, 1.0)
    wheel.aligning_nm -= design.trail_m * gripping * per_demand_n * slipping
    wheel.sliding_j += (abs(wheel.along_n * along_mps) + abs(wheel.across_n * across_mps)) * STEP_S


@kernel
def let_go(wheel: BikeWheel) -> None:
    wheel.load_n = wheel.along_m = wheel.across_m = wheel.along_n = wheel.across_n = 0.0
    wheel.strut_n = wheel.aligning_nm = wheel.combined_slip = 0.0


@kernel
def slip_ratio(design: BikeWheelDesign, wheel: BikeWheel) -> float:
    return wheel.along_m / design.relaxation_m


@kernel
def best_slip_ratio(design: BikeWheelDesign, wheel: BikeWheel) -> float:
    """Return about the most slip that leaves the tyre the side force that its lean needs."""
    used = wheel.lean / (math.sqrt(max(1.0 - wheel.lean * wheel.lean, 0.1)) * wheel.friction)
    spare = max(1.0 - 1.2 * used * used, 0.08)
    return 0.8 * PEAK * spare * wheel.friction / (design.long_stiffness * wheel.sharpness)
