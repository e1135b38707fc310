"""One run of the bench, from the first check to a slack motor and a report, however it ends."""

from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from calibration.cert.baseline import differences, mark_regressions
from calibration.cert.bench import Bench
from calibration.cert.context import FIXTURE, BuiltInContext
from calibration.cert.device_under_test import DeviceUnderTest, Operator, Watcher
from calibration.cert.outcome import REPORT_FORMAT, Outcome, Report, SensorFacts
from calibration.cert.request import CertRequest
from calibration.cert.results import (
    Absent,
    CheckError,
    CheckResult,
    Finding,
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
STILL_GOING = "it is still going on, or the program or the power was cut"
NOT_REACHED = "the run ended before it"


def run(
    unit: DeviceUnderTest,
    request: CertRequest,
    operator: Operator | None,
    watcher: Watcher,
    save: Callable[[Outcome], None] = lambda outcome: None,
) -> Outcome:
    """`save` is given what should stand if a long check never ends. The motor is off meanwhile."""
    return _Run(unit, request, operator, watcher, save).finish()


class _Run:
    def __init__(
        self,
        unit: DeviceUnderTest,
        request: CertRequest,
        operator: Operator | None,
        watcher: Watcher,
        save: Callable[[Outcome], None],
    ) -> None:
        self._unit, self._request, self._watcher, self._save = unit, request, watcher, save
        self._started = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._device, self._emulated = unit.describe(), unit.identity.transport == "emulated"
        self._bench = Bench(unit, request.plan.limits, operator, watcher, request.sensors)
        self._state = RunState(
            self._bench,
            request.armed,
            request.baseline,
            notes=list(request.notes),
            unit_serial=request.labels.unit or self._device.serial,
            fixture_nm=request.fixture_nm,
            save=self._save_so_far,
        )
        self._names = [n for n in request.checks if n in request.names or request.why_required(n)]
        self._checks: list[CheckResult] = []
        self._traces: dict[str, RawTrace] = {}
        self._tested_identity = unit.identity  # A replug may bring another.
        self._tested_release = sysfs.usb_release(unit.identity)
        self._cut_short = ""
        self._absent: set[str] = set()

    def finish(self) -> Outcome:
        try:
            self._run_checks()
        finally:
            self._bench.close_motor()
            self._state.notes += self._unit.disconnect()
        for check in self._checks:
            if check.name == "fail-safe" and check.verdict == "pass":
                self._note_fail_safe(check)
        return Outcome(self._report(self._checks, self._cut_short), self._traces)

    def _run_checks(self) -> None:
        request, limits = self._request, self._request.plan.limits
        seconds = {name: request.expected_s(name) for name in self._names}
        done_s, total_s = 0.0, sum(seconds.values())
        for name, expected_s in seconds.items():
            self._watcher.begin(name, done_s / total_s, expected_s / total_s, expected_s)
            check = self._run_check(name)
            if check.verdict == "skip" and not self._cut_short and request.why_required(name):
                detail = f"{request.why_required(name)}, but it did not run: {check.detail}"
                check = replace(check, verdict="error", detail=detail)
            if request.baseline:
                absent = name in self._absent
                check = mark_regressions(check, request.baseline, limits.regression_percent, absent)
            if name == "fail-safe":
                self._state.has_failed_safe = _lets_go_in_time(check)
                if check.verdict == "fail":
                    self._note_fail_safe(check)  # At once, in case the run is killed later.
            self._checks.append(check)
            done_s += expected_s
            self._watcher.end(check)

    def _run_check(self, name: str) -> CheckResult:
        request, state = self._request, self._state
        if reason := NOT_REACHED if self._cut_short else request.why_left_out(name):
            return CheckResult(name, "skip", detail=reason)
        bench, start_s, check = self._bench, self._bench.time_s, request.checks[name]
        context = BuiltInContext(state, request.plan.limits_for(check), check.needs_force)
        self._traces[name] = context.trace
        verdict: Verdict = "error"
        unsafe = name == "direction"  # Without a polarity nothing may be driven.
        try:
            if check.needs != FIXTURE:
                state.leave_fixture()
            finding = context.conclude(check.run(context))
            return judge(name, finding, round(bench.time_s - start_s, 2), request.plan.guard_band)
        except Skip as why:
            verdict, detail = "skip", str(why)
            if isinstance(why, Absent):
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
            if check.needs == FIXTURE:  # Nothing that went wrong at high torque is tried again.
                self._cut_short = detail
            self._let_go(name, unsafe)
        seconds = round(bench.time_s - start_s, 2)
        return self._unfinished(CheckResult(name, verdict, detail=detail), context.so_far, seconds)

    def _unfinished(self, ending: CheckResult, so_far: Finding, seconds: float) -> CheckResult:
        """Keep what a check had measured before it ended. That can fail it, but never pass it."""
        if not so_far.measures:
            return replace(ending, seconds=seconds)
        found = judge(ending.name, so_far, seconds, self._request.plan.guard_band)
        if found.verdict == "fail":
            return replace(found, detail=f"{found.detail}. It did not end: {ending.detail}")
        return replace(found, verdict=ending.verdict, detail=ending.detail)

    def _save_so_far(self, finding: Finding) -> None:
        name, *rest = self._names[len(self._checks) :]
        seconds = round(self._bench.time_s - sum(check.seconds for check in self._checks), 2)
        going = self._unfinished(CheckResult(name, "error", detail=STILL_GOING), finding, seconds)
        waiting = [CheckResult(each, "skip", detail=NOT_REACHED) for each in rest]
        try:
            self._save(Outcome(self._report([*self._checks, going, *waiting], STILL_GOING), {}))
        except ProfileError as error:
            if (
                note := f"Some results could not be saved at once. {error}"
            ) not in self._state.notes:
                self._state.notes.append(note)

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
        cleared = _lets_go_in_time(check)
        try:
            set_cleared(self._tested_identity, cleared, self._tested_release)
        except ProfileError as error:
            self._state.notes.append(str(error))
        else:
            if cleared:
                note = f"This wheel may now be driven with a cap above {SAFE_CAP_NM:g} Nm."
                self._state.notes.append(note)

    def _report(self, checks: list[CheckResult], cut_short: str) -> Report:
        request, device, sent_nm = self._request, self._device, self._bench.most_sent_nm
        notes = [*self._state.notes, *_without_guard_band(request, checks)]
        if request.baseline:
            notes += differences(request.baseline, device, request.plan, self._emulated)
        verdict = overall_verdict(checks, request.only)
        return Report(
            version=REPORT_FORMAT,
            verdict=verdict,
            statement=statement(verdict, request, checks, cut_short),
            emulated=self._emulated,
            complete=not cut_short,
            started=self._started,
            seconds=round(self._bench.time_s, 1),
            program=request.program,
            device=device,
            plan=request.plan,
            tested_torque_nm=sent_nm,
            tested_torque_percent=100.0 * sent_nm / device.peak_torque_nm,
            checks=checks,
            notes=notes,
            baseline=request.baseline.started if request.baseline else "",
            sensors=[SensorFacts(s.name, s.port, s.identity) for s in request.sensors.values()],
            **asdict(request.labels.completed(device.serial, device.firmware)),
        )


def _lets_go_in_time(fail_safe: CheckResult) -> bool:
    drive_ms = fail_safe.value
    return fail_safe.verdict == "pass" and drive_ms is not None and drive_ms <= LONGEST_DRIVE_MS


def _without_guard_band(request: CertRequest, checks: list[CheckResult]) -> list[str]:
    return [
        f"{check.name} states no uncertainty for {one.name}, so that has no guard band."
        for check in checks
        for one in check.measures
        if request.plan.guard_band and one.verdict == "pass" and one.uncertainty is None
    ]


def overall_verdict(checks: list[CheckResult], only: tuple[str, ...]) -> Verdict:
    """A check that was asked for by name and did not run leaves nothing to pass."""
    verdicts = {check.verdict for check in checks}
    if "fail" in verdicts or "error" in verdicts:
        return "fail" if "fail" in verdicts else "error"
    unanswered = any(check.verdict == "skip" and check.name in only for check in checks)
    return "skip" if unanswered or "pass" not in verdicts else "pass"


def statement(
    verdict: Verdict, request: CertRequest, checks: list[CheckResult], cut_short: str
) -> str:
    plan = request.plan
    title = f"plan {plan.name}, version {plan.version}"
    if not plan.built_in:  # An edited copy may still bear the name of the original.
        whose = f"{plan.maker}'s" if plan.maker else "the user's"
        title += f" ({whose} own file, SHA-256 {plan.sha256[:12]})"
    opening = {"pass": "passed", "fail": "failed"}.get(verdict, "was not fully tested to")
    ran = sum(check.verdict in ("pass", "fail") for check in checks)
    parts = [
        f"This wheel {opening} {title}, with {ran} of its {len(request.checks)} checks measured."
    ]
    for words, bad in (("Failed", "fail"), ("Could not be measured", "error")):
        if names := [check.name for check in checks if check.verdict == bad]:
            parts.append(f"{words}: {', '.join(names)}.")
    return " ".join([*parts, f"The run was cut short: {cut_short}."] if cut_short else parts)
