"""Cars, tracks, tyres and file formats as plain data, and that data as text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from rig.racing.options import checked_mode
from rig.text.table import columns
from sim.formats import text as files
from sim.formats.schema import convert, fields_of
from sim.maths import RAD_S_PER_RPM
from sim.race.mode import Mode
from sim.spec import Entry
from sim.track.load import load_track, load_track_with_notes
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car.design import design_car, full_torque_nm
from sim.vehicles.car.rating import performance_rating
from sim.vehicles.car.spec import CarSpec, Tune, load_car, tyre_files
from sim.vehicles.car.tir import read_tir

FORMATS: dict[str, type[msgspec.Struct]] = {
    "car": CarSpec,
    "tune": Tune,
    "track": TrackSpec,
    "mode": Mode,
}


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


def car_line(summary: dict[str, Any]) -> str:
    return (
        "{name}: {chassis}, {layout} drive, {engine}, {power_kw} kW, {torque_nm} Nm, "
        "{mass_kg:g} kg, {compound} tyres, rating {rating}"
    ).format_map(summary)


def track_summary(track: TrackSpec) -> dict[str, Any]:
    road = build_road(track)
    return {
        "name": track.name,
        "length_m": round(road.length_m, 1),
        "closed": road.closed,
        "height_range_m": round(float(road.z_m.max() - road.z_m.min()), 1),
        "mean_width_m": round(float((road.left_m + road.right_m).mean()), 2),
    }


def garage() -> tuple[dict[str, Any], str]:
    cars = [{"id": name, **car_summary(load_car(name))} for name in files.shipped_names("car")]
    tracks = [{"id": n, **track_summary(load_track(n))} for n in files.shipped_names("track")]
    keys = ("id", "name", "chassis", "layout", "engine", "power_kw", "mass_kg", "rating")
    car_rows: list[Sequence[object]] = [
        ("--car", "Name", "Chassis", "Drive", "Engine", "kW", "kg", "Rating")
    ]
    car_rows += [tuple(car[key] for key in keys) for car in cars]
    track_rows = [("--track", "Name", "Length", "Kind")]
    track_rows += [(t["id"], t["name"], f"{t['length_m']:.0f} m", _kind(t)) for t in tracks]
    text = f"{columns(car_rows)}\n\n{columns(track_rows)}"
    return {"cars": cars, "tracks": tracks}, text


def _kind(track: dict[str, Any]) -> str:
    return "circuit" if track["closed"] else "point to point"


def schema(kind: str) -> tuple[dict[str, Any], str]:
    fields = list(fields_of(FORMATS[kind]))
    lines = []
    for field in fields:
        default = "" if field.default in (None, (), "") else msgspec.json.encode(field.default)
        status = f"default {default.decode()}" if isinstance(default, bytes) else "optional"
        lines.append(f"{field.key} ({'required' if field.required else status})")
        lines.append(f"    {field.accepts}: {field.meaning}")
    return {"format": kind, "fields": [field._asdict() for field in fields]}, "\n".join(lines)


def validate(name: str) -> tuple[dict[str, Any], str]:
    """Load a car, tune, track, mode or tyre file as a drive would, and say what was read."""
    kinds = (kind for kind in ("track", "mode") if name.lower() in files.shipped_names(kind))
    path = files.find(next(kinds, "car"), name)
    if path.suffix.lower() == ".tir":
        return _tyre(path)
    is_toml = path.suffix.lower() == ".toml"
    keys = set(map(str.lower, files.read_toml(path))) if is_toml else {"points"}
    if "points" in keys:
        return _track(name)
    if keys & {"scoring", "objective", "drivers"}:
        mode = checked_mode(name)
        return {"kind": "mode", "id": mode.id}, f"A valid mode. {mode.id}: {mode.objective}"
    if keys and not keys & {"name", "body", "engine", "front", "rear"}:
        tune = convert(files.read_toml(path), Tune, path)
        return {"kind": "tune", "tune": msgspec.to_builtins(tune)}, f"A valid tune: {changes(tune)}"
    car = load_car(name)
    summary = car_summary(car)
    notes = [_tyre(tyre)[1] for tyre in tyre_files(name)]
    result = {"kind": "car", **summary, "hashes": car.content_hashes()}
    return result, "\n".join((f"A valid car. {car_line(summary)}", *notes))


def changes(tune: Tune) -> str:
    stock, changed = msgspec.to_builtins(Tune()), []
    for key, value in msgspec.to_builtins(tune).items():
        if isinstance(value, dict):
            changed += [f"{key}.{inner}={figure}" for inner, figure in value.items()]
        elif value != stock[key]:
            changed.append(f"{key}={value}")
    return ", ".join(changed) or "stock"


def _track(name: str) -> tuple[dict[str, Any], str]:
    spec, notes = load_track_with_notes(name)
    track = track_summary(spec)
    text = "{name}: a valid track, {length_m} m, {kind}, {mean_width_m} m wide on average"
    lines = [text.format(**track, kind=_kind(track)), *(f"  {note}" for note in notes)]
    return {"kind": "track", **track, "notes": notes}, "\n".join(lines)


def _tyre(path: Path) -> tuple[dict[str, Any], str]:
    tyre, model, unused, notes = read_tir(path)
    lines = [
        f"{path.name}: a valid {model} tyre. At {tyre.nominal_load_n:.0f} N its friction is "
        f"{tyre.long_peak:.3f} along and {tyre.side_peak:.3f} across.",
        *notes,
        "Terms that are not used:" if unused else "Every term is used.",
        *(f"  [{section}] {' '.join(keys)}" for section, keys in unused.items()),
    ]
    result = {"kind": "tyre", "model": model, "tyre": msgspec.to_builtins(tyre), "unused": unused}
    return result | {"notes": notes}, "\n".join(lines)
