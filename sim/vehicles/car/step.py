"""The order of work in a frame, a tick and a step. `advance` is the solver's one entry."""

from collections.abc import Sequence
from typing import Any

from sim.channels import TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.physics import collision, laps
from sim.physics.body import integrate, meet_air
from sim.physics.ground import locate
from sim.physics.vector import dot, get, length, put
from sim.vehicles.car import (
    assists,
    channels,
    driveline,
    engine,
    gearbox,
    helpers,
    recovery,
    steering,
    suspension,
    upkeep,
)
from sim.vehicles.car.settings import FRAME_S, STEPS_PER_TICK, TICK_S, CarDesign, Course, Samples
from sim.vehicles.car.state import CarState, SolverInputs

MOST_SPEED_SQUARED = 1e6  # of m/s and rad/s together; only a solver that has diverged gets here


@kernel
def _step(car: CarDesign, state: CarState) -> None:
    body, wheels = state.body, state.wheels
    put(body.force_n, get(body.tick_force_n))
    put(body.torque_nm, get(body.tick_torque_nm))
    put(body.tyre_force_n, (0.0, 0.0, 0.0))
    opposite_m = (
        wheels[1].compression_m,
        wheels[0].compression_m,
        wheels[3].compression_m,
        wheels[2].compression_m,
    )
    for index in range(4):
        suspension.bear(car.wheels[index], body, wheels[index], opposite_m[index])
    driveline.turn(car, state)
    integrate(car, body)


@kernel
def _has_diverged(state: CarState) -> bool:
    velocity, spin = get(state.body.velocity_mps), get(state.body.spin_rad_s)
    return not dot(velocity, velocity) + dot(spin, spin) < MOST_SPEED_SQUARED


def advance(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[CarDesign],
    advice: Any,
    inputs: Sequence[SolverInputs],
    states: Sequence[CarState],
    feels: Any,
    rows: Any,
    ticks: int,
) -> None:
    """Advance every car by some ticks; by none, to carry out placings and refresh the outputs.

    It stays one flat function, because numba optimises a callee again in each caller above it.
    """
    course, moving = courses[0], ticks > 0
    for _ in range(max(ticks, 1)):
        for number in range(len(states)):
            car, state = designs[number], states[number]
            body = state.body
            if moving and state.ticks % TICKS_PER_FRAME == 0:
                state.last_inputs = state.inputs
                state.inputs = inputs[number]
                state.assists_acting = 0
                put(body.frame_change_mps, (0.0, 0.0, 0.0))
                if state.inputs.reset > state.last_inputs.reset:
                    recovery.reset(course, road, state)
                gearbox.choose(car, state)
                engine.tend(car, state, course.air_c)

            free = moving and state.recovery.frozen_ticks == 0
            for index in range(4 if free else 0):
                wheel = state.wheels[index]
                suspension.survey(course, road, car, car.wheels[index], body, wheel)
            if moving:
                state.ticks += 1
                state.inputs.steer_rad = inputs[number].steer_rad
                state.recovery.frozen_ticks = max(state.recovery.frozen_ticks - 1, 0)
            if free:
                meet_air(car, body)
                collision.collide(course, road, car, state)
                steering.steer(car, state, assists.steering_rad(course, road, car, state))
                throttle = assists.work_pedals(car, state, advice[number])
                throttle = gearbox.work_clutch(car, state, throttle)
                engine.burn(car.engine, state, throttle, assists.traction_limit_nm(car, state))
                if car.handling.helper_share > 0.0:
                    helpers.help_body(car, state)
                yaw_rate_rad_s = body.spin_rad_s.z
                for _ in range(STEPS_PER_TICK):
                    _step(car, state)
                body.yaw_acceleration_rad_s2 = (body.spin_rad_s.z - yaw_rate_rad_s) / TICK_S
                body.speed_mps = length(get(body.local_mps))
                if _has_diverged(state):
                    recovery.reset(course, road, state)
                else:
                    locate(course, road, body.ground, body.position_m.x, body.position_m.y)

            ends_frame = moving and state.ticks % TICKS_PER_FRAME == 0
            if ends_frame and not state.recovery.placing:
                state.distance_m += body.speed_mps * FRAME_S
                upkeep.heat_and_wear(car, state, course.air_c)
                upkeep.serve_in_pit(course, car, state)
                laps.time_lap(course, state)
                recovery.watch(course, road, state)
            if state.recovery.placing:
                recovery.place(course, road, car, state)
            steering.feel(car, state, feels[number])
            if ends_frame or not moving:
                row = rows[number]
                channels.body_channels(body, row)
                channels.control_channels(state, row)
                channels.engine_channels(car, state, row)
                channels.wheel_channels(state, row)
                channels.lap_channels(course, road, state, row)
                channels.damage_channels(car, state, row)
                channels.advice_channels(road, car, body.ground.sample, advice[number], row)
