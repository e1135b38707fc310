"""When ticks are due, and what becomes of time that a late loop cannot make up."""

from sim.channels import TICK_HZ, TICKS_PER_FRAME

MOST_OWED_TICKS = 3 * TICKS_PER_FRAME
# Catching up is spread over several wake-ups, so that the motor is attended to in between.
MOST_TICKS_AT_ONCE = 4


class Schedule:
    def __init__(self, start_ns: int) -> None:
        self.lost_ticks = 0
        self.late_ns = 0
        self._start_ns = self.deadline_ns = start_ns
        self._next_tick = 0

    def bring_forward(self, by_ns: int) -> None:
        """Have all later ticks fall due sooner, to keep pace with another computer's clock."""
        self._start_ns -= by_ns
        self.deadline_ns -= by_ns

    def take(self, now_ns: int) -> int:
        """Return how many ticks to run now. The step never varies."""
        self.late_ns = max(now_ns - self.deadline_ns, 0)
        if now_ns < self.deadline_ns:
            return 0
        owed: int = (now_ns - self._start_ns) * TICK_HZ // 1_000_000_000 + 1 - self._next_tick
        lost = max(owed - MOST_OWED_TICKS, 0)
        ticks = min(owed, MOST_TICKS_AT_ONCE)
        self.lost_ticks += lost
        self._next_tick += lost + ticks
        # From the start each time, so that rounding does not add up.
        self.deadline_ns = self._start_ns - (-self._next_tick * 1_000_000_000 // TICK_HZ)
        return ticks
