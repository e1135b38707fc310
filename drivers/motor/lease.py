"""Force as a lease: one short effect, renewed at a pace that the kernel driver can bear."""

from contextlib import suppress

from drivers.device import DeviceError, DeviceGone
from drivers.motor.protocol import LEASE_NS, Motor, UpdatePolicy

# Enough to keep a steady level alive where the policy only asks for a play after each update.
KEEP_ALIVE_PER_S = 30
GAP_NS = 15_000_000  # less than the shortest silence after which a guardian acts
FAILING_FOR_NS = 30_000_000  # Writes that fail for longer are no passing trouble.
# A full USB queue drops a command in silence, and some drivers never send the same level twice.
STOP_AFTER_ZERO_NS = 40_000_000


class Pace:
    """Allows `per_s` events a second on average, and never a burst to make up for a pause."""

    def __init__(self, per_s: int) -> None:
        self.period_ns = -(-1_000_000_000 // per_s)
        # Without slack, a tick that wakes a moment early would miss its turn and halve the rate.
        self._slack_ns = self.period_ns // 8
        self._due_ns = 0

    @property
    def next_ns(self) -> int:
        return self._due_ns - self._slack_ns

    def is_due(self, now_ns: int) -> bool:
        return now_ns >= self._due_ns - self._slack_ns

    def spend(self, now_ns: int) -> None:
        self._due_ns = max(self._due_ns, now_ns - self._slack_ns) + self.period_ns


class Lease:
    """Keeps a level at the motor for as long as `offer` goes on being called.

    A write that fails is tried again. Methods raise DeviceError once that has not helped.
    """

    def __init__(self, motor: Motor, policy: UpdatePolicy) -> None:
        self.level = 0
        self.updates = Pace(policy.updates_per_s)
        self._plays = Pace(policy.plays_per_s or KEEP_ALIVE_PER_S)
        self._play_every_update = policy.plays_per_s is None
        self._motor = motor
        self._played_ns = self._offered_ns = -LEASE_NS
        self._failed_ns: int | None = None  # the first of the writes that have failed in a row
        self._in_doubt = False  # a write that failed may still have reached the motor
        self._owed_zero: dict[Motor, bool] = {}  # and whether it must be played too
        self._stop_at_ns: int | None = None

    @property
    def owes_zero(self) -> bool:
        """Whether a motor that was let go may still be pulling."""
        return bool(self._owed_zero)

    def offer(self, now_ns: int, level: int) -> bool:
        """Send `level` if it is the driver's turn. Nothing queues: the newest value wins.

        Return whether the motor now has this level.
        """
        if self._owed_zero:
            return False
        # After a gap the guardian may have written its zero into a slot that effects share.
        self._in_doubt |= bool(self.level) and now_ns - self._offered_ns > GAP_NS
        self._offered_ns = now_ns
        try:
            if (level != self.level or self._in_doubt) and self.updates.is_due(now_ns):
                self._update(now_ns, level)
            if self.level and self._plays.is_due(now_ns) and self._is_ageing(now_ns):
                self._play(now_ns)
                self._plays.spend(now_ns)
        except DeviceError as error:
            self._bear(now_ns, error)
        return level == self.level

    def release(self, now_ns: int) -> None:
        """Go to zero without waiting for a turn. The next turn comes later to pay for it."""
        if self.level or self._in_doubt:
            self.updates.spend(now_ns)
            self._owe_zero(now_ns, self._play_every_update)

    def clear(self, now_ns: int) -> None:
        """End whatever force the wheel was left with, ours or not.

        A stop is not enough: on the classic Logitech driver, one that follows an update within a
        kernel tick never reaches the wheel. Playing level 0 always does.
        """
        self._owe_zero(now_ns, True)

    def finish_letting_go(self, now_ns: int) -> None:
        """Call it at every tick, whether or not there is force."""
        if self._owed_zero:
            self._write_zeros(now_ns)
        elif self._stop_at_ns is not None and now_ns >= self._stop_at_ns:
            with suppress(DeviceError):  # The zero itself was accepted, so this is no fault.
                self._motor.stop(self._motor.effect_id)
                self._stop_at_ns = None

    def move_to(self, motor: Motor, now_ns: int) -> None:
        """Let go, and lease another effect from here on. The driver's pace carries over."""
        try:
            self.release(now_ns)
        finally:
            self._motor, self._played_ns, self._stop_at_ns = motor, -LEASE_NS, None

    def forget(self, closed: Motor, motor: Motor) -> None:
        """Go on with `motor`, since a handle was closed and the kernel has ended its force."""
        self._owed_zero.pop(closed, None)
        if closed is self._motor:
            self.level, self._in_doubt, self._motor, self._played_ns = 0, False, motor, -LEASE_NS

    def _update(self, now_ns: int, level: int) -> None:
        self._in_doubt, self._stop_at_ns = True, None
        self._motor.update(level)
        self.updates.spend(now_ns)
        self.level, self._in_doubt = level, False
        if self._play_every_update:
            self._play(now_ns)
        elif not level or not self._is_ageing(now_ns):
            self._failed_ns = None

    def _owe_zero(self, now_ns: int, played: bool) -> None:
        self.level, self._in_doubt = 0, False
        self._owed_zero[self._motor] = played or self._owed_zero.get(self._motor, False)
        self._write_zeros(now_ns)

    def _write_zeros(self, now_ns: int) -> None:
        # The guardian may have stopped the effect since, and a play could then only revive it.
        is_late = self._failed_ns is not None and now_ns - self._failed_ns >= FAILING_FOR_NS
        try:
            for motor, played in tuple(self._owed_zero.items()):
                motor.update(0)
                if played and not is_late:
                    motor.play()
                del self._owed_zero[motor]
        except DeviceError as error:
            self._bear(now_ns, error)
        else:
            self._failed_ns, self._stop_at_ns = None, now_ns + STOP_AFTER_ZERO_NS

    def _bear(self, now_ns: int, error: DeviceError) -> None:
        if self._failed_ns is None:
            self._failed_ns = now_ns
        if isinstance(error, DeviceGone) or now_ns - self._failed_ns >= FAILING_FOR_NS:
            raise error

    def _is_ageing(self, now_ns: int) -> bool:
        return now_ns - self._played_ns >= self._plays.period_ns // 2

    def _play(self, now_ns: int) -> None:
        self._motor.play()
        self._played_ns, self._failed_ns = now_ns, None
