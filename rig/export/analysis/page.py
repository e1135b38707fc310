"""The analysis as one HTML page that needs no other file. Its `scripts` draw the chosen laps."""

import base64
import time
from pathlib import Path
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from calibration.cert.report.page import render_template
from calibration.cert.report.plots import svg_base64
from rig.export.analysis import corners, figures, plots
from rig.export.analysis.traces import SHOWN, Floats, Trace, Traces
from rig.log.arrays import Log
from rig.text.times import format_time
from sim.track.road import Road, build_road

MOST_ROAD_POINTS = 1500


def html_page(log: Log, traces: Traces) -> str:
    road, laps, force = build_road(log.world.track), figures.lap_rows(log), figures.force(log)
    has_force = log.car_index == 0 and len(force.asked_nm) > 0  # Only the first car has a wheel.
    drawn = {
        "force": plots.force_histogram(force) if has_force else None,
        "lateness": plots.lateness(log) if log["worst_late_s"].any() else None,
    }
    return render_template(
        Path(__file__).with_name("page.html"),
        log=log,
        entry=log.world.entries[log.car_index],
        started=time.strftime("%Y-%m-%d %H:%M", time.localtime(log.started_unix_ns // 10**9)),
        length_m=road.length_m,
        studied=traces.studied,
        laps=laps,
        best_sectors_s=figures.best_sectors_s(laps),
        force=force,
        health=figures.health(log),
        images={name: figure and svg_base64(figure) for name, figure in drawn.items()},
        clock=format_time,
        data=_data(traces, road),
        plotly=get_plotlyjs(),
    )


def _data(traces: Traces, road: Road) -> dict[str, Any]:
    every = [each for each in (traces.studied, traces.reference, *traces.others) if each]
    turns = corners.find_corners(road) if traces.studied.lap else []
    several_files = len({each.file for each in every}) > 1
    samples = np.arange(0, len(road.x_m), len(road.x_m) // MOST_ROAD_POINTS + 1)
    edges = [road.ground_point(samples, side * road.raced_m(side)[samples]) for side in (1, -1)]
    return {
        "length_m": float(traces.studied.distance_m[-1]),
        "has_reference": traces.reference is not None,
        "closed": road.closed,
        "edges": [edge[:, :2].round(2).tolist() for edge in edges],
        "corners": [corner._asdict() for corner in turns],
        "channels": [{"name": name, **shown._asdict()} for name, shown in SHOWN.items()],
        "laps": [
            _lap(trace, passes, several_files)
            for trace, passes in zip(every, corners.passes(turns, every), strict=True)
        ],
    }


def _lap(trace: Trace, passes: list[corners.Pass], names_file: bool) -> dict[str, Any]:
    lap, whose = trace.lap, trace.driver + f" in {trace.file}" * names_file
    return {
        "whose": whose,
        "number": lap.number if lap else 0,
        "name": f"{whose}, lap {lap.number}" if lap else whose,
        "clock": format_time(lap.time_s) + " (not valid)" * (not lap.valid) if lap else "",
        "time": base64.b64encode(trace.time_s.astype("<f4").tobytes()).decode(),
        "channels": {name: _packed(values) for name, values in trace.channels.items()},
        "passes": [
            {key: None if value is None else float(value) for key, value in each._asdict().items()}
            for each in passes
        ],
        "conditions": list(trace.conditions.items()),
    }


def _packed(values: Floats) -> dict[str, Any]:
    """Sixteen bits are finer than any screen, and keep an hour's laps to a few megabytes."""
    values = np.nan_to_num(values.astype(np.float64), posinf=0.0, neginf=0.0)
    least, step = float(values.min()), float(np.ptp(values)) / 65535 or 1.0
    steps = np.rint((values - least) / step).astype("<u2")
    return {"least": least, "step": step, "steps": base64.b64encode(steps.tobytes()).decode()}
