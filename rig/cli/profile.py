"""`rig profile`: list, show, validate, export and import."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from rig.cli.options import Emulate, Json, Model, ProfileName
from rig.errors import UsageError

if TYPE_CHECKING:
    from drivers.device import Identity
    from drivers.discovery.scan import Found

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="List, show, check, export and import profiles.",
)
Name = Annotated[
    str | None, Argument(metavar="NAME|FILE", help="The profile; by default the default one.")
]


@app.command("list")
def list_profiles(as_json: Json = False) -> None:
    """List your profiles, and the vendors' defaults beneath them."""
    from calibration.profile.store import profile_names, profiles_folder
    from calibration.profile.vendor_layouts import vendor_layouts, vendors

    profiles = [_summary(name) for name in profile_names()]
    layouts = {vendor: list(vendor_layouts(vendor)) for vendor in vendors()}
    if as_json:
        return print(json.dumps({"profiles": profiles, "vendors": layouts}))
    print(f"Your profiles, in {profiles_folder()}:")
    for profile in profiles:
        devices = ", ".join(profile["devices"]) or "settings only"
        print(f"  {profile['name']:<18} {profile['error'] or devices}")
    if not profiles:
        print("  none yet; `rig calibrate` makes one")
    print("Defaults, used for whatever a profile leaves out:")
    for vendor, names in layouts.items():
        print(f"  {vendor:<18} {', '.join(names)}")
    return None


@app.command()
def show(name: Name = None, emulate: Emulate = None, as_json: Json = False) -> None:
    """Print a profile as a drive would use it now, with its devices' defaults filled in."""
    from calibration.profile.describe import as_json_object, as_toml
    from calibration.profile.store import load_profile

    profile = load_profile(name, _present(name, emulate))
    if as_json:
        return print(as_json_object(profile, path=profile.source or None))
    for note in profile.notes:
        print(note, file=sys.stderr)
    return print(as_toml(profile), end="")


@app.command()
def validate(name: Name = None, as_json: Json = False) -> None:
    """Check a profile. Exit with 2, naming the line, if it cannot be used."""
    from calibration.profile.layering import layer
    from calibration.profile.store import profile_path, read_profile

    path = profile_path(name)
    layer(read_profile(path), [])
    print(json.dumps({"path": str(path), "valid": True}) if as_json else f"{path} is valid.")


@app.command()
def export(
    out: Annotated[Path, Argument(help="A new file: .toml, or .lut for Assetto Corsa.")],
    profile: ProfileName = None,
    force: Annotated[bool, Option("--force", help="Replace OUT if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Write a copy of a profile, or a force table made from its measurement."""
    from calibration.profile.files import replace_text
    from calibration.profile.importers import lut
    from calibration.profile.layering import own_profile
    from calibration.profile.store import exists, profile_path, read_profile

    if out.suffix.lower() not in (".toml", ".lut"):
        raise UsageError(f"{out}: the ending chooses the format. End it in .toml or .lut.")
    if exists(out) and not force:
        raise UsageError(f"{out} exists. Choose another name, or add --force.")
    document = read_profile(profile_path(profile))
    own = own_profile(document)
    replace_text(out, lut.write(own) if out.suffix.lower() == ".lut" else document.text)
    print(json.dumps({"path": str(out)}) if as_json else f"Wrote {out}")


@app.command("import")
def import_(
    file: Annotated[Path, Argument(help="The file. Its format is told from its content.")],
    profile: ProfileName = None,
    device: Annotated[
        str | None, Option(metavar="USB_ID", help="The device whose jscal line to take.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be taken.")] = False,
    as_json: Json = False,
) -> None:
    """Take settings from a .lut, a WheelCheck log, Oversteer, jscal or another profile."""
    from calibration.profile.editing import save_changes
    from calibration.profile.importers.formats import import_file
    from calibration.profile.layering import own_profile
    from calibration.profile.store import exists, profile_path, read_or_begin
    from drivers.permissions.rules import parse_usb_id

    try:
        usb_id = parse_usb_id(device) if device else None
    except ValueError as error:
        raise UsageError(f"--device: {error}.") from None
    path = profile_path(profile)
    saved = read_or_begin(path)
    own_profile(saved)
    present = _present(profile if exists(path) else None, None)
    result = import_file(file, saved, present, usb_id)
    if not dry_run:
        save_changes(path, result.changes, keep_old=True)
    if as_json:
        report = {"format": result.format, "taken": result.taken, "left_out": result.left_out}
        return print(
            json.dumps(report | {"notes": result.notes, "path": str(path), "saved": not dry_run})
        )
    print(f"{file}: {result.format}")
    for heading, lines in (("Taken:", result.taken), ("Left out:", result.left_out or ["nothing"])):
        print(heading, *lines, sep="\n  ")
    return print(*result.notes, "Nothing was saved." if dry_run else f"Saved {path}", sep="\n")


def _summary(name: str) -> dict[str, Any]:
    from calibration.profile.layering import own_profile
    from calibration.profile.schema import ProfileError
    from calibration.profile.store import SUFFIX, profiles_folder, read_profile

    path = profiles_folder() / f"{name}{SUFFIX}"
    summary: dict[str, Any] = {"name": name, "path": str(path), "devices": [], "error": None}
    try:
        devices = own_profile(read_profile(path)).devices.values()
    except ProfileError as error:
        return summary | {"error": str(error)}
    return summary | {"devices": [device.name or device.usb_id for device in devices]}


def _present(name: str | None, emulate: Model | None) -> "list[Identity | Found]":
    if emulate:
        from drivers.emulated.model import wheel_models
        from drivers.emulated.wheel import emulated_identity

        return [emulated_identity(wheel_models()[emulate.value])]
    from calibration.hardware.selection import Survey
    from calibration.profile.store import load_profile

    return [*Survey(load_profile(name, []).devices.values(), None).usable]
