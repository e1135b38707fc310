"""What an own check is given. It only sends messages: the bench decides what becomes of them."""

import math
import socket
from collections.abc import Mapping

import msgspec

from calibration.cert.own import messages


class CheckContext:
    """The bench, as a maker's own check sees it. Angles and torques are positive to the left.

    `limits` holds the numbers that the plan gives this check, and `unit` the serial under test.
    """

    def __init__(self, line: socket.socket, order: messages.Order) -> None:
        self.limits: Mapping[str, float] = order.check.limits
        self.unit = order.unit
        self._line = line
        self._call(messages.Ready())

    @property
    def time_s(self) -> float:
        """Seconds since the run began. Like the rim's state, it is as of the last call."""
        return self._state.time_s

    @property
    def angle_rad(self) -> float:
        return self._state.angle_rad

    @property
    def speed_rad_s(self) -> float:
        return self._state.speed_rad_s

    def push(self, torque_nm: float, seconds: float = 0.0) -> None:
        """Drive the rim for one tick, or for longer. The torque is clipped to the bench's 3 Nm."""
        self._call(messages.Push(_finite("torque_nm", torque_nm), _finite("seconds", seconds)))

    def wait(self, seconds: float) -> None:
        """Let time pass with no torque."""
        self._call(messages.Wait(_finite("seconds", seconds)))

    def ask(self, text: str) -> bool:
        """Disarm the motor, and return the operator's yes or no."""
        return bool(self._call(messages.Ask(str(text))))

    def sensor(self, name: str) -> float:
        """Return the newest reading of an instrument that was given with --sensor."""
        return self._call(messages.ReadSensor(str(name)))

    def measure(
        self,
        name: str,
        value: float,
        unit: str = "",
        least: float | None = None,
        most: float | None = None,
        uncertainty: float | None = None,
    ) -> None:
        """Record a figure and its limits. The first is the check's headline."""
        given = {"least": least, "most": most, "uncertainty": uncertainty}
        bounds = {key: None if x is None else _finite(key, x) for key, x in given.items()}
        self._call(messages.Record(str(name), _finite("value", value), str(unit), **bounds))

    def _call(self, call: messages.Call) -> float:
        packet = msgspec.json.encode(call)
        msgspec.json.decode(packet, type=messages.Call)  # A mistake is raised at its own line.
        self._line.send(packet)
        packet = self._line.recv(messages.LONGEST_MESSAGE_BYTES)
        if not packet:
            raise SystemExit  # The bench has ended this check.
        self._state = msgspec.json.decode(packet, type=messages.Answer)
        return self._state.value


def _finite(name: str, value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value}")
    return float(value)
