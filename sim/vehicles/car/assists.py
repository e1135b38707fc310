"""The assists that act on the controls, and the brakes, through which several of them work."""

import math
from collections.abc import Sequence

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, atan, blend, clamp, sign
from sim.physics.body import to_body
from sim.physics.ground import sample_at
from sim.physics.state import STEP_S
from sim.physics.vector import add, get
from sim.track.course import Course, Samples
from sim.vehicles.car import dials
from sim.vehicles.car.settings import CarDesign, WheelDesign
from sim.vehicles.car.state import CarState, Wheel
from sim.vehicles.car.steering import rear_slip_rad
from sim.vehicles.driving import Advice
from sim.vehicles.parts.auto_brake import auto_brake
from sim.vehicles.parts.settings import (
    ABS,
    ANTI_SPIN,
    AUTO_BRAKE,
    COUNTER_STEER,
    STABILITY,
    STEERING,
    TRACTION,
)

ACTS_ABOVE_MPS = 4.0
ABS_ACTS_ABOVE_MPS = 1.5
ABS_RESPONSE_S = 0.012
TRACTION_RESPONSE_S = 0.04
SPIN_BEGINS_RAD = 0.2
FADE_BEGINS_C = 550.0
MOST_EASING_THROTTLE = 0.15
UNLIMITED_NM = 1e9


@kernel
def steering_rad(course: Course, road: Samples, car: CarDesign, state: CarState) -> float:
    """Return the road wheels' angle: the rim's over the ratio, and what the assists add."""
    angle_rad = state.inputs.steer_rad / car.steering_ratio
    state.counter_steer_rad = 0.0
    if state.local_mps.x < ACTS_ABOVE_MPS:
        return angle_rad
    if car.handling.assists & STEERING:
        aim = road[sample_at(course, road, state.ground.station_m + 6.0 + 0.5 * state.speed_mps)]
        aim_m = add(
            (aim.x_m, aim.y_m, aim.z_m), (aim.normal_x, aim.normal_y, 0.0), aim.line_offset_m
        )
        ahead_m, left_m, _ = to_body(state, add(aim_m, get(state.position_m), -1.0))
        if ahead_m > abs(left_m):
            pursuit = 2.0 * car.wheelbase_m * left_m / (ahead_m * ahead_m + left_m * left_m)
            angle_rad += clamp(0.6 * (1.6 * atan(pursuit) - angle_rad), -0.1, 0.1)
            state.assists_acting |= STEERING
    if car.handling.assists & COUNTER_STEER:
        slip_rad = rear_slip_rad(car, state)
        excess_rad = abs(slip_rad) - 0.6 * state.wheels[2].across.peak_slip
        if excess_rad > 0.0:
            state.counter_steer_rad = sign(slip_rad) * min(1.5 * excess_rad, car.lock_rad)
            state.assists_acting |= COUNTER_STEER
    return angle_rad + state.counter_steer_rad


@kernel
def work_pedals(car: CarDesign, state: CarState, advice: Sequence[Advice]) -> float:
    """Set each wheel's brake torque, and return the throttle that the assists leave."""
    throttle, brake = auto_brake(car, state, advice)
    assists, steadying = car.handling.assists, 0.0
    if assists & STABILITY and state.local_mps.x > ACTS_ABOVE_MPS and state.inputs.handbrake < 0.1:
        steadying = _oversteer(car, state)
        throttle *= 1.0 - abs(steadying)
        state.assists_acting |= STABILITY if steadying != 0.0 else 0
    if assists & ANTI_SPIN and state.speed_mps > ACTS_ABOVE_MPS and state.driveline.gear >= 0:
        throttle *= 1.0 - _resist_spin(car, state)

    abs_level = dials.abs_level(car, state)
    if dials.traction_level(car, state) and state.local_mps.x > ACTS_ABOVE_MPS:
        throttle = max(throttle, _ease_engine_braking(car, state))

    drive_nm = state.driveline.clutch_impulse * (1.0 / STEP_S)
    drive_nm *= car.driveline.ratios[state.driveline.gear + 1]
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        # Braking the outer front wheel turns the car out of a slide.
        extra = 0.5 * max(steadying * (2.0 * index - 1.0), 0.0) if index < 2 else 0.0
        fade = 0.5 * clamp((wheel.brake_temperature_c - FADE_BEGINS_C) / 350.0, 0.0, 1.0)
        torque_nm = min(brake + extra, 1.0) * dials.brake_nm(car, state, index) * (1.0 - fade)
        guarded = abs_level or (assists & AUTO_BRAKE and brake > state.brake) or extra > 0.0
        wheel.withheld = 0.0
        if guarded and torque_nm > 0.0 and abs(wheel.ground_speed_mps) > ABS_ACTS_ABOVE_MPS:
            boldness = (0.9 if index < 2 else 0.6) * dials.SLIP_ALLOWED[abs_level]
            most_nm = _locking_nm(design, wheel, drive_nm, boldness)
            state.assists_acting |= ABS if abs_level and most_nm < torque_nm else 0
            wheel.withheld = max(1.0 - most_nm / torque_nm, 0.0)
            torque_nm = min(torque_nm, most_nm)
        wheel.brake_nm = torque_nm + state.inputs.handbrake * design.handbrake_nm
    return throttle


@kernel
def _spare_slip(wheel: Wheel) -> float:
    """Return the slip ratio that reaches the peak of grip, given the cornering already asked."""
    used = wheel.across.slip / wheel.across.peak_slip
    return min(wheel.along.peak_slip, 0.3) * math.sqrt(max(1.0 - 2.0 * used * used, 0.12))


@kernel
def _ease_engine_braking(car: CarDesign, state: CarState) -> float:
    """Return the throttle that keeps the engine alone from dragging the driven wheels to a skid."""
    dragged = 0.0
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        if wheel.brake_nm > 0.02 * design.brake_nm:
            continue
        dragged -= design.drive_share * wheel.along.slip / _spare_slip(wheel)
    return clamp(0.4 * (dragged - 0.7), 0.0, MOST_EASING_THROTTLE) * (state.driveline.gear > 0)


@kernel
def _locking_nm(design: WheelDesign, wheel: Wheel, drive_nm: float, boldness: float) -> float:
    """Return the brake torque that would bring the wheel to its best slip and no further."""
    best_rad_s = wheel.ground_speed_mps * (1.0 - boldness * _spare_slip(wheel)) / design.radius_m
    torque_nm = design.drive_share * drive_nm - wheel.along.force_n * design.radius_m
    torque_nm += design.inertia_kg_m2 * (wheel.spin_rad_s - best_rad_s) / ABS_RESPONSE_S
    return max(torque_nm * sign(wheel.ground_speed_mps), 0.0)


@kernel
def traction_limit_nm(car: CarDesign, state: CarState) -> float:
    """Return the engine torque that would bring the driven wheels to their best slip."""
    ratio = car.driveline.ratios[state.driveline.gear + 1]
    level = dials.traction_level(car, state)
    if not level or state.driveline.engagement <= 0.0 or ratio == 0.0:
        return UNLIMITED_NM
    way, torque_nm, used = sign(ratio), 0.0, 0.0
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        if design.drive_share > 0.0:
            best_mps = 0.9 * _spare_slip(wheel) * max(abs(wheel.ground_speed_mps), 5.0)
            best_mps *= dials.SLIP_ALLOWED[level]
            sliding_mps = way * (wheel.spin_rad_s * design.radius_m - wheel.ground_speed_mps)
            inertia = car.engine.inertia_kg_m2 * ratio * ratio * design.drive_share
            inertia += design.inertia_kg_m2
            torque_nm += way * wheel.along.force_n * design.radius_m + wheel.brake_nm
            torque_nm += (
                inertia * (best_mps - sliding_mps) / (design.radius_m * TRACTION_RESPONSE_S)
            )
            used += design.drive_share * sliding_mps / best_mps
    if used < 0.5:
        return UNLIMITED_NM
    state.assists_acting |= TRACTION if used > 0.85 and state.throttle > 0.0 else 0
    return max(torque_nm / abs(ratio), 0.0)


@kernel
def _oversteer(car: CarDesign, state: CarState) -> float:
    """Return how hard to intervene, up to 1; positive when the car turns too far left."""
    rear = state.wheels[2].across
    most_rad_s = rear.friction * GRAVITY_MPS2 / state.speed_mps
    meant_rad_s = clamp(
        state.speed_mps * state.steer_rad / car.wheelbase_m, -most_rad_s, most_rad_s
    )
    slip_rad = rear_slip_rad(car, state)
    way = -sign(slip_rad)
    excess = 2.5 * max(way * (state.spin_rad_s.z - meant_rad_s) - 0.12, 0.0)
    excess += 12.0 * max(abs(slip_rad) - 0.6 * rear.peak_slip, 0.0)
    return way * min(excess, 1.0)


@kernel
def _resist_spin(car: CarDesign, state: CarState) -> float:
    """Past a wide drift, turn the body back along its path. Return how hard, up to 1."""
    slip_rad = rear_slip_rad(car, state)
    share = clamp((abs(slip_rad) - SPIN_BEGINS_RAD) / SPIN_BEGINS_RAD, 0.0, 1.0)
    if share == 0.0 or state.wheels[2].load_n + state.wheels[3].load_n <= 0.0:
        return 0.0
    state.assists_acting |= ANTI_SPIN
    widening_rad_s = max(-sign(slip_rad) * state.spin_rad_s.z, 0.0)
    turning_rad_s2 = sign(slip_rad) * blend(0.0, 2.0 + 6.0 * widening_rad_s, share)
    state.tick_torque_nm.z += car.inertia_kg_m2.z * turning_rad_s2
    return share
