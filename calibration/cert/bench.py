"""The test bench: the free rim as cert moves it, with every device, the record and the operator."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from calibration.cert.device_under_test import DeviceUnderTest, Operator, OperatorPrompt, Watcher
from calibration.cert.limits import RunLimits
from calibration.cert.results import CheckError, Interrupted, Skip
from calibration.cert.sensors import SILENT_S, TEMPERATURE
from calibration.cert.trace import RawTrace
from calibration.controls.axes import SteeringAxis
from calibration.force.free_rim import TICKS_PER_S, AbortLimits, FreeRim
from drivers.device import AXIS, BUTTON, Event
from drivers.instruments.sensor import Sensor
from drivers.motor.protocol import LEASE_NS
from drivers.safety.force_loop import ForceLoop
from drivers.safety.gate import Gate, GateState

SLACK_TICKS_PER_S = 125
READ_EVERY_NS = 500_000  # where reports bear no time of their own, as over raw HID
STILL_WITHIN_RAD = math.radians(0.25)
OPERATOR_PATIENCE_S = 600.0
UNATTENDED = "it needs an operator, and the run was unattended"
GRABBED = "another program has grabbed the wheel, which hides its reports. `rig doctor` names it"


class Bench(FreeRim):
    def __init__(
        self,
        unit: DeviceUnderTest,
        limits: RunLimits,
        operator: Operator | None,
        watcher: Watcher,
        sensors: Mapping[str, Sensor] | None = None,
    ) -> None:
        aborts = AbortLimits(
            farthest_rad=math.inf,  # until `allow_angle`
            fastest_rad_s=math.radians(limits.abort_speed_deg_s),
            speed_over_s=0.012,
            blind_for_s=0.12,
            # After a longer one the lease may have run out, or the guardian may have cleared the
            # force. In the fail-safe check that would pass any wheel.
            longest_tick_s=0.65 * min(unit.profile.safety.heartbeat_ms / 1e3, LEASE_NS / 1e9),
        )
        self._due_ns = unit.clock.now_ns()
        super().__init__(unit.clock, aborts, self._due_ns)
        self.unit, self.limits, self.operator, self._watcher = unit, limits, operator, watcher
        self.trace, self.sensors = RawTrace(), sensors or {}
        self._sign_of_life: Sensor | None = None  # in place of a locked shaft's encoder
        self.ticks_per_s = SLACK_TICKS_PER_S
        self.moved_s = self.driven_s = 0.0  # when the rim last moved, and last had torque
        self.values: dict[tuple[str, int, int], int] = {}  # by device, kind and code
        self._stamped_on_reading = False
        self._anchor_rad = self._check_began_s = self._traced_nm = 0.0
        self.attach()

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
        self.angle_rad, self.has_angle = 0.0, False

    def angle_of(self, raw: int) -> float:
        return self._axis.share(raw) * self._half_range_rad

    def begin_check(self) -> RawTrace:
        self.trace, self._check_began_s = RawTrace(), self.time_s
        self.trace.torques_nm.add(self.time_s, self.sent_nm)
        return self.trace

    def now_s(self) -> float:
        return self._seconds(self._clock.now_ns())

    def open_motor(self) -> None:
        if self.loop is None:
            self._drive_through(self.unit.open_motor())

    def open_locked_motor(self, cap_nm: float, polarity: int, torque_sensor: Sensor) -> None:
        self.close_motor()
        self._drive_through(self.unit.open_locked_motor(cap_nm, polarity))
        self._sign_of_life, self.must_move_nm = torque_sensor, math.inf
        self.allow_angle(self.angle_rad)

    def _drive_through(self, gate: Gate) -> None:
        self.loop = ForceLoop(gate, self)
        # At the driver's own pace every tick may send.
        self.ticks_per_s = min(gate.base.policy.updates_per_s, TICKS_PER_S)

    def close_motor(self) -> None:
        self._sign_of_life = None
        loop, self.loop, self.ticks_per_s = self.loop, None, SLACK_TICKS_PER_S
        if loop:
            loop.gate.close()
            self._note_torque(self.now_s(), 0.0)

    def allow_angle(self, from_rad: float) -> None:
        """Set the angle that aborts the run. A rim that starts beyond it may only come back."""
        limit_rad = min(math.radians(self.limits.abort_angle_deg), 0.9 * self._half_range_rad)
        farthest_rad = max(limit_rad, abs(from_rad) + math.radians(30.0))
        self.aborts = self.aborts._replace(farthest_rad=farthest_rad)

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
        if self.loop:
            offered_s = self.now_s()
            self._offer(torque_nm)
            self._note_torque(offered_s, self.sent_nm)
        if cause := self._watcher.stop_cause():
            raise Interrupted(cause)
        self._look(self._await_tick())
        if TEMPERATURE in self.sensors and self.loop and self.gate.armed:
            self._mind_the_heat()
        if self.loop and self.gate.state is GateState.FAULTED:
            self._note_torque(self.now_s(), 0.0)
            stop = self.unit.wheel.stop_after_runaway()
            raise CheckError(f"the motor was stopped: {self.gate.cause}. {stop}".strip())

    def reading(self, name: str) -> float:
        """Return a sensor's newest reading. One that has gone silent ends the run."""
        if name not in self.sensors:
            raise Skip(f"it needs --sensor {name}=PORT")
        if (sensor := self.sensors[name]).is_silent(self._clock.now_ns(), SILENT_S):
            raise Interrupted(sensor.why_silent())
        return sensor.value

    def _mind_the_heat(self) -> None:
        if (now_c := self.reading(TEMPERATURE)) > self.limits.abort_temperature_c:
            most_c = self.limits.abort_temperature_c
            raise Interrupted(f"the wheel reached {now_c:.1f} °C, over the plan's {most_c:g}")

    def rest(self) -> None:
        """Tick with no torque, at a moment when timing does not matter."""
        self.tick()
        self._watcher.idle(self.time_s - self._check_began_s)

    def wait(self, seconds: float) -> None:
        self.wait_for(lambda: False, seconds)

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
        if self.loop:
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

    def _await_tick(self) -> int:
        clock, period_ns = self._clock, -(-1_000_000_000 // self.ticks_per_s)
        self._due_ns += period_ns
        while self._stamped_on_reading and clock.now_ns() + READ_EVERY_NS < self._due_ns:
            clock.sleep_until(clock.now_ns() + READ_EVERY_NS)
            self._read(clock.now_ns())
        clock.sleep_until(self._due_ns)
        now_ns = clock.now_ns()
        if now_ns - self._due_ns > period_ns // 8:
            self._due_ns = now_ns  # A tick that made up for a late one would miss its turn.
        return now_ns

    def _note_torque(self, offered_s: float, sent_nm: float) -> None:
        if sent_nm != self._traced_nm:
            self.trace.torques_nm.add(offered_s, sent_nm)
        self.sent_nm = self._traced_nm = sent_nm
        if sent_nm:
            self.driven_s = self.time_s

    def _read(self, now_ns: int) -> None:
        for key, device in self.unit.inputs.items():
            for event in device.poll(now_ns):
                time_s = self._seconds(event.time_ns)
                if event.kind == AXIS and (key, event.code) == self._steering:
                    self._stamped_on_reading = event.time_ns == now_ns
                    self._see_rim(time_s, event)
                else:
                    self._heed_button(key, event)
                    self.values[key, event.kind, event.code] = event.value
                    self.trace.events.append((time_s, key, event))
        for name, sensor in self.sensors.items():
            for value in sensor.poll(now_ns):
                self.trace.sensors[name].add(self.time_s, value)
        if self._sign_of_life:
            self._reported_ns = max(self._reported_ns, self._sign_of_life.read_ns)
        if self.unit.inputs and self.unit.inputs[self._steering[0]].grabbed:
            raise Interrupted(GRABBED)

    def _heed_button(self, key: str, event: Event) -> None:
        """The button that disarms a drive stops the bench too. It never arms it."""
        button = self.unit.profile.buttons.get("arm")
        if not (button and self.loop and self.gate.armed):
            return
        kind, rest = (BUTTON, 0) if button.released is None else (AXIS, button.released)
        if (key, event.kind, event.code) == (button.device, kind, button.code):
            pressed = 1 if button.pressed is None else button.pressed
            if (event.value - rest) / (pressed - rest) > 0.5:
                raise Interrupted("the operator stopped it")

    def _see_rim(self, time_s: float, event: Event) -> None:
        angle_rad = self.angle_rad = self.angle_of(event.value)
        self.has_angle, self.reported_s, self._reported_ns = True, time_s, event.time_ns
        self._path.append((time_s, angle_rad))
        self.trace.angles_rad.add(time_s, angle_rad)
        if abs(angle_rad - self._anchor_rad) > STILL_WITHIN_RAD:
            self._anchor_rad, self.moved_s = angle_rad, time_s
