"""The analysis as one HTML page that needs no other file."""

import time
from pathlib import Path

from calibration.cert.report.page import render_template
from calibration.cert.report.plots import svg_base64
from rig.export.analysis import corners, figures, plots
from rig.export.analysis.traces import Traces
from rig.log.arrays import Log
from rig.text.times import format_time
from sim.track.road import build_road

MOST_LESSONS = 3
CLOSE_UP_BEFORE_M, CLOSE_UP_AFTER_M = 40.0, 100.0


def html_page(log: Log, car_index: int, traces: Traces) -> str:
    studied, reference = traces
    road, laps, force = build_road(log.world.track), figures.lap_rows(log), figures.force(log)
    turns = corners.find_corners(road)
    on_lap = turns if studied.lap else []
    comparisons = corners.compare(on_lap, traces)
    losses = [each for each in comparisons if each.lost_s >= corners.NOTABLE_S]
    lessons = [
        (each, svg_base64(plots.against_distance(traces, turns, _close_up_m(each, road.length_m))))
        for each in sorted(losses, key=lambda each: -each.lost_s)[:MOST_LESSONS]
    ]
    # Only a log's first car has a wheel.
    has_force = car_index == 0 and len(force.asked_nm) > 0
    drawn = {
        "traces": plots.against_distance(traces, on_lap),
        "speed_map": plots.speed_map(studied, road, turns),
        "loss_map": plots.loss_map(studied, reference, road, turns) if reference else None,
        "friction": plots.friction_circle(traces),
        "force": plots.force_histogram(force) if has_force else None,
        "lateness": plots.lateness(log) if log["worst_late_s"].any() else None,
    }
    return render_template(
        Path(__file__).with_name("page.html"),
        log=log,
        entry=log.world.entries[car_index],
        started=time.strftime("%Y-%m-%d %H:%M", time.localtime(log.started_unix_ns // 10**9)),
        length_m=road.length_m,
        studied=studied,
        reference=reference,
        laps=laps,
        best_sectors_s=figures.best_sectors_s(laps),
        comparisons=comparisons,
        lessons=lessons,
        force=force,
        health=figures.health(log),
        images={name: figure and svg_base64(figure) for name, figure in drawn.items()},
        clock=format_time,
        reasons=corners.reasons,
    )


def _close_up_m(comparison: corners.Comparison, length_m: float) -> tuple[float, float]:
    corner, passes = comparison.corner, (comparison.studied, comparison.reference)
    braking_m = [each.brake_m for each in passes if each and each.brake_m is not None]
    from_m = min([corner.from_m, *braking_m]) - CLOSE_UP_BEFORE_M
    return max(from_m, 0.0), min(corner.to_m + CLOSE_UP_AFTER_M, length_m)
