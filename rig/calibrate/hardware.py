"""The real devices of a calibration, opened as a drive would open them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from calibration.hardware.connected import ConnectedRig
from calibration.hardware.open_motor import TorqueOptions
from calibration.hardware.selection import Survey
from calibration.profile.binding import bind, steering_key
from calibration.profile.document import Document
from calibration.profile.layering import layer
from calibration.profile.schema import Device, Profile
from drivers.base.settings import RANGE, BaseSettings
from drivers.device import DeviceError, Identity
from drivers.discovery.scan import Found
from drivers.discovery.transports import at_node
from drivers.priority import give_up_real_time
from drivers.safety.gate import Gate
from rig.errors import UsageError


class RealHardware:
    """Everything that it opens or sets is put back when `stack` closes."""

    def __init__(
        self,
        stack: ExitStack,
        saved: Document,
        raw_hid: Sequence[str],
        serial_ports: Sequence[str],
        tell: Callable[[str], None],
    ) -> None:
        named = [*layer(saved, []).devices.values()]
        named += [Device(usb_id, transport="hidraw") for usb_id in raw_hid]
        self._survey, self._tell = Survey(named, None), tell
        self._rig = stack.enter_context(closing(ConnectedRig(tell)))
        self._refuse_boot_modes()
        for complaint in self._survey.complaints():
            tell(complaint)
        found = [*self._survey.usable, *map(self._serial_port, serial_ports)]
        self.present = list({each.identity: each for each in found}.values())
        self._require_devices(raw_hid)
        self.devices = [self._rig.open(each.identity, self._survey).input for each in self.present]
        self._set_range(layer(saved, self.present))

    def range_deg(self, identity: Identity) -> float | None:
        return self._settings_of(identity).range_deg()

    def why_no_force(self, identity: Identity) -> str:
        motor = self._survey.motor_of(identity)
        if motor is None:
            return f"{identity.name} offers no force feedback (if it should, run `rig doctor`)"
        return "" if motor.writable else "the wheel is read-only (`rig doctor` gives the fix)"

    @contextmanager
    def gate(self, identity: Identity, profile: Profile) -> Iterator[Gate]:
        gate = self._rig.open_motor(identity, profile, TorqueOptions(weighs_rim=True))
        try:
            yield gate
        finally:
            gate.close()
            give_up_real_time()
            if line := self._rig.devices[identity].stop_after_runaway():
                self._tell(line)

    def _settings_of(self, identity: Identity) -> BaseSettings:
        return self._rig.devices[identity].settings

    def _set_range(self, profile: Profile) -> None:
        identities = [each.identity for each in self.present]
        wheel = bind(profile, identities).devices.get(steering_key(profile) or "")
        wanted_deg = profile.wheel.range_deg
        if wheel and wanted_deg and self.range_deg(wheel) not in (None, wanted_deg):
            result = self._settings_of(wheel).set(RANGE, round(wanted_deg))
            if result.outcome == "unsupported":
                self._tell(f"Base setting {result}.")

    def _refuse_boot_modes(self) -> None:
        for model in self._survey.boot_modes():
            raise DeviceError(
                f"{model.title} cannot be calibrated in this mode, and nothing was saved. "
                f"{model.remedy}"
            )

    def _serial_port(self, path: str) -> Found:
        for each in self._survey.everything:
            if each.identity.transport == "serial" and each.identity.node == os.path.realpath(path):
                return each
        return at_node(Identity("Serial controls", 0, 0, "serial", os.path.abspath(path)))  # noqa: PTH100

    def _require_devices(self, raw_hid: Sequence[str]) -> None:
        raw = {one.identity.usb_id for one in self.present if one.identity.transport == "hidraw"}
        for usb_id in raw_hid:
            if usb_id.lower() not in raw:
                raise UsageError(
                    f"--raw-hid {usb_id}: no raw HID device with this id can be opened. "
                    "`rig devices` lists the ids, and `rig doctor` mends permissions."
                )
        if not self.present:
            raise DeviceError(
                "No wheel, pedals or shifter can be read. Plug them in, or run `rig doctor`. "
                "To watch calibration without any, run `rig calibrate --emulate belt`."
            )
