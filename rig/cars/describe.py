"""Cars, tracks, tyres and file formats as plain data, and that data as text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from rig.racing.options import checked_mode
from rig.text.specs import car_summary, track_summary
from rig.text.table import columns
from sim.formats import text as files
from sim.formats.schema import convert, fields_of
from sim.race.mode import Mode
from sim.track.arena import ArenaFile
from sim.track.load import load_track, load_track_with_notes
from sim.track.spec import TrackSpec
from sim.vehicles.car.spec import tyre_files
from sim.vehicles.car.tir import read_tir
from sim.vehicles.customizing import KEYS as LOOK_KEYS
from sim.vehicles.customizing import customization_of, customized
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.look import Customization
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.spec_types import spec_type

FORMATS: dict[str, type[msgspec.Struct]] = {
    "tune": Tune,
    "look": Customization,
    "track": TrackSpec,
    "arena": ArenaFile,
    "mode": Mode,
}


def car_line(summary: dict[str, Any]) -> str:
    if summary["compound"] is None:
        line = "{name}: {chassis}, {layout} lift, {power_kw} kW, {mass_kg:g} kg, rating {rating}"
        return line.format_map(summary)
    return (
        "{name}: {chassis}, {layout} drive, {engine}, {power_kw} kW, {torque_nm} Nm, "
        "{mass_kg:g} kg, {compound} tyres, rating {rating}"
    ).format_map(summary)


def garage() -> tuple[dict[str, Any], str]:
    cars = [{"id": name, **car_summary(load_vehicle(name))} for name in files.shipped_names("car")]
    tracks = [{"id": n, **track_summary(load_track(n))} for n in files.shipped_names("track")]
    keys = ("id", "name", "chassis", "layout", "engine", "power_kw", "mass_kg", "rating")
    car_rows: list[Sequence[object]] = [
        ("--car", "Name", "Chassis", "Drive", "Engine", "kW", "kg", "Rating")
    ]
    car_rows += [tuple(car[key] for key in keys) for car in cars]
    track_rows = [("--track", "Name", "Length", "Kind", "Suits")]
    track_rows += [
        (t["id"], t["name"], f"{t['length_m']:.0f} m", _kind(t), ", ".join(t["for_kinds"]) or "all")
        for t in tracks
    ]
    text = f"{columns(car_rows)}\n\n{columns(track_rows)}"
    return {"cars": cars, "tracks": tracks}, text


def _kind(track: dict[str, Any]) -> str:
    return "arena" if track["arena"] else "circuit" if track["closed"] else "point to point"


def schema(kind: str) -> tuple[dict[str, Any], str]:
    fields = list(fields_of(FORMATS.get(kind) or spec_type(kind)))
    lines = [] if kind in (*FORMATS, "car") else [f'kind (required)\n    "{kind}"']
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
    if keys & {"points", "arena"} and "scoring" not in keys:
        return _track(name)
    if keys & {"scoring", "objective", "drivers"}:
        mode = checked_mode(name)
        return {"kind": "mode", "id": mode.id}, f"A valid mode. {mode.id}: {mode.objective}"
    if keys & set(LOOK_KEYS):
        look = msgspec.to_builtins(customization_of(customized(load_vehicle(), [path])))
        return {"kind": "look", "look": {key: look[key] for key in sorted(keys)}}, "A valid look."
    if keys and not keys & {"name", "body", "engine", "front", "rear"}:
        tune = convert(files.read_toml(path), Tune, path)
        return {"kind": "tune", "tune": msgspec.to_builtins(tune)}, f"A valid tune: {changes(tune)}"
    car = load_vehicle(name)
    summary = car_summary(car)
    notes = [_tyre(tyre)[1] for tyre in tyre_files(name)]
    result = {"kind": "car", **summary, "hashes": car.content_hashes()}
    return result, "\n".join((f"A valid {car.kind}. {car_line(summary)}", *notes))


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
