"""Comparing a run with an earlier report."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from calibration.cert.plan import CertPlan
from calibration.cert.results import Baseline, CheckResult, Measure, WheelFacts
from calibration.profile.files import read_text
from calibration.profile.schema import ProfileError

REPORT_NAME = "report.json"


def load_baseline(path: Path) -> Baseline:
    """Take a run's JSON report, its HTML report or its folder."""
    if path.is_dir():
        path = path / REPORT_NAME
    elif path.suffix.lower() == ".html":
        path = path.with_suffix(".json")
    try:
        return msgspec.json.decode(read_text(path), type=Baseline)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProfileError(
            f"{path} is not a cert report that this version can read: {error}. "
            f"Give the {REPORT_NAME} of an earlier run."
        ) from error


def mark_regressions(
    check: CheckResult, baseline: Baseline, percent_of_limit: float, absent: bool = False
) -> CheckResult:
    """`absent` says that the check was skipped because the rig lacks what it is for."""
    before = baseline.check(check.name)
    if before is None:
        return check
    found = []
    if before.verdict == "pass" and (absent or check.verdict in ("fail", "error")):
        found.append(f"the verdict went from pass to {check.verdict}")
    earlier = {measure.name: measure for measure in before.measures}
    for now in check.measures:
        then = earlier.get(now.name)
        if then and _is_worse(now, then, percent_of_limit / 100.0):
            in_words = then.note and now.note
            words = f'"{then.note}" to "{now.note}"'
            figures = f"{then.reading} to {now.reading}"
            found.append(f"{now.name} went from {words if in_words else figures}")
        elif then and then.verdict == "pass" and now.value is None:
            found.append(f"{now.name} passed before, and is now {now.note or 'not measured'}")
    return replace(check, regressions=found)


def _is_worse(now: Measure, then: Measure, share_of_limit: float) -> bool:
    if now.value is None or then.value is None or now.least == now.most:
        return False
    if now.most is not None:
        return now.value - then.value > share_of_limit * now.most
    return then.value - now.value > share_of_limit * (now.least or 0.0)


def differences(
    baseline: Baseline, device: WheelFacts, plan: CertPlan, emulated: bool
) -> list[str]:
    """Return the reasons to doubt that like is compared with like."""
    notes = []
    if not any(check.measures for check in baseline.checks):
        return ["The baseline measured nothing, so no regression can show."]
    theirs = baseline.device
    if (theirs.name, theirs.usb_id, baseline.emulated) != (device.name, device.usb_id, emulated):
        notes.append(f"The baseline is of another wheel: {theirs.name} ({theirs.usb_id}).")
    if (baseline.plan.name, baseline.plan.version) != (plan.name, plan.version):
        notes.append(
            f"The baseline was run to plan {baseline.plan.name}, version {baseline.plan.version}."
        )
    return notes
