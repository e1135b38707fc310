"""The gate's last stage: a torque becomes a slew-limited level, leased under the guardian."""

from contextlib import suppress
from typing import Protocol

from drivers.device import DeviceError
from drivers.motor.lease import Lease
from drivers.motor.protocol import FULL_LEVEL, Motor


class Guard(Protocol):
    """The gate's end of the guardian."""

    @property
    def ready(self) -> bool:
        """Whether the guardian has its own handle on this wheel yet."""

    def cover(self, effect_id: int) -> None:
        """Have it stop this effect too. `ready` is false until it has heard."""

    def dismiss(self) -> None:
        """Say that the wheel has been closed."""

    def beat(self, now_ns: int) -> str | None:
        """Say that the owner is alive. Return what is wrong with the guardian, if anything."""


class MotorOutput:
    """Only the gate calls it. A write that keeps failing raises DeviceError."""

    def __init__(self, motor: Motor, guard: Guard, lease: Lease) -> None:
        self.motor, self.guard, self.lease = motor, guard, lease
        self.shaped_nm = self.sent_nm = 0.0

    def send(
        self, now_ns: int, torque_nm: float, most_change_nm: float, peak_nm: float, polarity: int
    ) -> bool:
        """Move towards a torque. Return whether the driver took it."""
        self.shaped_nm += clamp(torque_nm - self.shaped_nm, most_change_nm)
        # Truncated, so that rounding never lifts a level past the cap.
        level = int(self.shaped_nm / peak_nm * FULL_LEVEL)
        if taken := self.lease.offer(now_ns, polarity * level):
            self.sent_nm = level * peak_nm / FULL_LEVEL
        return taken

    def beat(self, now_ns: int) -> str | None:
        """While the motor is owed its zero there is no heartbeat, so the guardian has a try too."""
        return None if self.lease.owes_zero else self.guard.beat(now_ns)

    def takes_torque(self) -> bool:
        return True

    def takes_high_torque(self) -> bool:
        return True

    def must_let_go(self, now_ns: int) -> bool:
        return False

    def let_go(self, now_ns: int) -> None:
        self.shaped_nm = self.sent_nm = 0.0
        self.lease.release(now_ns)

    def close(self, now_ns: int) -> None:
        with suppress(DeviceError):
            self.lease.clear(now_ns)
        self.motor.close()
        self.guard.dismiss()


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))
