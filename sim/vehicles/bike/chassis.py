"""Frame, fork and wheels in motion: a Whipple bicycle, on suspension and on tyres that slip.

The body is the whole bike, with its centre of mass as origin, and steering is one more freedom.
The mass matrix is that of running straight; every other term holds at any lean and steer.
"""

import math

from sim.compiler.kernel import kernel
from sim.maths import clamp, cos, sign, sin
from sim.physics.body import is_buried, rotate, to_body, to_world, translate, velocity_at
from sim.physics.roughness import locate_with_texture
from sim.physics.state import STEP_S
from sim.physics.vector import Vec, add, cross, dot, each, get, push, put, scale, unit
from sim.track.course import Course, Samples
from sim.vehicles.bike import tyre
from sim.vehicles.bike.settings import BikeDesign, BikeWheelDesign
from sim.vehicles.bike.state import BikeState, BikeWheel

STOP_STIFFNESS = 15.0  # times the spring's
LOCK_STOP_RAD_S = 150.0  # the frequency at which the fork rings on its stop
SIDEWAYS = (0.0, 1.0, 0.0)

BIKES_SLICK = 0.5  # of what oil does to a car: the whole of it would always mean a fall


@kernel
def survey(course: Course, road: Samples, bike: BikeDesign, state: BikeState, index: int) -> None:
    """Find the plane that a wheel rolls on for this tick, and fit the tyre to it."""
    design, wheel = bike.wheels[index], state.wheels[index]
    foot_m = to_world(state, (design.hub_m.x, 0.0, -bike.height_m))
    x_m, y_m = state.position_m.x + foot_m[0], state.position_m.y + foot_m[1]
    locate_with_texture(course, road, wheel.ground, x_m, y_m)
    surface = wheel.ground.surface
    wheel.friction = design.friction * bike.grip[surface] * wheel.condition
    wheel.friction *= tyre.FALLEN_GRIP if state.fallen else 1.0 - BIKES_SLICK * state.slick
    wheel.sharpness = bike.stiffness[surface]
    resistance = design.rolling_resistance * bike.rolling_drag[surface]
    wheel.drag_nm = resistance * wheel.load_n * design.radius_m


@kernel
def _stroke(design: BikeWheelDesign, wheel: BikeWheel, push_n: float, tyre_n_m: float) -> float:
    """Return the wheel's speed along its travel after an implicit step."""
    at_m, stiffness_n_m = wheel.compression_m, design.spring_n_m
    push_n -= design.static_load_n * design.strut.z + stiffness_n_m * (at_m - design.sag_m)
    if at_m > design.travel_m:
        push_n -= STOP_STIFFNESS * stiffness_n_m * (at_m - design.travel_m)
        stiffness_n_m *= 1.0 + STOP_STIFFNESS
    push_n += design.unsprung_kg * wheel.compression_mps / STEP_S
    damping_n_s_m = design.bump_n_s_m if push_n > 0.0 else design.rebound_n_s_m
    resisting = design.unsprung_kg / STEP_S + damping_n_s_m + (stiffness_n_m + tyre_n_m) * STEP_S
    return max(push_n / resisting, -at_m / STEP_S)


@kernel
def _bear(
    bike: BikeDesign, state: BikeState, index: int, front_axle: Vec, hub_m: Vec, pivot_m: Vec
) -> float:
    """Advance a wheel's travel and tyre by a step, and add their force to the body's.

    All is in body axes. Return the tyre's work per radian of steering.
    """
    design, wheel, steered = bike.wheels[index], state.wheels[index], 1.0 - index
    axle = SIDEWAYS if index else front_axle
    normal, strut = to_body(state, get(wheel.ground.normal)), get(design.strut)
    tilt = dot(normal, axle)
    upright = math.sqrt(max(1.0 - tilt * tilt, 0.01))
    # The tyre is a ring with a round section, so its contact moves round the crown as it leans.
    ring_m = design.radius_m - design.crown_radius_m
    arm_m = add(hub_m, strut, wheel.compression_m - design.sag_m)
    arm_m = add(arm_m, add(normal, axle, -tilt), -ring_m / upright)
    arm_m = add(arm_m, normal, -design.crown_radius_m)
    wheel.lean, wheel.rolling_radius_m = -tilt, ring_m + design.crown_radius_m * upright
    height_m = dot(get(wheel.ground.normal), get(state.position_m)) - wheel.ground.plane_m
    pressed_n = design.static_load_n - design.vertical_n_m * (height_m + dot(normal, arm_m))

    lever = dot(normal, strut)
    tyre_n_m = lever * design.vertical_n_m
    stroke_mps = _stroke(design, wheel, lever * pressed_n + wheel.strut_n, lever * tyre_n_m)
    wheel.load_n = pressed_n - tyre_n_m * stroke_mps * STEP_S
    airborne = wheel.load_n <= 0.0 or is_buried(state)
    if airborne:
        stroke_mps = _stroke(design, wheel, 0.0, 0.0)
    recoil_n = scale(strut, design.unsprung_kg * (wheel.compression_mps - stroke_mps) / STEP_S)
    push(state.force_n, recoil_n, 1.0)
    push(state.torque_nm, cross(hub_m, recoil_n), 1.0)
    wheel.compression_mps = stroke_mps
    wheel.compression_m += stroke_mps * STEP_S
    if airborne:
        wheel.ground_speed_mps = state.local_mps.x
        tyre.let_go(wheel)
        return 0.0

    ahead = unit(cross(axle, normal))
    left = cross(normal, ahead)
    swing_m = add(
        scale(cross(strut, add(arm_m, pivot_m, -1.0)), steered), front_axle, -bike.fork_shift_m
    )
    velocity_mps = add(
        add(velocity_at(state, arm_m), strut, stroke_mps), swing_m, state.steer_rad_s
    )
    # The wheel's spin is absolute, so the frame's turning about the axle does not move the tread.
    pitching_mps = dot(get(state.spin_rad_s), axle) * wheel.rolling_radius_m
    wheel.ground_speed_mps = dot(velocity_mps, ahead) + pitching_mps
    sliding_mps = wheel.spin_rad_s * wheel.rolling_radius_m - wheel.ground_speed_mps
    tyre.roll(design, wheel, sliding_mps, -dot(velocity_mps, left), state.fallen != 0)

    grip_n = add(scale(ahead, wheel.along_n), left, wheel.across_n)
    wheel.strut_n = dot(grip_n, strut) + design.jacking * max(wheel.along_n, 0.0)
    force_n = add(grip_n, normal, wheel.load_n)
    push(state.force_n, force_n, 1.0)
    push(state.torque_nm, add(cross(arm_m, force_n), normal, wheel.aligning_nm), 1.0)
    return dot(force_n, swing_m) + steered * lever * wheel.aligning_nm


@kernel
def _chain_nm(bike: BikeDesign, state: BikeState) -> float:
    """Stretch the chain for a step, let the clutch slip, and return the torque at the wheel."""
    box, engine = state.driveline, state.engine
    ratio, pull_nm = bike.driveline.ratios[box.gear + 1], 0.0
    if ratio != 0.0:
        yielding = 1.0 / bike.wheels[1].inertia_kg_m2
        yielding += 1.0 / (bike.engine.inertia_kg_m2 * ratio * ratio)
        stiffness = min(bike.chain_nm_per_rad, 0.1 / (yielding * STEP_S * STEP_S))
        gaining_rad_s = engine.speed_rad_s / ratio - state.wheels[1].spin_rad_s
        bite = clamp((0.85 - state.inputs.clutch) / 0.7, 0.0, 1.0)
        most_nm = bike.driveline.clutch_nm * box.engagement * bite * bite * abs(ratio)
        most_rad = bike.chain_slack_rad + most_nm / stiffness
        state.chain_rad = clamp(state.chain_rad + gaining_rad_s * STEP_S, -most_rad, most_rad)
        taut_rad = abs(state.chain_rad) - bike.chain_slack_rad
        if taut_rad > 0.0:
            pull_nm = sign(state.chain_rad) * taut_rad * stiffness
            pull_nm += gaining_rad_s * math.sqrt(stiffness / yielding)
            pull_nm = clamp(pull_nm, -most_nm, most_nm)
        engine.speed_rad_s -= pull_nm / ratio * STEP_S / bike.engine.inertia_kg_m2
    engine.speed_rad_s += engine.torque_nm * STEP_S / bike.engine.inertia_kg_m2
    return pull_nm


@kernel
def _spin(design: BikeWheelDesign, wheel: BikeWheel, drive_nm: float) -> float:
    """Advance a wheel's spin by a step, and return the torque that this took."""
    torque_nm = drive_nm - wheel.along_n * wheel.rolling_radius_m
    holding_nm = wheel.brake_nm + wheel.drag_nm
    stopping_nm = torque_nm + wheel.spin_rad_s * design.inertia_kg_m2 / STEP_S
    torque_nm -= clamp(stopping_nm, -holding_nm, holding_nm)
    wheel.spin_rad_s += torque_nm * STEP_S / design.inertia_kg_m2
    return torque_nm


@kernel
def step(bike: BikeDesign, state: BikeState) -> None:
    front, rear = bike.wheels[0], bike.wheels[1]
    put(state.force_n, get(state.tick_force_n))
    put(state.torque_nm, get(state.tick_torque_nm))
    axis, sine, cosine = get(front.strut), sin(state.steer_rad), cos(state.steer_rad)
    outward = (axis[2], 0.0, -axis[0])  # square to the steering axis, towards the hub
    axle = add(scale(SIDEWAYS, cosine), outward, -sine)
    turned = add(scale(outward, cosine), SIDEWAYS, sine)
    # The fork's centre swings out with it, and the frame gives way so that the whole's stays put.
    shift_m = scale(add(turned, outward, -1.0), -bike.fork_shift_m)
    pivot_m = add(add(get(front.hub_m), outward, -bike.fork_offset_m), shift_m, 1.0)
    hub_m = add(pivot_m, turned, bike.fork_offset_m)
    steer_nm = _bear(bike, state, 0, axle, hub_m, pivot_m)
    state.bump_nm = steer_nm
    steer_nm += _bear(bike, state, 1, axle, add(get(rear.hub_m), shift_m, 1.0), pivot_m)

    torque_nm = add(get(state.torque_nm), axle, -_spin(front, state.wheels[0], 0.0))
    torque_nm = add(torque_nm, SIDEWAYS, -_spin(rear, state.wheels[1], _chain_nm(bike, state)))
    spin = get(state.spin_rad_s)
    gyro = scale(axle, front.inertia_kg_m2 * state.wheels[0].spin_rad_s)
    momentum = add(
        each(get(bike.inertia_kg_m2), spin), (spin[2], 0.0, spin[0]), bike.roll_yaw_kg_m2
    )
    momentum = add(add(momentum, gyro, 1.0), get(bike.steer_kg_m2), state.steer_rad_s)
    momentum = add(momentum, SIDEWAYS, rear.inertia_kg_m2 * state.wheels[1].spin_rad_s)
    torque_nm = add(torque_nm, cross(spin, momentum), -1.0)
    torque_nm = add(torque_nm, cross(axis, gyro), -state.steer_rad_s)
    steer_nm += state.bar_nm - dot(axis, cross(spin, gyro))

    fork_kg_m2 = 1.0 / bike.yields[2].z
    steer_nm -= min(bike.damper_nm_s_per_rad, 0.5 * fork_kg_m2 / STEP_S) * state.steer_rad_s
    past_rad = state.steer_rad - clamp(state.steer_rad, -bike.lock_rad, bike.lock_rad)
    if past_rad != 0.0:
        steer_nm -= fork_kg_m2 * LOCK_STOP_RAD_S * (LOCK_STOP_RAD_S * past_rad + state.steer_rad_s)
    impulses = scale((torque_nm[0], torque_nm[2], steer_nm), STEP_S)
    state.spin_rad_s.x += dot(get(bike.yields[0]), impulses)
    state.spin_rad_s.y += bike.inverse_inertia.y * torque_nm[1] * STEP_S
    state.spin_rad_s.z += dot(get(bike.yields[1]), impulses)
    state.steer_rad_s += dot(get(bike.yields[2]), impulses)
    state.steer_rad += state.steer_rad_s * STEP_S
    translate(bike, state)
    rotate(state, scale(get(state.spin_rad_s), STEP_S))
