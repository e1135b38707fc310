"""What a run finds. The fields are the keys of the JSON report, so their names are public."""

import math
from typing import Literal

import msgspec
from msgspec.structs import replace

Verdict = Literal["pass", "fail", "error", "skip"]


class Skip(Exception):
    """The check does not apply, or may not run. The message says why."""


class Absent(Skip):
    """The rig lacks what the check is for."""


class CheckError(Exception):
    """The check could not measure. The message gives the cause and any remedy."""


class Unsafe(CheckError):
    """A hand or a cable may be in the rim's way, or the cap may not hold: no more force."""


class Interrupted(Exception):
    """The user, or the system, ended the run."""


class Measure(msgspec.Struct, frozen=True):
    """One figure with its limit. One that has no limit is only for information."""

    name: str
    value: float | None
    unit: str
    least: float | None = None
    most: float | None = None
    note: str = ""
    uncertainty: float | None = None  # the true value lies this near, about 95 times in 100
    guard_band: float = 0.0  # how far inside its limits the value must lie

    @property
    def verdict(self) -> Verdict | None:
        if self.least is None and self.most is None:
            return None
        if self.value is None or math.isnan(self.value):
            return "error"
        return "pass" if self._is_inside_by(self.guard_band) else "fail"

    def _is_inside_by(self, margin: float) -> bool:
        assert self.value is not None
        too_low = self.least is not None and self.value - margin < self.least
        return not (too_low or (self.most is not None and self.value + margin > self.most))

    @property
    def reading(self) -> str:
        if self.value is None:
            return ""
        if not (self.uncertainty and 0.0 < self.uncertainty < math.inf):
            return quantity(self.value, self.unit)
        places = min(max(1 - math.floor(math.log10(self.uncertainty)), 0), 9)
        return f"{self.value:z.{places}f} ± {self.uncertainty:.{places}f} {self.unit}".rstrip()

    @property
    def limit(self) -> str:
        if self.least is not None and self.least == self.most:
            return f"exactly {quantity(self.least, self.unit)}"
        bounds = ("at least", self.least), ("at most", self.most)
        words = [f"{word} {quantity(x, self.unit)}" for word, x in bounds if x is not None]
        if self.guard_band:
            words.append(f"guard band {quantity(float(f'{self.guard_band:.2g}'), '')}")
        return ", ".join(words)

    def __str__(self) -> str:
        figure = f"{self.reading or 'not measured'}, but should be {self.limit}"
        return f"{self.name}: {self.note or figure}"


class Curve(msgspec.Struct, frozen=True):
    name: str
    x_unit: str
    y_unit: str
    x: list[float]
    y: list[float]


class Finding(msgspec.Struct, frozen=True):
    """What a check returns. The first measure is its headline."""

    measures: list[Measure]
    curves: list[Curve] = []
    detail: str = ""


class CheckResult(msgspec.Struct, frozen=True):
    name: str
    verdict: Verdict
    value: float | None = None
    unit: str = ""
    detail: str = ""
    seconds: float = 0.0
    measures: list[Measure] = []
    curves: list[Curve] = []
    regressions: list[str] = []

    def curve(self, name: str) -> Curve | None:
        return next((curve for curve in self.curves if curve.name == name), None)


class WheelFacts(msgspec.Struct, frozen=True):
    name: str
    usb_id: str
    serial: str
    firmware: str  # empty if the device does not say
    driver: str
    kernel: str
    range_deg: float
    peak_torque_nm: float  # as assumed: an encoder cannot measure it
    faults: list[str] = []  # of an emulated wheel


class PlanName(msgspec.Struct, frozen=True):
    name: str
    version: str


class Baseline(msgspec.Struct, frozen=True):
    """As much of an earlier report as a comparison needs."""

    version: Literal[1, 2]
    emulated: bool
    started: str
    device: WheelFacts
    plan: PlanName
    checks: list[CheckResult]

    def check(self, name: str) -> CheckResult | None:
        return next((check for check in self.checks if check.name == name), None)


def quantity(value: float, unit: str) -> str:
    number = f"{value:.0f}" if abs(value) >= 100.0 else f"{value:.3g}"
    return number if unit in ("", "count") else f"{number} {unit}"


def tallied(name: str, measures: list[Measure]) -> list[Measure]:
    """Head measures of different kinds with the number of them that fail."""
    failures = sum(measure.verdict == "fail" for measure in measures)
    return [Measure(name, failures, "count", most=0), *measures]


def _guarded(measure: Measure, factor: float) -> Measure:
    """Counts, and answers of yes or no, are exact."""
    if measure.uncertainty is None and isinstance(measure.value, int):
        return replace(measure, uncertainty=0.0)
    if measure.least == measure.most:
        return measure
    return replace(measure, guard_band=factor * (measure.uncertainty or 0.0))


def judge(name: str, finding: Finding, seconds: float, guard_band: float = 0.0) -> CheckResult:
    """`guard_band` is how many of its uncertainties a figure must lie inside its limits."""
    finding = replace(finding, measures=[_guarded(one, guard_band) for one in finding.measures])
    verdicts = {measure.verdict for measure in finding.measures}
    verdict: Verdict = "fail" if "fail" in verdicts else "error"
    if verdicts - {None} == {"pass"}:
        verdict = "pass"
    bad = [one for one in finding.measures if one.verdict in ("fail", "error")]
    is_tally = len(bad) > 1 and finding.measures[0].unit == "count"
    faults = "; ".join(map(str, bad[is_tally:]))
    if verdicts == {None}:
        faults = "no measure has a limit, so there is nothing to pass"
    first, detail = finding.measures[0], ". ".join(filter(None, (faults, finding.detail)))
    return CheckResult(
        name, verdict, first.value, first.unit, detail, seconds, finding.measures, finding.curves
    )
