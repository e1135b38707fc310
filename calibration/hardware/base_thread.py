"""Looks after the base's settings during a drive, on a thread of its own."""

import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from calibration.hardware.connected import OpenDevice
from calibration.hardware.selection import HardwareOptions
from calibration.profile.schema import DEFAULT_RANGE_DEG
from drivers.base.settings import RANGE, FileSettings
from drivers.device import Identity, PedalSettings
from drivers.discovery import sysfs
from drivers.priority import ask_for_real_time

PERIOD_S = 1 / 30
DRIVER_EVERY_S = 0.25
STILL_RAD, STILL_FOR_S = math.radians(1.0), 0.5
# Below the loop's. Without it, any busy program could preempt a thread that holds the GIL.
HELPER_PRIORITY = 10


class RangeChanged(NamedTuple):
    range_deg: float
    trouble: str  # why there must be no force now; empty once there may be


class DriverChanged(NamedTuple):
    gain: float | None
    pedals: PedalSettings

    @classmethod
    def read(cls, identity: Identity) -> "DriverChanged":
        return cls(sysfs.read_gain(identity), sysfs.read_pedal_settings(identity))


class BaseThread:
    """The tick writes `revs` and `steer_rad`, and hears the rest through `post`."""

    def __init__(
        self,
        device: OpenDevice,
        post: Callable[[str | RangeChanged | DriverChanged | Exception], None],
    ) -> None:
        self.revs = 0.0  # the share of the LEDs to light
        self.steer_rad: float | None = None
        self.range_deg = DEFAULT_RANGE_DEG
        self.trouble = ""  # as in RangeChanged, at the start
        self._device, self._settings, self._post = device, device.settings, post
        self._driver = DriverChanged.read(device.identity)
        self._read_every_s = sysfs.kernel_driver(device.identity).settings_poll_s
        self._driver_due_s = 0.0
        self._waiting_deg: float | None = None  # a range that the rim is not inside yet
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self, options: HardwareOptions, profile_range_deg: float | None) -> None:
        """Apply the settings, which takes a moment, and from then on watch over them."""
        for name, value in options.base_settings.items():
            self._post(f"Base setting {self._settings.set(name, value)}.")
        self.range_deg = self._settle_range(options.range_deg, profile_range_deg)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _settle_range(self, asked_deg: int | None, profile_deg: float | None) -> float:
        settings = self._settings
        held_deg, wanted_deg = settings.range_deg(), asked_deg or profile_deg
        if not (wanted_deg or held_deg) and isinstance(settings, FileSettings):
            wanted_deg = DEFAULT_RANGE_DEG  # "auto" leaves it to the game
        if wanted_deg and held_deg and not settings.has_room_for(round(wanted_deg)):
            self._waiting_deg = wanted_deg
            self.trouble = "the wheel's range is not set yet. Turn the rim straight"
            self._post(f"Turn the rim straight: the range of {wanted_deg:g} degrees is set then.")
        elif wanted_deg and round(wanted_deg) != held_deg:
            result = settings.set(RANGE, round(wanted_deg))
            held_deg = settings.range_deg()
            # Where the base offers no way, the profile's range is a measurement, not a wish.
            if asked_deg or held_deg or result.outcome != "unsupported":
                self._post(f"Base setting {result}.")
        if not (held_deg or wanted_deg):
            self._post(
                f"The wheel's range is taken to be {DEFAULT_RANGE_DEG:g} degrees. If it is not, "
                "give it with --range-deg or run `rig calibrate`."
            )
        return held_deg or wanted_deg or DEFAULT_RANGE_DEG

    def _run(self) -> None:
        ask_for_real_time(HELPER_PRIORITY)
        try:
            if self._waiting_deg:
                self._set_range_when_safe(self._waiting_deg)
            while self._pause(self._read_every_s):
                held_deg = self._settings.range_deg()
                if held_deg and held_deg != self.range_deg:
                    self._restore_range(held_deg)
        except Exception as error:  # The tick raises it: force must not go on unwatched.
            self._post(error)

    def _pause(self, at_least_s: float = 0.0) -> bool:
        """Attend to the base for a period or more. Return False when it is time to end."""
        for _ in range(max(round(at_least_s / PERIOD_S), 1)):
            if line := self._device.stop_after_runaway():
                self._post(line)
            self._settings.set_rev_leds(self.revs)
            self._settings.poll()
            self._watch_driver()
            if self._closing.wait(PERIOD_S):
                return False
        return True

    def _watch_driver(self) -> None:
        if time.monotonic() >= self._driver_due_s:
            self._driver_due_s = time.monotonic() + max(self._read_every_s, DRIVER_EVERY_S)
            before, self._driver = self._driver, DriverChanged.read(self._device.identity)
            if self._driver != before:
                self._post(self._driver)

    def _restore_range(self, held_deg: float) -> None:
        change = f"changed from {self.range_deg:g} to {held_deg:g} degrees"
        self._post(RangeChanged(held_deg, f"the wheel's range was {change} from outside"))
        self._post(
            f"The wheel's range was {change}. It is put back once the rim is straight and still."
        )
        self._set_range_when_safe(self.range_deg)

    def _set_range_when_safe(self, range_deg: float) -> None:
        while self._wait_for_still_rim():
            if self._settings.has_room_for(round(range_deg)):
                result = self._settings.set(RANGE, round(range_deg))
                self.range_deg = self._settings.range_deg() or range_deg
                self._post(RangeChanged(self.range_deg, ""))
                self._post(f"Base setting {result}.")
                return
            self._pause(self._read_every_s)

    def _wait_for_still_rim(self) -> bool:
        """A new range moves the base's own end stops, which must not happen in mid-turn."""
        since_s, from_rad = time.monotonic(), self.steer_rad or 0.0
        while time.monotonic() - since_s < STILL_FOR_S:
            if not self._pause():
                return False
            if abs((self.steer_rad or 0.0) - from_rad) > STILL_RAD:
                since_s, from_rad = time.monotonic(), self.steer_rad or 0.0
        return True
