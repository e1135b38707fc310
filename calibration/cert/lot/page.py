"""A summary as one HTML page that needs no other file."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from calibration.cert.lot.summary import Cause, Chart, Summary
from calibration.cert.lot.tables import measure_title, summary_tables
from calibration.cert.report import page
from calibration.cert.report.plots import BLUE, GREY, ORANGE, RED, Plot, svg_base64

MOST_CHARTS, MOST_BARS = 20, 12
MEASURES_BY_GROUP, MOST_BY_GROUP = 2, 12
MOST_POINTS = 300  # Beyond this a chart shows the band in which its points lie.


def summary_page(summary: Summary, charts: list[Chart]) -> str:
    charts = sorted(charts, key=lambda x: (not x.measure.drifting, x.measure.ppk or 0.0))
    whole = [chart for chart in charts if not chart.group]
    # Each group's charts are of the lot's weakest measures, so that they can be set side by side.
    weakest = [(chart.measure.check, chart.measure.name) for chart in whole[:MEASURES_BY_GROUP]]
    by_group = [
        chart
        for key in weakest
        for chart in sorted(charts, key=lambda chart: chart.group)
        if chart.group and (chart.measure.check, chart.measure.name) == key
    ]
    return page.render_template(
        Path(page.__file__).with_name("summary.html"),
        summary=summary,
        tables=summary_tables(summary),
        pareto=_pareto(summary.pareto[:MOST_BARS]) if summary.pareto else "",
        plots=[
            _control(chart, summary.subgroup)
            for chart in whole[:MOST_CHARTS] + by_group[:MOST_BY_GROUP]
        ],
        uncharted=max(len(whole) - MOST_CHARTS, 0),
    )


def _axes(height: float, left: float) -> tuple[Figure, Axes]:
    """Margins are fixed, since working them out takes longer than the drawing."""
    figure = Figure(figsize=(5.2, height))
    axes = figure.add_axes((left, 0.48 / height, 0.98 - left, 1.0 - 0.56 / height))
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure, axes


def _pareto(causes: list[Cause]) -> str:
    figure, axes = _axes(0.9 + 0.28 * len(causes), 0.32)
    places, failed = range(len(causes)), [one.failed for one in causes]
    axes.barh(places, failed, color=RED)
    axes.barh(places, [one.errors for one in causes], left=failed, color=ORANGE)
    axes.set_yticks(places, [one.check[:20] for one in causes], parse_math=False)
    axes.invert_yaxis()
    axes.set(xlabel="Units that failed (red) or were in error (orange)")
    return svg_base64(figure)


def _control(chart: Chart, subgroup: int) -> Plot:
    (measure, control, group), (figure, axes) = chart, _axes(2.5, 0.15)
    points, places = control.points, np.arange(1, len(control.points) + 1)
    if len(points) <= MOST_POINTS:
        axes.plot(places, points, "o-", color=BLUE, markersize=3, linewidth=0.7)
        outside = (points < control.low) | (points > control.high)
        axes.plot(places[outside], points[outside], "o", color=RED, markersize=5)
    else:
        starts = np.linspace(0, len(points), MOST_POINTS, endpoint=False).astype(int)
        band = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        axes.fill_between(places[starts], *band, color=BLUE, alpha=0.4, linewidth=0.5)
    axes.axhline(control.centre, color=GREY, linewidth=1.0)
    for level in (control.low, control.high):
        axes.axhline(level, color=ORANGE, linestyle="--", linewidth=1.0)
    for limit in (measure.least, measure.most):
        if limit is not None and abs(limit - control.centre) < 2.0 * (control.high - control.low):
            axes.axhline(limit, color=RED, linewidth=1.0)
    if measure.drifting and measure.drift:
        ends = control.centre + measure.drift * np.array([-0.5, 0.5])
        axes.plot(places[[0, -1]], ends, color="black", linewidth=1.2)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set(xlabel="Unit, in order of test" if subgroup == 1 else f"Subgroup of {subgroup}")
    caption = f"Points out of control: {measure.out_of_control} of {len(points)}."
    if measure.drifting:
        caption += f" It drifts by {measure.drift:+.3g} {measure.unit} over the lot."
    title = measure_title(measure.check, measure.name, measure.unit)
    return Plot(f"{title} ({group})" if group else title, caption, svg_base64(figure))
