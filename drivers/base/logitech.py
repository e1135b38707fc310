"""Rotation range and rev LEDs of the classic Logitech wheels, over raw HID.

There is no force command here: the kernel would not end such a force if this process died.
"""

import threading
from collections.abc import Callable

from drivers.base.setting_result import SettingResult, rev_led_mask
from drivers.device import DeviceError, Identity
from drivers.discovery import sysfs
from drivers.input.hid.device import Handle, open_handle, read_descriptor

MIN_RANGE_DEG, MAX_RANGE_DEG = 40, 900

# The wheels that take these commands, and how many rev LEDs each has.
LED_COUNT_BY_USB_ID = {
    "046d:c29a": 0,  # Driving Force GT
    "046d:c299": 0,  # G25
    "046d:c29b": 5,  # G27
    "046d:c24f": 5,  # G29
    "046d:c266": 5,  # G923 for PlayStation
}
_SET_RANGE, _SET_LEDS = 0x81, 0x12
_COMMAND_BYTES = 7
# Force shares the wheel's one output endpoint, so our commands must leave it nearly idle.
_COMMAND_GAP_S = 1 / 30
_CLOSE_WAIT_S = 1.0


class LogitechCommands:
    """A write to hidraw waits for the USB transfer, so a thread with its own handle does it."""

    def __init__(self, identity: Identity, opener: Callable[[str], Handle] = open_handle) -> None:
        if identity.usb_id not in LED_COUNT_BY_USB_ID:
            raise DeviceError(
                f"{identity.name} ({identity.usb_id}) does not take Logitech's classic commands."
            )
        self._name = identity.name
        self._led_count = LED_COUNT_BY_USB_ID[identity.usb_id]
        # The wheel cannot be asked, so go back to what its driver last set, or to its whole travel.
        resting_range_deg = round(sysfs.read_range_deg(identity) or MAX_RANGE_DEG)
        self._resting = {_SET_RANGE: resting_range_deg, _SET_LEDS: 0}
        self._handle = opener(identity.node)
        try:
            output_bits = read_descriptor(self._handle).output_bits
        except DeviceError as error:
            self._handle.close()
            raise DeviceError(f"Cannot read the descriptor of {self._name}: {error}.") from None
        self._report_bytes = max(output_bits.get(0, 0) // 8, _COMMAND_BYTES)
        self._asked: dict[int, int] = {}
        self._unsent: dict[int, int] = {}  # only the newest value of each command
        self._closing = threading.Event()
        self._wake = threading.Condition()
        self._writer = threading.Thread(target=self._write_until_closed, daemon=True)
        self._writer.start()

    def set_range(self, range_deg: int) -> SettingResult:
        if not MIN_RANGE_DEG <= range_deg <= MAX_RANGE_DEG:
            detail = f"{self._name} takes {MIN_RANGE_DEG} to {MAX_RANGE_DEG}"
            return SettingResult("range_deg", range_deg, "unsupported", detail=detail)
        self._send(_SET_RANGE, range_deg)
        detail = "the wheel cannot report its range"
        return SettingResult("range_deg", range_deg, "unverifiable", detail=detail)

    def set_rev_leds(self, fraction: float) -> None:
        mask = rev_led_mask(fraction, self._led_count)
        if self._led_count and mask != self._asked.get(_SET_LEDS):
            self._send(_SET_LEDS, mask)

    def close(self) -> None:
        """Put the range back and the LEDs out, waiting up to a second for the wheel."""
        if self._closing.is_set():
            return
        with self._wake:
            self._unsent = {command: self._resting[command] for command in self._asked}
            self._closing.set()
            self._wake.notify()
        self._writer.join(_CLOSE_WAIT_S)

    def _send(self, command: int, value: int) -> None:
        with self._wake:
            if not self._closing.is_set():
                self._asked[command] = self._unsent[command] = value
                self._wake.notify()

    def _write_until_closed(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._unsent or self._closing.is_set())
                if not self._unsent:
                    break
                command = next(iter(self._unsent))
                value = self._unsent.pop(command)
            payload = bytes([0xF8, command]) + value.to_bytes(2, "little")
            try:
                # The leading zero tells the kernel that this wheel has no report ids.
                written = self._handle.write(b"\0" + payload.ljust(self._report_bytes, b"\0"))
            except OSError:
                written = -1
            if written < 0:  # Unplugged, which the wheel's input reports.
                break
            self._closing.wait(_COMMAND_GAP_S)
        self._handle.close()
