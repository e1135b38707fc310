"""A summary and a comparison as tables of text, and a summary as CSV."""

from typing import TYPE_CHECKING

from msgspec.structs import asdict

from calibration.cert.lot.summary import Cause, GaugeSummary, Group, MeasureSummary, Summary
from calibration.cert.report.table import csv_text
from calibration.cert.text_table import Row, TextTable

if TYPE_CHECKING:
    from calibration.cert.lot.compare import Comparison

CAPABLE_CPK = 1.33
UNACCEPTABLE_GRR_PERCENT = 30.0
BRIEF_ROWS = 20
YIELDS = ("units", "passed", "passed_first", "final_yield_percent", "first_pass_yield_percent")


def headline(summary: Summary) -> str:
    return (
        f"{summary.passed} of {summary.units} units passed, in {summary.reports} reports. "
        f"First-pass yield {summary.first_pass_yield_percent:.1f} %, "
        f"final yield {summary.final_yield_percent:.1f} %."
    )


def summary_tables(summary: Summary, brief: bool = False) -> list[TextTable]:
    """Tables with nothing to say are left out. `brief` cuts the list of units short."""
    failed = [Row([unit, ", ".join(checks)]) for unit, checks in summary.failed_units.items()]
    if brief and len(failed) > BRIEF_ROWS:
        failed[BRIEF_ROWS:] = [Row([f"and {len(failed) - BRIEF_ROWS} more", "See --out."])]
    tables = [
        _pareto(summary.pareto),
        _capability(summary.measures),
        *_groups("firmware", summary.by_firmware),
        *_groups("station", summary.by_station),
        _gauge(summary.gauge),
        TextTable("Units that have not passed", ["Unit", "Checks"], failed),
        TextTable(
            "Damaged files",
            ["File", "Cause"],
            [Row([one.path, one.cause], True) for one in summary.damaged],
        ),
    ]
    return [table for table in tables if table.rows]


def _figure(value: float | None, digits: int = 3) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"


def _index(value: float | None) -> str:
    return "" if value is None else ">99" if value > 99.0 else f"{value:.2f}"


def measure_title(check: str, name: str, unit: str) -> str:
    return f"{check}: {name}, {unit}" if unit else f"{check}: {name}"


def _pareto(causes: list[Cause]) -> TextTable:
    rows = [
        Row([one.check, str(one.failed), str(one.errors), f"{one.cumulative_percent:.0f} %"])
        for one in causes
    ]
    headings = ["Check", "Units failed", "Units in error", "Cumulative"]
    return TextTable("Failures, most frequent first", headings, rows, range(1, 4))


def _limit(one: MeasureSummary) -> str:
    if one.least is None or one.most is None:
        return f"max {_figure(one.most)}" if one.least is None else f"min {_figure(one.least)}"
    return f"{_figure(one.least)} to {_figure(one.most)}"


def _is_incapable(one: MeasureSummary) -> bool:
    return any(index is not None and index < CAPABLE_CPK for index in (one.cpk, one.ppk))


def _signals(one: MeasureSummary) -> str:
    signals = [f"drift {one.drift:+.2g}"] if one.drifting else []
    return ", ".join(signals + [f"{one.out_of_control} out"] * bool(one.out_of_control))


def _capability(measures: list[MeasureSummary]) -> TextTable:
    rows = [
        Row(
            [
                measure_title(one.check, one.name, one.unit),
                *(_figure(one.mean, 4), _figure(one.deviation, 2)),
                _limit(one),
                *(_index(one.cpk), _index(one.ppk), _signals(one)),
            ],
            _is_incapable(one) or one.drifting,
        )
        for one in measures
        if one.ppk is not None
    ]
    caption = (
        f"From each unit's first value. Red is a drift, or a Cpk or Ppk under {CAPABLE_CPK}. "
        '"Out" counts points beyond the control limits, of which a steady process has 3 in 1000. '
        "Measures that have no limit or never vary are only in the CSV and JSON."
    )
    headings = ["Measure", "Mean", "Deviation", "Limit", "Cpk", "Ppk", "Signals"]
    return TextTable("Capability", headings, rows, range(1, 6), caption)


def _groups(label: str, groups: list[Group]) -> list[TextTable]:
    if len(groups) < 2:
        return []
    yields = [
        Row(
            [
                *(group.name or "not given", str(group.units)),
                *(
                    f"{x:.1f} %"
                    for x in (group.first_pass_yield_percent, group.final_yield_percent)
                ),
                group.pareto[0].check if group.pareto else "",
            ]
        )
        for group in groups
    ]
    found: dict[str, list[Row]] = {}
    for group in groups:
        for one in (one for one in group.measures if one.ppk is not None):
            rows = found.setdefault(title := measure_title(one.check, one.name, one.unit), [])
            figures = _figure(one.mean, 4), _index(one.cpk), _index(one.ppk), _signals(one)
            cells = ["" if rows else title, group.name or "not given", *figures]
            rows.append(Row(cells, _is_incapable(one) or one.drifting))
    headings = [label.title(), "Units", "First pass", "Final", "Commonest failure"]
    return [
        TextTable(f"Yield by {label}", headings, yields, range(1, 4)),
        TextTable(
            f"Capability by {label}",
            ["Measure", label.title(), "Mean", "Cpk", "Ppk", "Signals"],
            [row for rows in found.values() for row in rows],
            range(2, 5),
        ),
    ]


def _gauge(studies: list[GaugeSummary]) -> TextTable:
    rows = [
        Row(
            [
                measure_title(one.check, one.name, one.unit),
                f"{one.parts}x{one.operators}x{one.trials}",
                *(_figure(x, 2) for x in (one.repeatability, one.operator, one.part)),
                "" if one.grr_percent is None else f"{one.grr_percent:.1f} %",
                str(one.categories or ""),
            ],
            (one.grr_percent or 0.0) > UNACCEPTABLE_GRR_PERCENT,
        )
        for one in studies
        if one.grr or one.part
    ]
    caption = (
        "A study is units x operators x trials. Repeat, Operator and Part are standard deviations. "
        f"Over {UNACCEPTABLE_GRR_PERCENT:g} %, the bench cannot tell these units apart."
    )
    headings = ["Measure", "Study", "Repeat", "Operator", "Part", "GRR", "Classes"]
    return TextTable("Gauge R&R", headings, rows, range(1, 7), caption)


def comparison_tables(comparison: "Comparison") -> list[TextTable]:
    rows = [
        Row(
            [
                measure_title(one.check, one.name, one.unit),
                *(_figure(one.before, 4), _figure(one.after, 4)),
                *(_figure(one.p, 2), _figure(one.detectable, 2)),
                *(one.test, "WORSE" * one.regressed),
            ],
            one.regressed,
        )
        for one in sorted(comparison.changes, key=lambda one: not one.regressed)
        if one.before != one.after
    ]
    headings = ["Measure", "Before", "After", "p", "Detectable", "Test", ""]
    return [TextTable("Changes", headings, rows, range(1, 5))] if rows else []


def summary_csv(summary: Summary) -> str:
    """One table. `row` says what a row is, and it fills only the columns of that kind."""
    rows: list[dict[str, object]] = []
    kinds = ("lot", [summary]), ("firmware", summary.by_firmware), ("station", summary.by_station)
    for kind, groups in kinds:
        for group in groups:
            where = {"by": kind, "group": group.name}
            rows.append({"row": "yield", **where, **{key: getattr(group, key) for key in YIELDS}})
            rows += [{"row": "measure", **where, **asdict(one)} for one in group.measures]
            rows += [{"row": "pareto", **where, **asdict(one)} for one in group.pareto]
    rows += [{"row": "gauge", **asdict(one)} for one in summary.gauge]
    rows += [
        {"row": "failed_unit", "name": unit, "check": " ".join(checks)}
        for unit, checks in summary.failed_units.items()
    ]
    rows += [{"row": "damaged", "name": one.path, "text": one.cause} for one in summary.damaged]
    rows += [{"row": "note", "text": note} for note in summary.notes]
    fields = (
        key for kind in (MeasureSummary, Cause, GaugeSummary) for key in kind.__struct_fields__
    )
    columns = list(dict.fromkeys(["row", "by", "group", *fields, *YIELDS, "text"]))
    return csv_text([columns, *([row.get(key) for key in columns] for row in rows)])
