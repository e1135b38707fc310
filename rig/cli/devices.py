"""`rig devices`: what is plugged in."""

import json
from typing import TYPE_CHECKING, Any

from rig.cli.options import Json

if TYPE_CHECKING:
    from drivers.discovery import Found


def devices(as_json: Json = False) -> None:
    """List the wheels, pedals, shifters and gamepads that are plugged in."""
    from drivers.transports import inventory

    listing = [_describe(ways) for ways in inventory()]
    if as_json:
        print(json.dumps({"devices": listing}))
    elif listing:
        print("\n\n".join("\n".join(_as_lines(device)) for device in listing))
    else:
        print("No wheel, pedals or shifter was found. `rig doctor` looks for the cause.")


def _describe(ways: "list[Found]") -> dict[str, Any]:
    from drivers import sysfs
    from drivers.diagnosis import find_faults, find_grab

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
