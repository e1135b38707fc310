"""From one axis's raw readings to an angle, a pedal's travel or a gear."""

import math
from collections.abc import Callable

from calibration.curves import interpolate
from calibration.profile import End, GearName, Gears, Pedal, Steering
from drivers.device import AxisRange

NEAR_END = 0.15  # a worn pedal may rest this far from the end that its profile gives
MOST_DRIFT = 0.08  # less than the lightest press that anyone holds on purpose
DRIFT_PER_S = 0.0005  # several times a load cell's creep, and far slower than a foot
DRIFT_WORTH_TELLING = 0.02
REST_TO_TRUST_NS = 500_000_000
ENGAGES_AT, LEAVES_AT = 0.6, 0.4  # shares of the lever's throw


def place(end: End, declared: AxisRange) -> float:
    if isinstance(end, int):
        return float(end)
    low, high = declared
    return {"min": low, "centre": (low + high) / 2.0, "max": high}[end]


class SteeringAxis:
    def __init__(self, settings: Steering, declared: AxisRange) -> None:
        left, right = place(settings.left, declared), place(settings.right, declared)
        self._settings = settings
        self._centre = (left + right) / 2.0 if settings.centre is None else settings.centre
        self._half_span = (left - right) / 2.0 or math.inf

    def share(self, raw: int) -> float:
        """Return the angle as a share of half the range, positive to the left."""
        share, settings = (raw - self._centre) / self._half_span, self._settings
        if not settings.stick:
            return share
        live = (min(abs(share), 1.0) - settings.deadzone) / (1.0 - settings.deadzone)
        return math.copysign(max(live, 0.0) ** settings.gamma, share)


class PedalAxis:
    """Gives 0 until it has been seen released, since a wrong guess is full throttle."""

    def __init__(
        self, name: str, settings: Pedal, declared: AxisRange, warn: Callable[[str], None]
    ) -> None:
        self._name, self._settings, self._declared, self._warn = name, settings, declared, warn
        self._released = self._span = 0.0
        self._trusted = self._told_of_drift = False
        self._zero = self._travel = 0.0
        self._time_ns: int | None = None
        self._pressed_ns = self._rested_ns = 0
        self._doubted = False

    def read(self, raw: int, time_ns: int) -> float:
        if not self._span and not self._find_ends(raw):
            return 0.0
        travel = (raw - self._released) / self._span
        elapsed_ns = 0 if self._time_ns is None else max(time_ns - self._time_ns, 0)
        if self._trusted:
            self._follow_drift(travel, elapsed_ns)
        else:
            self._weigh_trust(travel, elapsed_ns)
        self._travel, self._time_ns = travel, time_ns
        return self._shape(travel) if self._trusted else 0.0

    def _find_ends(self, raw: int) -> bool:
        settings, (low, high) = self._settings, self._declared
        if settings.released != "auto":
            released = place(settings.released, self._declared)
        elif settings.pressed != "auto":
            released = _farther_end(place(settings.pressed, self._declared), self._declared)
        elif min(raw - low, high - raw) <= NEAR_END * (high - low):
            released = low if raw - low < high - raw else high
        else:
            return False
        if settings.pressed == "auto":
            pressed = _farther_end(released, self._declared)
        else:
            pressed = place(settings.pressed, self._declared)
        self._released, self._span = released, pressed - released
        return bool(self._span)

    def _weigh_trust(self, travel: float, elapsed_ns: int) -> None:
        if self._time_ns is None and travel > NEAR_END:
            self._doubted = travel >= 1.0 - NEAR_END
            self._warn(
                f"The {self._name} reads {min(travel, 1.0):.0%} and is ignored until it has been "
                f"released. If you are not pressing it, run `rig calibrate --only {self._name}`."
            )
        if not self._doubted:
            self._trusted = travel <= NEAR_END
            if self._trusted and self._time_ns is None and self._drifts() and travel <= MOST_DRIFT:
                self._set_zero(travel - self._settings.deadzone_released / 2.0)
            return
        # A pedal that a driver has flipped also visits the released end, whenever it is floored.
        # What gives it away is where it spends most of its time.
        if self._travel <= NEAR_END and self._time_ns is not None:
            self._rested_ns += elapsed_ns
        else:
            self._pressed_ns, self._rested_ns = self._pressed_ns + elapsed_ns, 0
        self._trusted = self._rested_ns >= REST_TO_TRUST_NS + 2 * self._pressed_ns

    def _drifts(self) -> bool:
        return self._settings.track_drift and self._settings.deadzone_released > 0.0

    def _follow_drift(self, travel: float, elapsed_ns: int) -> None:
        if not self._drifts():
            return
        band = self._settings.deadzone_released
        if self._zero < self._travel <= self._zero + band:
            self._set_zero(min(self._travel, self._zero + DRIFT_PER_S * elapsed_ns / 1e9))
        if travel < self._zero - band / 2.0:
            self._set_zero(travel + band / 2.0)

    def _set_zero(self, zero: float) -> None:
        self._zero = max(0.0, min(zero, MOST_DRIFT))
        if self._zero > DRIFT_WORTH_TELLING and not self._told_of_drift:
            self._told_of_drift = True
            self._warn(
                f"The {self._name}'s resting reading has drifted by {self._zero:.0%}, which is "
                f"allowed for. If it does so every time, run `rig calibrate --only {self._name}`."
            )

    def _shape(self, travel: float) -> float:
        settings = self._settings
        start = self._zero + settings.deadzone_released
        value = (travel - start) / (1.0 - settings.deadzone_pressed - start)
        if value <= 0.0:
            return 0.0
        value = min(value, 1.0)
        if settings.bite_point != 0.5:
            value = interpolate(((0.0, 0.0), (settings.bite_point, 0.5), (1.0, 1.0)), value)
        if settings.gamma != 1.0:
            value **= settings.gamma
        return interpolate(settings.curve, value) if settings.curve else value


def _farther_end(raw: float, declared: AxisRange) -> float:
    return declared.minimum if raw - declared.minimum > declared.maximum - raw else declared.maximum


def gear_number(name: GearName) -> int:
    return -1 if name == "reverse" else int(name)


class Shifter:
    """An H-shifter. Reverse is -1 and neutral is 0."""

    def __init__(self, settings: Gears) -> None:
        self.column: int | None = None
        self.row: int | None = None
        self._settings = settings
        self._gear_of = {code: gear_number(name) for name, code in settings.buttons.items()}
        self._down: set[int] = set()
        self._gear = 0

    def press(self, code: int, down: bool) -> None:
        (self._down.add if down else self._down.discard)(self._gear_of[code])

    def select(self) -> int:
        self._gear = self._by_position() if self._settings.positions else self._by_buttons()
        return self._gear

    def _by_buttons(self) -> int:
        if len(self._down) == 1:
            return next(iter(self._down))
        # Two switches closed at once is a lever between gates, or a fault.
        return self._gear if self._gear > 0 and self._gear in self._down else 0

    def _by_position(self) -> int:
        column, row, neutral = self.column, self.row, self._settings.neutral_row
        if column is None or row is None or neutral is None:
            return 0
        throw = LEAVES_AT if self._gear else ENGAGES_AT
        gates = [
            (abs(column - gate_column), gear_number(name))
            for name, (gate_column, gate_row) in self._settings.positions.items()
            if (row - neutral) / (gate_row - neutral) > throw
        ]
        if not gates:
            return 0
        # Some levers share a gate between top gear and reverse, and are pushed down for reverse.
        return self._by_buttons() or min(gates)[1]
