"""`rig devices`: what is plugged in, and the check of a device table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rig.cli.options import Json
from rig.errors import BAD_USAGE

if TYPE_CHECKING:
    from drivers.discovery.scan import Found

app = typer.Typer(rich_markup_mode=None, subcommand_metavar="[validate FILE]")


@app.callback(invoke_without_command=True)
def devices(context: typer.Context, as_json: Json = False) -> None:
    """List the wheels, pedals, shifters and gamepads that are plugged in."""
    if context.invoked_subcommand:
        context.obj = as_json
        return
    from drivers.discovery import user_tables
    from drivers.discovery.transports import inventory

    if user_tables.installed() != ((), {}, ()):  # Most have none, and are spared the import.
        from calibration.profile.user_layouts import require_sound_tables

        require_sound_tables()
    listing = [_describe(ways) for ways in inventory()]
    if as_json:
        print(json.dumps({"devices": listing}))
    elif listing:
        print("\n\n".join("\n".join(_as_lines(device)) for device in listing))
    else:
        print("No wheel, pedals or shifter was found. `rig doctor` looks for the cause.")


@app.command()
def validate(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A device table of your own.")],
    as_json: Json = False,
) -> None:
    """Check a device table, and say what its devices count as."""
    from calibration.profile.files import at_home
    from drivers.discovery.table import TableError
    from drivers.discovery.user_tables import folder

    path, as_json = at_home(file), as_json or context.obj
    verdict = {"file": str(path), "valid": True, "error": None}
    try:
        models, notes = _check_table(path)
    except TableError as error:
        if not as_json:
            raise
        verdict |= {"valid": False, "error": str(error)}
        print(json.dumps(verdict | {"models": [], "notes": []}))
        raise typer.Exit(BAD_USAGE) from None
    if as_json:
        return print(json.dumps(verdict | {"models": models, "notes": notes}))
    print(f"{path} is a valid device table.")
    for model in models:
        what = model["kind"].replace("-", " ")
        if model["kind"] == "wheel":
            peak = f"up to {nm:g} Nm" if (nm := model["peak_torque_nm"]) else "peak torque unknown"
            what += f", {model['mechanism']} drive, {peak}"
        print(f"  {model['usb_id']}  {model['model']}: {what}")
    for note in notes:
        print(f"Note: {note}")
    if path.absolute().parent != folder():
        print(f"To use it, put it in {folder()}, and run `rig udev --install`.")
    return None


def _check_table(path: Path) -> tuple[list[dict[str, Any]], list[str]]:
    from calibration.profile.user_layouts import layouts_in
    from drivers.discovery import user_tables
    from drivers.discovery.table_file import read_table

    file = read_table(path)
    layouts_in(file)
    # A copy that is yet to be installed would replace the file of its own name.
    installed = user_tables.installed().models.items()
    others = {key: one for key, one in installed if Path(one.user_file).name != path.name}
    user_tables.require_no_overlap(file, others)
    models = [
        {
            "usb_id": usb_id,
            "model": model.title,
            "kind": model.kind,
            "mechanism": model.mechanism,
            "peak_torque_nm": model.peak_torque_nm,
            "layout": model.layout,
        }
        for usb_id, model in user_tables.counted_models(file).items()
    ]
    entries = ((own, usb_id) for own in file.models for usb_id in own.ids)
    return models, [note for entry in entries for note in user_tables.passed_over(*entry)]


def _describe(ways: "list[Found]") -> dict[str, Any]:
    from drivers.discovery import sysfs
    from drivers.permissions.diagnosis import find_faults, find_grab

    found = ways[0]
    identity, model = found.identity, found.model
    return {
        "name": identity.name,
        "usb_id": identity.usb_id,
        "force_feedback": found.force_feedback and found.writable,
        "kind": found.kind,
        "model": model.title if model else None,
        "mechanism": model.mechanism if model else None,
        "peak_torque_nm": model.peak_torque_nm if model else None,
        "range_deg": sysfs.read_range_deg(identity),
        "driver": identity.driver,
        "serial": identity.serial,
        "port": identity.port,
        "nodes": {way.identity.transport: way.identity.node for way in ways if way.identity.node},
        "readable": found.readable,
        "writable": found.writable,
        "axes": sorted(found.axes),
        "buttons": sorted(found.buttons),
        "problems": [{"detail": one.detail, "fix": one.fix} for one in find_faults(ways)],
        "grab": next((one.detail for one in find_grab(found)), None),
    }


def _as_lines(device: dict[str, Any]) -> list[str]:
    what = [device["kind"].replace("-", " "), device["model"] or "in no table"]
    if device["axes"] or device["buttons"]:
        what.append(f"{len(device['axes'])} axes, {len(device['buttons'])} buttons")
    where = [f"USB port {device['port']}"] if device["port"] else []
    where += [f"serial number {device['serial']}"] if device["serial"] else []
    lines = [f"{device['name']} ({device['usb_id']})", f"  is      {'; '.join(what)}"]
    if device["kind"] == "wheel":
        lines.append(f"  force   {_force(device)}")
    if device["range_deg"]:
        lines.append(f"  range   {device['range_deg']:g} degrees")
    lines.append(f"  at      {', '.join([*where, *device['nodes'].values()])}")
    if device["grab"]:
        lines.append(f"  note    {device['grab']}")
    for problem in device["problems"]:
        lines += [f"  fault   {problem['detail']}", f"  fix     {problem['fix']}"]
    return lines


def _force(device: dict[str, Any]) -> str:
    if not device["force_feedback"]:
        return "unavailable"
    peak_nm = device["peak_torque_nm"]
    peak = f"up to {peak_nm:g} Nm" if peak_nm else "peak torque unknown"
    return f"{peak}, through the driver {device['driver']}" if device["driver"] else peak
