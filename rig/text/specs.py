"""A spec as the text of a file, and a car's and a track's main figures."""

from typing import Any

import msgspec
import tomlkit

from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.customizing import paint_name
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.rating import output_of, performance_rating


def as_toml(spec: msgspec.Struct) -> str:
    """Return a file that loads as this spec. TOML has no null, so unset keys are left out."""

    def stripped(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: stripped(item) for key, item in value.items() if item not in (None, {})}
        return value

    return tomlkit.dumps(stripped(msgspec.to_builtins(spec)))


def look_text(value: object) -> str:
    """Return one figure of a customization as it would be typed."""
    return paint_name(value) if isinstance(value, tuple) else str(value)


def car_summary(car: VehicleSpec) -> dict[str, Any]:
    power_w, torque_nm, compound = output_of(car)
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
        "length_m": track.arena.length_m if track.arena else round(road.length_m, 1),
        "arena": track.arena is not None,
        "closed": road.closed,
        "for_kinds": list(track.for_kinds),
        "height_range_m": round(float(road.z_m.max() - road.z_m.min()), 1),
        "mean_width_m": round(float((road.left_m + road.right_m).mean()), 2),
    }
