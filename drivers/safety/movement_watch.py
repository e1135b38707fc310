"""What the gate makes of the rim's movement under torque: whether it is held, or running away."""

from collections import deque

from drivers.safety.rim_motion import SPEED_SPAN_NS, HandSense, Mechanics, RimMotion
from drivers.safety.runaway import Oscillation, Overspeed, Reversal

AT_STOP_SHARE = 0.95  # of the range. There it may be the end stop that resists.


class MovementWatch:
    """The gate makes a new one whenever it lets go."""

    def __init__(self, now_ns: int, rim: RimMotion, mechanics: Mechanics, range_rad: float) -> None:
        self.hands = HandSense(mechanics)
        self._rim, self._stop_rad = rim, AT_STOP_SHARE * range_rad / 2.0
        self._lag_ns = round(mechanics.delay_s * 1e9) + SPEED_SPAN_NS // 2
        self._history: deque[tuple[int, float]] = deque()
        self._overspeed = Overspeed()
        self._oscillation = Oscillation(now_ns, rim.angle_rad, mechanics)
        self._reversal = Reversal(range_rad / 2.0)

    def check(self, now_ns: int, sent_nm: float, knows_polarity: bool) -> str | None:
        """Return how the rim is running away, if it is."""
        history, rim = self._history, self._rim
        history.append((now_ns, sent_nm))
        while len(history) > 1 and now_ns - history[1][0] >= self._lag_ns:
            history.popleft()
        acting_nm = history[0][1]
        cause = self._overspeed.check(now_ns, rim.steady_rad_s)
        if not knows_polarity:
            return cause
        self.hands.update(now_ns, rim, acting_nm)
        if abs(rim.angle_rad) > self._stop_rad:
            self.hands.start_afresh(now_ns)
        return (
            cause
            or self._oscillation.check(now_ns, rim.angle_rad, acting_nm, self.hands.hands_off)
            or self._reversal.check(now_ns, rim.angle_rad, rim.steady_rad_s, acting_nm)
        )
