"""What became of a device setting that we asked for, over sysfs, raw HID or serial."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["applied", "unverifiable", "unsupported"]


@dataclass(frozen=True)
class SettingResult:
    """Devices accept settings and then ignore them, so a write that succeeded proves nothing.

    applied: the device read back the value that was asked for.
    unverifiable: the value was sent, but the device cannot or did not say what it now holds.
    unsupported: nothing was sent, or the device refused the value or holds another.
    """

    name: str  # with its unit, such as range_deg
    asked: int
    outcome: Outcome
    actual: int | None = None  # what the device says it holds, where it says
    detail: str = ""  # for the user: the cause and any remedy

    def __str__(self) -> str:
        summary = f"{self.name} = {self.asked}: {self.outcome}"
        return f"{summary} ({self.detail})" if self.detail else summary


def judge_read_back(name: str, asked: int, actual: int | None) -> SettingResult:
    """Judge a write by the value read afterwards, which is None if none could be read."""
    if actual is None:
        return SettingResult(name, asked, "unverifiable", None, "the device did not read it back")
    if actual != asked:
        return SettingResult(name, asked, "unsupported", actual, f"the device holds {actual}")
    return SettingResult(name, asked, "applied", actual)


def rev_led_mask(fraction: float, led_count: int) -> int:
    """Return the bits that light a share of a row of rev LEDs; the first LED is bit 0."""
    if not fraction > 0.0:  # NaN too
        return 0
    return (1 << int(min(fraction, 1.0) * led_count + 1e-9)) - 1
