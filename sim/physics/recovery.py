"""Putting a vehicle on the road: at the start, on the driver's reset, and after a fall."""

from sim.channels import FRAME_S, TICK_HZ
from sim.compiler.kernel import kernel
from sim.maths import atan, atan2, blend, clamp, cos, sin
from sim.physics.body import set_attitude, to_world
from sim.physics.ground import following, locate, sample_at
from sim.physics.laps import follow
from sim.physics.state import HULL_POINTS, Body, BodyDesign, Ground, Pose
from sim.physics.vector import add, dot, get, length, put
from sim.track.course import Course, Samples

FALLEN_M = 1.0
SAFE_FOR_S = 4.0
SAFE_WITHIN_M = 40.0
DROP_M = 0.15
FROZEN_TICKS = round(0.15 * TICK_HZ)
COOLDOWN_S = 5.0
UPRIGHT = 0.8  # the vertical part of the body's up axis
END_MARGIN_M = 6.0


@kernel
def _set(pose: Pose, station_m: float, offset_m: float, heading_rad: float) -> None:
    pose.station_m, pose.offset_m, pose.heading_rad = station_m, offset_m, heading_rad
    pose.height_m, pose.roll_rad, pose.speed_mps = DROP_M, 0.0, 0.0
    pose.side_speed_mps = pose.yaw_rate_rad_s = 0.0


@kernel
def reset(course: Course, road: Samples, body: Body) -> None:
    """Ask for the car to be put on the centre line where it has got to; in an arena, upright."""
    recovery, station_m = body.recovery, body.lap.station_m
    if not course.closed:
        last_m = course.first_station_m + (len(road) - 1) * course.spacing_m
        station_m = clamp(station_m, course.first_station_m + END_MARGIN_M, last_m - END_MARGIN_M)
    _set(recovery.target, station_m, 0.0, 0.0)
    if course.is_arena:
        room_m = max(road[sample_at(course, road, station_m)].left_m - END_MARGIN_M, 0.0)
        recovery.target.offset_m = clamp(recovery.safe.offset_m, -room_m, room_m)
        recovery.target.heading_rad = recovery.safe.heading_rad
    recovery.placing, recovery.frozen_ticks = 1, FROZEN_TICKS
    recovery.resets += 1
    body.lap.valid = 0


@kernel
def watch(course: Course, road: Samples, body: Body, landed: bool) -> None:
    """Once a frame: remember a safe pose, and go back to it after falling through the ground."""
    recovery = body.recovery
    recovery.safe_age_s += FRAME_S
    recovery.cooldown_s = max(recovery.cooldown_s - FRAME_S, 0.0)
    if landed and body.up.z > UPRIGHT:
        at = road[body.ground.sample]
        ahead = dot(get(body.forward), (at.normal_y, -at.normal_x, 0.0))
        left = dot(get(body.forward), (at.normal_x, at.normal_y, 0.0))
        _set(recovery.safe, body.ground.station_m, body.ground.offset_m, atan2(left, ahead))
        put(recovery.safe_position_m, get(body.position_m))
        recovery.safe_age_s = 0.0
    elif body.position_m.z < body.ground.height_m - FALLEN_M and recovery.cooldown_s <= 0.0:
        reset(course, road, body)
        recovery.cooldown_s = COOLDOWN_S
        away_m = length(add(get(body.position_m), get(recovery.safe_position_m), -1.0))
        if recovery.safe_age_s <= SAFE_FOR_S and away_m <= SAFE_WITHIN_M:
            pose = recovery.safe
            _set(recovery.target, pose.station_m, pose.offset_m, pose.heading_rad)


@kernel
def place(course: Course, road: Samples, design: BodyDesign, body: Body) -> None:
    """Move the car to its target pose, square to the ground, at that pose's speed."""
    pose = body.recovery.target
    body.recovery.placing = 0
    index = sample_at(course, road, pose.station_m)
    a, b = road[index], road[following(road, index)]
    t = (pose.station_m - course.first_station_m) / course.spacing_m - index
    t = t % len(road) if course.closed else t
    left_x, left_y = blend(a.normal_x, b.normal_x, t), blend(a.normal_y, b.normal_y, t)
    x_m = blend(a.x_m, b.x_m, t) + pose.offset_m * left_x
    y_m = blend(a.y_m, b.y_m, t) + pose.offset_m * left_y
    ground = body.ground
    ground.sample = index
    locate(course, road, ground, x_m, y_m)
    follow(course, body.lap, ground.station_m)

    yaw_rad = atan2(-left_x, left_y) + pose.heading_rad
    pitch_rad, roll_rad = ground_tilt_rad(ground, yaw_rad)
    height_m = (design.height_m + pose.height_m) / ground.normal.z
    put(body.position_m, (x_m, y_m, ground.height_m + height_m))
    orient(body, yaw_rad, pitch_rad, roll_rad + pose.roll_rad)
    put(body.local_mps, (pose.speed_mps, pose.side_speed_mps, 0.0))
    put(body.velocity_mps, to_world(body, get(body.local_mps)))
    body.speed_mps, body.yaw_acceleration_rad_s2 = length(get(body.local_mps)), 0.0
    put(body.spin_rad_s, (0.0, 0.0, pose.yaw_rate_rad_s))
    put(body.frame_change_mps, (0.0, 0.0, 0.0))
    for corner in range(HULL_POINTS):
        put(body.hull_shear_n[corner], (0.0, 0.0, 0.0))


@kernel
def ground_tilt_rad(ground: Ground, yaw_rad: float) -> tuple[float, float]:
    """Return the pitch and roll of a body that stands square to the ground."""
    slope_x, slope_y = ground.slope_x, ground.slope_y
    pitch_rad = -atan(slope_x * cos(yaw_rad) + slope_y * sin(yaw_rad))
    return pitch_rad, atan((slope_y * cos(yaw_rad) - slope_x * sin(yaw_rad)) * cos(pitch_rad))


@kernel
def orient(body: Body, yaw_rad: float, pitch_rad: float, roll_rad: float) -> None:
    cy, sy = cos(0.5 * yaw_rad), sin(0.5 * yaw_rad)
    cp, sp = cos(0.5 * pitch_rad), sin(0.5 * pitch_rad)
    cr, sr = cos(0.5 * roll_rad), sin(0.5 * roll_rad)
    set_attitude(
        body,
        cy * cp * cr + sy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
    )
