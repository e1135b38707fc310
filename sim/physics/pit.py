"""Where a vehicle is in the pit lane and its boxes."""

from sim.compiler.kernel import kernel
from sim.physics.state import Ground
from sim.track import pit_lane
from sim.track.course import Course


@kernel
def along_lane_m(course: Course, station_m: float) -> float:
    """Return the distance past the lane's entry: negative for the half of a lap before it."""
    lap_m = course.length_m
    lead_m = 0.5 * (lap_m - course.lane_length_m)
    return (station_m - course.lane_entry_m + lead_m) % lap_m - lead_m


@kernel
def box_along_m(course: Course, number: int) -> float:
    """Return how far past the entry a vehicle's box is. In a large field, several share one."""
    box = number % course.lane_boxes
    return course.lane_length_m - pit_lane.END_M - (box + 0.5) * pit_lane.BOX_PITCH_M


@kernel
def from_edge_m(course: Course, ground: Ground) -> float:
    return course.lane_side * ground.offset_m - course.lane_edge_m


@kernel
def is_in_lane(course: Course, ground: Ground) -> bool:
    if not course.lane_boxes or from_edge_m(course, ground) < pit_lane.MARGIN_M:
        return False
    return 0.0 <= along_lane_m(course, ground.station_m) <= course.lane_length_m


@kernel
def is_in_box(course: Course, ground: Ground) -> bool:
    """Any of the lane's boxes will do, and so will the one that the track's file names."""
    if (
        abs(ground.station_m - course.pit_station_m) < 0.5 * course.pit_length_m
        and abs(ground.offset_m - course.pit_offset_m) < 0.5 * course.pit_width_m
    ):
        return True
    beside = from_edge_m(course, ground) > pit_lane.BOXES_M - 0.5 * pit_lane.BOX_WIDTH_M
    if not (course.lane_boxes and beside):
        return False
    along_m = along_lane_m(course, ground.station_m)
    return pit_lane.END_M < along_m < course.lane_length_m - pit_lane.END_M
