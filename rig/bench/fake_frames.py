"""Made-up frames of cars that follow the road at a steady speed, for the benchmark and tests."""

import numpy as np

from rig.protocol.frame import Frame, layout_of
from rig.view.models import stance_of
from rig.view.roadway import surface_point
from sim.channels import FRAME_HZ
from sim.spec import WorldSpec
from sim.track.road import build_road

_GAP_M = 9.0


def procession(world: WorldSpec, time_s: float, speed_mps: float = 40.0) -> Frame:
    """Return a frame whose arrays may be changed. The driver is in the middle of the field."""
    road, specs = build_road(world.track), [entry.car for entry in world.entries]
    place = (np.arange(len(specs)) + len(specs) // 2) % len(specs) - len(specs) // 2
    station_m = speed_mps * time_s + _GAP_M * place
    offset_m = np.where(place, np.where(place % 2, 2.2, -2.2), 0.0)
    ground = surface_point(road, station_m, offset_m)
    ahead = surface_point(road, station_m + 1, offset_m) - surface_point(
        road, station_m - 1, offset_m
    )
    at = [road.sample_at(station) for station in station_m]
    yaw = np.arctan2(ahead[:, 1], ahead[:, 0])
    pitch = -np.arctan2(ahead[:, 2], np.hypot(ahead[:, 0], ahead[:, 1]))

    frame = layout_of(world).blank()
    rig, cars = frame.rig, frame.cars
    cars["x_m"], cars["y_m"] = ground[:, 0], ground[:, 1]
    cars["z_m"] = ground[:, 2] + [car.centre_of_mass_m[2] for car in specs]
    halves = np.array([yaw, pitch, road.bank_rad[at]]) / 2
    (cy, cp, cr), (sy, sp, sr) = np.cos(halves), np.sin(halves)
    cars["attitude"] = np.transpose([
        cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy,
    ])  # fmt: skip
    cars["station_m"] = station_m % road.length_m if road.closed else station_m
    cars["suspension_m"] = [stance_of(car).at_rest_m for car in specs]
    cars["fuel_kg"] = [car.tank_kg for car in specs]
    cars["surface"] = road.surface[at][:, None]
    cars["road_wheel_rad"][:, :2] = 2.7 * road.curvature_per_m[at][:, None]
    cars["steer_rad"] = 14 * cars["road_wheel_rad"][:, 0]
    cars["speed_mps"] = cars["velocity_mps"][:, 0] = speed_mps
    cars["wheel_speed_rad_s"], cars["tyre_load_n"] = speed_mps / 0.33, 3500
    cars["engine_rpm"], cars["gear"], cars["throttle"], cars["lap_time_s"] = 6000, 4, 0.8, time_s
    cars["engine_running"] = cars["lap_valid"] = 1
    rig["time_s"], rig["frame"], rig["cap_nm"] = time_s, round(time_s * FRAME_HZ), 3
    return frame
