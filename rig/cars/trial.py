"""`rig car test`: the standard manoeuvres, as figures and as plots."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig.log.files import replacing
from rig.text.table import columns
from sim import kind_manoeuvres, manoeuvres
from sim.maths import GRAVITY_MPS2
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec

PLOT_WIDTH, PLOT_HEIGHT = 60, 8  # in characters
BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class TrialFigure(NamedTuple):
    key: str
    title: str
    value: float | None  # None if the car never got there
    text: str  # formats the value


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    x: manoeuvres.Floats
    y: manoeuvres.Floats


Results = tuple[list[TrialFigure], list[Plot]]


def run(car: VehicleSpec, weather: str) -> Results:
    run_up, stop = manoeuvres.accelerate(car, weather), manoeuvres.brake(car, weather)
    figures = [
        TrialFigure("to_100_kmh_s", "0 to 100 km/h", run_up.to_100_kmh_s, "{:.2f} s"),
        TrialFigure("to_200_kmh_s", "0 to 200 km/h", run_up.to_200_kmh_s, "{:.2f} s"),
        TrialFigure("quarter_mile_s", "Quarter mile", run_up.quarter_mile_s, "{:.2f} s"),
        TrialFigure("top_speed_kmh", "Top speed", 3.6 * run_up.top_speed_mps, "{:.0f} km/h"),
        TrialFigure("stop_from_100_kmh_m", "100 to 0 km/h", stop.stop_m, "{:.1f} m"),
    ]
    plots = [
        Plot("Acceleration", "s", "km/h", run_up.time_s, 3.6 * run_up.speed_mps),
        Plot("Braking", "m", "km/h", stop.distance_m, 3.6 * np.maximum(stop.speed_mps, 0.0)),
    ]
    if isinstance(car, CarSpec):
        own = _car_trials(car, weather)
    else:
        own = (_bike_trials if isinstance(car, WheeledSpec) else _craft_trials)(car, weather)
    return figures + own[0], plots + own[1]


def _turning(car: VehicleSpec, weather: str, kmh: int) -> tuple[float, Results]:
    """Return the most lean too."""
    turn = kind_manoeuvres.wind_on_lock(car, weather, kmh * manoeuvres.KMH)
    lateral_g, rim_deg = turn.lateral_mps2 / GRAVITY_MPS2, np.degrees(turn.rim_rad)
    figures = [
        TrialFigure("cornering_g", f"Cornering at {kmh} km/h", float(lateral_g.max()), "{:.2f} g"),
        TrialFigure("column_peak_nm", "Peak torque at the rim", -turn.column_nm.min(), "{:.1f} Nm"),
    ]
    plot = Plot(f"Winding on lock at {kmh} km/h", "deg at the rim", "g", rim_deg, lateral_g)
    return float(turn.lean_rad.max()), (figures, [plot])


def _bike_trials(bike: VehicleSpec, weather: str) -> Results:
    lean_rad, (figures, plots) = _turning(bike, weather, 120)
    response_s, lean = kind_manoeuvres.flick(bike, weather)
    figures += [
        TrialFigure("most_lean_deg", "Most lean", math.degrees(lean_rad), "{:.1f} deg"),
        TrialFigure("lean_response_s", "Half lock at 100 km/h: response", response_s, "{:.2f} s"),
    ]
    plot = Plot("Half lock at 100 km/h", "s", "deg of lean", lean.time_s, np.degrees(lean.values))
    return figures, [*plots, plot]


def _craft_trials(craft: VehicleSpec, weather: str) -> Results:
    _, (figures, plots) = _turning(craft, weather, 250)
    heave, (boost_s, boosted) = (
        kind_manoeuvres.drop(craft, weather),
        kind_manoeuvres.boost(craft, weather),
    )
    figures += [
        TrialFigure("hover_height_m", "Height at rest", heave.height_m, "{:.3f} m"),
        TrialFigure("heave_hz", "Heave: natural frequency", heave.frequency_hz, "{:.2f} Hz"),
        TrialFigure("heave_damping_ratio", "Heave: damping ratio", heave.damping_ratio, "{:.2f}"),
        TrialFigure("boost_lasts_s", "Boost lasts", boost_s, "{:.1f} s"),
    ]
    plots += [
        Plot("Drop", "s", "m high", *heave.trace),
        Plot("Boost held from 200 km/h", "s", "km/h", boosted.time_s, 3.6 * boosted.values),
    ]
    return figures, plots


def _car_trials(car: CarSpec, weather: str) -> Results:
    circle, step = manoeuvres.circle(car, weather), manoeuvres.step_steer(car, weather)
    bumps, scrub_rad = manoeuvres.bumps(car, weather), manoeuvres.full_lock_slip_rad(car, weather)
    lateral_g = circle.lateral_mps2 / GRAVITY_MPS2
    figures = [
        TrialFigure(
            "cornering_g", "Cornering on a 50 m radius", float(lateral_g.max()), "{:.2f} g"
        ),
        TrialFigure(
            "understeer_deg_per_g", "Understeer", circle.understeer_deg_per_g, "{:.2f} deg/g"
        ),
        TrialFigure("roll_deg_per_g", "Roll", circle.roll_deg_per_g, "{:.1f} deg/g"),
        TrialFigure(
            "column_peak_nm", "Peak torque at the rim", -circle.column_nm.min(), "{:.1f} Nm"
        ),
        TrialFigure(
            "step_response_s", "Step steer at 80 km/h: response", step.response_s, "{:.3f} s"
        ),
        TrialFigure("step_overshoot_percent", "Overshoot", 100 * step.overshoot_share, "{:.1f} %"),
        TrialFigure(
            "load_variation_percent",
            "Bumps: tyre load varies",
            100 * bumps.load_variation,
            "{:.1f} %",
        ),
        TrialFigure("bump_kick_nm", "Bumps: kick at the rim", bumps.kick_nm, "{:.3f} Nm"),
        TrialFigure(
            "full_lock_scrub_deg",
            "Full lock: front tyres scrub",
            math.degrees(scrub_rad),
            "{:.1f} deg",
        ),
    ]
    rim_deg = np.degrees(circle.steer_rad) * car.steering.ratio
    yaw_deg_s = np.degrees(step.yaw_rates_rad_s)
    plots = [
        Plot("Constant radius: steering", "g", "deg at the rim", lateral_g, rim_deg),
        Plot("Constant radius: feel", "g", "Nm at the rim", lateral_g, -circle.column_nm),
        Plot("Step steer", "s", "deg/s of yaw", step.time_s[:121], yaw_deg_s[:121]),
    ]
    return figures, plots


def figure_table(figures: list[TrialFigure]) -> str:
    return columns(
        (figure.title, "not reached" if figure.value is None else figure.text.format(figure.value))
        for figure in figures
    )


def text_plot(plot: Plot) -> str:
    """Draw in Braille dots, eight to a character."""
    x_low, x_high, y_low, y_high = plot.x.min(), plot.x.max(), plot.y.min(), plot.y.max()
    cells = [[0] * PLOT_WIDTH for _ in range(PLOT_HEIGHT)]
    samples = np.arange(len(plot.x))
    dense = np.linspace(0, samples[-1], max(len(samples), 8 * PLOT_WIDTH))
    for x, y in zip(
        np.interp(dense, samples, plot.x), np.interp(dense, samples, plot.y), strict=True
    ):
        column = round((x - x_low) / (x_high - x_low or math.inf) * (2 * PLOT_WIDTH - 1))
        row = round((y_high - y) / (y_high - y_low or math.inf) * (4 * PLOT_HEIGHT - 1))
        cells[row // 4][column // 2] |= BRAILLE_DOTS[row % 4][column % 2]
    labels = [f"{y_high:.3g}", *[""] * (PLOT_HEIGHT - 2), f"{y_low:.3g}"]
    lines = [
        f"{label:>7} │" + "".join(chr(0x2800 + dots) if dots else " " for dots in row).rstrip()
        for label, row in zip(labels, cells, strict=True)
    ]
    axis = f"{'':9}{x_low:<10.3g}{f'{x_high:.3g} {plot.x_label}':>{PLOT_WIDTH - 10}}"
    return "\n".join((f"{plot.title} ({plot.y_label})", *lines, axis))


def save_plots(path: Path, title: str, figures: list[TrialFigure], plots: list[Plot]) -> None:
    from matplotlib.figure import Figure as Sheet

    sheet = Sheet(figsize=(13, 7.5), layout="constrained")
    sheet.suptitle(title, parse_math=False)
    *panels, last = sheet.subplots(2, 3).flat
    for spare in panels[len(plots) :]:
        spare.axis("off")
    for panel, plot in zip(panels, plots, strict=False):
        panel.plot(plot.x, plot.y)
        panel.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
        panel.grid(alpha=0.3)
    last.axis("off")
    last.text(0.0, 0.95, figure_table(figures), family="monospace", va="top", linespacing=1.6)
    with replacing(path) as partial:
        sheet.savefig(partial, format=path.suffix[1:].lower(), dpi=110)
