"""Moving cars by hand: onto the grid, out of the way, and to a free spot after a reset."""

from sim.compiler.kernel import kernel
from sim.physics import pit
from sim.physics.ground import sample_at
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body, BodyDesigns
from sim.race.state import HOME, RACE, RUNNING, Race, Racer, RaceSettings
from sim.track.course import Course, Samples
from sim.track.pit_lane import BOXES_M

CLEAR_M = 0.6
NEARLY_DRY = 0.98
TOWED_AFTER_S = 3.0


@kernel
def move(body: Body, station_m: float, offset_m: float) -> None:
    pose = body.recovery.target
    pose.station_m, pose.offset_m = station_m, offset_m
    pose.heading_rad = pose.height_m = pose.roll_rad = pose.speed_mps = 0.0
    body.recovery.placing = 1


@kernel
def line_up(settings: RaceSettings, race: Race, course: Course, body: Body, racer: Racer) -> None:
    """Stand a car in its slot, or for practice and qualifying in its pit box, as good as new."""
    station_m, lap = settings.slot_station_m[racer.slot], body.lap
    offset_m, in_box = settings.slot_offset_m[racer.slot], racer.number < course.lane_boxes
    body.damage.pit_served = int(in_box and race.session != RACE)
    if body.damage.pit_served:
        station_m = course.lane_entry_m + pit.box_along_m(course, racer.number)
        station_m = station_m % course.length_m - course.length_m
        offset_m = course.lane_side * (course.lane_edge_m + BOXES_M)
    move(body, station_m, offset_m)
    body.recovery.target.heading_rad = settings.slot_heading_rad[racer.slot]
    lap.station_m = lap.progress_m = racer.last_progress_m = station_m
    lap.gates, lap.valid = 0, 1
    body.damage.amount, body.renewing = 0.0, 1
    body.damage.tier = body.damage.retired = 0
    racer.status, racer.laps_before = RUNNING, lap.done
    racer.laps = racer.parked = racer.jumped = racer.launched = racer.perfect_launch = 0
    racer.time_s = racer.penalty_s = racer.since_done_s = racer.gap_s = racer.mind.lane = 0.0
    racer.laps_down = racer.mind.pit_step = racer.mind.defended_bend = 0
    racer.mind.serviced_m, racer.mind.standing_s = body.distance_m, 0.0


@kernel
def must_park(body: Body, racer: Racer) -> bool:
    """It is out of the race, or has finished without the fuel to drive on."""
    return racer.status > HOME or (racer.status == HOME and body.fuel_used > NEARLY_DRY)


@kernel
def _is_free(
    course: Course,
    designs: BodyDesigns,
    bodies: Bodies,
    number: int,
    back_m: float,
    offset_m: float,
) -> bool:
    for index in range(len(bodies)):
        other = bodies[index]
        ahead_m = gap_m(course, bodies[number], other) + back_m
        long_m = designs[number].hull_radius_m + designs[index].hull_radius_m + CLEAR_M
        wide_m = designs[number].hull_m[0].y + designs[index].hull_radius_m + CLEAR_M
        beside = abs(other.ground.offset_m - offset_m) < wide_m
        if index != number and beside and -long_m - other.speed_mps < ahead_m < long_m:
            return False
    return True


@kernel
def set_aside(
    course: Course, road: Samples, designs: BodyDesigns, bodies: Bodies, number: int, off_road: bool
) -> None:
    """Move a car to the nearest free edge of the road, or of the verge. It never gains ground."""
    body, inset_m = bodies[number], designs[number].hull_m[0].y + CLEAR_M
    for attempt in range(80):
        back_m = 4.0 * (attempt // 2)
        station_m = body.ground.station_m - back_m
        if not course.closed and station_m < course.first_station_m + designs[number].hull_radius_m:
            return
        at = road[sample_at(course, road, station_m)]
        # The side away from the racing line comes first.
        if (at.line_offset_m < 0.0) == (attempt % 2 == 0):
            offset_m = (at.barrier_left_m if off_road else min(at.left_m, 10.0)) - inset_m
        else:
            offset_m = inset_m - (at.barrier_right_m if off_road else min(at.right_m, 10.0))
        if _is_free(course, designs, bodies, number, back_m, offset_m):
            move(body, station_m, offset_m)
            return
