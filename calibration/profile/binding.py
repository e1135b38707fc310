"""Which of the devices that are plugged in is which device of a profile.

Event nodes change at every boot and are never used. A serial number decides first, then the USB
port, and last the fact that only one candidate is left.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from calibration.profile.schema import Device, Profile
from drivers.device import Identity


@dataclass(frozen=True)
class Binding:
    devices: dict[str, Identity]
    missing: tuple[str, ...]  # keys with nothing plugged in that could be them
    undecided: dict[str, tuple[Identity, ...]]  # keys that only the user can tell apart

    @property
    def question(self) -> str:
        """What to tell the user about the undecided keys; empty if there are none."""
        if not self.undecided:
            return ""
        return (
            f"Identical devices have changed USB ports, so it is not clear which is "
            f"{' and which is '.join(self.undecided)}. Plug them back where they were, "
            "or run `rig calibrate --only ports`."
        )


def steering_key(profile: Profile) -> str | None:
    return profile.axes.steering.device if profile.axes.steering else None


def bind(profile: Profile, identities: Iterable[Identity]) -> Binding:
    return bind_devices(profile.devices, identities)


def bind_devices(devices: Mapping[str, Device], identities: Iterable[Identity]) -> Binding:
    present = list(identities)
    names = {device.name for device in devices.values()}
    candidates = {key: _candidates(device, present, names) for key, device in devices.items()}
    bound: dict[str, Identity] = {}
    for key, found in candidates.items():
        at_port = [one for one in found if one.port == devices[key].port]
        if len(at_port) == 1 and at_port[0] not in bound.values():
            bound[key] = at_port[0]
    left = {
        key: tuple(one for one in found if one not in bound.values())
        for key, found in candidates.items()
        if key not in bound
    }
    undecided = {}
    for key, rest in left.items():
        if len(rest) == 1 and sum(rest[0] in others for others in left.values()) == 1:
            bound[key] = rest[0]
        elif rest:
            undecided[key] = rest
    return Binding(bound, tuple(key for key in left if not left[key]), undecided)


def _candidates(device: Device, present: list[Identity], names: set[str]) -> list[Identity]:
    alike = [
        one
        for one in present
        if (one.usb_id, one.transport) == (device.usb_id.lower(), device.transport)
        and device.serial in ("", one.serial)
        and device.node in ("", one.node)
    ]
    # One USB device may have several nodes, told apart by name; but a driver may also rename it.
    named = [one for one in alike if one.name == device.name]
    return named or [one for one in alike if not one.name or one.name not in names]
