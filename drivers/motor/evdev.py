"""A real wheel's motor, over evdev: the kernel then clears the force if we die."""

import errno
import fcntl
import os
from pathlib import Path

from evdev import InputDevice, ecodes, ff

from drivers.device import DeviceError, DeviceGone
from drivers.motor.protocol import (
    CONDITIONS,
    FULL_LEVEL,
    LEASE_NS,
    WAVE_PERIOD_NS,
    WAVES,
    condition_slope,
)

# Drivers multiply the level by the sine of the direction, so direction 0 gives no force.
LEFT = 0x4000


def effect_code(kind: str) -> int:
    """Return the kernel's number for one of EFFECTS, as a device advertises it."""
    return int(getattr(ecodes, f"FF_{kind.upper().replace('-', '_')}"))


def require_free(node: str) -> None:
    """Raise WheelInUse now, for a command that would change settings before it opens the motor."""
    try:
        with Path(node).open("rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        raise _in_use(node) from None
    except OSError:
        return  # Whoever opens it next says why it cannot be.


class EvdevMotor:
    """Allocates its one effect at once, since that takes several USB transfers on PID wheels."""

    def __init__(self, node: str, *, exclusive: bool = True, kind: str = "constant") -> None:
        self._node, self._kind = node, kind
        self._effect = ff.Effect(
            ecodes.FF_PERIODIC if kind in WAVES else effect_code(kind),
            -1,
            LEFT,
            ff.Trigger(0, 0),
            ff.Replay(LEASE_NS // 1_000_000, 0),
            ff.EffectType(ff_constant_effect=ff.Constant(0, ff.Envelope(0, 0, 0, 0))),
        )
        self._set_level(0)
        try:
            self._device = InputDevice(node)
        except OSError as error:
            raise self._explain(error) from None
        try:
            # python-evdev falls back to read-only without a word.
            if fcntl.fcntl(self._device.fd, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDWR:
                raise PermissionError(errno.EACCES, "read-only")
            if exclusive:
                fcntl.flock(self._device.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._effect.id = self._device.upload_effect(self._effect)
        except OSError as error:
            self.close()
            raise self._explain(error) from None

    @property
    def effect_id(self) -> int:
        return int(self._effect.id)

    def update(self, level: int) -> None:
        if abs(level) > FULL_LEVEL:  # ctypes would wrap it round into a reversed force
            raise ValueError(f"level {level} is out of range")
        self._set_level(level)
        try:
            self._device.upload_effect(self._effect)
        except OSError as error:
            raise self._explain(error) from None

    def play(self) -> None:
        self._write(self.effect_id, 1)

    def stop(self, effect_id: int) -> None:
        self._write(effect_id, 0)

    def open_effect(self, kind: str) -> "EvdevMotor":
        return EvdevMotor(self._node, exclusive=False, kind=kind)

    def close(self) -> None:
        self._device.close()

    def _set_level(self, level: int) -> None:
        if self._kind in CONDITIONS:
            steering = self._effect.u.ff_condition_effect[0]
            steering.right_saturation = steering.left_saturation = 2 * abs(level)  # unsigned
            steering.right_coeff = steering.left_coeff = condition_slope(level)
        elif self._kind in WAVES:
            wave = self._effect.u.ff_periodic_effect
            wave.waveform, wave.period = effect_code(self._kind), WAVE_PERIOD_NS // 1_000_000
            wave.magnitude = abs(level)
        else:
            self._effect.u.ff_constant_effect.level = level

    def _write(self, effect_id: int, count: int) -> None:
        try:
            self._device.write(ecodes.EV_FF, effect_id, count)
        except OSError as error:
            raise self._explain(error) from None

    def _explain(self, error: OSError) -> DeviceError:
        if error.errno in (errno.ENODEV, errno.ENOENT):
            return DeviceGone(f"the wheel at {self._node} was unplugged")
        if error.errno == errno.EWOULDBLOCK:
            return _in_use(self._node)
        cause = "may not be written" if error.errno == errno.EACCES else f"refused force ({error})"
        return DeviceError(f"the wheel at {self._node} {cause}. `rig doctor` gives the fix")


class WheelInUse(DeviceError):
    """One program at a time holds a wheel."""


def _in_use(node: str) -> WheelInUse:
    return WheelInUse(f"another rig command holds the wheel at {node}. End it first")
