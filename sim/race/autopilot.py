"""A driver that follows the racing line with the controls that a person has."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sim import maths
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.maths import GRAVITY_MPS2, clamp
from sim.race.pace import speed_limits_mps
from sim.solver import gearbox
from sim.spec import Entry
from sim.track import curve
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicle.design import design_car
from sim.vehicle.limits import Limits, drive_mps2, limits_of, traction_friction
from sim.world import World

EFFORT = 0.86
STEER_PREVIEW_S = 0.2  # covers the lag of hands, rim and tyres
PEDAL_PREVIEW_S = 0.12
STUCK_S = 4.0
SEEN = [
    "station_m", "offset_m", "yaw_rad", "yaw_rate_rad_s", "velocity_mps", "gear", "engine_running",
    "slip_ratio",
]  # fmt: skip


class Waypoint(NamedTuple):
    offset_m: float
    ahead_x: float
    ahead_y: float
    curvature_per_m: float
    speed_mps: float
    cross_slope: float
    climb: float
    grip: float


class Plan(NamedTuple):
    waypoints: list[Waypoint]
    limits: Limits
    drive_mps2: list[float]
    traction_friction: float


@lru_cache(maxsize=32)
def _plan(track: TrackSpec, entry: Entry, weather: str, effort: float) -> Plan:
    road, line, design = build_road(track), racing_line(track, "ai"), design_car(entry, weather)
    limits = limits_of(design)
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
    waypoints = list(map(Waypoint._make, np.stack(columns, axis=1).tolist()))
    return Plan(waypoints, limits, drive_mps2(design), traction_friction(design))


class Autopilot:
    """Call `controls` once a frame. `effort` is the share of grip that it plans to use."""

    def __init__(self, world: World, car_index: int = 0, effort: float = EFFORT) -> None:
        entry, design = world.entries[car_index], world.designs[car_index]
        self._plan = _plan(world.spec.track, entry, world.spec.weather, effort)
        self._road, self._car = world.road, entry.car
        self._seen: Any = world.cars[car_index : car_index + 1][SEEN]
        self._first_station_m = float(world.road.station_m[0])
        self._has_lever = entry.gearbox == "h-pattern"
        self._has_clutch = not design.driveline.auto_clutch
        self._may_brake_at_rest = not entry.brake_reverses
        # The share of the redline that each m/s makes, by gear.
        self._revs = [
            float(gearbox.rolling_rad_s(design, 1.0, gear) / design.engine.redline_rad_s)
            for gear in range(design.driveline.top_gear + 1)
        ]
        self._trim_rad = 0.0
        self._stuck_frames = self._frames_since_shift = 0

    def controls(self) -> Controls:
        station_m, offset_m, yaw_rad, yaw_rate_rad_s, velocity, gear, running, slips = (
            self._seen.item()
        )
        ahead_mps, left_mps, _ = velocity.tolist()
        speed_mps = math.sqrt(ahead_mps * ahead_mps + left_mps * left_mps)
        here = self._waypoint(station_m)
        sine, cosine = maths.sin(yaw_rad), maths.cos(yaw_rad)
        heading_rad = maths.atan2(
            here.ahead_x * sine - here.ahead_y * cosine, here.ahead_x * cosine + here.ahead_y * sine
        )
        drift_rad = maths.atan(left_mps / max(ahead_mps, 3.0))
        error_m = offset_m - here.offset_m
        steer_rad, slide = self._steer(
            station_m, error_m, heading_rad, drift_rad, yaw_rate_rad_s, speed_mps
        )
        throttle, brake, target_mps = self._pedals(
            station_m, error_m, yaw_rate_rad_s, speed_mps, slide, slips.tolist()
        )
        stuck = (speed_mps < 1.0 and target_mps > 2.0) or abs(heading_rad) > 2.0
        self._stuck_frames = self._stuck_frames + 1 if stuck else 0
        if reset := self._stuck_frames > STUCK_S * FRAME_HZ:
            self._stuck_frames, self._trim_rad = 0, 0.0
        wanted = self._gear(gear, speed_mps)
        clutch = self._clutch(gear, wanted, speed_mps, throttle) if running else 1.0
        holding = speed_mps < 1.0 and brake > 0.0 and not self._may_brake_at_rest
        return Controls(
            steer_rad=steer_rad * self._car.steering.ratio,
            throttle=throttle,
            brake=0.0 if holding else brake,
            clutch=clutch,
            handbrake=float(holding),
            shift_up=wanted > gear and not self._has_lever,
            shift_down=wanted < gear and not self._has_lever,
            gear=wanted if self._has_lever else None,
            starter=not running,
            reset=reset,
        )

    def _waypoint(self, station_m: float) -> Waypoint:
        waypoints = self._plan.waypoints
        at, count = (station_m - self._first_station_m) / self._road.spacing_m, len(waypoints)
        index, share = divmod(at if self._road.closed else clamp(at, 0.0, count - 1.0), 1.0)
        pairs = zip(waypoints[int(index) % count], waypoints[int(index + 1) % count], strict=True)
        return Waypoint._make([before + (after - before) * share for before, after in pairs])

    def _steer(
        self,
        station_m: float,
        error_m: float,
        heading_rad: float,
        drift_rad: float,
        yaw_rate_rad_s: float,
        speed_mps: float,
    ) -> tuple[float, float]:
        """Return the road wheels' angle, and how far the tail is sliding, from 0 to 1."""
        limits, body = self._plan.limits, self._car.body
        pace_mps = max(speed_mps, 5.0)
        here = self._waypoint(station_m + 0.3 * STEER_PREVIEW_S * speed_mps)
        soon = self._waypoint(station_m + STEER_PREVIEW_S * speed_mps)
        # Aim to rejoin the line over this distance, critically damped.
        reach_m = max(3.0 + 0.6 * pace_mps, 11.0)
        approach_rad = clamp(error_m / (1.8 * reach_m), -0.3, 0.3)
        correction_per_m = -1.8 * (heading_rad + drift_rad + approach_rad) / reach_m
        most_per_m = 0.4 * here.grip * GRAVITY_MPS2 / (pace_mps * pace_mps)
        correction_per_m = clamp(correction_per_m, -most_per_m, most_per_m)

        bend_per_m = soon.curvature_per_m + correction_per_m
        side_mps2 = bend_per_m * speed_mps * speed_mps + GRAVITY_MPS2 * soon.cross_slope
        angle_rad = body.wheelbase_m * bend_per_m + limits.understeer_rad_per_mps2 * side_mps2
        short_rad_s = (here.curvature_per_m + correction_per_m) * speed_mps - yaw_rate_rad_s
        self._trim_rad += (0.25 * short_rad_s - 1.0 * self._trim_rad) / FRAME_HZ
        angle_rad += self._trim_rad + 0.12 * short_rad_s

        # Lock beyond the front tyres' peak slip only scrubs them. In a slide this counter-steers.
        front_m = body.wheelbase_m * (1.0 - body.front_weight_share)
        travel_rad = drift_rad + front_m * yaw_rate_rad_s / pace_mps
        peak_rad = 1.1 * limits.front_peak_slip + 0.4 * max(1.0 - speed_mps / 8.0, 0.0)
        angle_rad = clamp(angle_rad, travel_rad - peak_rad, travel_rad + peak_rad)
        lock_rad = self._car.steering.lock_deg * maths.RAD_PER_DEG
        rear_rad = abs(travel_rad - body.wheelbase_m * yaw_rate_rad_s / pace_mps)
        slide = clamp(2.0 * rear_rad / limits.front_peak_slip - 1.0, 0.0, 1.0)
        return clamp(angle_rad, -lock_rad, lock_rad), slide

    def _pedals(
        self,
        station_m: float,
        error_m: float,
        yaw_rate_rad_s: float,
        speed_mps: float,
        slide: float,
        slip_ratios: list[float],
    ) -> tuple[float, float, float]:
        """Return throttle, brake and the speed aimed at."""
        plan, limits = self._plan, self._plan.limits
        here = self._waypoint(station_m)
        span_m = max(PEDAL_PREVIEW_S * speed_mps, 2.0, self._road.spacing_m)
        soon = self._waypoint(station_m + span_m)
        # Off the line, slow down to leave grip for getting back.
        caution = 1.0 - 0.04 * clamp(abs(error_m) - 0.8, 0.0, 5.0) * (speed_mps > 12.0)
        target_mps = min(here.speed_mps, soon.speed_mps + 1.0) * caution
        falling_mps2 = 0.5 * (soon.speed_mps * soon.speed_mps - here.speed_mps * here.speed_mps)
        wanted_mps2 = min(falling_mps2 / span_m, 0.0) + 3.0 * (target_mps - speed_mps)
        wanted_mps2 += limits.drag_per_m * speed_mps * speed_mps + GRAVITY_MPS2 * here.climb

        weight_mps2 = here.grip * (GRAVITY_MPS2 + limits.downforce_per_m * speed_mps * speed_mps)
        side_mps2 = yaw_rate_rad_s * speed_mps + GRAVITY_MPS2 * here.cross_slope
        used = side_mps2 / (limits.cornering_friction * weight_mps2)
        spare = math.sqrt(max(1.0 - used * used, 0.04))
        if wanted_mps2 < 0.0 or target_mps < 1.0:
            slowing_mps2 = min(
                -wanted_mps2 if target_mps >= 1.0 else 9.0,
                0.95 * limits.braking_friction * weight_mps2 * max(spare, 0.4),
            )
            locking = clamp(-5.0 * min(slip_ratios) - 0.8, 0.0, 0.7) * (speed_mps > 2.0)
            brake = slowing_mps2 / limits.brakes_mps2 * (1.0 - 0.6 * slide) * (1.0 - locking)
            return 0.0, min(brake, 1.0), target_mps
        wanted_mps2 = min(wanted_mps2, plan.traction_friction * weight_mps2 * spare)
        full_mps2 = max(plan.drive_mps2[min(int(speed_mps), len(plan.drive_mps2) - 1)], 0.5)
        spinning = clamp(4.0 * max(slip_ratios) - 0.6, 0.0, 0.8)
        throttle = min(0.1 + wanted_mps2 / full_mps2, 1.0) * (1.0 - 0.8 * slide) * (1.0 - spinning)
        return throttle, 0.0, target_mps

    def _gear(self, gear: int, speed_mps: float) -> int:
        self._frames_since_shift += 1
        if self._frames_since_shift < 0.45 * FRAME_HZ and (gear > 0 or not self._has_lever):
            return gear
        wanted = gear
        if gear < 1:
            wanted = 1
        elif gear + 1 < len(self._revs) and speed_mps * self._revs[gear] > 0.92:
            wanted = gear + 1
        elif gear > 1 and speed_mps * self._revs[gear - 1] < 0.7:
            wanted = gear - 1
        if wanted != gear:
            self._frames_since_shift = 0
        return wanted

    def _clutch(self, gear: int, wanted: int, speed_mps: float, throttle: float) -> float:
        if not self._has_clutch:
            return 0.0
        if self._has_lever and wanted != gear:
            return 1.0
        engine = self._car.engine
        idle = engine.idle_rpm / engine.redline_rpm
        launching = clamp(1.0 - speed_mps * self._revs[max(gear, 0)] / (2.5 * idle), 0.0, 1.0)
        if launching > 0.0:
            # Pass a little less torque than the engine makes, so that it cannot stall.
            return 0.85 - 0.4 * math.sqrt(throttle) * min(self._frames_since_shift / 20, 1.0)
        return max(0.7 - self._frames_since_shift / 20, 0.0) if self._has_lever else 0.0
