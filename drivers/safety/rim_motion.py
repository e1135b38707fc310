"""The rim's speed, and what its movement says of the hands on it."""

import math
import operator
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

SPEED_SPAN_NS = 5_000_000  # shorter is noisier; longer adds delay to the damping
LOOSE_BY_NS, LOOSE_SPAN_NS = 2_000_000, 16_000_000
STILL_AFTER_NS = 20_000_000  # a still axis sends nothing


@dataclass(frozen=True)
class Mechanics:
    """What is known of a rim: measured, or a cautious guess for its kind of wheel."""

    least_inertia_kg_m2: float = 0.012
    most_inertia_kg_m2: float = 0.10
    friction_nm: float = 0.45
    delay_s: float = 0.010

    @classmethod
    def estimate(
        cls,
        mechanism: str | None,
        inertia_kg_m2: float | None = None,
        friction_nm: float | None = None,
        delay_s: float | None = None,
    ) -> "Mechanics":
        guess = _GUESSES.get(mechanism or "", cls())
        return cls(
            0.8 * inertia_kg_m2 if inertia_kg_m2 else guess.least_inertia_kg_m2,
            1.3 * inertia_kg_m2 if inertia_kg_m2 else guess.most_inertia_kg_m2,
            guess.friction_nm if friction_nm is None else friction_nm,
            guess.delay_s if delay_s is None else delay_s,
        )


# Estimates: no maker publishes these figures.
_GUESSES = {
    "gear": Mechanics(0.016, 0.04, 0.30, 0.010),
    "belt": Mechanics(0.012, 0.04, 0.45, 0.010),
    "direct": Mechanics(0.025, 0.10, 0.20, 0.005),
}


class RimMotion:
    """Angle and speed from the encoder's reports. Positive is to the left.

    A report that bears the tick's own time was stamped when it was read, as over raw HID or under a
    grab, and may be a tick older than that. `steady_rad_s` then spans longer, to be less noisy.
    """

    def __init__(self) -> None:
        self.angle_rad = self.speed_rad_s = self.steady_rad_s = 0.0
        self.doubt_rad_s = 0.0  # the most that `steady_rad_s` may be out by for want of true times
        self.reported_ns = 0
        self._reports: deque[tuple[int, float]] = deque()
        self._loose_reports: deque[tuple[int, float]] = deque()

    def rescale(self, factor: float) -> None:
        """The base's range has changed, which is no movement of the rim."""
        self.angle_rad *= factor
        self.speed_rad_s = self.steady_rad_s = self.doubt_rad_s = 0.0
        self._reports.clear()
        self._loose_reports.clear()

    def update(self, now_ns: int, angle_rad: float, reported_ns: int) -> None:
        # The reports' own times are used, since their rate beats against the tick rate.
        reports, loose = self._reports, self._loose_reports
        self.angle_rad, self.reported_ns = angle_rad, reported_ns
        if not reports or reported_ns > reports[-1][0]:
            if reported_ns < now_ns:
                loose.clear()
            self.speed_rad_s = _speed_rad_s(reports, reported_ns, angle_rad, SPEED_SPAN_NS)
            self.steady_rad_s, self.doubt_rad_s = self.speed_rad_s, 0.0
            if reported_ns >= now_ns:
                loose.extend(() if loose else list(reports)[:-1])
                self.steady_rad_s = _speed_rad_s(loose, reported_ns, angle_rad, LOOSE_SPAN_NS)
                self.doubt_rad_s = abs(self.steady_rad_s) * LOOSE_BY_NS / LOOSE_SPAN_NS
        if now_ns - reported_ns > STILL_AFTER_NS:
            self.speed_rad_s = self.steady_rad_s = self.doubt_rad_s = 0.0


def _speed_rad_s(
    reports: deque[tuple[int, float]], time_ns: int, angle_rad: float, span_ns: int
) -> float:
    reports.append((time_ns, angle_rad))
    while len(reports) > 2 and time_ns - reports[1][0] >= span_ns:
        reports.popleft()
    then_ns, then_rad = reports[0]
    return (angle_rad - then_rad) * 1e9 / max(time_ns - then_ns, SPEED_SPAN_NS)


class HandSense:
    """Compares the motor's impulse with the rim's change of momentum; hands make up the rest.

    `held` needs proof that something resists, and `hands_off` proof that the motor alone swings
    the rim. Light hands on a straight give neither.
    """

    WINDOW_NS = 32_000_000
    LAPSE_NS = 60_000_000  # After a longer gap between ticks the force may have lapsed.
    HELD_FOR_NS = 500_000_000
    FREE_AFTER_NS = 20_000_000
    TURNING_NS = 150_000_000
    SWING_SAMPLES = 24  # half a window apart
    # Of the torque's square. On emulated wheels a free rim gave 0.99, and a held one 0.85 at most.
    LEAST_EXPLAINED = 0.96
    SETTLED_AFTER_NS = 1_000_000_000
    SWINGING_RAD_S = 0.4
    RUNNING_RAD_S = 8.0  # Faster than this, a motor's own speed limit resists as hands do.

    def __init__(self, mechanics: Mechanics) -> None:
        self.held = False
        self.hands_off = False
        self._mechanics = mechanics
        self._times_ns: deque[int] = deque()
        self._speeds_rad_s: deque[float] = deque()
        self._torques_nm: deque[float] = deque()
        self._resisted_ns = self._unfree_ns = self._swung_ns = -self.SETTLED_AFTER_NS
        self._swing: deque[tuple[float, float, float]] = deque(maxlen=self.SWING_SAMPLES)
        self._sampled_ns = self._blind_until_ns = 0

    def start_afresh(self, now_ns: int) -> None:
        """Something other than hands may explain the movement now, and for a moment after."""
        self.held, self._blind_until_ns = False, now_ns + self.WINDOW_NS
        for samples in (self._times_ns, self._speeds_rad_s, self._torques_nm, self._swing):
            samples.clear()

    def update(self, now_ns: int, rim: RimMotion, acting_nm: float) -> None:
        speed_rad_s = rim.steady_rad_s
        times_ns, speeds, torques = self._times_ns, self._speeds_rad_s, self._torques_nm
        if times_ns and now_ns - times_ns[-1] > self.LAPSE_NS:
            self.start_afresh(now_ns)
        if now_ns < self._blind_until_ns:
            return
        times_ns.append(now_ns)
        speeds.append(speed_rad_s)
        torques.append(acting_nm)
        while len(times_ns) > 2 and now_ns - times_ns[1] >= self.WINDOW_NS:
            times_ns.popleft(), speeds.popleft(), torques.popleft()
        if now_ns - times_ns[0] < self.WINDOW_NS:
            return
        acceleration = (speed_rad_s - speeds[0]) * 1e9 / (now_ns - times_ns[0])
        torque_nm = sum(torques) / len(torques)
        # The delay is not known exactly, so a torque that changes fast proves less.
        doubt_nm = self._mechanics.friction_nm + 0.15 + 0.25 * (max(torques) - min(torques))
        unexplained_nm = self._unexplained_nm(
            torque_nm, acceleration, 2e9 * rim.doubt_rad_s / self.WINDOW_NS
        )

        if abs(speed_rad_s) > self.RUNNING_RAD_S:
            unexplained_nm = 0.0
        if unexplained_nm > doubt_nm + 0.05 * abs(speed_rad_s):
            self._resisted_ns, self.held, self.hands_off = now_ns, True, False
        if unexplained_nm > doubt_nm or abs(torque_nm) < 2.0 * doubt_nm:
            self._unfree_ns = now_ns
        unresisted_ns = now_ns - self._resisted_ns
        if unresisted_ns > self.HELD_FOR_NS or now_ns - self._unfree_ns > self.FREE_AFTER_NS:
            self.held = False

        self._follow_swing(now_ns, speed_rad_s, acceleration, torque_nm)

    def _follow_swing(
        self, now_ns: int, speed_rad_s: float, acceleration_rad_s2: float, torque_nm: float
    ) -> None:
        """Hands may follow the force for a moment, but not as exactly as a bare rim does."""
        if abs(speed_rad_s) > self.SWINGING_RAD_S:
            self._swung_ns = now_ns
        elif now_ns - self._swung_ns > self.SETTLED_AFTER_NS:
            self.hands_off = False
        swing, speeds = self._swing, self._speeds_rad_s
        if now_ns == self._resisted_ns or now_ns - self._swung_ns > self.TURNING_NS:
            swing.clear()
        elif not self.hands_off and now_ns - self._sampled_ns >= self.WINDOW_NS // 2:
            self._sampled_ns = now_ns
            sliding = sum(math.copysign(1.0, each) for each in speeds) / len(speeds)
            swing.append((torque_nm, acceleration_rad_s2, sliding))
            self.hands_off = len(swing) == self.SWING_SAMPLES and self._is_free_swing()

    def _is_free_swing(self) -> bool:
        """Fit the torque to an inertia and a friction, across a turning point."""
        torques, accelerations, signs = zip(*self._swing, strict=True)
        if min(signs) > -1.0 or max(signs) < 1.0:
            return False
        aa, ta = _dot(accelerations, accelerations), _dot(torques, accelerations)
        ss, ts, sa = _dot(signs, signs), _dot(torques, signs), _dot(signs, accelerations)
        if (determinant := aa * ss - sa * sa) <= 0.0:
            return False
        inertia_kg_m2 = (ta * ss - ts * sa) / determinant
        friction_nm = (ts * aa - ta * sa) / determinant
        explained, known = inertia_kg_m2 * ta + friction_nm * ts, self._mechanics
        return (
            explained > self.LEAST_EXPLAINED * _dot(torques, torques)
            and 0.8 * known.least_inertia_kg_m2 <= inertia_kg_m2 <= known.most_inertia_kg_m2
            and 0.0 < friction_nm < 2.0 * known.friction_nm + 0.1
        )

    def _unexplained_nm(self, torque_nm: float, rad_s2: float, doubt_rad_s2: float) -> float:
        """Return the least torque that hands must be adding, whatever the true inertia is.

        Signs are left out, or a reversed motor that throws a free rim would seem to meet hands.
        """
        least_nm = self._mechanics.least_inertia_kg_m2 * (abs(rad_s2) - doubt_rad_s2)
        most_nm = self._mechanics.most_inertia_kg_m2 * (abs(rad_s2) + doubt_rad_s2)
        return max(least_nm - abs(torque_nm), abs(torque_nm) - most_nm, 0.0)


def _dot(left: Iterable[float], right: Iterable[float]) -> float:
    return math.fsum(map(operator.mul, left, right))
