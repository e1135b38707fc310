"""The tick that every check runs on: it reads the rig, keeps the record, and feeds the gate.

Angles and torques are positive to the left. Times are in seconds since the run began.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from calibration.cert.device_under_test import DeviceUnderTest, Operator, OperatorPrompt, Watcher
from calibration.cert.plan import CertLimits
from calibration.cert.results import CheckError, Interrupted, Skip
from calibration.cert.trace import RawTrace
from calibration.controls.axes import SteeringAxis
from drivers.device import AXIS, BUTTON, Event
from drivers.safety.gate import Gate, GateState

SLACK_TICK_NS = 8_000_000
READ_EVERY_NS = 500_000  # where reports bear no time of their own, as over raw HID
SPEED_OVER_S = 0.012
STILL_WITHIN_RAD = math.radians(0.25)
BLIND_FOR_S = 0.12
OPERATOR_PATIENCE_S = 600.0
UNATTENDED = "it needs an operator, and the run was unattended"
GRABBED = "another program has grabbed the wheel, which hides its reports. `rig doctor` names it"


class Bench:
    def __init__(
        self,
        unit: DeviceUnderTest,
        limits: CertLimits,
        operator: Operator | None,
        watcher: Watcher,
    ) -> None:
        self.unit, self.limits, self.operator = unit, limits, operator
        self.gate: Gate | None = None
        self.trace = RawTrace()
        self.time_s = 0.0
        self.angle_rad: float | None = None
        self.speed_rad_s = 0.0
        self.reported_s = -math.inf  # when the rim last reported
        self.moved_s = self.driven_s = 0.0  # when it last moved, and last had torque
        self.values: dict[tuple[str, int, int], int] = {}  # by device, kind and code
        self.gap_s = 0.0  # between the last two ticks
        self.most_sent_nm = 0.0
        self.must_move_nm = math.inf  # more than this with no report means that we are blind
        self._watcher, self._clock = watcher, unit.clock
        self._start_ns = self._due_ns = self._clock.now_ns()
        self._period_ns = SLACK_TICK_NS
        self._reported_ns = 0
        self._stamped_on_reading = False
        self._anchor_rad = self._check_began_s = self._weak_s = self._sent_nm = 0.0
        self._farthest_rad = math.inf
        self._recent: deque[tuple[float, float]] = deque()
        self.attach()

    @property
    def tick_s(self) -> float:
        return self._period_ns / 1e9

    def attach(self) -> None:
        """Take up the unit's devices, at the start and after a replug."""
        steering = self.unit.profile.axes.steering
        assert steering is not None
        declared = self.unit.inputs[steering.device].ranges[steering.code]
        self._steering, self._axis = (
            (steering.device, steering.code),
            SteeringAxis(steering, declared),
        )
        self._half_range_rad = math.radians(self.unit.range_deg) / 2.0
        self.count_rad = abs(self._axis.share(1) - self._axis.share(0)) * self._half_range_rad
        self.angle_rad = None

    def angle_of(self, raw: int) -> float:
        return self._axis.share(raw) * self._half_range_rad

    def begin_check(self) -> RawTrace:
        self.trace, self._check_began_s = RawTrace(), self.time_s
        self.trace.torques_nm.add(self.time_s, self._sent_nm)
        return self.trace

    def now_s(self) -> float:
        return (self._clock.now_ns() - self._start_ns) / 1e9

    def mount(self) -> Gate:
        if self.gate is None:
            self.gate = self.unit.mount()
            # At the driver's own pace every tick may send, and a step goes out in one piece.
            self._period_ns = -(-1_000_000_000 // self.gate.base.policy.updates_per_s)
        return self.gate

    def unmount(self) -> None:
        gate, self.gate, self._period_ns = self.gate, None, SLACK_TICK_NS
        if gate:
            gate.close()
            self._note_torque(self.now_s(), 0.0)

    def allow_angle(self, from_rad: float) -> None:
        """Set the angle that aborts the run. A rim that starts beyond it may only come back."""
        limit_rad = min(math.radians(self.limits.abort_angle_deg), 0.9 * self._half_range_rad)
        self._farthest_rad = max(limit_rad, abs(from_rad) + math.radians(30.0))

    @contextmanager
    def silence_allowed(self) -> Iterator[None]:
        """For a torque that need not move the rim, so that a lack of reports is no fault."""
        must_move_nm, self.must_move_nm = self.must_move_nm, math.inf
        try:
            yield
        finally:
            self.must_move_nm = must_move_nm

    def tick(self, torque_nm: float = 0.0) -> None:
        """Offer a torque on what has just been seen, wait, and look again."""
        gate = self.gate
        if gate:
            offered_s = self.now_s()
            self._note_torque(offered_s, gate.request(torque_nm))
        if cause := self._watcher.stop_cause():
            raise Interrupted(cause)
        self._due_ns += self._period_ns
        while self._stamped_on_reading and self._clock.now_ns() + READ_EVERY_NS < self._due_ns:
            self._clock.sleep_until(self._clock.now_ns() + READ_EVERY_NS)
            self._read(self._clock.now_ns())
        self._clock.sleep_until(self._due_ns)
        now_ns = self._clock.now_ns()
        if now_ns - self._due_ns > self._period_ns // 8:
            self._due_ns = now_ns  # A tick that made up for a late one would miss its turn.
        time_s = (now_ns - self._start_ns) / 1e9
        self.gap_s, self.time_s = time_s - self.time_s, time_s
        self._read(now_ns)
        if gate:
            gate.observe(now_ns, self.angle_rad, self._reported_ns)
            if gate.armed:
                self._enforce_limits(gate)
            if gate.state is GateState.FAULTED:
                self._note_torque(self.now_s(), 0.0)
                stop = self.unit.settings.engage_stop() if gate.runaways else ""
                raise CheckError(f"the motor was stopped: {gate.cause}. {stop}".strip())

    def rest(self) -> None:
        """Tick with no torque, at a moment when timing does not matter."""
        self.tick()
        self._watcher.idle(self.time_s - self._check_began_s)

    def wait(self, seconds: float) -> None:
        end_s = self.time_s + seconds
        while self.time_s < end_s:
            self.rest()

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> bool:
        end_s = self.time_s + seconds
        while not condition():
            if self.time_s >= end_s:
                return False
            self.rest()
        return True

    def ask(self, prompt: OperatorPrompt, until: Callable[[], bool] | None = None) -> bool:
        """Return the operator's yes or no. With `until`, that stands in for a yes."""
        if self.operator is None:
            raise Skip(UNATTENDED)
        if self.gate:
            self.gate.disarm()  # Hands are about to touch the rim.
        self.operator.ask(prompt)
        try:
            return self._await(self.operator, until)
        finally:
            self.operator.thank()

    def _await(self, operator: Operator, until: Callable[[], bool] | None) -> bool:
        end_s = self.time_s + OPERATOR_PATIENCE_S
        while not (until and until()):
            answer = operator.answer(self._clock.now_ns())
            if answer is False or (answer and not until):
                return answer
            if self.time_s > end_s:
                raise Interrupted("nobody answered for ten minutes")
            self.rest()
        return True

    def _note_torque(self, offered_s: float, sent_nm: float) -> None:
        if sent_nm != self._sent_nm:
            self._sent_nm = sent_nm
            self.trace.torques_nm.add(offered_s, sent_nm)
            self.most_sent_nm = max(self.most_sent_nm, abs(sent_nm))
        if sent_nm:
            self.driven_s = self.time_s
        if abs(sent_nm) <= self.must_move_nm:
            self._weak_s = self.time_s

    def _read(self, now_ns: int) -> None:
        for key, device in self.unit.inputs.items():
            for event in device.poll(now_ns):
                time_s = (event.time_ns - self._start_ns) / 1e9
                if event.kind == AXIS and (key, event.code) == self._steering:
                    self._stamped_on_reading = event.time_ns == now_ns
                    self._see_rim(time_s, event)
                else:
                    self._heed_button(key, event)
                    self.values[key, event.kind, event.code] = event.value
                    self.trace.events.append((time_s, key, event))
        if self.unit.inputs and self.unit.inputs[self._steering[0]].grabbed:
            raise Interrupted(GRABBED)
        if self.time_s - self.reported_s > 3.0 * SPEED_OVER_S:
            self.speed_rad_s = 0.0
        elif len(recent := self._recent) > 1:
            while len(recent) > 2 and recent[-1][0] - recent[1][0] >= SPEED_OVER_S:
                recent.popleft()
            span_s = max(recent[-1][0] - recent[0][0], SPEED_OVER_S)
            self.speed_rad_s = (recent[-1][1] - recent[0][1]) / span_s

    def _heed_button(self, key: str, event: Event) -> None:
        """The button that disarms a drive stops the bench too. It never arms it."""
        button = self.unit.profile.buttons.get("arm")
        if not (button and self.gate and self.gate.armed):
            return
        kind, rest = (BUTTON, 0) if button.released is None else (AXIS, button.released)
        if (key, event.kind, event.code) == (button.device, kind, button.code):
            pressed = 1 if button.pressed is None else button.pressed
            if (event.value - rest) / (pressed - rest) > 0.5:
                raise Interrupted("the operator stopped it")

    def _see_rim(self, time_s: float, event: Event) -> None:
        angle_rad = self.angle_rad = self.angle_of(event.value)
        self.reported_s, self._reported_ns = time_s, event.time_ns
        self._recent.append((time_s, angle_rad))
        self.trace.angles_rad.add(time_s, angle_rad)
        if abs(angle_rad - self._anchor_rad) > STILL_WITHIN_RAD:
            self._anchor_rad, self.moved_s = angle_rad, time_s

    def _enforce_limits(self, gate: Gate) -> None:
        if self._clock.was_suspended():
            gate.fault("the computer slept")
        elif abs(self.angle_rad or 0.0) > self._farthest_rad:
            gate.fault(f"the rim went past {math.degrees(self._farthest_rad):.0f} degrees")
        elif abs(math.degrees(self.speed_rad_s)) > self.limits.abort_speed_deg_s:
            gate.runaway(f"the rim went over {self.limits.abort_speed_deg_s:g} degrees a second")
        elif self._sent_nm and self.time_s - max(self.reported_s, self._weak_s) > BLIND_FOR_S:
            gate.fault(
                "the rim was driven but reported no movement. It is held, or has gone silent"
            )
