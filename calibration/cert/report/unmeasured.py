"""The report of a run that measured nothing, so that no earlier one is taken for it."""

import platform
from datetime import UTC, datetime

from msgspec.structs import asdict

from calibration.cert.labels import Labels
from calibration.cert.outcome import REPORT_FORMAT, Outcome, Report
from calibration.cert.plan import BENCH, CertPlan
from calibration.cert.results import CheckResult, WheelFacts


def unmeasured(
    cause: str,
    plan: CertPlan,
    program: str,
    *,
    emulated: bool,
    device: WheelFacts | None = None,
    labels: Labels | None = None,
) -> Outcome:
    cause = cause.rstrip(".")
    device = device or WheelFacts("No wheel", "", "", "", "", platform.release(), 0.0, 0.0)
    report = Report(
        version=REPORT_FORMAT,
        verdict="error",
        statement=f"There is no result. {cause}.",
        emulated=emulated,
        complete=False,
        started=datetime.now(UTC).isoformat(timespec="milliseconds"),
        seconds=0.0,
        program=program,
        device=device,
        plan=plan,
        tested_torque_nm=0.0,
        tested_torque_percent=0.0,
        checks=[CheckResult(BENCH, "error", detail=cause)],
        **asdict((labels or Labels()).completed(device.serial, device.firmware)),
    )
    return Outcome(report, {})
