"""From the rim to the road wheels, and from the tyres back to the rim."""

import math
from typing import Any

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import atan, clamp, cos, sin
from sim.physics.state import STEP_S
from sim.physics.vector import put
from sim.vehicles.car import tyre
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState

TWIST_SLIPS_RAD = 0.05  # of the road wheels
TWIST_RELAXATION_M = 0.4
PARKING_FADES_BY_MPS = 4.0
MOST_YIELD_RAD = 0.05
YIELDS_IN_S = 0.01
STEADY_AFTER_S = 0.04  # What changes faster than this, 4 Hz, counts as the road's.
MOST_LEAN = 0.5
SLIDING_FROM, SLIDING_BY = 1.3, 3.0  # times the slip at which grip peaks


@kernel
def steer(car: CarDesign, state: CarState, angle_rad: float) -> None:
    """Point and tilt all four wheels."""
    angle_rad = clamp(angle_rad, -car.lock_rad, car.lock_rad)
    unwound = 1.0 + abs(state.local_mps.x) * TICK_S / TWIST_RELAXATION_M
    twist_rad = (state.twist_rad + angle_rad - state.steer_rad) / unwound
    state.twist_rad = clamp(twist_rad, -TWIST_SLIPS_RAD, TWIST_SLIPS_RAD)
    state.steer_rad = angle_rad
    sine, cosine = sin(angle_rad), cos(angle_rad)
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        wheel.steer_rad = design.toe_rad
        if index < 2:
            inward = car.ackermann * design.hub_m.y / car.wheelbase_m
            wheel.steer_rad += atan(sine / max(cosine - inward * sine, 0.1)) + wheel.yield_rad
        left, ahead = sin(wheel.steer_rad), cos(wheel.steer_rad)
        lean = design.lean + design.lean_per_m * (wheel.compression_m - design.static_compression_m)
        if index < 2:  # Caster leans both wheels into the turn, and the kingpin's tilt outwards.
            lean -= car.caster_sin * left + design.tyre.mirror * car.kingpin_sin * (1.0 - ahead)
        lean = clamp(lean, -MOST_LEAN, MOST_LEAN)
        level = math.sqrt(1.0 - lean * lean)
        put(wheel.axle, (-left * level, ahead * level, lean))


@kernel
def load_kingpins(car: CarDesign, state: CarState) -> None:
    """After a tick: find the torques about both steering axes, and let the linkage give."""
    for index in range(4):
        wheel = state.wheels[index]
        if wheel.load_n > 0.0:
            tyre.align(car.wheels[index].tyre, wheel, wheel.along.slip, wheel.across.slip)
    state.kingpin_nm = state.geometry_nm = 0.0
    for index in range(2):
        design, wheel, side = car.wheels[index], state.wheels[index], 1.0 - 2.0 * index
        force_n, axle = wheel.force_n, wheel.axle
        cornering_nm = wheel.aligning_nm - car.mechanical_trail_m * wheel.across.force_n
        # A bump or the drive pushes on the hub. A brake's push acts at the ground, nearer the axis.
        hub_offset_m = car.scrub_radius_m + design.radius_m * car.kingpin_sin
        pushed_nm = hub_offset_m * (force_n.x * axle.y - force_n.y * axle.x)
        pushed_nm -= car.kingpin_sin * wheel.brake_impulse * (1.0 / STEP_S)
        # The axis is tilted, so steering lifts or lowers the load.
        lever_m = car.scrub_radius_m * (car.caster_sin - side * car.kingpin_sin * axle.x)
        lever_m += car.mechanical_trail_m * car.kingpin_sin
        sloping_n = force_n.x * axle.x + force_n.y * axle.y - wheel.across.force_n
        geometry_nm = -side * (pushed_nm + lever_m * force_n.z) - car.mechanical_trail_m * sloping_n
        state.kingpin_nm += cornering_nm
        state.geometry_nm += geometry_nm
        yield_rad = clamp(car.compliance_rad_per_nm * cornering_nm, -MOST_YIELD_RAD, MOST_YIELD_RAD)
        wheel.yield_rad += (yield_rad - wheel.yield_rad) * (TICK_S / (TICK_S + YIELDS_IN_S))
    changed_nm = state.geometry_nm - state.steady_geometry_nm
    state.steady_geometry_nm += changed_nm * (TICK_S / (TICK_S + STEADY_AFTER_S))


@kernel
def column_forces(car: CarDesign, state: CarState, out: Any) -> None:
    """Write the fields of a `ColumnForces`, in order."""
    holding = locking = spinning = withheld = 0.0
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        loaded = wheel.load_n / design.static_load_n
        if index < 2:
            holding += 0.5 * car.grip[wheel.ground.surface] * loaded
        slip = wheel.along.slip / min(wheel.along.peak_slip, 0.25)
        sliding = clamp((abs(slip) - SLIDING_FROM) / (SLIDING_BY - SLIDING_FROM), 0.0, 1.0)
        sliding *= min(loaded, 1.0) * (1.0 if index < 2 else 0.7)
        if slip * wheel.ground_speed_mps < 0.0:
            locking = max(locking, sliding * min(state.speed_mps / PARKING_FADES_BY_MPS, 1.0))
        else:
            spinning = max(spinning, sliding)
        withheld = max(withheld, wheel.withheld * (1.0 if index < 2 else 0.3))
    rolling = min(state.speed_mps / PARKING_FADES_BY_MPS, 1.0)
    parked = (1.0 - rolling) * min(holding, 1.0)
    out[0] = car.column_gain * (state.kingpin_nm + state.steady_geometry_nm)
    out[1] = -car.parking_nm * parked * state.twist_rad / TWIST_SLIPS_RAD
    out[2] = car.bump_gain * (state.geometry_nm - state.steady_geometry_nm) * rolling
    out[3] = state.damage.jolt_nm
    out[4] = state.yaw_acceleration_rad_s2
    out[5] = rear_slip_rad(car, state)
    out[6] = state.speed_mps
    out[7], out[8], out[9] = locking, spinning, withheld


@kernel
def rear_slip_rad(car: CarDesign, state: CarState) -> float:
    """Return the angle from the rear axle's heading to its travel: negative in a left turn."""
    sideways_mps = state.local_mps.y + state.spin_rad_s.z * car.wheels[2].hub_m.x
    return atan(sideways_mps / max(abs(state.local_mps.x), 2.0))
