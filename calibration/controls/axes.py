"""From one axis's raw readings to an angle, a pedal's travel or a gear."""

import math
from collections.abc import Callable

from calibration.profile.curves import interpolate
from calibration.profile.schema import End, GearName, Gears, Pedal, Steering
from drivers.device import AxisRange

NEAR_END = 0.15  # a worn pedal may rest this far from the end that its profile gives
MOST_DRIFT = 0.08  # less than the lightest press that anyone holds on purpose
DRIFT_PER_S = 0.0005  # several times a load cell's creep, and far slower than a foot
DRIFT_WORTH_TELLING = 0.02
UNKNOWN_TRAVEL = 0.5  # neither released nor floored
REST_NOISE, CATCH_UP = 0.02, 0.1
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
    """One pedal's travel, and its value once shaped. Its PedalSet says whether to believe them."""

    def __init__(
        self, name: str, settings: Pedal, declared: AxisRange, warn: Callable[[str], None]
    ) -> None:
        self.code = settings.code
        self.finds_its_ends = settings.released == settings.pressed == "auto"
        self.raw: int | None = None
        self.travel, self.value = UNKNOWN_TRAVEL, 0.0
        self._name, self._settings, self._declared, self._warn = name, settings, declared, warn
        self._released = self._span = self._zero = 0.0
        self._lowest = math.inf  # of its travel; no more than this may be a foot's doing
        self._time_ns = 0
        self._told_of_drift = False
        low, high = declared
        margin = NEAR_END * (high - low)
        ends = (end for end in (settings.released, settings.pressed) if isinstance(end, int))
        if not all(low - margin <= end <= high + margin for end in ends):
            warn(
                f"The {name}'s ends in the profile lie outside the {low} to {high} that its device "
                f"now reads. Run `rig calibrate --only {name}`."
            )

    @property
    def has_ends(self) -> bool:
        return bool(self._span)

    @property
    def is_centred(self) -> bool:
        return self.raw == sum(self._declared) // 2

    @property
    def nearest_end(self) -> int | None:
        """The end of the declared range that it is at now, if it is at one."""
        if self.raw is None:
            return None
        end = min(self._declared, key=lambda end: abs(end - (self.raw or 0)))
        low, high = self._declared
        return end if abs(end - self.raw) <= NEAR_END * (high - low) else None

    def travel_at(self, raw: int) -> float:
        return (raw - self._released) / self._span if self._span else UNKNOWN_TRAVEL

    def runs_like(self, other: "PedalAxis") -> bool:
        return self._span * other._span > 0.0

    def read(self, raw: int, time_ns: int, follows_drift: bool = True) -> float:
        is_first, self.raw = self._lowest == math.inf, raw
        if not self._span and not self._find_ends():
            return 0.0
        travel = self.travel_at(raw)
        if is_first and self._drifts() and travel <= MOST_DRIFT:
            self._set_zero(travel - self._settings.deadzone_released / 2.0)
        elif follows_drift:
            self._follow_drift(travel, max(time_ns - self._time_ns, 0))
        self.travel, self._time_ns, self._lowest = travel, time_ns, min(self._lowest, travel)
        self.value = self._shape(travel)
        return self.value

    def start_afresh(self) -> None:
        """Forget what it has learnt, as if its last reading were its first."""
        self._span = self._zero = self.value = 0.0
        self._lowest, self.travel = math.inf, UNKNOWN_TRAVEL
        if self.raw is not None:
            self.read(self.raw, self._time_ns)

    def rest_at(self, travel: float) -> None:
        """Give nothing up to this travel, until it has been seen lower."""
        self._lowest = min(travel, self.travel)
        self.value = self._shape(self.travel)

    def _find_ends(self) -> bool:
        settings = self._settings
        if settings.released != "auto":
            released = place(settings.released, self._declared)
        elif settings.pressed != "auto":
            released = _farther_end(place(settings.pressed, self._declared), self._declared)
        elif (end := self.nearest_end) is not None:
            released = float(end)
        else:
            return False
        if settings.pressed == "auto":
            pressed = _farther_end(released, self._declared)
        else:
            pressed = place(settings.pressed, self._declared)
        self._released, self._span = released, pressed - released
        return bool(self._span)

    def _drifts(self) -> bool:
        return self._settings.track_drift and self._settings.deadzone_released > 0.0

    def _follow_drift(self, travel: float, elapsed_ns: int) -> None:
        if not self._drifts():
            return
        band = self._settings.deadzone_released
        if self._zero < self.travel <= self._zero + band:
            self._set_zero(min(self.travel, self._zero + DRIFT_PER_S * elapsed_ns / 1e9))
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
        if self._lowest > start:  # It has never been seen at its end, so it may rest where it was.
            rest = min(self._lowest, NEAR_END) + REST_NOISE
            travel = min(travel, start + (rest + CATCH_UP - start) * (travel - rest) / CATCH_UP)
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
