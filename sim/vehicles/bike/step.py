"""The order of work in a bike's frame and tick. `advance` is the solver's one entry."""

from collections.abc import Sequence
from typing import Any

from sim.channels import TICKS_PER_FRAME
from sim.physics import collision, recovery
from sim.physics.state import STEPS_PER_TICK, SolverInputs
from sim.track.course import Course, Samples
from sim.vehicles.bike import assists, chassis, falling, rider
from sim.vehicles.bike.channels import bike_channels
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.start import set_rolling
from sim.vehicles.bike.state import BikeState
from sim.vehicles.parts import engine, gearbox
from sim.vehicles.parts.channels import corner_gear_channel, engine_channels, shared_channels
from sim.vehicles.parts.frame import begin_frame, count_tick, end_frame, end_tick, meet_drag
from sim.vehicles.parts.upkeep import heat_and_wear, serve_in_pit, take_stock


def advance(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[BikeDesign],
    advice: Any,
    inputs: Sequence[SolverInputs],
    states: Sequence[BikeState],
    forces: Any,
    rows: Any,
    ticks: int,
) -> None:
    """Advance every bike by some ticks; by none, to carry out placings and refresh the outputs."""
    course, moving = courses[0], ticks > 0
    for _ in range(max(ticks, 1)):
        for number in range(len(states)):
            bike, state = designs[number], states[number]
            if moving and state.ticks % TICKS_PER_FRAME == 0:
                begin_frame(course, road, state, inputs[number])
                gearbox.choose(bike, state)
                engine.tend(bike, state, course.air_c)
            free = moving and state.recovery.frozen_ticks == 0
            if moving:
                count_tick(state, inputs[number])
            if free:
                for index in range(2):
                    chassis.survey(course, road, bike, state, index)
                meet_drag(state, bike.drag_area_m2)
                collision.collide(course, road, bike, state, True)
                throttle = 0.0
                if state.fallen:
                    falling.slide(course, road, bike, state)
                else:
                    rider.ride(bike, state)
                    throttle = assists.work_pedals(bike, state, advice[number])
                throttle = gearbox.work_clutch(bike, state, throttle)
                state.driveline.engagement *= 1 - abs(state.fallen)
                engine.burn(bike.engine, state, throttle, assists.traction_limit_nm(bike, state))
                yaw_rate_rad_s = state.spin_rad_s.z
                for _ in range(STEPS_PER_TICK):
                    chassis.step(bike, state)
                rider.feel_bumps(state)
                end_tick(course, road, state, yaw_rate_rad_s)
                if not state.recovery.placing:
                    falling.keep_within_limits(bike, state)

            ends_frame = moving and state.ticks % TICKS_PER_FRAME == 0
            if ends_frame and not state.recovery.placing:
                front, rear = state.wheels[0], state.wheels[1]
                heat_and_wear(bike, state, course.air_c)
                serve_in_pit(course, bike, state)
                state.lap.wheels_off = 2 * (front.ground.off_road + rear.ground.off_road)
                state.off_track = front.ground.off_road * rear.ground.off_road
                end_frame(course, road, state, front.load_n * rear.load_n > 0.0)
            if state.recovery.placing:
                recovery.place(course, road, bike, state)
                set_rolling(bike, state)
            rider.column_forces(bike, state, forces[number])
            if ends_frame or not moving:
                row = rows[number]
                take_stock(bike, state)
                state.direction = min(state.driveline.gear, 1)
                shared_channels(course, road, bike, state, advice[number], row)
                engine_channels(bike, state, row)
                corner_gear_channel(bike, advice[number][state.ground.sample], row)
                bike_channels(bike, state, row)
