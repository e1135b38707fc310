"""What a whole run gives. A report's fields are the keys of its JSON, and so are public."""

from dataclasses import dataclass
from typing import Final, Literal

import msgspec

from calibration.cert.plan import CertPlan
from calibration.cert.results import CheckResult, Verdict, WheelFacts
from calibration.cert.trace import RawTrace

REPORT_FORMAT: Final = 2


class SensorFacts(msgspec.Struct, frozen=True):
    name: str
    port: str
    identity: str  # as an SCPI instrument gives it


class Report(msgspec.Struct, frozen=True):
    version: Literal[1, 2]
    verdict: Verdict
    statement: str
    emulated: bool
    complete: bool  # false if the run was cut short
    started: str
    seconds: float
    program: str
    device: WheelFacts
    plan: CertPlan
    tested_torque_nm: float  # the most that was sent, each way
    tested_torque_percent: float
    checks: list[CheckResult]
    notes: list[str] = []
    baseline: str = ""  # when the report that this one was compared with began
    unit: str = ""  # This and the next five are the run's Labels.
    operator: str = ""
    firmware: str = ""
    station: str = ""
    meta: dict[str, str] = {}
    trial: int = 0
    sensors: list[SensorFacts] = []


@dataclass
class Outcome:
    report: Report
    traces: dict[str, RawTrace]
