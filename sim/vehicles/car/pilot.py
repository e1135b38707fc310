"""The autopilot's compiled part: it follows its waypoints with the controls that a person has."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from sim.channels import FRAME_HZ
from sim.compiler.kernel import kernel
from sim.controls import MAX_GEARS, NO_LEVER
from sim.maths import GRAVITY_MPS2, atan, atan2, blend, clamp, cos, sin
from sim.physics.state import SolverInputs
from sim.vehicles.car import bend_holding

PEDAL_PREVIEW_S = 0.12
STUCK_S = 4.0


class PilotWaypoint(NamedTuple):
    offset_m: float
    ahead_x: float
    ahead_y: float
    curvature_per_m: float
    speed_mps: float
    cross_slope: float
    climb: float
    grip: float
    softness: float


class Knowledge:
    """What it knows of the road and the car."""

    closed: int
    first_station_m: float
    spacing_m: float
    wheelbase_m: float
    front_weight_share: float
    steering_ratio: float
    lock_rad: float  # at the road wheels
    understeer_rad_per_mps2: float
    front_peak_slip: float
    rear_slip_per_mps2: float
    yaw_gain_s: float
    drag_per_m: float
    downforce_per_m: float
    cornering_friction: float
    braking_friction: float
    traction_friction: float
    brakes_mps2: float
    has_lever: int
    has_clutch: int
    brake_reverses: int
    top_gear: int
    idle: float  # as a share of the redline
    revs: Annotated[list[float], MAX_GEARS + 1]  # the share of it that each m/s makes, by gear


class PilotMind:
    trim_rad: float
    stuck_frames: int
    frames_since_shift: int


class LineError(NamedTuple):
    """The car against its line."""

    station_m: float
    error_m: float
    heading_rad: float
    drift_rad: float
    yaw_rate_rad_s: float
    speed_mps: float


@kernel
def _waypoint(known: Knowledge, waypoints: Any, station_m: float) -> PilotWaypoint:
    at, count = (station_m - known.first_station_m) / known.spacing_m, len(waypoints)
    index, t = divmod(at if known.closed else clamp(at, 0.0, count - 1.0), 1.0)
    a, b = waypoints[int(index) % count], waypoints[int(index + 1) % count]
    return PilotWaypoint(
        blend(a[0], b[0], t), blend(a[1], b[1], t), blend(a[2], b[2], t), blend(a[3], b[3], t),
        blend(a[4], b[4], t), blend(a[5], b[5], t), blend(a[6], b[6], t), blend(a[7], b[7], t),
        blend(a[8], b[8], t),
    )  # fmt: skip


@kernel
def _pose(known: Knowledge, waypoints: Any, row: Any) -> LineError:
    # Multiplying widens the channels' single precision.
    ahead_mps, left_mps = 1.0 * row.velocity_mps[0], 1.0 * row.velocity_mps[1]
    here = _waypoint(known, waypoints, 1.0 * row.station_m)
    sine, cosine = sin(1.0 * row.yaw_rad), cos(1.0 * row.yaw_rad)
    heading_rad = atan2(
        here.ahead_x * sine - here.ahead_y * cosine, here.ahead_x * cosine + here.ahead_y * sine
    )
    return LineError(
        1.0 * row.station_m,
        row.offset_m - here.offset_m,
        heading_rad,
        atan(left_mps / max(ahead_mps, 3.0)),
        1.0 * row.yaw_rate_rad_s,
        math.sqrt(ahead_mps * ahead_mps + left_mps * left_mps),
    )


@kernel
def _steer(
    known: Knowledge, mind: PilotMind, waypoints: Any, pose: LineError
) -> tuple[float, float]:
    """Return the road wheels' angle, and how far the tail is sliding, from 0 to 1."""
    station_m, error_m, heading_rad, drift_rad, yaw_rate_rad_s, speed_mps = pose
    pace_mps = max(speed_mps, 5.0)
    here_m, soon_m, reach_m = bend_holding.previews_m(known, speed_mps)
    here = _waypoint(known, waypoints, station_m + here_m)
    soon = _waypoint(known, waypoints, station_m + soon_m)
    # Aim to rejoin the line over this distance, critically damped.
    reach_m = max(reach_m, 11.0)
    approach_rad = clamp(error_m / (1.8 * reach_m), -0.3, 0.3)
    correction_per_m = -1.8 * (heading_rad + drift_rad + approach_rad) / reach_m
    most_per_m = 0.4 * here.grip * GRAVITY_MPS2 / (pace_mps * pace_mps)
    correction_per_m = clamp(correction_per_m, -most_per_m, most_per_m)

    front_m = known.wheelbase_m * (1.0 - known.front_weight_share)
    front_rad = drift_rad + front_m * yaw_rate_rad_s / pace_mps
    rear_rad = front_rad - known.wheelbase_m * yaw_rate_rad_s / pace_mps
    bends = (here.curvature_per_m + correction_per_m, soon.curvature_per_m + correction_per_m)
    ground = (soon.cross_slope, here.softness)
    motion = (speed_mps, yaw_rate_rad_s, front_rad, rear_rad)
    angle_rad = bend_holding.lock_rad(known, mind, known.wheelbase_m, bends, ground, motion)
    slide = clamp(2.0 * bend_holding.slide(known, rear_rad) - 1.0, 0.0, 1.0)
    return clamp(angle_rad, -known.lock_rad, known.lock_rad), slide


@kernel
def _pedals(
    known: Knowledge, waypoints: Any, drive_mps2: Any, pose: LineError, slide: float, slips: Any
) -> tuple[float, float, float]:
    """Return throttle, brake and the speed aimed at."""
    speed_mps = pose.speed_mps
    here = _waypoint(known, waypoints, pose.station_m)
    span_m = max(PEDAL_PREVIEW_S * speed_mps, 2.0, known.spacing_m)
    soon = _waypoint(known, waypoints, pose.station_m + span_m)
    # Off the line, slow down to leave grip for getting back.
    caution = 1.0 - 0.04 * clamp(abs(pose.error_m) - 0.8, 0.0, 5.0) * (speed_mps > 12.0)
    target_mps = min(here.speed_mps, soon.speed_mps + 1.0) * caution
    falling_mps2 = 0.5 * (soon.speed_mps * soon.speed_mps - here.speed_mps * here.speed_mps)
    wanted_mps2 = min(falling_mps2 / span_m, 0.0) + 3.0 * (target_mps - speed_mps)
    wanted_mps2 += known.drag_per_m * speed_mps * speed_mps + GRAVITY_MPS2 * here.climb

    weight_mps2 = here.grip * (GRAVITY_MPS2 + known.downforce_per_m * speed_mps * speed_mps)
    side_mps2 = pose.yaw_rate_rad_s * speed_mps + GRAVITY_MPS2 * here.cross_slope
    used = side_mps2 / (known.cornering_friction * weight_mps2)
    spare = math.sqrt(max(1.0 - used * used, 0.04))
    if wanted_mps2 < 0.0 or target_mps < 1.0:
        slowing_mps2 = min(
            -wanted_mps2 if target_mps >= 1.0 else 9.0,
            0.95 * known.braking_friction * weight_mps2 * max(spare, 0.4),
        )
        least_slip = min(slips[0], slips[1], slips[2], slips[3])
        locking = clamp(-5.0 * least_slip - 0.8, 0.0, 0.7) * (speed_mps > 2.0)
        brake = slowing_mps2 / known.brakes_mps2 * (1.0 - 0.6 * slide) * (1.0 - locking)
        return 0.0, min(brake, 1.0), target_mps
    wanted_mps2 = min(wanted_mps2, known.traction_friction * weight_mps2 * spare)
    full_mps2 = max(drive_mps2[min(int(speed_mps), len(drive_mps2) - 1)], 0.5)
    spinning = clamp(4.0 * max(slips[0], slips[1], slips[2], slips[3]) - 0.6, 0.0, 0.8)
    throttle = min(0.1 + wanted_mps2 / full_mps2, 1.0) * (1.0 - 0.8 * slide) * (1.0 - spinning)
    return throttle, 0.0, target_mps


@kernel
def _gear(known: Knowledge, mind: PilotMind, gear: int, speed_mps: float) -> int:
    mind.frames_since_shift += 1
    if mind.frames_since_shift < 0.45 * FRAME_HZ and (gear > 0 or not known.has_lever):
        return gear
    wanted = gear
    if gear < 1:
        wanted = 1
    elif gear < known.top_gear and speed_mps * known.revs[gear] > 0.92:
        wanted = gear + 1
    elif gear > 1 and speed_mps * known.revs[gear - 1] < 0.7:
        wanted = gear - 1
    if wanted != gear:
        mind.frames_since_shift = 0
    return wanted


@kernel
def _clutch(
    known: Knowledge, mind: PilotMind, gear: int, wanted: int, speed_mps: float, throttle: float
) -> float:
    if not known.has_clutch:
        return 0.0
    if known.has_lever and wanted != gear:
        return 1.0
    launching = clamp(1.0 - speed_mps * known.revs[max(gear, 0)] / (2.5 * known.idle), 0.0, 1.0)
    if launching > 0.0:
        # Pass a little less torque than the engine makes, so that it cannot stall.
        return 0.85 - 0.4 * math.sqrt(throttle) * min(mind.frames_since_shift / 20, 1.0)
    return max(0.7 - mind.frames_since_shift / 20, 0.0) if known.has_lever else 0.0


def decide(
    knowns: Sequence[Knowledge],
    minds: Sequence[PilotMind],
    wishes: Sequence[SolverInputs],
    waypoints: Any,
    drive_mps2: Any,
    rows: Any,
    car_index: int,
) -> None:
    """Set the next frame's controls from the last one's channels. `drive_mps2` goes by speed."""
    known, mind, wish, row = knowns[0], minds[0], wishes[0], rows[car_index]
    pose, gear = _pose(known, waypoints, row), row.gear
    angle_rad, slide = _steer(known, mind, waypoints, pose)
    throttle, brake, target_mps = _pedals(known, waypoints, drive_mps2, pose, slide, row.slip_ratio)
    stuck = (pose.speed_mps < 1.0 and target_mps > 2.0) or abs(pose.heading_rad) > 2.0
    mind.stuck_frames = mind.stuck_frames + 1 if stuck else 0
    wish.reset = mind.stuck_frames > STUCK_S * FRAME_HZ
    if wish.reset:
        mind.stuck_frames, mind.trim_rad = 0, 0.0
    wanted = _gear(known, mind, gear, pose.speed_mps)
    holding = pose.speed_mps < 1.0 and brake > 0.0 and known.brake_reverses != 0
    wish.steer_rad, wish.throttle = angle_rad * known.steering_ratio, throttle
    wish.brake, wish.handbrake = (0.0, 1.0) if holding else (brake, 0.0)
    wish.starter = row.engine_running == 0
    wish.clutch = (
        1.0 if wish.starter else _clutch(known, mind, gear, wanted, pose.speed_mps, throttle)
    )
    wish.shift_up = wanted > gear and not known.has_lever
    wish.shift_down = wanted < gear and not known.has_lever
    wish.gear_lever = wanted if known.has_lever else NO_LEVER
