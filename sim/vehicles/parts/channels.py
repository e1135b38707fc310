"""Writing the channels that do not depend on the kind of vehicle."""

from collections.abc import Sequence
from typing import Any

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.maths import RAD_S_PER_RPM, atan2
from sim.physics.laps import is_finished
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import Stored
from sim.track.course import Course, Samples
from sim.vehicles.driving import Advice
from sim.vehicles.parts.engine import fuel_kg
from sim.vehicles.parts.gearbox import gear_for
from sim.vehicles.parts.settings import CORNER_SUGGESTION, RACING_LINE, DrivenDesign, WheeledDesign
from sim.vehicles.parts.state import Driven, Rolling, WheeledState

WRONG_WAY_MPS = 2.0


@kernel
def _vector(channel: Any, stored: Stored, times: float) -> None:
    channel[0], channel[1], channel[2] = stored.x * times, stored.y * times, stored.z * times


@kernel
def body_channels(body: Body, row: Any) -> None:
    row.x_m, row.y_m, row.z_m = body.position_m.x, body.position_m.y, body.position_m.z
    for index in range(4):
        row.attitude[index] = body.attitude[index]
    row.yaw_rad = atan2(body.forward.y, body.forward.x)
    _vector(row.velocity_mps, body.local_mps, 1.0)
    _vector(row.acceleration_mps2, body.frame_change_mps, 1.0 / FRAME_S)
    row.speed_mps, row.yaw_rate_rad_s = body.speed_mps, body.spin_rad_s.z


@kernel
def control_channels(state: Driven, row: Any) -> None:
    inputs = state.inputs
    row.steer_rad, row.throttle, row.brake = inputs.steer_rad, inputs.throttle, inputs.brake
    row.clutch, row.handbrake, row.gear_lever = inputs.clutch, inputs.handbrake, inputs.gear_lever
    row.shift_up, row.shift_down = inputs.shift_up, inputs.shift_down
    row.nitrous, row.starter, row.reset = inputs.nitrous, inputs.starter, inputs.reset
    row.fire, row.next_item = inputs.fire, inputs.next_item
    row.assists_acting, row.tunes = state.assists_acting, state.tunes


@kernel
def engine_channels(car: WheeledDesign, state: WheeledState, row: Any) -> None:
    engine = state.engine
    row.gear, row.perfect_shifts = state.driveline.gear, state.driveline.perfect_shifts
    row.engine_rpm = abs(engine.speed_rad_s) / RAD_S_PER_RPM
    row.engine_load, row.limiter, row.boost_kpa = engine.load, engine.limiter, engine.boost_kpa
    row.engine_running, row.engine_temperature_c = engine.running, engine.temperature_c
    row.power_bonus, row.tow_bonus = engine.nitrous_bonus + state.tow_bonus, state.tow_bonus
    row.fuel_kg = fuel_kg(car.engine, engine)
    row.nitrous_left = (car.engine.nitrous_s - engine.nitrous_used_s) / max(
        car.engine.nitrous_s, 1e-9
    )


@kernel
def lap_channels(course: Course, road: Samples, state: Body, row: Any) -> None:
    lap = state.lap
    row.distance_m, row.progress_m = state.distance_m, lap.progress_m
    row.station_m, row.offset_m = state.ground.station_m, state.ground.offset_m
    running = lap.gates > 0 and not is_finished(course, lap)
    row.lap_time_s = state.ticks * TICK_S - lap.start_s if running else 0.0
    row.last_lap_s, row.best_lap_s, row.last_sector_s = lap.last_s, lap.best_s, lap.last_sector_s
    row.laps_done, row.lap_valid, row.last_lap_valid = lap.done, lap.valid, lap.last_valid
    row.checkpoints, row.wheels_off = lap.gates, lap.wheels_off
    row.sector = max(lap.gates - 1, 0) // course.gates_per_sector % course.sectors
    at = road[state.ground.sample]
    onward_mps = state.velocity_mps.x * at.normal_y - state.velocity_mps.y * at.normal_x
    row.wrong_way = int(onward_mps < -WRONG_WAY_MPS)


@kernel
def damage_channels(car: BodyDesign, state: Body, row: Any) -> None:
    damage = state.damage
    row.impacts, row.impact_mps = damage.impacts, damage.impact_mps
    row.damage, row.visible_damage = damage.tier, min(damage.tier, car.damage.most_visible)
    row.retired, row.resets = damage.retired, state.recovery.resets
    row.pit_left_s, row.pit_stops = damage.pit_left_s, damage.pit_stops
    row.pit_task, row.pit_cue_s = state.crew.task, state.crew.cue_in_s
    row.pit_presses, row.pit_press = state.crew.presses, state.crew.last_press


@kernel
def advice_channels(
    road: Samples, car: DrivenDesign, sample: int, advice: Sequence[Advice], row: Any
) -> None:
    here = advice[sample]
    if car.handling.assists & RACING_LINE:
        row.line_offset_m, row.advised_speed_mps = road[sample].line_offset_m, here.speed_mps
    if car.handling.assists & CORNER_SUGGESTION:
        row.corner_distance_m, row.corner_speed_mps = here.corner_distance_m, here.corner_speed_mps
        row.corner_turn = here.corner_turn


@kernel
def corner_gear_channel(car: WheeledDesign, here: Advice, row: Any) -> None:
    if car.handling.assists & CORNER_SUGGESTION:
        row.corner_gear = gear_for(car, here.corner_speed_mps) if here.corner_turn else 0


@kernel
def rolling_channels(wheel: Rolling, row: Any, index: int, share: float) -> None:
    """Write one of the four places, with a share of the wheel's forces."""
    row.wheel_speed_rad_s[index] = wheel.spin_rad_s
    row.suspension_m[index] = wheel.compression_m
    row.tyre_load_n[index] = share * wheel.load_n
    row.slip[index] = wheel.combined_slip
    row.surface[index] = wheel.ground.surface
    row.tyre_temperature_c[index] = wheel.temperature_c
    row.tyre_wear[index] = wheel.wear
    row.brake_temperature_c[index] = wheel.brake_temperature_c
    row.suspension_mps[index] = wheel.compression_mps
    row.tyre_aligning_nm[index] = share * wheel.aligning_nm


@kernel
def shared_channels(
    course: Course,
    road: Samples,
    car: DrivenDesign,
    state: Driven,
    advice: Sequence[Advice],
    row: Any,
) -> None:
    body_channels(state, row)
    control_channels(state, row)
    lap_channels(course, road, state, row)
    damage_channels(car, state, row)
    advice_channels(road, car, state.ground.sample, advice, row)
