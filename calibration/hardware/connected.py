"""The one way to open a real device, with its settings and its motor, and to put all of it back."""

import gc
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

import evdev

from calibration.hardware.open_motor import TorqueOptions, open_gate
from calibration.hardware.selection import Survey
from calibration.profile.schema import Profile
from drivers.base.settings import BaseSettings, open_settings
from drivers.device import DeviceError, Identity, InputDevice, PedalSettings
from drivers.discovery import sysfs
from drivers.discovery.transports import open_input
from drivers.motor.evdev import effect_code, require_free
from drivers.motor.protocol import EFFECTS
from drivers.priority import OWNER_PRIORITY, ask_for_real_time, give_up_real_time
from drivers.safety.gate import Gate
from drivers.safety.guardian_link import GuardianLink, running_guardian


class OpenDevice:
    """A real or an emulated device, with its motor and its settings if it has them.

    Opening, stopping and closing wait on the device, so none belongs in a drive's tick.
    """

    def __init__(
        self, device: InputDevice, gate: Gate | None = None, settings: BaseSettings | None = None
    ) -> None:
        self.identity, self.input, self.gate = device.identity, device, gate
        self.pedal_settings = PedalSettings()
        self._settings = settings
        self._stopped_for: tuple[Gate, int] | None = None

    @property
    def settings(self) -> BaseSettings:
        self._settings = self._settings or self._open_settings()
        return self._settings

    def stop_after_runaway(self) -> str:
        """Engage the base's own stop, once for each runaway. Return what to tell the user.

        The gate has let go by then, but the motor may not be obeying it. Closing does this too, so
        a command calls it only to be prompt.
        """
        gate = self.gate
        if gate is None or not gate.runaways or self._stopped_for == (gate, gate.runaways):
            return ""
        self._stopped_for = gate, gate.runaways
        return self.settings.engage_stop()

    def close(self) -> list[str]:
        """Return what to tell the user: a late stop, and each setting that was not put back."""
        with closing(self.input):  # Last, since hidpp takes a range only while the node is open.
            if self.gate:
                self.gate.close()
            stop = self.stop_after_runaway()
            settings, self._settings = self._settings, None
            results = settings.close() if settings else []
        failed = (result for result in results if result.outcome == "unsupported")
        lines = [f"A base setting could not be put back: {result}." for result in failed]
        return [stop, *lines] if stop else lines

    def _open_settings(self) -> BaseSettings:
        return BaseSettings()


class RealDevice(OpenDevice):
    def __init__(self, identity: Identity, survey: Survey, protocol: str | None = None) -> None:
        """Raises WheelInUse before it changes anything, if another command holds the motor."""
        self.motor = survey.motor_of(identity)
        if self.motor:
            require_free(self.motor.identity.node)
        super().__init__(open_input(identity))
        self.pedal_settings = sysfs.read_pedal_settings(identity)
        self._present, self._protocol = survey.everything, protocol

    def open_motor(self, profile: Profile, torque: TorqueOptions, guardian: GuardianLink) -> Gate:
        if self.motor is None:
            raise DeviceError(
                f"{self.identity.name} offers no force feedback. If it should, run `rig doctor`"
            )
        self.gate = open_gate(self.motor.identity, profile, torque, guardian)
        return self.gate

    def advertised_effects(self) -> tuple[str, ...]:
        node = self.motor.identity.node if self.motor else ""
        with suppress(OSError), closing(evdev.InputDevice(node)) as device:
            codes = device.capabilities(absinfo=False).get(evdev.ecodes.EV_FF, [])
            return tuple(kind for kind in EFFECTS if effect_code(kind) in codes)
        return ()

    def remembered_axis(self, code: int) -> int | None:
        """Return the last reading that the kernel had of an axis, if it ever had one."""
        with suppress(OSError), closing(evdev.InputDevice(self.identity.node)) as device:
            return int(device.absinfo(code).value) or None  # 0 until its first report
        return None

    def _open_settings(self) -> BaseSettings:
        return open_settings(self.identity, self._present, self._protocol)


class ConnectedRig:
    """The devices of a command that turns the motor from its own process: calibration or cert.

    A drive opens the same RealDevices from its hot-plug thread.
    """

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.devices: dict[Identity, RealDevice] = {}
        self._tell, self._stack = tell, ExitStack()
        self._guardian: GuardianLink | None = None

    def open(self, identity: Identity, survey: Survey) -> RealDevice:
        self.devices[identity] = RealDevice(identity, survey)
        return self.devices[identity]

    def open_motor(self, identity: Identity, profile: Profile, torque: TorqueOptions) -> Gate:
        """Return its gate once the guardian has a hold, with this process fit to keep time."""
        if self._guardian is None:
            timeout_ns = profile.safety.heartbeat_ms * 1_000_000
            self._guardian = self._stack.enter_context(running_guardian(timeout_ns))
        gate = self.devices[identity].open_motor(profile, torque, self._guardian)
        try:
            self._guardian.wait_until_ready()
        except DeviceError:
            gate.close()
            raise
        gc.freeze()  # A full collection would outlast a pulse.
        ask_for_real_time(OWNER_PRIORITY)
        return gate

    def close_devices(self) -> list[str]:
        give_up_real_time()
        lines = []
        while self.devices:
            lines += self.devices.popitem()[1].close()
        return lines

    def close(self) -> None:
        with self._stack:
            for line in self.close_devices():
                self._tell(line)
