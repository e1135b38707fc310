"""The real rig under test, opened as a drive would open it."""

import platform
import time
from contextlib import ExitStack, closing

from calibration.cert.device_under_test import bench_torque, fixture_torque
from calibration.cert.results import WheelFacts
from calibration.cert.sensors import SensorChoice
from calibration.hardware.connected import ConnectedRig, RealDevice
from calibration.hardware.open_motor import TorqueOptions, describe, nameplate
from calibration.hardware.selection import Survey
from calibration.profile.binding import bind, steering_key
from calibration.profile.schema import DEFAULT_RANGE_DEG
from calibration.profile.store import load_profile
from drivers.base.settings import BaseSettings
from drivers.clock import RealClock
from drivers.device import DeviceError, Identity, InputDevice
from drivers.discovery import sysfs
from drivers.instruments.links import open_link
from drivers.instruments.sensor import Link
from drivers.safety.gate import Gate
from rig.errors import UsageError

# A wheel may pass through another mode, with another id, as it starts up.
STRANGER_PATIENCE_S = 8.0
NO_WHEEL = (
    "No wheel can be read. Plug one in, or run `rig doctor`. "
    "To try the bench without one, run `rig cert --emulate belt`."
)


class NoWheel(DeviceError):
    pass


class RealUnit:
    """Everything that it opens or sets is put back when `stack` closes."""

    def __init__(self, stack: ExitStack, profile_name: str | None, torque: TorqueOptions) -> None:
        self.clock = RealClock()
        self.inputs: dict[str, InputDevice] = {}
        self.settings = BaseSettings()
        self.notes: list[str] = []
        self._rig = stack.enter_context(closing(ConnectedRig(self.notes.append)))
        self._profile_name, self._options = profile_name, torque
        self._named = [*load_profile(profile_name, []).devices.values()]
        self._stranger_since_s: float | None = None
        survey = Survey(self._named, None)
        if not self._find(survey):
            raise NoWheel(" ".join([*survey.complaints(), NO_WHEEL]))
        self._require_one_wheel(survey)
        self._open(survey)
        self._first = self.identity
        self._bystanders = {each.identity for each in survey.usable} - {self._steers}
        self.notes += [*survey.complaints(), *self.profile.notes]

    @property
    def wheel(self) -> RealDevice:
        return self._rig.devices[self._steers]

    def describe(self) -> WheelFacts:
        identity = self.identity
        base = describe(nameplate(identity), self.profile, self._options)
        return WheelFacts(
            name=identity.name,
            usb_id=identity.usb_id,
            serial=identity.serial,
            firmware=_firmware(identity, self.settings),
            driver=identity.driver,
            kernel=platform.release(),
            range_deg=self.range_deg,
            peak_torque_nm=base.peak_torque_nm,
        )

    def open_motor(self) -> Gate:
        torque = bench_torque(self.profile, self._options)
        return self._rig.open_motor(self._steers, self.profile, torque)

    def open_locked_motor(self, cap_nm: float, polarity: int) -> Gate:
        profile, torque = fixture_torque(self.profile, self._options, cap_nm, polarity)
        return self._rig.open_motor(self._steers, profile, torque)

    def open_instrument(self, choice: SensorChoice) -> Link:
        return open_link(choice.port, choice.settings.baud)

    def remembered_steering(self) -> int | None:
        steering = self.profile.axes.steering
        return self.wheel.remembered_axis(steering.code) if steering else None

    def disconnect(self) -> list[str]:
        self.inputs, self.settings = {}, BaseSettings()
        return self._rig.close_devices()

    def reconnect(self) -> bool:
        survey = Survey(self._named, None)
        if not self._find(survey) or self._steers in self._bystanders:
            return False
        if (self.identity.usb_id, self.identity.serial) != (self._first.usb_id, self._first.serial):
            self._stranger_since_s = self._stranger_since_s or time.monotonic()
            if time.monotonic() - self._stranger_since_s < STRANGER_PATIENCE_S:
                return False
        try:
            self._open(survey)
        except DeviceError:  # It may be gone again, or udev may not have given us leave yet.
            self.disconnect()
            return False
        self._stranger_since_s = None
        return True

    def _require_one_wheel(self, survey: Survey) -> None:
        """Which rim is to turn by itself must not be left to the order of USB ids."""
        wheels = [each.identity for each in survey.usable if each.force_feedback]
        named = {one.usb_id.lower() for one in self._named}
        if len(wheels) > 1 and self._steers.usb_id not in named:
            raise UsageError(
                f"Several wheels are plugged in: {', '.join(one.name for one in wheels)}. Unplug "
                "the others, or name the one to test under [devices.wheel] in a --profile."
            )

    def _find(self, survey: Survey) -> bool:
        profile = load_profile(self._profile_name, survey.usable)
        bound = bind(profile, (each.identity for each in survey.usable)).devices
        steers, steering = bound.get(steering_key(profile) or ""), profile.axes.steering
        if steers is None or steering is None or steering.stick:
            return False
        self.profile, self._bound, self._steers = profile, bound, steers
        self._motor = survey.motor_of(steers)
        self.identity = self._motor.identity if self._motor else steers
        return True

    def _open(self, survey: Survey) -> None:
        for key, identity in self._bound.items():
            self.inputs[key] = self._rig.open(identity, survey).input
        steering = self.profile.axes.steering
        if steering and steering.code not in self.inputs[steering.device].ranges:
            raise DeviceError(
                f"{self.identity.name} has no such steering axis. Run `rig calibrate`."
            )
        self.settings, self.effects = self.wheel.settings, self.wheel.advertised_effects()
        known_deg = self.settings.range_deg() or self.profile.wheel.range_deg
        self.range_deg = known_deg or DEFAULT_RANGE_DEG
        if not known_deg and not self.notes:
            self.notes.append(
                f"The rim's range is taken as {DEFAULT_RANGE_DEG:g} degrees. "
                "`rig calibrate` measures it."
            )


def _firmware(identity: Identity, settings: BaseSettings) -> str:
    release = sysfs.usb_release(identity)
    said = [str(settings.readings.get("version", "")), release and f"USB release {release}"]
    return ", ".join(filter(None, said))
