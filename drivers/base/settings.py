"""A wheel base's rotation range, rev LEDs and other settings, by whichever way the base has.

Every method may wait on the device, so none belongs in a tick.
"""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from drivers.base.logitech import LED_COUNT_BY_USB_ID, LogitechCommands
from drivers.base.rim_room import has_room
from drivers.base.serial.bases import STOP, SerialBase, open_base
from drivers.base.setting_result import SettingResult, judge_read_back, rev_led_mask
from drivers.device import DeviceError, DeviceGone, Identity
from drivers.discovery import sysfs, user_tables
from drivers.discovery.scan import Found
from drivers.discovery.transports import twin

RANGE = "range_deg"
READ_BACK_WAIT_S = 0.5  # hidpp queues the write, and shows the old value until the wheel answers
FIRST_READING_WAIT_S = 0.6
POLL_S = 0.002
RIM_OUTSIDE = "the rim may be turned beyond that range; set it straight"


class BaseSettings:
    """For a base that offers nothing. The subclasses each know one way."""

    why_not = "this base's range is set on the base itself, or with its maker's tool"
    has_leds = False  # that are known to be there, and may be set
    _rim: Identity | None = None  # the event device that knows the rim's angle

    @property
    def readings(self) -> Mapping[str, float | str]:
        """What the base last said of itself, such as its temperatures."""
        return {}

    def range_deg(self) -> float | None:
        return None

    def set(self, name: str, value: int) -> SettingResult:
        detail = self.why_not if name == RANGE else "the base offers no such setting"
        return SettingResult(name, value, "unsupported", detail=detail)

    def has_room_for(self, range_deg: float) -> bool:
        """Whether the rim lies inside this range. `set` refuses any other."""
        return has_room(self._rim, self.range_deg(), range_deg)

    def engage_stop(self) -> str:
        """Return what to tell the user, or nothing if the base has no stop of its own.

        The user alone releases it: the base's own button may have been pressed meanwhile.
        """
        outcome = self.set(STOP, 1).outcome
        if outcome == "unsupported":
            return ""
        return (
            f"The base's own stop was engaged too ({outcome}). Once you know the cause, release it "
            f"with `rig drive --base-setting {STOP}=0`, or restart the base."
        )

    def set_rev_leds(self, fraction: float) -> None:
        """Light this share of the LEDs, if there are any."""

    def poll(self) -> None:
        """Keep `readings` and the LEDs current. Call it about 30 times a second."""

    def close(self) -> list[SettingResult]:
        """Put back what was changed, and say how that went."""
        return []


def open_settings(
    identity: Identity, present: Iterable[Found], protocol: str | None = None
) -> BaseSettings:
    """Name a serial `protocol` only on the user's word: the base's port will be written to."""
    present, model = list(present), user_tables.lookup(identity)
    nothing, events = BaseSettings(), twin(identity, "evdev", present)
    rim = events.identity if events else None
    try:
        if protocol or (model and model.serial_protocol):
            if port := twin(identity, "serial", present):
                return SerialSettings(open_base(port.identity, protocol), rim)
            nothing.why_not = "the base's serial port was not found"
        elif path := sysfs.range_file(identity):
            return FileSettings(identity, path, rim)
        elif identity.usb_id in LED_COUNT_BY_USB_ID and (raw := twin(identity, "hidraw", present)):
            return RawSettings(raw.identity)
    except DeviceError as error:
        nothing.why_not = str(error).rstrip(".")
    return nothing


class FileSettings(BaseSettings):
    """Through the files of the kernel driver."""

    def __init__(self, identity: Identity, range_file: Path, rim: Identity | None = None) -> None:
        self._identity, self._range_file, self._rim = identity, range_file, rim
        self._original: int | None = None
        self._leds = [path for path in sysfs.rev_led_files(identity) if os.access(path, os.W_OK)]
        self.has_leds = bool(self._leds)
        self._lit = self._first_lit = sum(
            (sysfs.read_text(path) not in ("", "0")) << number
            for number, path in enumerate(self._leds)
        )

    def range_deg(self) -> float | None:
        return sysfs.degrees(self._read(), self._identity.driver)

    def set(self, name: str, value: int) -> SettingResult:
        if name != RANGE:
            return super().set(name, value)
        model = user_tables.lookup(self._identity)
        if model and model.range_deg and not model.range_deg[0] <= value <= model.range_deg[1]:
            detail = "the base takes {} to {}".format(*model.range_deg)
            return SettingResult(name, value, "unsupported", self._read(), detail)
        before = self._read()
        result = self._write_range(value)
        if self._original is None and result.actual != before:
            self._original = before
        return result

    def set_rev_leds(self, fraction: float) -> None:
        self._light(rev_led_mask(fraction, len(self._leds)))

    def close(self) -> list[SettingResult]:
        self._light(self._first_lit)
        original, self._original = self._original, None
        if original is None or not self._range_file.exists():  # A replug resets the range.
            return []
        return [self._write_range(original)]

    def _read(self) -> int | None:
        text = sysfs.read_text(self._range_file)
        return int(text) if text.isdecimal() else None

    def _write_range(self, value: int) -> SettingResult:
        if not self.has_room_for(value):
            return SettingResult(RANGE, value, "unsupported", self._read(), RIM_OUTSIDE)
        try:
            _write(self._range_file, value)
        except PermissionError:
            detail = "no permission to set it; `rig doctor` gives the fix"
            return SettingResult(RANGE, value, "unsupported", self._read(), detail)
        except OSError as error:
            return SettingResult(RANGE, value, "unsupported", self._read(), str(error.strerror))
        deadline_s = time.monotonic() + READ_BACK_WAIT_S
        while (actual := self._read()) != value and time.monotonic() < deadline_s:
            time.sleep(min(sysfs.kernel_driver(self._identity).settings_poll_s, 50 * POLL_S))
        return judge_read_back(RANGE, value, actual)

    def _light(self, mask: int) -> None:
        changed, self._lit = mask ^ self._lit, mask
        for number, path in enumerate(self._leds):
            if changed >> number & 1:
                with suppress(OSError):
                    _write(path, mask >> number & 1)


class RawSettings(BaseSettings):
    """For a classic Logitech wheel whose kernel driver is missing."""

    def __init__(self, identity: Identity) -> None:
        self._commands = LogitechCommands(identity)
        self.has_leds = LED_COUNT_BY_USB_ID[identity.usb_id] > 0

    def set(self, name: str, value: int) -> SettingResult:
        return self._commands.set_range(value) if name == RANGE else super().set(name, value)

    def set_rev_leds(self, fraction: float) -> None:
        self._commands.set_rev_leds(fraction)

    def close(self) -> list[SettingResult]:
        self._commands.close()
        return []


class SerialSettings(BaseSettings):
    def __init__(self, base: SerialBase, rim: Identity | None = None) -> None:
        self._base, self._rim = base, rim
        self._gone = False
        deadline_s = time.monotonic() + FIRST_READING_WAIT_S
        while RANGE not in self.readings and time.monotonic() < deadline_s:
            self._step()
            time.sleep(POLL_S)

    @property
    def readings(self) -> Mapping[str, float | str]:
        return {} if self._gone else self._base.readings

    def range_deg(self) -> float | None:
        reading = self.readings.get(RANGE)
        return None if isinstance(reading, str) else reading or None

    def set(self, name: str, value: int) -> SettingResult:
        if name == RANGE and not self.has_room_for(value):
            return SettingResult(name, value, "unsupported", detail=RIM_OUTSIDE)
        self._base.request(name, value)
        while not self._gone:
            if results := self._step():
                return results[0]
            time.sleep(POLL_S)
        return SettingResult(name, value, "unverifiable", detail="the base was unplugged")

    def set_rev_leds(self, fraction: float) -> None:
        self._base.set_rev_leds(fraction)

    def poll(self) -> None:
        self._step()

    def close(self) -> list[SettingResult]:
        return self._base.close()

    def _step(self) -> list[SettingResult]:
        try:
            return self._base.poll(time.monotonic_ns())
        except DeviceGone:
            self._gone = True
            return []


def _write(path: Path, value: int) -> None:
    with path.open("r+") as file:  # Never creates it.
        file.write(f"{value}\n")
