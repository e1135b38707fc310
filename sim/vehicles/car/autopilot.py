"""A driver for a car alone on a track. It plans a lap here, and `pilot` follows the plan."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from sim.channels import CAR_DTYPE
from sim.compiler import build
from sim.compiler.kernel import dtype_of, records
from sim.compiler.views import INPUTS, bytes_of
from sim.controls import Controls, controls_from
from sim.maths import RAD_PER_DEG
from sim.spec import Entry
from sim.track import curve
from sim.track.curve import Floats
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car import gearbox
from sim.vehicles.car.design import design_car
from sim.vehicles.car.limits import drive_mps2, limits_of, traction_friction
from sim.vehicles.car.pilot import Knowledge, PilotMind, decide
from sim.vehicles.car.state import SolverInputs
from sim.vehicles.pace import speed_limits_mps
from sim.world import World

EFFORT = 0.86


@cache
def _pilot() -> Callable[..., None]:
    arrays = [(dtype_of(each), 1) for each in (Knowledge, PilotMind, SolverInputs)]
    plan = [(np.float64, 2), (np.float64, 1), (CAR_DTYPE, 1)]
    return build.compile_entry("the autopilot", decide, (*arrays, *plan))


@lru_cache(maxsize=32)
def _plan(
    track: TrackSpec, entry: Entry, weather: str, effort: float
) -> tuple[np.ndarray, Floats, Floats]:
    """Return what the pilot knows, its waypoints, and the car's acceleration by speed."""
    road, line, design = build_road(track), racing_line(track, "ai"), design_car(entry, weather)
    limits, car, knowns = limits_of(design), entry.car, records(Knowledge, 1)
    known: Knowledge = knowns[0]
    for name in set(limits._fields) & set(knowns.dtype.names):
        setattr(known, name, getattr(limits, name))
    known.closed, known.spacing_m = road.closed, road.spacing_m
    known.first_station_m, known.traction_friction = road.station_m[0], traction_friction(design)
    known.wheelbase_m, known.front_weight_share = car.body.wheelbase_m, car.body.front_weight_share
    known.steering_ratio, known.lock_rad = car.steering.ratio, car.steering.lock_deg * RAD_PER_DEG
    known.has_lever, known.brake_reverses = entry.gearbox == "h-pattern", entry.brake_reverses
    known.has_clutch, known.top_gear = not design.driveline.auto_clutch, design.driveline.top_gear
    known.idle = car.engine.idle_rpm / car.engine.redline_rpm
    for gear in range(known.top_gear + 1):
        known.revs[gear] = gearbox.rolling_rad_s(design, 1.0, gear) / design.engine.redline_rad_s

    ahead_x, ahead_y, rise = (
        curve.difference(axis, road.closed) for axis in (line.x_m, line.y_m, line.z_m)
    )
    step_m = curve.norm(ahead_x, ahead_y)
    columns = (
        line.offset_m,
        ahead_x / step_m,
        ahead_y / step_m,
        line.curvature_per_m,
        speed_limits_mps(road, line, limits, effort),
        road.cross_slope,
        rise / step_m,
        np.array(limits.grip)[road.surface],
    )
    return np.asarray(knowns), np.stack(columns, axis=1), np.array(drive_mps2(design), np.float64)


class Autopilot:
    """Call `controls` once a frame. `effort` is the share of grip that it plans to use."""

    def __init__(self, world: World, car_index: int = 0, effort: float = EFFORT) -> None:
        known, *plan = _plan(world.spec.track, world.entries[car_index], world.spec.weather, effort)
        mind, wish = np.asarray(records(PilotMind, 1)), np.asarray(records(SolverInputs, 1))
        self._arguments = (known, mind, wish, *plan, world.cars, car_index)
        self._wish, self._decide = bytes_of(wish), _pilot()

    def controls(self) -> Controls:
        self._decide(*self._arguments)
        return controls_from(*INPUTS.unpack(self._wish))
