"""A lot's yield, failures and capability. The fields are the public keys of its JSON."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

import msgspec

from calibration.cert.lot.capability import (
    ControlChart,
    capability,
    control_chart,
    drift,
    without_rounding,
)
from calibration.cert.lot.gauge import balanced, gauge_study
from calibration.cert.lot.reading import Damaged, Key, Lot, Run, Sample, by_unit, first_figures

FALSE_DRIFT = 0.01  # the chance that a steady lot is said to drift in any measure
FEWEST_FOR_CAPABILITY = 30


class MeasureSummary(msgspec.Struct, frozen=True):
    check: str
    name: str
    unit: str
    count: int
    least: float | None
    most: float | None
    mean: float
    deviation: float | None
    within: float | None
    cp: float | None
    cpk: float | None
    ppk: float | None
    control_low: float | None
    control_high: float | None
    out_of_control: int
    drift: float | None
    drift_p: float | None
    drifting: bool


class Cause(msgspec.Struct, frozen=True):
    check: str
    failed: int  # units, each counted once however often it was tested
    errors: int
    cumulative_percent: float


class Group(msgspec.Struct, frozen=True):
    name: str
    units: int
    passed: int  # at their latest run
    passed_first: int
    final_yield_percent: float
    first_pass_yield_percent: float
    pareto: list[Cause]
    measures: list[MeasureSummary]


class GaugeSummary(msgspec.Struct, frozen=True):
    check: str
    name: str
    unit: str
    parts: int
    operators: int
    trials: int
    repeatability: float
    operator: float
    interaction: float
    part: float
    grr: float
    grr_percent: float | None  # of the total deviation; it needs several parts
    categories: int | None


class Summary(Group, frozen=True):
    version: Literal[1]
    reports: int
    first_started: str
    last_started: str
    subgroup: int
    by_firmware: list[Group]
    by_station: list[Group]
    gauge: list[GaugeSummary]
    failed_units: dict[str, list[str]]  # at their latest run, with the checks at fault
    damaged: list[Damaged]
    notes: list[str]


class Chart(NamedTuple):
    measure: MeasureSummary
    control: ControlChart
    group: str = ""  # the firmware or station, if it is not of the whole lot


def summarise(lot: Lot, subgroup: int = 1) -> tuple[Summary, list[Chart]]:
    runs = [run for run in lot.runs if run.unit or any(check.measures for check in run.checks)]
    plans = dict.fromkeys(f"{run.plan.name}, version {run.plan.version}" for run in runs)
    whole, charts = _group("; ".join(plans), runs, subgroup)
    units = by_unit(runs)

    def groups(label: str) -> list[Group]:
        split = defaultdict(list)
        for run in runs:
            split[getattr(run, label)].append(run)
        if len(split) == 1:
            return [msgspec.structs.replace(whole, name=name) for name in split]
        found = [_group(name, split[name], subgroup) for name in sorted(split)]
        for group, own in found:
            charts.extend(one._replace(group=f"{label} {group.name or 'not given'}") for one in own)
        return [group for group, _ in found]

    summary = Summary(
        **msgspec.structs.asdict(whole),
        version=1,
        reports=len(lot.runs),
        first_started=lot.runs[0].started.isoformat(timespec="seconds"),
        last_started=lot.runs[-1].started.isoformat(timespec="seconds"),
        subgroup=subgroup,
        by_firmware=groups("firmware"),
        by_station=groups("station"),
        gauge=_gauges(runs),
        failed_units={
            last.unit: [one.name for one in last.checks if one.verdict in ("fail", "error")]
            for *_, last in units
            if last.unit and last.verdict != "pass"
        },
        damaged=lot.damaged,
        notes=_notes(lot, runs, len(units), len(plans)),
    )
    return summary, charts


def _group(name: str, runs: list[Run], subgroup: int) -> tuple[Group, list[Chart]]:
    units, figures = by_unit(runs), first_figures(runs)
    last, first = (sum(unit[place].verdict == "pass" for unit in units) for place in (-1, 0))
    graded = sum(found.figures[-1].is_graded for found in figures.values())
    measures, charts = [], []
    for key, found in figures.items():
        measure, chart = _measure(key, found, subgroup, max(graded, 1))
        measures.append(measure)
        if chart and found.figures[-1].is_graded:
            charts.append(Chart(measure, chart))
    percents = (100.0 * passed / max(len(units), 1) for passed in (last, first))
    final, first_pass = percents
    return Group(name, len(units), last, first, final, first_pass, _pareto(units), measures), charts


def _measure(
    key: Key, sample: Sample, subgroup: int, graded: int
) -> tuple[MeasureSummary, ControlChart | None]:
    values, latest = without_rounding(sample.values()), sample.figures[-1]
    limits = (latest.least, latest.most) if latest.is_graded else (None, None)
    chart, trend = control_chart(values, subgroup), drift(values)
    summary = MeasureSummary(
        *key,
        count=len(values),
        least=latest.least,
        most=latest.most,
        **capability(values, *limits, subgroup)._asdict(),
        control_low=chart.low if chart else None,
        control_high=chart.high if chart else None,
        out_of_control=chart.outside if chart else 0,
        drift=trend.change if trend else None,
        drift_p=trend.p if trend else None,
        drifting=bool(trend and latest.is_graded and trend.p < FALSE_DRIFT / graded),
    )
    return summary, chart


def _pareto(units: list[list[Run]]) -> list[Cause]:
    failed: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for unit in units:
        checks = [check for run in unit if run.verdict != "pass" for check in run.checks]
        names = {check.name for check in checks if check.verdict == "fail"}
        failed.update(names)
        errors.update({check.name for check in checks if check.verdict == "error"} - names)
    causes, so_far, both = [], 0, failed + errors
    for name in sorted(both, key=lambda name: (-both[name], name)):
        so_far += both[name]
        causes.append(Cause(name, failed[name], errors[name], 100.0 * so_far / both.total()))
    return causes


def _gauges(runs: list[Run]) -> list[GaugeSummary]:
    cells: dict[Key, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for key, figure in run.figures() if run.trial else ():
            if figure.is_graded and figure.value is not None:
                cells[key][run.unit, run.operator].append(figure.value)
    found = []
    for key, each in cells.items():
        if (values := balanced(each)) is not None:
            study, (parts, operators, trials) = gauge_study(without_rounding(values)), values.shape
            shares = (study.percent_of_total, study.categories) if parts > 1 else (None, None)
            found.append(GaugeSummary(*key, parts, operators, trials, *study, study.grr, *shares))
    return found


def _notes(lot: Lot, runs: list[Run], units: int, plans: int) -> list[str]:
    counted = {
        "Damaged files, which are left out": len(lot.damaged),
        "Reports with neither a unit nor a result, which are left out": len(lot.runs) - len(runs),
        "Reports without a serial, each counted as a unit": sum(not run.unit for run in runs),
        "Reports of emulated wheels": sum(run.emulated for run in runs),
    }
    notes = [f"{what}: {count}." for what, count in counted.items() if count]
    if plans > 1:
        notes.append(f"The lot mixes {plans} plans or versions. The latest limits are used.")
    if len(models := {run.device.name for run in runs if run.checks[1:]}) > 1:
        notes.append(f"The lot mixes {len(models)} models of wheel.")
    if units < FEWEST_FOR_CAPABILITY:
        notes.append(f"With under {FEWEST_FOR_CAPABILITY} units, Cpk and Ppk are only rough.")
    return notes
