"""The wheel as a replay's remote control. Only its inputs are opened: no motor, and no setting."""

from contextlib import suppress

from calibration.controls.mapper import Mapper
from calibration.hardware.selection import RigConfig
from calibration.profile.schema import WHEEL_KEY
from drivers.clock import RealClock
from drivers.device import DeviceError, InputDevice
from drivers.discovery.transports import open_input
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import EmulatedWheel
from rig.loop.menu_input import MenuInput
from rig.protocol.menu_page import MenuEvent


class WheelRemote:
    """Its controls count as in a menu: only once they have been seen at rest."""

    def __init__(self, config: RigConfig) -> None:
        self._clock, self._mapper = RealClock(), Mapper(config.profile)
        self._menu = MenuInput("open")
        self._menu.events.clear()
        self._devices: dict[str, InputDevice] = {}
        self._attached: set[str] = set()
        self._held: set[str] = set()
        if config.emulate:
            self._devices[WHEEL_KEY] = EmulatedWheel(wheel_models()[config.emulate], self._clock)
        for key, found in config.devices.items():
            with suppress(DeviceError):  # The keys still work.
                self._devices[key] = open_input(found.identity)

    def next_frame(self) -> tuple[list[MenuEvent], set[str]]:
        """Return what the paddles, rim and pedals ask for, and the buttons that have gone down."""
        for key, device in list(self._devices.items()):
            try:
                events = device.poll(self._clock.now_ns())
            except DeviceError:
                self._mapper.detach(key)
                self._devices.pop(key).close()
                continue
            if events and key not in self._attached:
                self._attached.add(key)
                self._mapper.attach(key, device.ranges)
            self._mapper.feed(key, events)
        before, self._held = self._held, set(self._mapper.take_actions())
        self._menu.next_frame(self._mapper.inputs, self._held)
        events_for_menu, self._menu.events = self._menu.events, []
        return events_for_menu, self._held - before

    def close(self) -> None:
        while self._devices:
            self._devices.popitem()[1].close()
