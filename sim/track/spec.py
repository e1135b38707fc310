"""A track file: a centre line with widths, height and banking, and what lies along it."""

from typing import Annotated, Literal

from sim.channels import SurfaceName
from sim.formats.schema import Spec, about, versions, within
from sim.track.features import (
    MOST_HAZARDS,
    MOST_JUNCTIONS,
    MOST_RAMPS,
    Arena,
    Hazard,
    Junction,
    Offset,
    Ramp,
    Station,
)

FORMAT_VERSION = 2
DEFAULT_TRACK = "larkhill"
MAX_POINTS = 50_000
LEAST_SIDE_M = 1
LEAST_RUN_OFF_M = 0.3
MOST_BANK_DEG = 35  # of a real road, which tells an importer that a figure is in the wrong unit
STEEPEST_BANK_DEG = 65  # for craft that hover

Coordinate = Annotated[float, within(-1e5, 1e5, "m", "in the world")]
Width = Annotated[float, within(LEAST_SIDE_M, 5000, "m", "from the centre line to that edge")]
RunOff = Annotated[float, within(LEAST_RUN_OFF_M, 200, "m", "from the edge to the barrier")]


class Point(Spec, frozen=True, kw_only=True, omit_defaults=True):
    x_m: Coordinate
    y_m: Coordinate
    z_m: Annotated[float, within(-1e4, 1e4, "m", "height")] = 0.0
    radius_m: Annotated[float, within(0, 1e4, "m", "of the corner that rounds this point")] = 0.0
    bank_deg: Annotated[
        float, within(-STEEPEST_BANK_DEG, STEEPEST_BANK_DEG, "deg", "positive raises the left edge")
    ] = 0.0
    left_m: Width | None = None
    right_m: Width | None = None


class Zone(Spec, frozen=True, kw_only=True):
    """A stretch that differs from the rest. Later zones lie over earlier ones."""

    from_m: Station
    to_m: Station
    side: Annotated[Literal["both", "left", "right"], about("of verge, kerb, run-off")] = "both"
    surface: Annotated[SurfaceName, about("of the road")] | None = None
    verge: Annotated[SurfaceName, about("beside the road")] | None = None
    kerb: Annotated[bool, about("adds or removes a kerb")] | None = None
    run_off_m: RunOff | None = None
    bump_height_m: Annotated[float, within(0, 3, "m", "of humps across the road")] = 0.0
    bump_length_m: Annotated[float, within(2, 200, "m", "of each hump")] = 6.0

    def __post_init__(self) -> None:
        if self.from_m >= self.to_m:
            raise ValueError("from_m must be under to_m")


class PitBox(Spec, frozen=True, kw_only=True):
    station_m: Station
    offset_m: Offset
    length_m: Annotated[float, within(4, 100, "m", "of the box")] = 16.0
    width_m: Annotated[float, within(2, 20, "m", "of the box")] = 4.0


class BoostPad(Spec, frozen=True, kw_only=True):
    """It kicks whatever hovers over it. Where two share a stretch of road, the later one counts."""

    station_m: Station
    offset_m: Offset = 0.0
    length_m: Annotated[float, within(4, 100, "m", "of the pad")] = 14.0
    width_m: Annotated[float, within(1, 50, "m", "of the pad")] = 5.0


class Cone(Spec, frozen=True, kw_only=True):
    """A marker to steer by. It is not solid."""

    x_m: Coordinate
    y_m: Coordinate


class TrackSpec(Spec, frozen=True, kw_only=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    name: Annotated[str, about("shown in the view and the log", 1, 60)]
    description: Annotated[str, about("one line", 0, 200)] = ""
    closed: Annotated[bool, about("false runs from point to point")] = True
    reverse: Annotated[bool, about("drive it the other way")] = False
    shape: Annotated[
        Literal["corners", "spline"], about("straights joined by arcs, or a curve through points")
    ] = "corners"
    points: Annotated[tuple[Point, ...], about("a lap starts at the first", 2, MAX_POINTS)]
    width_m: Annotated[float, within(2, 1e4, "m", "where a point gives none")] = 12.0
    surface: Annotated[SurfaceName, about("of the road")] = "asphalt"
    verge: Annotated[SurfaceName, about("beside the road")] = "grass"
    run_off_m: RunOff = 10.0
    kerbs: Annotated[bool, about("lay kerbs through the tighter corners")] = True
    roughness: Annotated[float, within(0, 4, "", "scales every surface's texture")] = 1.0
    spacing_m: Annotated[float, within(0.25, 50, "m", "between samples of the road")] = 1.0
    lead_in_m: Annotated[float, within(8, 1e4, "m", "point to point: before the start")] = 20.0
    run_out_m: Annotated[float, within(8, 1e4, "m", "point to point: past the finish")] = 20.0
    sectors: Annotated[int, within(1, 8, "", "timed parts of equal length")] = 3
    checkpoints_per_sector: Annotated[int, within(1, 50, "", "gates, passed forwards")] = 4
    zones: Annotated[tuple[Zone, ...], about("stretches that differ", 0, 1000)] = ()
    pit: PitBox | None = None
    cones: Annotated[tuple[Cone, ...], about("markers", 0, 1000)] = ()
    for_kinds: Annotated[
        tuple[Literal["car", "bike", "hover", "pod"], ...],
        about("the kinds of vehicle that it suits; if none is named, all", 0, 4),
    ] = ()
    boost_pads: Annotated[tuple[BoostPad, ...], about("for craft that hover", 0, 200)] = ()
    ramps: Annotated[tuple[Ramp, ...], about("jumps across the road", 0, MOST_RAMPS)] = ()
    hazards: Annotated[tuple[Hazard, ...], about("for modes with objects", 0, MOST_HAZARDS)] = ()
    junctions: Annotated[tuple[Junction, ...], about("with traffic", 0, MOST_JUNCTIONS)] = ()
    arena: Annotated[Arena, about("in place of points: see `rig car schema arena`")] | None = None

    def __post_init__(self) -> None:
        if self.closed and len(self.points) < 3:
            raise ValueError("a closed track needs at least 3 points")
