"""Whether the throttle's last reading still stands, when its device says nothing more.

A floored pedal is as silent as a dead one, for as long as the straight lasts. So silence alone
counts only for a device that streams, and any other needs a further reason for doubt.
"""

STALE_AFTER_NS = 1_000_000_000
HARD_BRAKE = 0.5  # more than a left foot's dab
# Estimates: twice a belt wheel's friction, for long enough that no arms keep a rim to one count.
MOVING_NM, PUSH_SMOOTHING_NS = 1.0, 100_000_000


class ThrottleWatch:
    """In each tick, tell it of the brake and the motor, and then `judge`."""

    def __init__(self) -> None:
        self._heard_ns = self._pushed_ns = 0
        self._doubted = self._braking = self._armed = False
        self._push_nm = self._push_when_heard_nm = 0.0

    def doubt(self) -> None:
        """Something suggests that the foot is off. The device's next report settles it."""
        self._doubted = True

    def follow_brake(self, travel: float) -> None:
        """Only its going down counts: a launch holds the brake first, and then the throttle."""
        before, self._braking = self._braking, travel > HARD_BRAKE
        self._doubted |= self._braking and not before

    def follow_arming(self, armed: bool) -> None:
        before, self._armed = self._armed, armed
        self._doubted |= before and not armed

    def follow_push(self, now_ns: int, torque_nm: float) -> None:
        """For a throttle on the wheel itself. Arms can balance a torque, but not a change of it."""
        step_ns, self._pushed_ns = now_ns - self._pushed_ns, now_ns
        self._push_nm += (torque_nm - self._push_nm) * min(step_ns / PUSH_SMOOTHING_NS, 1.0)
        self._doubted |= abs(self._push_nm - self._push_when_heard_nm) > MOVING_NM

    def judge(self, now_ns: int, has_reported: bool, streaming: bool | None) -> bool:
        """Take what the throttle's device did in this tick. Return whether its reading is stale."""
        if has_reported or streaming:
            self._heard_ns, self._doubted = now_ns, False
            self._push_when_heard_nm = self._push_nm
        return streaming is False or (self._doubted and now_ns - self._heard_ns >= STALE_AFTER_NS)
