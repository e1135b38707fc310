"""The rim's speed, and what its movement says of the hands on it."""

import math
from collections import deque
from dataclasses import dataclass

SPEED_SPAN_NS = 5_000_000  # shorter is noisier; longer adds delay to the damping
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
    """Angle and speed from the encoder's reports. Positive is to the left."""

    def __init__(self) -> None:
        self.angle_rad = 0.0
        self.speed_rad_s = 0.0
        self._reports: deque[tuple[int, float]] = deque()

    def update(self, now_ns: int, angle_rad: float, reported_ns: int) -> None:
        # The reports' own times are used, since their rate beats against the tick rate.
        reports = self._reports
        self.angle_rad = angle_rad
        if not reports or reported_ns > reports[-1][0]:
            reports.append((reported_ns, angle_rad))
            while len(reports) > 2 and reported_ns - reports[1][0] >= SPEED_SPAN_NS:
                reports.popleft()
            then_ns, then_rad = reports[0]
            span_ns = max(reported_ns - then_ns, SPEED_SPAN_NS)
            self.speed_rad_s = (angle_rad - then_rad) * 1e9 / span_ns
        elif now_ns - reported_ns > STILL_AFTER_NS:
            self.speed_rad_s = 0.0


class HandSense:
    """Compares the motor's impulse with the rim's change of momentum; hands make up the rest.

    `held` needs proof that something resists, and `hands_off` proof that the motor alone swings
    the rim. Light hands on a straight give neither.
    """

    WINDOW_NS = 32_000_000
    HELD_FOR_NS = 500_000_000
    FREE_AFTER_NS = 20_000_000
    HANDS_OFF_AFTER_NS = 60_000_000
    SETTLED_AFTER_NS = 1_000_000_000
    SWINGING_RAD_S = 0.4

    def __init__(self, mechanics: Mechanics) -> None:
        self.held = False
        self.hands_off = False
        self._mechanics = mechanics
        self._times_ns: deque[int] = deque()
        self._speeds_rad_s: deque[float] = deque()
        self._torques_nm: deque[float] = deque()
        self._resisted_ns = self._unfree_ns = self._swung_ns = -self.SETTLED_AFTER_NS
        self._undriven_ns = 0

    def update(self, now_ns: int, speed_rad_s: float, acting_nm: float) -> None:
        times_ns, speeds, torques = self._times_ns, self._speeds_rad_s, self._torques_nm
        times_ns.append(now_ns)
        speeds.append(speed_rad_s)
        torques.append(acting_nm)
        while len(times_ns) > 2 and now_ns - times_ns[1] >= self.WINDOW_NS:
            times_ns.popleft(), speeds.popleft(), torques.popleft()
        if now_ns - times_ns[0] < self.WINDOW_NS:
            self._undriven_ns = now_ns
            return
        acceleration = (speed_rad_s - speeds[0]) * 1e9 / (now_ns - times_ns[0])
        torque_nm = sum(torques) / len(torques)
        # The delay is not known exactly, so a torque that changes fast proves less.
        doubt_nm = self._mechanics.friction_nm + 0.15 + 0.25 * (max(torques) - min(torques))
        unexplained_nm = self._unexplained_nm(torque_nm, acceleration)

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
        swinging = abs(speed_rad_s) > self.SWINGING_RAD_S
        if swinging:
            self._swung_ns = now_ns
        elif now_ns - self._swung_ns > self.SETTLED_AFTER_NS:
            self.hands_off = False
        # With too little torque for its acceleration, it is hands that move the rim.
        spare_nm = abs(torque_nm) - 0.5 * self._mechanics.friction_nm
        follows = torque_nm * acceleration_rad_s2 > 0.0 and (
            0.5 * self._mechanics.least_inertia_kg_m2 * abs(acceleration_rad_s2) < spare_nm
        )
        if not (swinging and follows) or now_ns == self._resisted_ns:
            self._undriven_ns = now_ns
        elif now_ns - self._undriven_ns > self.HANDS_OFF_AFTER_NS:
            self.hands_off = True

    def _unexplained_nm(self, torque_nm: float, acceleration_rad_s2: float) -> float:
        """Return the least torque that hands must be adding, whatever the true inertia is."""
        along_nm = torque_nm * math.copysign(1.0, acceleration_rad_s2)
        least_nm = self._mechanics.least_inertia_kg_m2 * abs(acceleration_rad_s2)
        most_nm = self._mechanics.most_inertia_kg_m2 * abs(acceleration_rad_s2)
        return max(least_nm - along_nm, along_nm - most_nm, 0.0)
