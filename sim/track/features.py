"""What a track's file may put on its road besides: ramps, hazards, junctions and goals."""

from typing import Annotated, Literal

from sim.formats.schema import Spec, about, within

Station = Annotated[float, within(0, 1e5, "m", "along the centre line from its first point")]
Offset = Annotated[float, within(-5000, 5000, "m", "to the left of the centre line")]
HazardKind = Literal["oil", "load", "barrier", "barrels", "boost-pad"]

MOST_RAMPS, MOST_HAZARDS, MOST_JUNCTIONS = 32, 24, 2
STEEPEST_RAMP = 0.25  # its height over its length; the lip is twice as steep
SHORTEST_CYCLE_S = 10.0


class Ramp(Spec, frozen=True, kw_only=True):
    """It spans the road and faces the traffic, whichever way the track is driven."""

    station_m: Annotated[float, within(0, 1e5, "m", "of its lip, from the first point")]
    length_m: Annotated[float, within(6, 60, "m", "from its foot to its lip")] = 18.0
    height_m: Annotated[float, within(0.2, 8, "m", "of its lip")] = 2.5
    gap_m: Annotated[float, within(0, 80, "m", "of the ditch that follows the lip")] = 0.0

    def __post_init__(self) -> None:
        if self.height_m > STEEPEST_RAMP * self.length_m:
            raise ValueError(
                f"a ramp {self.height_m:g} m high needs a length_m of "
                f"{self.height_m / STEEPEST_RAMP:g} or more"
            )


class Hazard(Spec, frozen=True, kw_only=True):
    """Oil and boost pads always work. The others wait for a power play, or for their clock."""

    kind: Annotated[HazardKind, about("what it does")]
    station_m: Station
    offset_m: Annotated[float, within(-5000, 5000, "m", "to the left: where it acts")] = 0.0
    every_s: Annotated[float, within(0, 600, "s", "it sets itself off this often; 0 never")] = 0.0

    def __post_init__(self) -> None:
        if self.every_s and self.kind in ("oil", "boost-pad"):
            raise ValueError(f"{self.kind} always works, so it takes no every_s")
        if 0.0 < self.every_s < SHORTEST_CYCLE_S:
            raise ValueError(f"every_s must be 0, or {SHORTEST_CYCLE_S:g} or more")


class Junction(Spec, frozen=True, kw_only=True):
    """Four lanes of traffic cross here from barrier to barrier. A zone can move those out."""

    station_m: Station
    speed_mps: Annotated[float, within(3, 30, "m/s", "of the traffic")] = 13.0


class Arena(Spec, frozen=True, kw_only=True):
    """Level ground within walls. Its middle is the origin, and its length lies along x."""

    length_m: Annotated[float, within(60, 400, "m", "from end to end")]
    width_m: Annotated[float, within(40, 400, "m", "from side to side")]
    corner_m: Annotated[float, within(0, 100, "m", "cut off each corner, along both walls")] = 16.0
    goal_width_m: Annotated[float, within(0, 100, "m", "in each end wall; 0 has no goals")] = 0.0
    goal_height_m: Annotated[float, within(4, 20, "m", "under the bar")] = 8.0

    def __post_init__(self) -> None:
        if self.corner_m > 0.3 * min(self.length_m, self.width_m):
            raise ValueError("corner_m must be at most 30 % of the shorter side")
        end_m = self.width_m - 2.0 * self.corner_m
        if self.goal_width_m and not 8.0 <= self.goal_width_m <= end_m:
            raise ValueError(f"goal_width_m must be 0, or from 8 to the end wall's {end_m:g} m")
