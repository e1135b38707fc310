"""Emulated instruments at the level of bytes, and the torque that a transducer would feel."""

import math
import random
from collections.abc import Callable

from drivers.emulated.wheel import EmulatedWheel
from drivers.instruments.sensor import SensorSettings

IDENTITY = b"rig,Emulated instrument,0,1\n"
MOST_BUFFERED_BYTES = 4096


class EmulatedInstrument:
    """A Link. It speaks as its settings expect, on the wheel's time."""

    def __init__(
        self,
        wheel: EmulatedWheel,
        truth: Callable[[int], float],
        noise: float,
        settings: SensorSettings,
    ) -> None:
        """`noise` is the deviation of a reading from `truth`, which is given the time."""
        self.silent = False
        self._wheel, self._truth, self._noise, self._settings = wheel, truth, noise, settings
        self._dice = random.Random(wheel.model.seed)
        self._said, self._due_ns, self._is_asked = b"", 0, False
        wheel.timers.append(self._step)

    def read(self) -> bytes:
        self._wheel.advance()
        said, self._said = self._said, b""
        return b"" if self.silent else said

    def send(self, frame: bytes) -> bool:
        command = frame.decode().strip()
        if command == "*IDN?":
            self._said += IDENTITY
        self._is_asked = self._is_asked or command == self._settings.query
        return True

    def close(self) -> None:
        if self._step in self._wheel.timers:
            self._wheel.timers.remove(self._step)

    def _step(self, now_ns: int) -> None:
        settings = self._settings
        if not (self._is_asked if settings.protocol == "scpi" else now_ns >= self._due_ns):
            return
        self._is_asked, self._due_ns = False, now_ns + round(1e9 / settings.rate_hz)
        value = self._truth(now_ns) + self._dice.gauss(0.0, self._noise)
        raw = (value - settings.offset) / settings.scale
        line = "0," * ((settings.field or 1) - 1) + f"{raw:+.6E}\r\n"
        self._said = (self._said + line.encode())[-MOST_BUFFERED_BYTES:]


class Shaft:
    """The torque that the shaft passes on to whatever holds or turns it."""

    def __init__(self, wheel: EmulatedWheel) -> None:
        self._wheel, self._passed_nm = wheel, 0.0

    def torque_nm(self, now_ns: int) -> float:
        model, rim, motor_nm = self._wheel.model, self._wheel.rim, self._wheel.torque_nm
        if not (rim.clamp_nm or rim.hands):
            return 0.0
        play_nm = model.hysteresis_nm / 2.0
        self._passed_nm = max(motor_nm - play_nm, min(motor_nm + play_nm, self._passed_nm))
        wave = math.sin(math.tau * model.ripple_hz * now_ns / 1e9)
        torque_nm = self._passed_nm * (1.0 + model.ripple / 2.0 * wave) + rim.cogging_nm
        if rim.speed_rad_s:
            torque_nm -= math.copysign(model.friction_nm, rim.speed_rad_s)
            torque_nm -= model.damping_nm_s_per_rad * rim.speed_rad_s
        most_nm = rim.clamp_nm or math.inf
        return max(-most_nm, min(most_nm, torque_nm))
