"""The devices of a drive: read into one set of inputs, with the wheel's motor behind its gate."""

from collections.abc import Callable

from msgspec.structs import replace

from calibration.binding import bind, steering_key
from calibration.mapping import Mapper
from calibration.mount import mount, mount_emulated
from calibration.profile import WHEEL_KEY
from drivers.clock import Clock
from drivers.device import DeviceError, DeviceGone, InputDevice
from drivers.discovery import Found
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import EmulatedWheel
from drivers.evdev_input import EvdevInput
from drivers.evdev_motor import WheelInUse
from drivers.gate import Gate
from drivers.guardian_link import GuardianLink
from drivers.sysfs import read_range_deg
from rig.loop.plan import Plan


class Station:
    def __init__(
        self, plan: Plan, guardian: GuardianLink | None, tell: Callable[[str], None]
    ) -> None:
        self.mapper = Mapper(plan.profile)
        self.gate: Gate | None = None
        self.emulated: EmulatedWheel | None = None
        self._plan, self._guardian, self._tell = plan, guardian, tell
        self._devices: dict[str, InputDevice] = {}

    def open(self, clock: Clock) -> None:
        plan = self._plan
        if plan.emulate:
            self.emulated = EmulatedWheel(wheel_models()[plan.emulate], clock)
            self._attach(WHEEL_KEY, self.emulated)
            self.gate = mount_emulated(self.emulated, plan.profile, plan.torque, self._guardian)
            return
        present = {found.identity: found for found in plan.devices}
        for key, identity in bind(plan.profile, present).devices.items():
            if key == steering_key(plan.profile):
                self._open_wheel(present[identity])
            self._attach(key, EvdevInput(identity))

    def poll(self, now_ns: int) -> None:
        """Read every device, and show the gate the rim's newest angle."""
        for key, device in tuple(self._devices.items()):
            try:
                self.mapper.feed(key, device.poll(now_ns))
            except DeviceGone:
                self._lose(key)
        if self.gate:
            inputs = self.mapper.inputs
            self.gate.observe(now_ns, inputs.steer_rad, inputs.steer_time_ns)

    def close(self) -> None:
        if self.gate:
            self.gate.close()
        while self._devices:
            self._devices.popitem()[1].close()

    def _open_wheel(self, found: Found) -> None:
        profile = self._plan.profile
        if range_deg := read_range_deg(found.identity):
            self.mapper.set_range_deg(range_deg)
            profile = replace(profile, wheel=replace(profile.wheel, range_deg=range_deg))
        if found.force_feedback and self._guardian:
            try:
                self.gate = mount(found.identity, profile, self._plan.torque, self._guardian)
            except WheelInUse:
                raise
            except DeviceError as error:
                self._tell(f"No force feedback: {error}.")

    def _attach(self, key: str, device: InputDevice) -> None:
        self._devices[key] = device
        self.mapper.attach(key, device.ranges)

    def _lose(self, key: str) -> None:
        device = self._devices.pop(key)
        self.mapper.detach(key)
        self._tell(f"{device.identity.name} was unplugged.")
        if self.gate and key == steering_key(self._plan.profile):
            self.gate.close()
            self.gate = None
        device.close()
