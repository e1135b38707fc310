"""The page's still plots. No text from a log goes into one, since matplotlib would interpret it."""

import numpy as np
from matplotlib.figure import Figure

from rig.export.analysis.figures import Force
from rig.log.arrays import Log
from sim.channels import TICK_HZ

BLUE, ORANGE, RED, GREEN, GREY = "#1f5fa8", "#c96a10", "#b3261e", "#17663a", "#8a8f98"
LATENESS_BINS = 400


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


def blank_figure(width_inches: float, height_inches: float) -> Figure:
    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def tidied(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
