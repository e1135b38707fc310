"""The report's plots, as SVG images."""

import base64
import io
from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from calibration.cert.outcome import Report
from calibration.cert.results import Baseline, CheckResult, Curve

BLUE, ORANGE, RED, GREY = "#1f5fa8", "#c96a10", "#b3261e", "#8a8f98"
TIMES = {"min": "minutes", "h": "hours"}
FREQUENCY_TICKS_HZ = (2, 5, 10, 20, 40)


class Plot(NamedTuple):
    title: str
    caption: str
    svg_base64: str


def draw_plots(report: Report, baseline: Baseline | None) -> list[Plot]:
    plots = []
    for check in report.checks:
        if check.curves and check.name in _PLOTS:
            title, caption, draw = _PLOTS[check.name]
            figure = Figure(figsize=(5.2, 3.6), layout="constrained")
            earlier = baseline.check(check.name) if baseline else None
            draw(figure, check, earlier or CheckResult(check.name, "skip"))
            for axes in figure.axes:
                axes.grid(alpha=0.25)
                axes.spines[["top", "right"]].set_visible(False)
            figure.axes[0].legend(frameon=False, fontsize=9)
            plots.append(Plot(title, caption, svg_base64(figure)))
    return plots


def svg_base64(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    return base64.b64encode(image.getvalue()).decode()


def _earlier(axes: Axes, curves: list[Curve]) -> None:
    for number, curve in enumerate(curves):
        if len(curve.x) == len(curve.y):
            label = "baseline" if number == 0 else None
            axes.plot(curve.x, curve.y, color=GREY, linewidth=1.0, zorder=1, label=label)


def _linearity(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    axes = figure.subplots()
    for curve, colour, mark in zip(check.curves, (BLUE, ORANGE), "+x", strict=True):
        axes.plot(curve.x, curve.y, mark, color=colour, markersize=7, label=curve.name)
        axes.plot([curve.x[0], curve.x[-1]], [curve.y[0], curve.y[-1]], "--", color=colour, lw=0.8)
    _earlier(axes, earlier.curves)
    axes.set(xlabel="Force, % of full scale", ylabel="Acceleration, rad/s²")
    axes.set_xlim(left=0.0)
    axes.set_ylim(bottom=0.0)


def _steps(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    axes, headline = figure.subplots(), check.measures[0]
    for curve in check.curves:
        axes.plot(curve.x, curve.y, color=BLUE, linewidth=0.8, alpha=0.4)
    axes.axvline(headline.value or 0.0, color=BLUE, label=f"median start, {headline.reading}")
    axes.axvline(headline.most or 0.0, color=RED, linestyle="--", label="limit")
    _earlier(axes, earlier.curves[:1])
    axes.set(xlabel="Time since the command, ms", ylabel="Travel, degrees")
    axes.set_xlim(left=0.0)


def _bode(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    gain, phase = figure.subplots(2, sharex=True)
    for axes, curve in zip((gain, phase), check.curves, strict=True):
        axes.semilogx(curve.x, curve.y, "o-", color=BLUE, markersize=4, label="measured")
        _earlier(axes, [one for one in earlier.curves if one.name == curve.name])
    lag_deg, change_db = (measure.most or 0.0 for measure in check.measures[:2])
    gain.hlines([-change_db, change_db], 2.0, 10.0, RED, "--", label="limit")
    phase.plot([10.0], [-lag_deg], "^", color=RED)
    gain.set(ylabel="Gain, dB")
    phase.set(xlabel="Frequency, Hz", ylabel="Phase, degrees")
    phase.set_xticks(FREQUENCY_TICKS_HZ, map(str, FREQUENCY_TICKS_HZ))
    phase.xaxis.set_minor_formatter(NullFormatter())


def _soak(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    axes, curve = figure.subplots(), check.curves[0]
    axes.plot(curve.x, curve.y, "o-", color=BLUE, markersize=4, label="measured")
    axes.axhline(100.0 - (check.measures[0].most or 0.0), color=RED, linestyle="--", label="limit")
    _earlier(axes, earlier.curves)
    axes.set(xlabel=f"Time, {TIMES[curve.x_unit]}", ylabel="Strength, % of cold")
    for heat in check.curves[1:]:
        beside = axes.twinx()
        beside.plot(heat.x, heat.y, color=ORANGE)
        beside.set_ylabel("Temperature, °C", color=ORANGE)


def _true_torque(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    axes, curve = figure.subplots(), check.curves[0]
    errors_nm = [true_nm - sent_nm for sent_nm, true_nm in zip(curve.x, curve.y, strict=True)]
    axes.plot(curve.x, errors_nm, "o", color=BLUE, markersize=4, label="measured")
    ends_nm, share = [min(curve.x), max(curve.x)], (check.measures[0].most or 0.0) / 100.0
    for sign, label in ((1, "limit"), (-1, None)):
        axes.plot(ends_nm, [sign * share * x for x in ends_nm], "--", color=RED, label=label)
    axes.set(xlabel="Torque sent, Nm", ylabel="True torque less that sent, Nm")


def _pedal_force(figure: Figure, check: CheckResult, earlier: CheckResult) -> None:
    axes, curve = figure.subplots(), check.curves[0]
    axes.plot(curve.x, curve.y, color=BLUE, label="fitted")
    axes.plot([curve.x[0], curve.x[-1]], [curve.y[0], curve.y[-1]], "--", color=BLUE, lw=0.8)
    _earlier(axes, earlier.curves)
    axes.set(xlabel="Force, N", ylabel="Reading, % of travel")


_PLOTS: dict[str, tuple[str, str, Callable[[Figure, CheckResult, CheckResult], None]]] = {
    "linearity": (
        "Linearity",
        "The rim's acceleration from rest. A linear motor's points lie on the dashed line.",
        _linearity,
    ),
    "step-latency": (
        "Step response",
        "Each step's travel. Its start is found by fitting a parabola back to rest.",
        _steps,
    ),
    "frequency-response": (
        "Frequency response",
        "Acceleration over the force sent, with the gain taken as 0 dB at 2 Hz.",
        _bode,
    ),
    "soak": ("Soak", "The strength of a reference pulse as the motor warms.", _soak),
    "endurance": ("Endurance", "The weakest reference pulse of each stretch of time.", _soak),
    "thermal-fade": ("Thermal fade", "The true torque under a steady load.", _soak),
    "rated-torque": (
        "True torque",
        "Each level on the way up and on the way down. The gap between the two is hysteresis.",
        _true_torque,
    ),
    "pedal-force": ("Brake", "The brake's reading against the force on it.", _pedal_force),
}
