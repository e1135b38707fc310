"""A driver for a car alone on a track. It plans a lap here, and `pilot` follows the plan."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from sim.compiler.build import compile_entry, signature_of
from sim.compiler.kernel import records
from sim.compiler.views import bytes_of
from sim.controls import Controls, controls_from
from sim.maths import RAD_PER_DEG
from sim.physics.state import INPUTS, SolverInputs
from sim.track import curve
from sim.track.curve import Floats
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car import gearbox
from sim.vehicles.car.design import design_car
from sim.vehicles.car.entry import Entry
from sim.vehicles.car.limits import ASPHALT, drive_mps2, limits_of, traction_friction
from sim.vehicles.car.pilot import Knowledge, PilotMind, decide
from sim.vehicles.pace import speed_limits_mps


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
        design.stiffness[ASPHALT] / np.array(design.stiffness)[road.surface],
    )
    return np.asarray(knowns), np.stack(columns, axis=1), np.array(drive_mps2(design), np.float64)


def autopilot(
    track: TrackSpec, entry: Entry, weather: str, effort: float, rows: Any, index: int
) -> tuple[Callable[[], Controls], memoryview]:
    """Return a function from the car's row of channels to its next controls, and its memory."""
    known, *plan = _plan(track, entry, weather, effort)
    mind, wish = np.asarray(records(PilotMind, 1)), np.asarray(records(SolverInputs, 1))
    arrays, wish_bytes = (known, mind, wish, *plan, rows), bytes_of(wish)
    compiled = compile_entry("the autopilot", decide, signature_of(arrays))

    def controls() -> Controls:
        compiled(*arrays, index)
        return controls_from(*INPUTS.unpack(wish_bytes))

    return controls, bytes_of(mind)
