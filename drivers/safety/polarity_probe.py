"""Finds which way a motor turns, at the least torque that moves the rim.

The same pushes weigh the rim. A base that is far stronger than it was said to be makes it seem
lighter than any rim is.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from drivers.safety.rim_motion import RimMotion

# Both ways, in an order that a drifting or swaying hand is unlikely to copy.
PUSHES = (1, -1, -1, 1)
MOVED_RAD = math.radians(0.7)
STILL_RAD = math.radians(0.25)
STILL_FOR_NS = 120_000_000
RAMP_NS = 800_000_000
FIRST_SLOPE = 0.3  # of a straight ramp's. A free rim gives early; the rest is for hands.
# An encoder that is dead gets no more than this, in seconds of the probe's highest torque.
MOST_IMPULSE_S = 0.36
PATIENCE_NS = 10_000_000_000
SPEED_OVER_NS = 16_000_000


class ProbeFailed(Exception):
    pass


class PushSample(NamedTuple):
    time_ns: int
    travel_rad: float
    torque_nm: float  # the highest so far, since a push goes on acting after it was ended


class PolarityProbe:
    """Waits for a still rim, raises a push until the rim gives, lets go, and repeats."""

    def __init__(
        self, now_ns: int, rim: RimMotion, most_nm: float, lightest_kg_m2: float = 0.0
    ) -> None:
        self.polarity: int | None = None
        self._rim, self._most_nm, self._lightest_kg_m2 = rim, most_nm, lightest_kg_m2
        self._deadline_ns = now_ns + PATIENCE_NS
        self._answers: list[int] = []
        self._pushing = False
        self._since_ns, self._from_rad = now_ns, rim.angle_rad
        self._now_ns, self._share, self._impulse_s = now_ns, 0.0, 0.0
        self._origin_rad = rim.angle_rad
        self._samples: list[PushSample] = []  # of the last push, and the coast after it
        self._inertias_kg_m2: list[float] = []

    def torque_nm(self, now_ns: int) -> float:
        """Return the torque to send, in the motor's own sign. Sets `polarity` when it is sure."""
        if now_ns > self._deadline_ns:
            raise ProbeFailed(
                "the direction of the force could not be found while the rim was being moved. "
                "Hold it lightly and still, or let go, and arm again"
            )
        self._note_tick(now_ns)
        moved_rad, elapsed_ns = self._rim.angle_rad - self._from_rad, now_ns - self._since_ns
        if not self._pushing:
            if abs(moved_rad) > STILL_RAD:
                self._rest(now_ns)
            elif elapsed_ns >= STILL_FOR_NS:
                self._begin_push(now_ns)
            return 0.0
        push = PUSHES[len(self._answers)]
        if abs(moved_rad) >= MOVED_RAD:
            self._impulse_s = 0.0
            self._note_answer(push if moved_rad > 0.0 else -push)
            self._rest(now_ns)
            return 0.0
        if self._impulse_s >= MOST_IMPULSE_S:
            raise ProbeFailed(
                f"{self._most_nm:.3g} Nm did not move the rim. Hold it lightly and arm again. "
                "If it was free, give the base's rated torque with --peak-torque-nm "
                "or in the profile"
            )
        part = min(elapsed_ns / RAMP_NS, 1.0)
        self._share = part * (FIRST_SLOPE + (1.0 - FIRST_SLOPE) * part)
        return push * self._most_nm * self._share

    def interrupt(self, now_ns: int) -> None:
        """End this push after a stall. Time and impulse stay spent, or stalls could renew them."""
        self._now_ns = max(self._now_ns, now_ns - STILL_FOR_NS)  # The force lapsed by then.
        self._note_tick(now_ns)
        self._samples.clear()
        self._rest(now_ns)

    def _note_tick(self, now_ns: int) -> None:
        self._impulse_s += self._share * max(now_ns - self._now_ns, 0) / 1e9
        self._now_ns, rim, samples = now_ns, self._rim, self._samples
        if samples and rim.reported_ns > samples[-1].time_ns:
            torque_nm = max(samples[-1].torque_nm, self._share * self._most_nm)
            samples.append(
                PushSample(rim.reported_ns, abs(rim.angle_rad - self._origin_rad), torque_nm)
            )

    def _rest(self, now_ns: int) -> None:
        self._pushing, self._share = False, 0.0
        self._since_ns, self._from_rad = now_ns, self._rim.angle_rad

    def _begin_push(self, now_ns: int) -> None:
        if self._samples:
            self._inertias_kg_m2.append(seeming_inertia_kg_m2(self._samples))
        # Every push must agree, since a hand can make one of them brisk.
        found = self._inertias_kg_m2
        if len(found) >= len(PUSHES) - 1 and max(found) < self._lightest_kg_m2:
            raise ProbeFailed(
                "the rim sped up as if the base were much stronger than its stated torque, so the "
                "cap would not hold. Check the rated torque. If it is right, and a rim is fitted, "
                "let `rig calibrate` weigh that rim"
            )
        self._rest(now_ns)
        self._pushing, self._origin_rad = True, self._from_rad
        self._samples = [PushSample(now_ns, 0.0, 0.0)] if self._lightest_kg_m2 else []

    def _note_answer(self, answer: int) -> None:
        if self._answers and answer != self._answers[0]:
            self._answers.clear()
            return
        self._answers.append(answer)
        if len(self._answers) == len(PUSHES):
            self.polarity = answer


def seeming_inertia_kg_m2(samples: list[PushSample]) -> float:
    """Return the inertia that explains one push and its coast. Its errors are on the heavy side.

    Friction takes all of the push's work W, evenly over the travel. So the share of the travel that
    was coasted is the share of W that was kinetic energy at the top speed.
    """
    fastest_rad_s, peak, first = 0.0, 0, 0
    for last, sample in enumerate(samples):
        while first + 1 < last and sample.time_ns - samples[first + 1].time_ns >= SPEED_OVER_NS:
            first += 1
        span_ns = max(sample.time_ns - samples[first].time_ns, SPEED_OVER_NS)
        speed_rad_s = (sample.travel_rad - samples[first].travel_rad) * 1e9 / span_ns
        if speed_rad_s > fastest_rad_s:
            fastest_rad_s, peak = speed_rad_s, (first + last + 1) // 2
    coasted_rad = samples[-1].travel_rad - samples[peak].travel_rad
    if not fastest_rad_s or coasted_rad <= 0.0:
        return math.inf
    work_j = sum(
        after.torque_nm * (after.travel_rad - before.travel_rad)
        for before, after in pairwise(samples[: peak + 1])
    )
    return 2.0 * work_j * coasted_rad / samples[-1].travel_rad / fastest_rad_s**2
