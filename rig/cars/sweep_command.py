"""`rig car sweep`: its progress bar, its table and its plot."""

import json
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rig.cars.sweep import Results, SweepFailed, SweepRun, finished
from rig.errors import FAILED
from rig.log.files import replacing
from rig.terminal.console import handling
from rig.text.table import columns
from rig.text.times import format_time

MOST_ROWS = 20
SHOWN = {
    "to_100_kmh_s": ("0-100 s", "{:.2f}"),
    "top_speed_kmh": ("top km/h", "{:.0f}"),
    "stop_from_100_kmh_m": ("100-0 m", "{:.1f}"),
    "cornering_g": ("cornering g", "{:.3f}"),
    "understeer_deg_per_g": ("understeer deg/g", "{:.2f}"),
}
Row = dict[str, Any]


def run_sweep(
    runs: list[SweepRun], results: Results, workers: int | None, scheduler: str | None
) -> str:
    """Finish what is left. Return why it stopped short, if it did."""
    left = [run for run in runs if run.key not in results.figures]
    if len(left) < len(runs):
        print(
            f"{len(runs) - len(left)} of {len(runs)} runs are already in {results.path}.",
            file=sys.stderr,
        )
    console = Console(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        disable=not console.is_terminal,
    )
    try:
        with (
            handling(signal.default_int_handler, signal.SIGINT, signal.SIGTERM),
            bar,
            closing(finished(left, workers, scheduler)) as ended,
        ):
            task = bar.add_task("Sweeping", total=len(runs), completed=len(runs) - len(left))
            for run, figures in ended:
                results.add(run, figures)
                bar.advance(task)
    except KeyboardInterrupt:
        return "It was interrupted."
    except SweepFailed as error:
        return str(error)
    return ""


def report(
    title: str,
    runs: list[SweepRun],
    results: Results,
    failure: str,
    plot: Path | None,
    as_json: bool,
) -> int:
    """Print the finished runs, and return the exit code."""
    rows: list[Row] = [
        {"tune": run.tune, **results.figures[run.key]} for run in runs if run.key in results.figures
    ]
    ranked = sorted(rows, key=lambda row: row["lap_s"] or float("inf"))
    best = ranked[0] if ranked and ranked[0]["lap_s"] else None
    if failure:
        failure += (
            f" {len(rows)} of {len(runs)} runs are kept; the same command carries on from them."
        )
        print(f"rig: {failure}", file=sys.stderr)
    plot = (plot or results.path.with_suffix(".png")) if best else None
    if plot:
        _save_plot(plot, title, [row for row in ranked if row["lap_s"]])
    if as_json:
        files = {"results": str(results.path), "plot": str(plot) if plot else None}
        print(json.dumps({"runs": rows, "best": best, "failure": failure or None, **files}))
    elif rows:
        print(f"{title}, quickest first:\n\n{_table(ranked[:MOST_ROWS])}\n")
        if best:
            print(
                "To drive the best:",
                *(f"--tune {key}={value}" for key, value in best["tune"].items()),
            )
        print(f"Every run is in {results.path}" + f"\nThe plot is in {plot}" * bool(plot))
    return FAILED if failure else 0


def _table(rows: list[Row]) -> str:
    lines = [(*rows[0]["tune"], "lap", *(title for title, _ in SHOWN.values()))]
    for row in rows:
        figures = (
            "-" if row[key] is None else text.format(row[key]) for key, (_, text) in SHOWN.items()
        )
        lap = format_time(row["lap_s"]) if row["lap_s"] else "not valid"
        lines.append((*map(str, row["tune"].values()), lap, *figures))
    return columns(lines)


def _save_plot(path: Path, title: str, ranked: list[Row]) -> None:
    """A panel for each key: every run's lap, and a line through the best at each value."""
    from matplotlib.figure import Figure

    keys = list(ranked[0]["tune"])
    sheet = Figure(figsize=(1.5 + 4.0 * len(keys), 4.5), layout="constrained")
    sheet.suptitle(title, parse_math=False)
    panels = sheet.subplots(1, len(keys), sharey=True, squeeze=False)[0]
    for panel, key in zip(panels, keys, strict=True):
        values, laps_s = [row["tune"][key] for row in ranked], [row["lap_s"] for row in ranked]
        best_s = dict(zip(values[::-1], laps_s[::-1], strict=True))
        panel.plot(values, laps_s, ".", color="0.65", label="each run")
        panel.plot(
            sorted(best_s),
            [best_s[value] for value in sorted(best_s)],
            "o-",
            label="best at this value",
        )
        panel.plot(values[0], laps_s[0], "*", markersize=16, color="tab:orange", label="quickest")
        panel.set_xlabel(key)
        panel.ticklabel_format(useOffset=False)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("lap, s")
    panels[0].legend()
    with replacing(path) as partial:
        sheet.savefig(partial, format=path.suffix[1:].lower(), dpi=110)
