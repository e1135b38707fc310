"""The page's plots. No text from a log goes into one, since matplotlib would interpret it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from rig.export.analysis.corners import Corner
from rig.export.analysis.figures import Force
from rig.export.analysis.traces import Floats, Trace, Traces
from rig.log.arrays import Log
from sim.channels import TICK_HZ
from sim.maths import GRAVITY_MPS2
from sim.track.road import Road

BLUE, ORANGE, RED, GREEN, GREY = "#1f5fa8", "#c96a10", "#b3261e", "#17663a", "#8a8f98"
MAP_PIECES, SMOOTH_PIECES, MOST_DOTS, LATENESS_BINS = 500, 7, 1500, 400
# Each panel's channel, label, scale and share of the height.
_PANELS = (
    ("speed_mps", "Speed, km/h", 3.6, 3.0),
    ("throttle", "Throttle,\n%", 100.0, 1.2),
    ("brake", "Brake,\n%", 100.0, 1.2),
    ("steer_rad", "Steering,\n° left", 180 / np.pi, 1.5),
    ("gear", "Gear", 1.0, 0.9),
    ("offset_m", "Line, m left\nof centre", 1.0, 1.3),
)


def against_distance(
    traces: Traces, corners: list[Corner], span_m: tuple[float, float] | None = None
) -> Figure:
    """Draw the whole lap, or a smaller plot of one stretch."""
    studied, reference = traces
    panels = _PANELS[:4] if span_m else _PANELS
    heights = [1.8] * bool(reference) + [panel[3] for panel in panels]
    figure = blank_figure(*((4.2, 5.2) if span_m else (12.5, 9.5)))
    every = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    from_m, to_m = span_m or (0.0, studied.distance_m[-1])
    shown = (studied.distance_m >= from_m) & (studied.distance_m <= to_m)
    distance_m = studied.distance_m[shown]
    if reference:
        behind_s = (studied.time_s - reference.time_s)[shown]
        every[0].plot(distance_m, behind_s - behind_s[0], color="black", linewidth=1.3)
        every[0].axhline(0.0, color=GREY, linewidth=0.8)
        every[0].set_ylabel("Time lost, s")
    for axes, (name, label, scale, _) in zip(every[-len(panels) :], panels, strict=True):
        for trace, colour in _coloured(traces):
            axes.plot(distance_m, scale * trace[name][shown], color=colour, linewidth=1.2)
        axes.set_ylabel(label)
        if name in ("throttle", "brake"):
            axes.set_ylim(-5, 105)
        elif name == "gear":
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    for corner in corners:
        for axes in every:
            axes.axvspan(corner.from_m, corner.to_m, color=GREY, alpha=0.13, linewidth=0)
        if from_m <= corner.middle_m <= to_m:
            above = every[0].get_xaxis_transform()
            every[0].text(corner.middle_m, 1.03, corner.name, transform=above, ha="center")
    label = "Distance along the lap, m" if studied.lap else "Distance driven, m"
    every[-1].set(xlabel=label, xlim=(from_m, to_m))
    figure.align_ylabels()
    return tidied(figure)


def speed_map(trace: Trace, road: Road, corners: list[Corner]) -> Figure:
    speed_kmh = 3.6 * trace["speed_mps"][_map_points(trace)[1:]]
    return _map(trace, road, corners, speed_kmh, "viridis", Normalize(), "km/h")


def loss_map(studied: Trace, reference: Trace, road: Road, corners: list[Corner]) -> Figure:
    points = _map_points(studied)
    rate = np.diff((studied.time_s - reference.time_s)[points]) / np.diff(
        studied.distance_m[points]
    )
    padded = np.pad(rate, SMOOTH_PIECES // 2, "edge")
    rate = 100 * np.convolve(padded, np.ones(SMOOTH_PIECES) / SMOOTH_PIECES, "valid")
    most = max(float(np.percentile(np.abs(rate), 97)), 0.01)
    label = "seconds lost per 100 m"
    return _map(studied, road, corners, rate, "RdBu_r", Normalize(-most, most), label)


def friction_circle(traces: Traces) -> Figure:
    figure = blank_figure(5.6, 4.6)
    axes, reach_g = figure.subplots(), 1.0
    for trace, colour in _coloured(traces):
        felt_g = trace.log["acceleration_mps2"][trace.rows] / GRAVITY_MPS2
        ahead_g, left_g, _ = felt_g[:: len(felt_g) // MOST_DOTS + 1].T
        axes.plot(left_g, ahead_g, ".", color=colour, markersize=3, alpha=0.45, markeredgewidth=0)
        reach_g = max(reach_g, float(np.percentile(np.hypot(ahead_g, left_g), 99)))
    for radius_g in np.arange(0.5, min(reach_g, 6.0) + 0.25, 0.5):
        axes.add_patch(Circle((0, 0), radius_g, fill=False, color=GREY, linewidth=0.6))
    edge_g = 1.15 * reach_g
    axes.set(xlim=(edge_g, -edge_g), ylim=(-edge_g, edge_g), aspect="equal")
    axes.set(xlabel="← turning left    g    turning right →", ylabel="← braking    g    driving →")
    return tidied(figure)


def force_histogram(force: Force) -> Figure:
    figure = blank_figure(5.6, 4.6)
    axes, size_nm = figure.subplots(), np.abs(force.asked_nm)
    edge_nm = max(float(np.percentile(size_nm, 99.9)), 1.15 * (force.cap_nm or 0.1))
    # The cap lies on the edge of a bin, so that no bar is part clipped.
    step_nm = force.cap_nm / np.ceil(40 * force.cap_nm / edge_nm) if force.cap_nm else edge_nm / 40
    edges_nm = np.arange(0.0, edge_nm + step_nm, step_nm)
    counts, _ = np.histogram(np.minimum(size_nm, edges_nm[-1]), edges_nm)
    colours = np.where(edges_nm[:-1] + step_nm / 2 > (force.cap_nm or np.inf), RED, BLUE)
    axes.bar(edges_nm[:-1], 100 * counts / len(size_nm), 0.9 * step_nm, align="edge", color=colours)
    if force.cap_nm:
        axes.axvline(force.cap_nm, color=RED, linestyle="--", label=f"cap, {force.cap_nm:g} Nm")
        axes.legend(frameon=False)
    axes.set(xlabel="Torque asked, either way, Nm", ylabel="Share of the time, %")
    return tidied(figure)


def lateness(log: Log) -> Figure:
    figure = blank_figure(12.5, 2.2)
    axes, late_ms = figure.subplots(), 1000 * log["worst_late_s"]
    starts = np.arange(0, len(late_ms), len(late_ms) // LATENESS_BINS + 1)
    axes.plot(log["time_s"][starts], np.maximum.reduceat(late_ms, starts), color=BLUE, linewidth=1)
    axes.axhline(1000 / TICK_HZ, color=RED, linestyle="--", linewidth=1, label="one tick")
    axes.set(xlabel="Time, s", ylabel="Latest wake-up, ms")
    axes.legend(frameon=False, loc="upper right")
    return tidied(figure)


def _map(
    trace: Trace,
    road: Road,
    corners: list[Corner],
    values: Floats,
    colours: str,
    scale: Normalize,
    label: str,
) -> Figure:
    figure = blank_figure(6.2, 4.8)
    axes = figure.subplots()
    axes.plot(road.x_m, road.y_m, color="#c9cdd3", linewidth=8, zorder=1)
    path_m = np.column_stack([trace["x_m"], trace["y_m"]])[_map_points(trace)]
    pieces = LineCollection(
        list(np.stack([path_m[:-1], path_m[1:]], axis=1)),
        array=values, cmap=colours, norm=scale, linewidth=5, capstyle="round", zorder=2,
    )  # fmt: skip
    axes.add_collection(pieces)
    for corner in corners:
        _label(axes, road, corner.middle_m, corner.name, -15 if corner.side == "left" else 15)
    start = road.sample_at(0.0)
    heading_deg = np.degrees(np.arctan2(-road.normal_x[start], road.normal_y[start]))
    axes.text(
        road.x_m[start],
        road.y_m[start],
        "▶",
        size=14,
        rotation=heading_deg,
        ha="center",
        va="center",
    )
    axes.set_aspect("equal", "datalim")
    axes.margins(0.08)
    axes.set_axis_off()
    figure.colorbar(pieces, label=label, location="bottom", shrink=0.6, aspect=35)
    return figure


def _label(axes: Axes, road: Road, station_m: float, text: str, left_points: float) -> None:
    at = road.sample_at(station_m)
    shift = (left_points * road.normal_x[at], left_points * road.normal_y[at])
    place = (road.x_m[at], road.y_m[at])
    axes.annotate(text, place, shift, textcoords="offset points", ha="center", va="center")


def _map_points(trace: Trace) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    count = len(trace.distance_m)
    return np.linspace(0, count - 1, min(count, MAP_PIECES + 1), dtype=np.int64)


def _coloured(traces: Traces) -> list[tuple[Trace, str]]:
    """The reference comes first, so that the studied lap is drawn over it."""
    pairs = ((traces.reference, ORANGE), (traces.studied, BLUE))
    return [(trace, colour) for trace, colour in pairs if trace]


def blank_figure(width_inches: float, height_inches: float) -> Figure:
    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def tidied(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
