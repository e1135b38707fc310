"""What every input device offers, whether it is read over evdev, raw HID or serial, or emulated.

Axes and buttons go by their evdev codes on every transport.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Transport = Literal["evdev", "hidraw", "serial", "emulated"]
BUTTON, AXIS = 1, 3  # the kernel's EV_KEY and EV_ABS
VIRTUAL_WHEEL_PHYS = "rig/bridge"  # tells our own virtual wheel from hardware, whatever its id


class DeviceError(Exception):
    """A device failed or cannot be used. The message names it and gives the remedy."""


class DeviceGone(DeviceError):
    """The device was unplugged."""


@dataclass(frozen=True)
class Identity:
    name: str
    vendor_id: int
    product_id: int
    transport: Transport
    node: str = ""  # under /dev; may change at every replug
    serial: str = ""
    port: str = ""  # the USB port's path, such as 1-4.2
    driver: str = ""  # the kernel driver's name in sysfs, such as logitech

    @property
    def usb_id(self) -> str:
        return f"{self.vendor_id:04x}:{self.product_id:04x}"


class AxisRange(NamedTuple):
    minimum: int
    maximum: int


class Event(NamedTuple):
    time_ns: int  # when the device's report arrived, on the caller's monotonic clock
    kind: int  # AXIS or BUTTON
    code: int
    value: int


class InputDevice(Protocol):
    @property
    def identity(self) -> Identity: ...

    @property
    def ranges(self) -> Mapping[int, AxisRange]: ...

    @property
    def grabbed(self) -> bool:
        """Whether another program takes its events, so that `poll` has to ask for its state."""

    @property
    def streaming(self) -> bool | None:
        """Whether it still repeats itself, as of the last poll. None if it is not known ever to."""

    def poll(self, now_ns: int) -> list[Event]:
        """Return the changes since the last call, oldest first, without ever waiting.

        An axis yields no event until its value is known. Raises DeviceGone.
        """

    def close(self) -> None:
        """Put back any setting that was changed. Closing twice is harmless."""


class PedalSettings(NamedTuple):
    """What a kernel driver does to the pedals, each as a user would find it: combine_pedals=1."""

    combined: str = ""  # while it merges two pedals on one axis
    inverted: str = ""  # while it flips them
