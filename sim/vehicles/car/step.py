"""The order of work in a frame, a tick and a step. `advance` is the solver's one entry."""

from collections.abc import Sequence
from typing import Any

from sim.channels import TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.physics import collision, recovery
from sim.physics.body import integrate, mass_kg
from sim.physics.state import STEPS_PER_TICK, SolverInputs
from sim.physics.vector import each, get, put
from sim.track.course import Course, Samples
from sim.vehicles.car import assists, channels, driveline, helpers, steering, suspension, upkeep
from sim.vehicles.car.air import meet_air
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.start import set_rolling
from sim.vehicles.car.state import CarState
from sim.vehicles.parts import engine, gearbox
from sim.vehicles.parts.channels import corner_gear_channel, engine_channels, shared_channels
from sim.vehicles.parts.frame import begin_frame, count_tick, end_frame, end_tick
from sim.vehicles.parts.upkeep import heat_and_wear, serve_in_pit


@kernel
def _step(car: CarDesign, state: CarState) -> None:
    wheels = state.wheels
    # The wheels take the body's acceleration from the last step, which is close enough.
    heave_mps2 = state.force_n.z / mass_kg(car, state)
    roll_rad_s2, pitch_rad_s2, _ = each(get(car.inverse_inertia), get(state.torque_nm))
    put(state.force_n, get(state.tick_force_n))
    put(state.torque_nm, get(state.tick_torque_nm))
    put(state.tyre_force_n, (0.0, 0.0, 0.0))
    opposite_m = (
        wheels[1].compression_m,
        wheels[0].compression_m,
        wheels[3].compression_m,
        wheels[2].compression_m,
    )
    for index in range(4):
        design = car.wheels[index]
        lift_mps2 = heave_mps2 + roll_rad_s2 * design.hub_m.y - pitch_rad_s2 * design.hub_m.x
        suspension.bear(design, state, wheels[index], opposite_m[index], lift_mps2)
    driveline.turn(car, state)
    integrate(car, state)


def advance(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[CarDesign],
    advice: Any,
    inputs: Sequence[SolverInputs],
    states: Sequence[CarState],
    forces: Any,
    rows: Any,
    ticks: int,
) -> None:
    """Advance every car by some ticks; by none, to carry out placings and refresh the outputs.

    It stays one flat function, because numba optimises a callee again in each caller above it.
    """
    course, moving = courses[0], ticks > 0
    for tick in range(max(ticks, 1)):
        for number in range(len(states)):
            car, state = designs[number], states[number]
            if moving and state.ticks % TICKS_PER_FRAME == 0:
                begin_frame(course, road, state, inputs[number])
                gearbox.choose(car, state)
                engine.tend(car, state, course.air_c)

            free = moving and state.recovery.frozen_ticks == 0
            for index in range(4 if free else 0):
                wheel = state.wheels[index]
                suspension.survey(course, road, car, car.wheels[index], state, wheel)
            if moving:
                count_tick(state, inputs[number])
            if free:
                meet_air(car, state)
                collision.collide(course, road, car, state, suspension.holds_up(car, state))
                steering.steer(car, state, assists.steering_rad(course, road, car, state))
                throttle = assists.work_pedals(car, state, advice[number])
                throttle = gearbox.work_clutch(car, state, throttle)
                engine.burn(car.engine, state, throttle, assists.traction_limit_nm(car, state))
                if car.handling.helper_share > 0.0:
                    helpers.help_body(car, state)
                yaw_rate_rad_s = state.spin_rad_s.z
                for _ in range(STEPS_PER_TICK):
                    _step(car, state)
                steering.load_kingpins(car, state)
                end_tick(course, road, state, yaw_rate_rad_s)

            ends_frame = moving and state.ticks % TICKS_PER_FRAME == 0
            if ends_frame and not state.recovery.placing:
                heat_and_wear(car, state, course.air_c)
                serve_in_pit(course, car, state)
                landed, state.lap.wheels_off = True, 0
                for index in range(4):
                    state.lap.wheels_off += state.wheels[index].ground.off_road
                    landed = landed and state.wheels[index].load_n > 0.0
                state.off_track = int(state.lap.wheels_off == 4)
                end_frame(course, road, state, landed)
            if state.recovery.placing:
                recovery.place(course, road, car, state)
                set_rolling(car, state)
            if tick >= ticks - 1:  # Only the last tick's can be read.
                steering.column_forces(car, state, forces[number])
            if ends_frame or not moving:
                row = rows[number]
                upkeep.weigh_and_inflate(car, state)
                state.direction = min(state.driveline.gear, 1)
                state.off_track = int(state.lap.wheels_off == 4)
                shared_channels(course, road, car, state, advice[number], row)
                engine_channels(car, state, row)
                channels.wheel_channels(car, state, row)
                corner_gear_channel(car, advice[number][state.ground.sample], row)
