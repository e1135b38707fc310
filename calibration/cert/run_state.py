"""What the checks of one run share: the bench, the user's consent, and the rim once it is armed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from calibration.cert.bench import Bench
from calibration.cert.device_under_test import OperatorPrompt
from calibration.cert.fixture import Fixture
from calibration.cert.moves import Rim
from calibration.cert.results import Baseline, CheckError, Finding, Skip
from calibration.cert.sensors import TORQUE
from calibration.force.free_rim import PATIENCE_S
from drivers.safety.effect_trials import EffectTrials

LEAST_RANGE_DEG = 360.0
FIRST_REPORT_S = 1.5
NUDGE_S = 0.4  # of the gate's probe, by when it has reached about a third of the cap
NO_SAMPLES = (
    "the wheel sent no report of the rim's angle. Turn the rim a little, and check its cable"
)


@dataclass
class RunState:
    bench: Bench
    consented: bool  # to force, by --arm; otherwise the operator is asked
    baseline: Baseline | None = None
    no_force: str = ""  # why the motor may not be used any more
    shared: dict[str, Any] = field(default_factory=dict)  # what several checks judge
    notes: list[str] = field(default_factory=list)  # for the report
    is_hands_off: bool = False
    unit_serial: str = ""
    fixture_nm: float | None = None  # as the user acknowledged it
    has_failed_safe: bool = False  # in this very run: wheels without serials are all alike
    save: Callable[[Finding], None] = lambda finding: None
    _polarity: int | None = None
    _fixture: Fixture | None = None
    _rim: Rim | None = None
    _trials: EffectTrials | None = None

    @property
    def trials(self) -> EffectTrials:
        self.armed_rim()
        assert self._trials is not None
        return self._trials

    def armed_rim(self) -> Rim:
        """Return the rim that the direction check armed, arming it again after a question."""
        if self.no_force or self._rim is None:
            raise Skip(f"the motor could not be used: {self.no_force}")
        return self._rim if self.bench.gate.armed else self.arm()

    def require_angle(self) -> None:
        """A still rim sends nothing, so only a report shows that the encoder works."""
        bench = self.bench

        def reported() -> bool:
            return bench.reported_s > -math.inf

        if not bench.wait_for(reported, FIRST_REPORT_S) and bench.operator:
            bench.ask(OperatorPrompt("nudge", "", "Turn the rim a little, then press Enter."))
            self.is_hands_off = False
        if not reported():
            raise CheckError(NO_SAMPLES)

    def hands_off(self, to_arm: bool) -> None:
        if not self.bench.operator or (self.is_hands_off and (self.consented or not to_arm)):
            return
        text = "Centre the rim, let go of it and press Enter."
        if to_arm:
            text = (
                "The motor will now turn the rim by itself. Centre the rim, let go, and keep "
                "hands and cables clear. Press A to arm, and Space at any time to stop."
            )
        if not self.bench.ask(OperatorPrompt("hands_off", "", text, to_arm)):
            raise CheckError("the operator did not agree")
        self.is_hands_off, self.consented = True, self.consented or to_arm

    def arm(self) -> Rim:
        """Arm, and wait out the gate's probe: no polarity is taken on trust here."""
        bench = self.bench
        if self.no_force:
            raise Skip(f"the motor could not be used: {self.no_force}")
        if bench.unit.range_deg < LEAST_RANGE_DEG:
            raise CheckError(f"the rim needs room. Set its range to {LEAST_RANGE_DEG:g} or more")
        remembered = None if bench.operator else bench.unit.remembered_steering()
        if remembered is None:
            self.require_angle()
        self.hands_off(to_arm=True)
        if not self.consented:
            raise CheckError("the motor was not armed. Give --arm")
        rim = self._rim = self._rim or Rim(bench)
        self._trials = self._trials or EffectTrials(bench.gate)
        bench.wait(0.1)
        if not bench.has_angle and remembered is not None:
            bench.angle_rad, bench.has_angle = bench.angle_of(remembered), True
        bench.allow_angle(rim.angle_rad)
        bench.gate.forget_polarity()
        bench.gate.arm()
        self._await_probe()
        if bench.gate.waiting_for:
            bench.gate.fault(f"the gate got no {bench.gate.waiting_for}. `rig doctor` may say why")
        rim.stop()
        self._polarity = bench.gate.polarity
        return rim

    def locked_shaft(self) -> Fixture:
        """Return the fixture, once all that high torque rests on has been seen to."""
        bench = self.bench
        if self._fixture:
            return self._fixture
        if not (self.fixture_nm and TORQUE in bench.sensors):
            raise Skip("it needs --fixture NM and --sensor torque=PORT")
        if self.no_force or self._polarity is None:
            raise Skip(f"the motor could not be used: {self.no_force}")
        if not self.has_failed_safe:
            raise Skip("the wheel has not passed the fail-safe check in this run")
        self.no_force = "the shaft was to be locked in a fixture"  # for every other check
        top_nm = min(self.fixture_nm, bench.gate.base.peak_torque_nm)
        bench.close_motor()
        clamp = "Lock the shaft in the fixture, through the torque sensor, and press Enter."
        warning = (
            f"The motor will now push with up to {top_nm:.3g} Nm, which can break a wrist. Stand "
            "clear, with the base's own stop in reach. Press A to arm, and Space to stop."
        )
        for prompt in (
            OperatorPrompt("clamp", "", clamp),
            OperatorPrompt("confirm", "", warning, True),
        ):
            if not bench.ask(prompt):
                raise CheckError("the operator did not agree")
        self._fixture = Fixture(bench, self.fixture_nm, self._polarity)
        return self._fixture

    def leave_fixture(self) -> None:
        if self._fixture:
            self._fixture, self.is_hands_off = None, False
            self.bench.close_motor()
            text = "The motor is off. Release the fixture's lock, and press Enter."
            self.bench.ask(OperatorPrompt("unclamp", "", text))

    def _await_probe(self) -> None:
        """With nobody to turn a still rim, the probe's first push has a moment to wake it."""
        bench, pushed_s = self.bench, 0.0
        end_s = bench.time_s + 2.0 * PATIENCE_S
        while bench.gate.waiting_for and bench.time_s < end_s:
            bench.tick()
            pushed_s += 1.0 / bench.ticks_per_s if bench.gate.sent_nm else 0.0
            if pushed_s > NUDGE_S and bench.reported_s == -math.inf:
                bench.gate.fault(NO_SAMPLES)
