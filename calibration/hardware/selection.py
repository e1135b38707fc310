"""Which of the devices that are plugged in a drive uses, and by which transport."""

import os
from collections.abc import Collection, Iterable

import msgspec

from calibration.hardware.open_motor import TorqueOptions
from calibration.profile.binding import bind, steering_key
from calibration.profile.schema import Device, Profile, ProfileError
from calibration.profile.store import load_profile
from calibration.profile.user_layouts import require_sound_tables
from drivers.device import Identity, Transport
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs, table
from drivers.discovery.scan import Found
from drivers.discovery.transports import at_node, scan_all, twin


class HardwareOptions(msgspec.Struct, frozen=True):
    """What the command line says of the real devices; it goes before the profile."""

    transport: str = "evdev"
    range_deg: int | None = None
    base_settings: dict[str, int] = {}
    base_protocol: str | None = None


class Survey:
    """One look at what is plugged in."""

    def __init__(
        self, named: Collection[Device], transport: str | None, taken: Iterable[Identity] = ()
    ) -> None:
        """`named` holds the devices of the user's profile, whose transports are kept to.

        Those that are `taken` are another player's, and are passed over with all their nodes.
        """
        require_sound_tables()
        theirs = set(map(_whole_device, taken))
        self.everything = [one for one in scan_all() if _whole_device(one.identity) not in theirs]
        self.inputs = [*self._one_way_each(named, transport), *_unlisted_ports(named)]
        # A profile could not tell a base from a further node of the same name.
        names = {each.identity.name for each in self.inputs if each.force_feedback}
        self.usable = [
            each
            for each in self.inputs
            if each.readable
            and each.kind != "boot-mode"
            and not (each.beside_motor and each.identity.name in names)
        ]

    def motor_of(self, identity: Identity | None) -> Found | None:
        """Force goes over evdev, whichever transport carries the input."""
        if identity is None or identity.transport == "serial":
            return None
        found = twin(identity, "evdev", self.everything)
        return found if found and found.force_feedback else None

    def boot_modes(self) -> list[table.Model]:
        present = [*self.inputs, *map(at_node, discovery.scan_without_input(self.everything))]
        return [each.model for each in present if each.model and each.kind == "boot-mode"]

    def complaints(self) -> list[str]:
        lines = [f"{model.title} cannot be used. {model.remedy}" for model in self.boot_modes()]
        lines += [
            f"{each.identity.name} may not be read. `rig doctor` gives the fix."
            for each in self.inputs
            if not each.readable and each.kind != "boot-mode"
        ]
        return list(dict.fromkeys(lines))

    def _one_way_each(self, named: Collection[Device], transport: str | None) -> Iterable[Found]:
        for each in self.everything:
            identity = each.identity
            wanted = {one.transport for one in named if one.usb_id.lower() == identity.usb_id}
            if identity.transport == "serial":  # Opened only on the user's word.
                if "serial" in wanted:
                    yield each
                continue
            wanted = (wanted - {"serial"}) or {"hidraw" if transport == "hidraw" else "evdev"}
            if identity.transport in wanted or self._is_only_way(identity, wanted):
                yield each

    def _is_only_way(self, identity: Identity, wanted: Iterable[Transport]) -> bool:
        """The last node of a half-removed device has no twin either, so that is asked last."""
        has_twin = any(twin(identity, other, self.everything) for other in wanted)
        return not (has_twin or sysfs.is_leaving(identity))


class RigConfig(msgspec.Struct, frozen=True):
    """One player's rig as it was asked for, with every file already read and checked."""

    profile: Profile
    named: tuple[Device, ...] = ()  # the devices of the user's own file
    devices: dict[str, Found] = {}  # the real ones to use, by their keys in the profile
    unused: tuple[Identity, ...] = ()  # plugged in, with no role
    complaints: tuple[str, ...] = ()  # about devices; the user has had these already
    has_wheel: bool = False  # one of them steers
    motor: Identity | None = None  # and that one offers force
    is_real: bool = False  # real devices are opened, and watched for
    emulate: str | None = None
    profile_name: str | None = None
    hardware: HardwareOptions = msgspec.field(default_factory=HardwareOptions)
    torque: TorqueOptions = msgspec.field(default_factory=TorqueOptions)
    taken: tuple[Identity, ...] = ()  # by the other player


def choose_two(
    first_profile: str | None, second_profile: str, options: HardwareOptions
) -> tuple[RigConfig, RigConfig]:
    """The second player has the devices that their profile names, and the first has the rest."""
    own = load_profile(second_profile, [])
    present = [each.identity for each in Survey(own.devices.values(), options.transport).usable]
    bound = bind(own, present).devices
    if steering_key(own) not in bound:
        raise ProfileError(
            f"The second player's profile {second_profile} names no wheel or pad that is plugged "
            "in, or cannot tell it from one like it. Plug in that one alone, where it is to stay, "
            f"and run `rig calibrate --profile {second_profile}`."
        )
    others = tuple(one for one in present if one not in bound.values())
    first = choose(first_profile, options, tuple(bound.values()))
    # The options for a base's range and settings are the first player's.
    return first, choose(second_profile, HardwareOptions(options.transport), others)


def choose(
    profile_name: str | None, options: HardwareOptions, taken: tuple[Identity, ...] = ()
) -> RigConfig:
    named = tuple(load_profile(profile_name, []).devices.values())
    survey = Survey(named, options.transport, taken)
    present = {each.identity: each for each in survey.usable}
    profile = load_profile(profile_name, present.values())
    binding = bind(profile, present)
    steers = binding.devices.get(steering_key(profile) or "")
    stick = profile.axes.steering is not None and profile.axes.steering.stick
    motor = None if stick else survey.motor_of(steers)
    complaints = [*survey.complaints(), binding.question]
    complaints += [
        f"The profile's {key} ({profile.devices[key].name or profile.devices[key].usb_id}) "
        "is not plugged in."
        for key in binding.missing
    ]
    model = present[steers].model if steers else None
    if steers and model and model.kind == "wheel" and not motor:
        complaints.append(f"{steers.name} offers no force feedback. `rig doctor` says why.")
    if steers and not stick and not profile.axes.throttle:
        complaints.append("No pedal is known to be the throttle. Run `rig calibrate`.")
    return RigConfig(
        profile,
        named,
        devices={key: present[identity] for key, identity in binding.devices.items()},
        unused=tuple(one for one in present if one not in binding.devices.values()),
        complaints=tuple(filter(None, complaints)),
        has_wheel=steers is not None,
        motor=motor.identity if motor else None,
        is_real=True,
        profile_name=profile_name,
        hardware=options,
        taken=taken,
    )


def _whole_device(identity: Identity) -> tuple[str, str]:
    """Return what all nodes of one device share, and what outlasts its being plugged in again."""
    return identity.usb_id, f"{identity.serial} {identity.port}".strip() or identity.node


def _unlisted_ports(named: Iterable[Device]) -> Iterable[Found]:
    """Return the serial ports that a profile names by path."""
    for device in named:
        if device.transport == "serial" and device.node and os.access(device.node, os.F_OK):
            vendor_id, product_id = (int(part, 16) for part in device.usb_id.split(":"))
            name = device.name or device.node
            yield at_node(
                Identity(name, vendor_id, product_id, "serial", device.node, device.serial)
            )
