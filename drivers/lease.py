"""Force as a lease: one short effect, renewed at a pace that the kernel driver can bear."""

from drivers.motor import LEASE_NS, Motor, UpdatePolicy

# Enough to keep a steady level alive where the policy only asks for a play after each update.
KEEP_ALIVE_PER_S = 30


class Pace:
    """Allows `per_s` events a second on average, and never a burst to make up for a pause."""

    def __init__(self, per_s: int) -> None:
        self.period_ns = -(-1_000_000_000 // per_s)
        # Without slack, a tick that wakes a moment early would miss its turn and halve the rate.
        self._slack_ns = self.period_ns // 8
        self._due_ns = 0

    def is_due(self, now_ns: int) -> bool:
        return now_ns >= self._due_ns - self._slack_ns

    def spend(self, now_ns: int) -> None:
        self._due_ns = max(self._due_ns, now_ns - self._slack_ns) + self.period_ns


class Lease:
    """Keeps a level at the motor for as long as `offer` goes on being called."""

    def __init__(self, motor: Motor, policy: UpdatePolicy) -> None:
        self.level = 0
        self.updates = Pace(policy.updates_per_s)
        self._plays = Pace(policy.plays_per_s or KEEP_ALIVE_PER_S)
        self._play_every_update = policy.plays_per_s is None
        self._motor = motor
        self._played_ns = -LEASE_NS

    def offer(self, now_ns: int, level: int) -> bool:
        """Send `level` if it is the driver's turn. Nothing queues: the newest value wins.

        Return whether the motor now has this level.
        """
        if level != self.level and self.updates.is_due(now_ns):
            self.updates.spend(now_ns)
            self._motor.update(level)
            self.level = level
            if self._play_every_update:
                self._play(now_ns)
        if self.level and self._plays.is_due(now_ns) and self._is_ageing(now_ns):
            self._plays.spend(now_ns)
            self._play(now_ns)
        return level == self.level

    def forget(self, motor: Motor) -> None:
        """As `move_to`, when the leased effect's handle has been closed under its force."""
        self.level, self._motor, self._played_ns = 0, motor, -LEASE_NS

    def release(self, now_ns: int) -> None:
        """Go to zero without waiting for a turn. The next turn comes later to pay for it."""
        if self.level:
            self.updates.spend(now_ns)
            self.level = 0
            self._motor.update(0)
            if self._play_every_update:
                self._play(now_ns)

    def move_to(self, motor: Motor, now_ns: int) -> None:
        """Let go, and lease another effect from here on. The driver's pace carries over."""
        try:
            self.release(now_ns)
        finally:
            self._motor, self._played_ns = motor, -LEASE_NS

    def _is_ageing(self, now_ns: int) -> bool:
        return now_ns - self._played_ns >= self._plays.period_ns // 2

    def _play(self, now_ns: int) -> None:
        self._played_ns = now_ns
        self._motor.play()


def play_zero(motor: Motor) -> None:
    """Clear whatever force the wheel was left with.

    A stop is not enough: on the classic Logitech driver, one that follows an update within a
    kernel tick never reaches the wheel. Playing level 0 always does.
    """
    motor.update(0)
    motor.play()
