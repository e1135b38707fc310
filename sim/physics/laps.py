"""Lap timing: gates that must be passed forwards and in order, and track limits."""

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.state import Body, Lap
from sim.track.course import Course


@kernel
def follow(course: Course, lap: Lap, station_m: float) -> float:
    """Carry progress on to a station by the shorter way, and return the distance made good."""
    moved_m = station_m - lap.station_m
    if course.closed and abs(moved_m) > 0.5 * course.length_m:
        moved_m += course.length_m if moved_m < 0.0 else -course.length_m
    lap.station_m = station_m
    lap.progress_m += moved_m
    return moved_m


@kernel
def is_finished(course: Course, lap: Lap) -> bool:
    return course.is_arena > 0 or (lap.done > 0 and not course.closed)


@kernel
def time_lap(course: Course, body: Body) -> None:
    lap = body.lap
    moved_m = follow(course, lap, body.ground.station_m)
    if body.off_track:
        lap.valid = 0

    gates_per_lap = course.sectors * course.gates_per_sector
    while not is_finished(course, lap):
        past_m = lap.progress_m - lap.gates * course.length_m / gates_per_lap
        if not past_m >= 0.0:
            break
        at_s = body.ticks * TICK_S - FRAME_S * clamp(past_m / max(moved_m, 1e-9), 0.0, 1.0)
        if lap.gates % course.gates_per_sector == 0:
            lap.last_sector_s = at_s - lap.sector_start_s if lap.gates else 0.0
            lap.sector_start_s = at_s
        if lap.gates % gates_per_lap == 0:
            _cross_line(lap, at_s)
            lap.start_s, lap.valid = at_s, 1 - body.off_track
        lap.gates += 1


@kernel
def _cross_line(lap: Lap, at_s: float) -> None:
    if lap.gates:
        lap.done += 1
        lap.last_s, lap.last_valid = at_s - lap.start_s, lap.valid
        if lap.valid and (lap.best_s == 0.0 or lap.last_s < lap.best_s):
            lap.best_s = lap.last_s


@kernel
def gap_m(course: Course, own: Body, other: Body) -> float:
    """Return how far along the road the other car is ahead, whatever lap it is on."""
    ahead_m = other.ground.station_m - own.ground.station_m
    if course.closed and abs(ahead_m) > 0.5 * course.length_m:
        ahead_m += course.length_m if ahead_m < 0.0 else -course.length_m
    return ahead_m
