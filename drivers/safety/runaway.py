"""Movements that no driver makes. Each check returns the cause of a fault, or None."""

import math
from typing import Final, NamedTuple

from drivers.safety.rim_motion import Mechanics

TOO_FAST_RAD_S = 30.0
TOO_FAST_FOR_NS = 50_000_000


class Overspeed:
    def __init__(self) -> None:
        self._since_ns: int | None = None

    def check(self, now_ns: int, speed_rad_s: float) -> str | None:
        if abs(speed_rad_s) <= TOO_FAST_RAD_S:
            self._since_ns = None
        elif self._since_ns is None:
            self._since_ns = now_ns
        elif now_ns - self._since_ns >= TOO_FAST_FOR_NS:
            return f"the rim spun faster than {TOO_FAST_RAD_S:.0f} rad/s"
        return None


class Turn(NamedTuple):
    time_ns: int
    angle_rad: float
    torque_nm: float
    work_j: float  # done by the motor so far


class Oscillation:
    """Swings that the motor feeds and that do not die down.

    The motor's work is summed from a turning point until the rim is back at that angle, so springs
    and steady torques cancel. A driver's swings do not count: quick ones work against the motor's
    damping, and slow ones hold back a torque that would turn a free rim much faster.
    """

    TURN_RAD: Final = math.radians(1.0)
    LEAST_SWING_RAD: Final = math.radians(10.0)
    LONGEST_CYCLE_NS = 1_600_000_000
    SWINGS = 5
    LEAST_FRICTION_SHARE = 0.75  # of the estimate

    def __init__(self, now_ns: int, angle_rad: float, mechanics: Mechanics) -> None:
        self._mechanics = mechanics
        self._before = self._start = self._far = Turn(now_ns, angle_rad, 0.0, 0.0)
        self._last_rad = angle_rad
        self._direction = 1.0
        self._work_j = 0.0
        self._closed = False  # whether this swing has come back to where the last one began
        self._count = 0

    def check(self, now_ns: int, angle_rad: float, acting_nm: float, hands_off: bool) -> str | None:
        self._work_j += acting_nm * (angle_rad - self._last_rad)
        self._last_rad = angle_rad
        onward_rad = (angle_rad - self._far.angle_rad) * self._direction
        if onward_rad >= 0.0:
            self._far = Turn(now_ns, angle_rad, acting_nm, self._work_j)
            self._judge_cycle(hands_off)
        elif onward_rad < -self.TURN_RAD:
            self._count = self._count if self._closed else 0
            self._before, self._start = self._start, self._far
            self._direction, self._closed = -self._direction, False
        return "the rim swung by itself, and kept swinging" if self._count >= self.SWINGS else None

    def _judge_cycle(self, hands_off: bool) -> None:
        before, start, far = self._before, self._start, self._far
        span_rad = abs(start.angle_rad - before.angle_rad)
        if not self._closed and abs(far.angle_rad - start.angle_rad) >= 0.99 * span_rad:
            self._closed = True
            # Where hands may be helping, the motor must be seen to pay for the friction itself.
            least_j = self.LEAST_FRICTION_SHARE * self._mechanics.friction_nm * 2.0 * span_rad
            fed = span_rad >= self.LEAST_SWING_RAD and far.work_j - before.work_j > (
                0.0 if hands_off else least_j
            )
            self._count = self._count + 1 if fed and self._is_free(span_rad) else 0

    def _is_free(self, span_rad: float) -> bool:
        cycle_ns = max(self._far.time_ns - self._before.time_ns, 1)
        acceleration_rad_s2 = 0.5 * span_rad * (math.tau * 1e9 / cycle_ns) ** 2
        torque_nm = 0.5 * abs(self._start.torque_nm - self._before.torque_nm)
        free_nm = self._mechanics.most_inertia_kg_m2 * acceleration_rad_s2
        return cycle_ns <= self.LONGEST_CYCLE_NS and torque_nm <= 1.5 * free_nm


class Reversal:
    """The rim runs outward against the torque that was asked: the motor's sign is wrong.

    Hands do that too, in a counter-steer. They are told apart by what a counter-steer does not do
    after half a turn: still gain speed past 1200 degrees a second, or hit the end stop and stay.
    """

    RUNNING_RAD_S = 3.0
    BEYOND_HANDS_RAD_S: Final = math.radians(1200.0)
    LONG_RUN_RAD: Final = math.radians(180.0)
    SHORT_RUN_RAD: Final = math.radians(50.0)
    PINNED_FOR_NS = 1_500_000_000
    CAUSE = "the rim ran away against the force, so the motor may be reversed"

    def __init__(self, half_range_rad: float) -> None:
        self._half_range_rad = half_range_rad
        # A narrow range leaves no room for half a turn.
        self._long_run_rad = min(self.LONG_RUN_RAD, max(half_range_rad * 2 / 3, self.SHORT_RUN_RAD))
        self._from_rad: float | None = None
        self._fastest_rad_s = 0.0
        self._hit_ns: int | None = None

    def check(
        self, now_ns: int, angle_rad: float, speed_rad_s: float, acting_nm: float
    ) -> str | None:
        if abs(angle_rad) < 0.9 * self._half_range_rad:
            self._hit_ns = None
        elif self._hit_ns is not None and now_ns - self._hit_ns >= self.PINNED_FOR_NS:
            return self.CAUSE if acting_nm * angle_rad < 0.0 else None
        outward_rad_s = speed_rad_s * math.copysign(1.0, angle_rad)
        if outward_rad_s < self.RUNNING_RAD_S or acting_nm * speed_rad_s >= 0.0:
            self._from_rad = None
            return None
        if self._from_rad is None:
            self._from_rad, self._fastest_rad_s = angle_rad, self.BEYOND_HANDS_RAD_S
        gaining = outward_rad_s > self._fastest_rad_s
        self._fastest_rad_s = max(self._fastest_rad_s, outward_rad_s)
        if abs(angle_rad - self._from_rad) <= self._long_run_rad:
            return None
        if abs(angle_rad) >= 0.97 * self._half_range_rad:
            self._hit_ns = now_ns
        return self.CAUSE if gaining else None
