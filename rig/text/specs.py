"""A spec as the text of a file, and a car's and a track's main figures."""

from typing import Any

import msgspec
import tomlkit

from sim.maths import RAD_S_PER_RPM
from sim.spec import Entry
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car.design import design_car
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.parts.design import full_torque_nm
from sim.vehicles.rating import performance_rating


def as_toml(spec: msgspec.Struct) -> str:
    """Return a file that loads as this spec. TOML has no null, so unset keys are left out."""

    def stripped(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: stripped(item) for key, item in value.items() if item not in (None, {})}
        return value

    return tomlkit.dumps(stripped(msgspec.to_builtins(spec)))


def car_summary(car: CarSpec) -> dict[str, Any]:
    engine = design_car(Entry(car), "clear").engine
    speeds_rad_s = [car.engine.redline_rpm * RAD_S_PER_RPM * step / 100 for step in range(101)]
    torques_nm = [float(full_torque_nm(engine, speed)) for speed in speeds_rad_s]
    power_w = max(speed * torque for speed, torque in zip(speeds_rad_s, torques_nm, strict=True))
    return {
        "name": car.name,
        "chassis": car.look.chassis,
        "layout": car.drivetrain.layout,
        "engine": car.engine.character,
        "power_kw": round(power_w / 1000),
        "torque_nm": round(max(torques_nm)),
        "mass_kg": car.body.mass_kg,
        "compound": car.tune.compound or car.compound,
        "rating": performance_rating(car),
    }


def track_summary(track: TrackSpec) -> dict[str, Any]:
    road = build_road(track)
    return {
        "name": track.name,
        "length_m": round(road.length_m, 1),
        "closed": road.closed,
        "height_range_m": round(float(road.z_m.max() - road.z_m.min()), 1),
        "mean_width_m": round(float((road.left_m + road.right_m).mean()), 2),
    }
