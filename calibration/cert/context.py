"""What a check is, and all that it may see and do. Nothing here leads to the gate."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from calibration.cert.device_under_test import OperatorPrompt
from calibration.cert.fixture import Fixture
from calibration.cert.limits import CheckLimits
from calibration.cert.moves import Rim
from calibration.cert.results import CheckError, Finding, Measure, Unsafe
from calibration.cert.run_state import RunState
from drivers.clock import VirtualClock
from drivers.device import Identity, InputDevice
from drivers.safety.effect_trials import EffectTrials

Limits = TypeVar("Limits", bound=CheckLimits, covariant=True)
Shared = TypeVar("Shared")
FIXTURE, ENDURANCE = "--fixture", "--endurance"
LONGEST_SAVE_S = 30.0


class Check(NamedTuple):
    name: str
    limits: type[CheckLimits]
    needs_force: bool
    run: Callable[["BuiltInContext[Any]"], Finding | None]
    seconds: float = 5.0  # about; for the progress bar
    needs: str = ""  # FIXTURE, ENDURANCE or a sensor. A run that lacks it leaves the check out.


class BenchContext(Generic[Limits]):
    """Angles and torques are positive to the left. Times are in seconds since the run began."""

    def __init__(self, state: RunState, limits: Limits, needs_force: bool) -> None:
        self.limits, self.trace = limits, state.bench.begin_check()
        self._state, self._bench, self._needs_force = state, state.bench, needs_force
        self._measures: list[Measure] = []
        self._saved = Finding([])
        self._is_pushing = False

    @property
    def so_far(self) -> Finding:
        """What stands if the check does not end."""
        return replace(self._saved, measures=self._measures + self._saved.measures)

    @property
    def time_s(self) -> float:
        return self._bench.time_s

    @property
    def has_angle(self) -> bool:
        return self._bench.has_angle

    @property
    def angle_rad(self) -> float:
        return self._bench.angle_rad

    @property
    def speed_rad_s(self) -> float:
        return self._bench.speed_rad_s

    @property
    def count_rad(self) -> float:
        """One step of the steering axis."""
        return self._bench.count_rad

    @property
    def rim(self) -> Rim:
        """The armed rim, with the movements that checks share."""
        self._require_force()
        return self._state.armed_rim()

    def push(self, torque_nm: float) -> None:
        """Spend one tick under a torque, clipped to the plan's span. The first starts from rest."""
        self.prepare_to_push().push(torque_nm)

    def prepare_to_push(self) -> Rim:
        rim = self.rim
        if not self._is_pushing:
            rim.stop()
            self._is_pushing = True
        return rim

    def rest(self) -> None:
        """Spend one tick with no torque."""
        self._bench.rest()

    def sensor(self, name: str) -> float:
        return self._bench.reading(name)

    def sensor_uncertainty(self, name: str, value: float) -> float:
        return abs(value) * self._bench.sensors[name].settings.accuracy_percent / 100.0

    def wait(self, seconds: float) -> None:
        """Let time pass with no torque."""
        self._bench.wait(seconds)

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> bool:
        return self._bench.wait_for(condition, seconds)

    def ask(
        self,
        text: str,
        verb: str = "confirm",
        subject: str = "",
        until: Callable[[], bool] | None = None,
    ) -> bool:
        """Disarm, and return the operator's yes or no. With `until`, that stands in for a yes.

        An emulated operator acts on `verb` and `subject`.
        """
        self._state.is_hands_off = self._is_pushing = False
        return self._bench.ask(OperatorPrompt(verb, subject, text), until)

    def measure(
        self,
        name: str,
        value: float,
        unit: str,
        least: float | None = None,
        most: float | None = None,
        note: str = "",
        uncertainty: float | None = None,
    ) -> None:
        """Record a figure and its limit. The first is the check's headline."""
        self._measures.append(Measure(name, value, unit, least, most, note, uncertainty))

    def save(self, finding: Finding) -> None:
        """Put the results so far on disk. A disk may take its time, so the motor is disarmed."""
        bench, self._saved, self._is_pushing = self._bench, finding, False
        bench.gate.disarm()
        bench.wait(0.1)  # in which a zero that was lost is written again
        start_s = bench.now_s()
        self._state.save(self.so_far)
        if bench.now_s() - start_s > LONGEST_SAVE_S:
            raise Unsafe("saving took so long that someone may think the run has ended")

    def brake(self) -> None:
        if self._is_pushing or (self._needs_force and self._bench.sent_nm):
            self.rim.stop()
            self._is_pushing = False

    def conclude(self, returned: Finding | None) -> Finding:
        """Brake a rim that the check left driven, and add what it returned to what it recorded."""
        self.brake()
        finding = returned or Finding([])
        if not (self._measures or finding.measures):
            raise CheckError("the check measured nothing")
        return replace(finding, measures=self._measures + finding.measures)

    def _require_force(self) -> None:
        if not self._needs_force:
            raise CheckError("the check asked for force, but is listed as needing none")


class BuiltInContext(BenchContext[Limits]):
    """Adds what only our own checks use: the other devices, arming, and the trials of effects."""

    def __init__(self, state: RunState, limits: Limits, needs_force: bool) -> None:
        super().__init__(state, limits, needs_force)
        unit = state.bench.unit
        self.profile, self.settings, self.range_deg = unit.profile, unit.settings, unit.range_deg
        self.advertised_effects = unit.effects
        self.is_attended = state.bench.operator is not None
        self.raw_values: Mapping[tuple[str, int, int], int] = state.bench.values
        self.baseline, self.unit_serial = state.baseline, state.unit_serial
        self.run_limits, self.sensors = state.bench.limits, tuple(state.bench.sensors)
        self.is_unpaced = isinstance(unit.clock, VirtualClock)

    @property
    def identity(self) -> Identity:
        return self._bench.unit.identity

    @property
    def inputs(self) -> Mapping[str, InputDevice]:
        return self._bench.unit.inputs

    @property
    def polarity(self) -> int | None:
        """As the gate's probe found it."""
        return self._bench.gate.polarity

    @property
    def trials(self) -> EffectTrials:
        self._require_force()
        return self._state.trials

    def locked_shaft(self) -> Fixture:
        self._require_force()
        return self._state.locked_shaft()

    def let_go(self) -> None:
        if self._bench.loop and self._bench.sent_nm:
            self._bench.gate.ramp_again()

    def once(self, name: str, measure: Callable[[], Shared]) -> Shared:
        """Return a measurement that several checks judge, making it if none has yet."""
        if name not in self._state.shared:
            self._state.shared[name] = measure()
        found: Shared = self._state.shared[name]
        return found

    def arm(self) -> Rim:
        self._require_force()
        return self._state.arm()

    def disarm(self) -> None:
        self._bench.gate.disarm()

    def expect_movement_above(self, torque_nm: float) -> None:
        """From here on the run aborts if more than this brings no report."""
        self._bench.must_move_nm = torque_nm

    def forbid_force(self, reason: str) -> None:
        self._state.no_force = reason

    def require_free_rim(self) -> None:
        """See that the encoder reports, and that the operator has let go."""
        self._state.require_angle()
        self._state.hands_off(to_arm=False)

    def close_motor(self) -> None:
        self.forbid_force(self._state.no_force or "it was closed for a replug")
        self._bench.close_motor()

    def disconnect(self) -> None:
        self._state.notes += self._bench.unit.disconnect()

    def reconnect(self) -> bool:
        """Return false if the wheel is not back yet."""
        if is_back := self._bench.unit.reconnect():
            self._bench.attach()
        return is_back
