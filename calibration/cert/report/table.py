"""A report's measures as CSV, one to a row, each with all that is known of its run."""

import csv
import io
from collections.abc import Iterable, Sequence

from calibration.cert.outcome import Report
from calibration.cert.results import Measure

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
LABELS = ("unit", "operator", "firmware", "station", "trial", "started")
FIGURES = ("value", "uncertainty", "least", "most", "guard_band")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{x}" if isinstance(x, str) and x.lstrip(" ").startswith(FORMULA_STARTS) else x
            for x in row
        ]
        for row in rows
    )
    return text.getvalue()


def measures_csv(report: Report) -> str:
    run = {key: getattr(report, key) for key in LABELS}
    run |= {f"meta.{key}": value for key, value in report.meta.items()}
    run |= {"plan": report.plan.name, "plan_version": report.plan.version}
    run |= {"emulated": str(report.emulated).lower(), "run_verdict": report.verdict}
    heading = [*run, "check", "measure", "verdict", "measure_unit", *FIGURES, "detail", "notes"]
    rows = [
        [
            *run.values(),
            *(check.name, one.name, one.verdict if one.name else check.verdict, one.unit),
            *(getattr(one, key) for key in FIGURES),
            *(one.note or check.detail, " ".join(report.notes)),
        ]
        for check in report.checks
        for one in check.measures or [Measure("", None, "")]
    ]
    return csv_text([heading, *rows])
