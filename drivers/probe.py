"""Finds which way a motor turns, at the least torque that moves the rim."""

import math

# Both ways, in an order that a drifting or swaying hand is unlikely to copy.
PUSHES = (1, -1, -1, 1)
MOVED_RAD = math.radians(0.7)
STILL_RAD = math.radians(0.25)
STILL_FOR_NS = 120_000_000
RAMP_NS = 1_000_000_000
PATIENCE_NS = 10_000_000_000


class ProbeFailed(Exception):
    pass


class PolarityProbe:
    """Waits for a still rim, raises a push until the rim gives, lets go, and repeats."""

    def __init__(self, now_ns: int, angle_rad: float, most_nm: float) -> None:
        self.polarity: int | None = None
        self._most_nm = most_nm
        self._deadline_ns = now_ns + PATIENCE_NS
        self._answers: list[int] = []
        self._pushing = False
        self._since_ns, self._from_rad = now_ns, angle_rad

    def torque_nm(self, now_ns: int, angle_rad: float) -> float:
        """Return the torque to send, in the motor's own sign. Sets `polarity` when it is sure."""
        if now_ns > self._deadline_ns:
            raise ProbeFailed(
                "the direction of the force could not be found while the rim was being moved. "
                "Hold it lightly and still, or let go, and arm again"
            )
        moved_rad, elapsed_ns = angle_rad - self._from_rad, now_ns - self._since_ns
        if not self._pushing:
            if abs(moved_rad) > STILL_RAD or elapsed_ns >= STILL_FOR_NS:
                self._pushing = abs(moved_rad) <= STILL_RAD
                self._since_ns, self._from_rad = now_ns, angle_rad
            return 0.0
        push = PUSHES[len(self._answers)]
        if abs(moved_rad) >= MOVED_RAD:
            self._note(push if moved_rad > 0.0 else -push)
            self.rest(now_ns, angle_rad)
            return 0.0
        if elapsed_ns > RAMP_NS * 5 // 4:
            raise ProbeFailed(
                f"{self._most_nm:.3g} Nm did not move the rim. Hold it lightly and arm again. "
                "If it was free, give the base's rated torque with --peak-torque-nm "
                "or in the profile"
            )
        return push * self._most_nm * min(elapsed_ns / RAMP_NS, 1.0)

    def rest(self, now_ns: int, angle_rad: float) -> None:
        """End this push, and wait for a still rim."""
        self._pushing, self._since_ns, self._from_rad = False, now_ns, angle_rad

    def _note(self, answer: int) -> None:
        if self._answers and answer != self._answers[0]:
            self._answers.clear()
            return
        self._answers.append(answer)
        if len(self._answers) == len(PUSHES):
            self.polarity = answer
