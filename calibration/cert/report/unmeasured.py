"""The report of a run that measured nothing, so that no earlier one is taken for it."""

import platform
from datetime import UTC, datetime

from calibration.cert.outcome import Outcome, Report
from calibration.cert.plan import CertPlan
from calibration.cert.results import CheckResult, WheelFacts


def unmeasured(
    cause: str, plan: CertPlan, program: str, *, emulated: bool, device: WheelFacts | None = None
) -> Outcome:
    cause = cause.rstrip(".")
    report = Report(
        version=1,
        verdict="error",
        statement=f"There is no result. {cause}.",
        emulated=emulated,
        complete=False,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=0.0,
        program=program,
        device=device or WheelFacts("No wheel", "", "", "", "", platform.release(), 0.0, 0.0),
        plan=plan,
        tested_torque_nm=0.0,
        tested_torque_percent=0.0,
        checks=[CheckResult("bench", "error", detail=cause)],
    )
    return Outcome(report, {})
