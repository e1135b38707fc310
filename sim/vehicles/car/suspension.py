"""One corner of the car: a wheel's mass between the tyre and the spring, damper and bar.

The body keeps the car's whole mass. A wheel that accelerates along its stroke pushes back on it.
Compression counts from where the wheel hangs when the car is lifted.
"""

import math

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2
from sim.physics.body import is_buried, to_body, to_world, velocity_at
from sim.physics.roughness import locate_with_texture
from sim.physics.state import STEP_S
from sim.physics.vector import Vec, add, cross, dot, get, push, put, scale, unit
from sim.track.course import Course, Samples
from sim.vehicles.car import magic_formula, tyre
from sim.vehicles.car.settings import CarDesign, WheelDesign
from sim.vehicles.car.state import CarState, Wheel

STOP_STIFFNESS = 15.0  # times the spring's
STOP_DAMPING = 3.0  # times the damper's


@kernel
def _centre_m(design: WheelDesign, wheel: Wheel) -> Vec:
    moved_m = wheel.compression_m - design.static_compression_m
    return add(get(design.hub_m), (0.0, design.scrub, 1.0), moved_m)


@kernel
def reach_below_m(design: WheelDesign, lean: float) -> float:
    """Return how far below its centre a tilted wheel meets the ground."""
    radius_m2 = design.radius_m * design.radius_m
    return math.sqrt(
        radius_m2 - (radius_m2 - design.half_width_m * design.half_width_m) * lean * lean
    )


@kernel
def survey(
    course: Course, road: Samples, car: CarDesign, design: WheelDesign, body: CarState, wheel: Wheel
) -> None:
    """Find the plane that the wheel rolls on for this tick, and fit the tyre to it."""
    centre_m = add(get(body.position_m), to_world(body, _centre_m(design, wheel)), 1.0)
    locate_with_texture(course, road, wheel.ground, centre_m[0], centre_m[1])
    surface = wheel.ground.surface
    grip = car.grip[surface] * design.grip_scale * wheel.condition * (1.0 - body.slick)
    magic_formula.fit_curves(design.tyre, wheel, grip, car.stiffness[surface])
    tyre.fit_carcass(design, wheel)
    resistance = wheel.rolling_resistance * car.rolling_drag[surface]
    # Camber thrust pushes sideways with no slip, and this drag is what pays for its work.
    across = wheel.across
    slope = magic_formula.slope(across)
    thrust = slope * across.slip_shift + across.force_shift
    resistance += thrust * thrust / slope
    wheel.drag_nm = resistance * wheel.load_n * design.radius_m


@kernel
def _stroke_mps(
    design: WheelDesign, wheel: Wheel, opposite_m: float, push_n: float, tyre_n_m: float
) -> float:
    """Return the wheel's speed along its stroke after an implicit step."""
    at_m = wheel.compression_m
    push_n -= design.spring_n_m * at_m + design.anti_roll_n_m * (at_m - opposite_m)
    stiffness_n_m, damping_scale = design.spring_n_m + design.anti_roll_n_m + tyre_n_m, 1.0
    if at_m > design.travel_m:
        push_n -= STOP_STIFFNESS * design.spring_n_m * (at_m - design.travel_m)
        stiffness_n_m += STOP_STIFFNESS * design.spring_n_m
        damping_scale = STOP_DAMPING
    damping_n_s_m = design.bump_n_s_m if push_n > 0.0 else design.rebound_n_s_m
    resisting = design.unsprung_kg * (1.0 / STEP_S) + damping_scale * damping_n_s_m
    return max(push_n / (resisting + stiffness_n_m * STEP_S), -at_m * (1.0 / STEP_S))


@kernel
def bear(
    design: WheelDesign, body: CarState, wheel: Wheel, opposite_m: float, lift_mps2: float
) -> None:
    """Advance one corner by a step, and add its force to the body's. All is in body axes.

    `lift_mps2` is what an accelerometer on the body above this wheel would read.
    """
    normal = to_body(body, get(wheel.ground.normal))
    axle = get(wheel.axle)
    stroke = (0.0, design.scrub, 1.0)
    centre_m = _centre_m(design, wheel)

    # The wheel is a flattened ball, so its contact moves smoothly as the car rolls over.
    wheel.lean = lean = dot(normal, axle)
    radius_m2 = design.radius_m * design.radius_m
    flattening_m2 = (radius_m2 - design.half_width_m * design.half_width_m) * lean
    reach_m = reach_below_m(design, lean)
    height_m = dot(get(wheel.ground.normal), get(body.position_m)) - wheel.ground.plane_m
    tyre_n_m = wheel.vertical_n_m
    pressed_n = design.static_load_n + tyre_n_m * (
        reach_m + design.leaning_m - height_m - dot(normal, centre_m)
    )

    lever = dot(normal, stroke)
    own_n = design.unsprung_kg * (wheel.compression_mps * (1.0 / STEP_S) + GRAVITY_MPS2 - lift_mps2)
    push_n = own_n + lever * pressed_n + wheel.jacking_n
    stroke_mps = _stroke_mps(design, wheel, opposite_m, push_n, lever * lever * tyre_n_m)
    wheel.load_n = pressed_n - tyre_n_m * lever * stroke_mps * STEP_S
    airborne = wheel.load_n <= 0.0 or is_buried(body)
    if airborne:
        stroke_mps = _stroke_mps(design, wheel, opposite_m, own_n, 0.0)
    recoil_n = design.unsprung_kg * (wheel.compression_mps - stroke_mps) * (1.0 / STEP_S)
    body.force_n.z += recoil_n
    push(body.torque_nm, (design.hub_m.y, -design.hub_m.x, 0.0), recoil_n)
    wheel.compression_mps = stroke_mps
    wheel.compression_m += stroke_mps * STEP_S
    if airborne:
        wheel.ground_speed_mps = body.local_mps.x
        tyre.let_go(wheel)
        return

    arm_m = add(centre_m, add(scale(normal, radius_m2), axle, -flattening_m2), -1.0 / reach_m)
    ahead = unit(cross(axle, normal))
    left = cross(normal, ahead)
    velocity_mps = add(velocity_at(body, arm_m), stroke, stroke_mps)
    wheel.ground_speed_mps = dot(velocity_mps, ahead)
    sliding_mps = wheel.spin_rad_s * design.radius_m - wheel.ground_speed_mps
    tyre.roll(design.tyre, wheel, sliding_mps, -dot(velocity_mps, left))

    grip_n = add(scale(ahead, wheel.along.force_n), left, wheel.across.force_n)
    wheel.jacking_n = dot(grip_n, stroke)
    force_n = add(grip_n, normal, wheel.load_n)
    put(wheel.force_n, force_n)
    push(body.tyre_force_n, grip_n, 1.0)
    push(body.force_n, force_n, 1.0)
    push(body.torque_nm, cross(arm_m, force_n), 1.0)
    push(body.torque_nm, normal, wheel.aligning_nm)


@kernel
def holds_up(car: CarDesign, state: CarState) -> bool:
    """Return whether every wheel bears load, and no spring is on its stop."""
    for index in range(4):
        wheel = state.wheels[index]
        if wheel.load_n <= 0.0 or wheel.compression_m > car.wheels[index].travel_m:
            return False
    return True
