"""One run of the bench, from the first check to a slack motor and a report, however it ends."""

from dataclasses import dataclass
from datetime import UTC, datetime

from calibration.cert.baseline import differences, mark_regressions
from calibration.cert.bench import Bench
from calibration.cert.checks import CHECKS
from calibration.cert.context import BuiltInContext
from calibration.cert.device_under_test import DeviceUnderTest, Operator, Watcher
from calibration.cert.outcome import Outcome, Report
from calibration.cert.plan import CertPlan
from calibration.cert.results import (
    Absent,
    Baseline,
    CheckError,
    CheckResult,
    Interrupted,
    Skip,
    Unsafe,
    Verdict,
    judge,
)
from calibration.cert.run_state import RunState
from calibration.cert.trace import RawTrace
from calibration.force.fit import NoFit
from calibration.force.free_rim import Stalled
from calibration.hardware.high_torque_record import LONGEST_DRIVE_MS, set_cleared
from calibration.profile.schema import ProfileError
from drivers.device import DeviceError, DeviceGone
from drivers.discovery import sysfs
from drivers.safety.gate import SAFE_CAP_NM, GateState

NO_FIT = "too few reports came, or the rim did not move as a free rim does"


@dataclass(frozen=True)
class CertRequest:
    """What the user asked for."""

    plan: CertPlan
    only: tuple[str, ...] = ()
    soak: bool = False
    armed: bool = False
    baseline: Baseline | None = None
    program: str = "rig"
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        wanted = {*self.only, *(["soak"] if self.soak else [])} if self.only else set(CHECKS)
        if any(CHECKS[name].needs_force for name in wanted):
            wanted.add("direction")
        return [name for name in CHECKS if name in wanted]

    def leaves_out(self, name: str) -> bool:
        return name == "soak" and not (self.soak or name in self.only)

    def expected_s(self, name: str) -> float:
        soak_s = 0.0 if self.leaves_out(name) else 60.0 * self.plan.limits.soak_minutes
        return soak_s if name == "soak" else CHECKS[name].seconds


def run(
    unit: DeviceUnderTest, request: CertRequest, operator: Operator | None, watcher: Watcher
) -> Outcome:
    return _Run(unit, request, operator, watcher).finish()


class _Run:
    def __init__(
        self,
        unit: DeviceUnderTest,
        request: CertRequest,
        operator: Operator | None,
        watcher: Watcher,
    ) -> None:
        self._unit, self._request, self._watcher = unit, request, watcher
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._device, self._emulated = (
            unit.describe(),
            unit.identity.transport == "emulated",
        )
        self._bench = Bench(unit, request.plan.limits, operator, watcher)
        self._state = RunState(
            self._bench, request.armed, request.baseline, notes=list(request.notes)
        )
        self._traces: dict[str, RawTrace] = {}
        self._tested_identity = unit.identity  # A replug may bring another.
        self._tested_release = sysfs.usb_release(unit.identity)
        self._cut_short = ""
        self._absent: set[str] = set()

    def finish(self) -> Outcome:
        try:
            checks = self._run_checks()
        finally:
            self._bench.close_motor()
            self._state.notes += self._unit.disconnect()
        for check in checks:
            if check.name == "fail-safe" and check.verdict == "pass":
                self._note_fail_safe(check)
        return Outcome(self._report(checks), self._traces)

    def _run_checks(self) -> list[CheckResult]:
        request, limits = self._request, self._request.plan.limits
        seconds = {name: request.expected_s(name) for name in request.names}
        checks, done_s, total_s = [], 0.0, sum(seconds.values())
        for name, expected_s in seconds.items():
            self._watcher.begin(name, done_s / total_s, expected_s / total_s, expected_s)
            check = self._run_check(name)
            if request.baseline:
                absent = name in self._absent
                check = mark_regressions(check, request.baseline, limits.regression_percent, absent)
            if name == "fail-safe" and check.verdict == "fail":
                self._note_fail_safe(check)  # At once, in case the run is killed later.
            checks.append(check)
            done_s += expected_s
            self._watcher.end(check)
        return checks

    def _run_check(self, name: str) -> CheckResult:
        if self._cut_short:
            return CheckResult(name, "skip", detail="the run ended before it")
        if self._request.leaves_out(name):
            return CheckResult(name, "skip", detail="it runs only with --soak")
        bench, start_s = self._bench, self._bench.time_s
        check = CHECKS[name]
        context = BuiltInContext(
            self._state, self._request.plan.limits_for(check), check.needs_force
        )
        self._traces[name] = context.trace
        verdict: Verdict = "error"
        unsafe = name == "direction"  # Without a polarity nothing may be driven.
        try:
            finding = context.conclude(check.run(context))
            return judge(name, finding, round(bench.time_s - start_s, 2))
        except Skip as reason:
            verdict, detail = "skip", str(reason)
            if isinstance(reason, Absent):
                self._absent.add(name)
        except (Interrupted, DeviceGone) as error:
            detail = self._cut_short = str(error).rstrip(".")
        except (CheckError, DeviceError) as error:
            detail, unsafe = str(error).rstrip("."), unsafe or isinstance(error, Unsafe)
        except NoFit:
            detail = NO_FIT
        except Stalled:
            detail = "the computer stalled during a push. Close other programs"
        if verdict == "error":
            self._let_go(name, unsafe)
        return CheckResult(name, verdict, detail=detail, seconds=round(bench.time_s - start_s, 2))

    def _let_go(self, name: str, unsafe: bool) -> None:
        """After a fault nothing arms again."""
        gate, state = self._bench.gate if self._bench.loop else None, self._state
        if self._cut_short or unsafe or (gate and gate.state is GateState.FAULTED):
            state.no_force = state.no_force or f"{name} ended in an error"
            self._bench.close_motor()
        elif gate:
            gate.ramp_again()

    def _note_fail_safe(self, check: CheckResult) -> None:
        if self._emulated or check.value is None:
            return
        cleared = check.verdict == "pass" and check.value <= LONGEST_DRIVE_MS
        try:
            set_cleared(self._tested_identity, cleared, self._tested_release)
        except ProfileError as error:
            self._state.notes.append(str(error))
        else:
            if cleared:
                note = f"This wheel may now be driven with a cap above {SAFE_CAP_NM:g} Nm."
                self._state.notes.append(note)

    def _report(self, checks: list[CheckResult]) -> Report:
        request, notes, sent_nm = self._request, self._state.notes, self._bench.most_sent_nm
        if request.baseline:
            notes += differences(request.baseline, self._device, request.plan, self._emulated)
        verdict = overall_verdict(checks, request.only)
        return Report(
            version=1,
            verdict=verdict,
            statement=statement(verdict, request.plan, checks, self._cut_short),
            emulated=self._emulated,
            complete=not self._cut_short,
            started=self._started,
            seconds=round(self._bench.time_s, 1),
            program=request.program,
            device=self._device,
            plan=request.plan,
            tested_torque_nm=sent_nm,
            tested_torque_percent=100.0 * sent_nm / self._device.peak_torque_nm,
            checks=checks,
            notes=notes,
            baseline=request.baseline.started if request.baseline else "",
        )


def overall_verdict(checks: list[CheckResult], only: tuple[str, ...]) -> Verdict:
    """A check that was asked for by name and did not run leaves nothing to pass."""
    verdicts = {check.verdict for check in checks}
    if "fail" in verdicts or "error" in verdicts:
        return "fail" if "fail" in verdicts else "error"
    unanswered = any(check.verdict == "skip" and check.name in only for check in checks)
    return "skip" if unanswered or "pass" not in verdicts else "pass"


def statement(verdict: Verdict, plan: CertPlan, checks: list[CheckResult], cut_short: str) -> str:
    title = f"plan {plan.name}, version {plan.version}"
    if not plan.built_in:  # An edited copy may still bear the name of the original.
        title += f" (the user's own file, SHA-256 {plan.sha256[:12]})"
    opening = {"pass": "passed", "fail": "failed"}.get(verdict, "was not fully tested to")
    ran = sum(check.verdict in ("pass", "fail") for check in checks)
    text = f"This wheel {opening} {title}, with {ran} of its {len(CHECKS)} checks measured."
    return f"{text} The run was cut short: {cut_short}." if cut_short else text
