"""A spec as the text of a file, and a car's and a track's main figures."""

from typing import Any

import msgspec
import tomlkit

from sim.maths import RAD_S_PER_RPM
from sim.spec import Entry
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.kinds import kind_of
from sim.vehicles.parts.design import engine_of, full_torque_nm
from sim.vehicles.parts.limits import top_speed_mps
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec
from sim.vehicles.rating import performance_rating


def as_toml(spec: msgspec.Struct) -> str:
    """Return a file that loads as this spec. TOML has no null, so unset keys are left out."""

    def stripped(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: stripped(item) for key, item in value.items() if item not in (None, {})}
        return value

    return tomlkit.dumps(stripped(msgspec.to_builtins(spec)))


def _output(car: VehicleSpec) -> tuple[float, float | None, str | None]:
    """Return its most power, and its most torque and its tyres if it has wheels."""
    if isinstance(car, WheeledSpec) and (engine := engine_of(car)):
        speeds_rad_s = [car.engine.redline_rpm * RAD_S_PER_RPM * step / 100 for step in range(101)]
        torques_nm = [float(full_torque_nm(engine, speed)) for speed in speeds_rad_s]
        power_w = max(speed * nm for speed, nm in zip(speeds_rad_s, torques_nm, strict=True))
        return power_w, max(torques_nm), car.tune.compound or car.compound
    entry = Entry(car)
    limits, pushes_mps2, *_ = kind_of(entry).abilities(entry, "clear")
    top_mps = top_speed_mps(pushes_mps2, limits.drag_per_m)
    return car.body.mass_kg * pushes_mps2[0] * top_mps, None, None


def car_summary(car: VehicleSpec) -> dict[str, Any]:
    power_w, torque_nm, compound = _output(car)
    return {
        "name": car.name,
        "chassis": car.look.chassis,
        "layout": car.layout,
        "engine": car.engine.character,
        "power_kw": round(power_w / 1000),
        "torque_nm": torque_nm and round(torque_nm),
        "mass_kg": car.body.mass_kg,
        "compound": compound,
        "vehicle_kind": car.kind,
        "rating": performance_rating(car),
    }


def track_summary(track: TrackSpec) -> dict[str, Any]:
    road = build_road(track)
    return {
        "name": track.name,
        "length_m": round(road.length_m, 1),
        "closed": road.closed,
        "for_kinds": list(track.for_kinds),
        "height_range_m": round(float(road.z_m.max() - road.z_m.min()), 1),
        "mean_width_m": round(float((road.left_m + road.right_m).mean()), 2),
    }
