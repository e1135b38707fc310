"""The plots on the page of a bridge's log. No text from the log goes into one."""

import numpy as np
from matplotlib.figure import Figure

from rig.export.analysis.plots import BLUE, GREY, ORANGE, RED, blank_figure, tidied
from rig.export.bridge.figures import BinnedFrames, Clipping

HISTOGRAM_BINS = 50


def over_time(timeline: BinnedFrames, cap_nm: float) -> Figure:
    figure = blank_figure(11.0, 6.5)
    torque, clipped, rate = figure.subplots(3, sharex=True)
    edges_s = timeline.edges_s
    torque.stairs(timeline.peak_nm, edges_s, fill=True, color=BLUE, alpha=0.25, label="peak")
    torque.stairs(timeline.mean_nm, edges_s, color=BLUE, baseline=None, label="mean")
    if cap_nm:
        torque.axhline(cap_nm, color=RED, linestyle="--", linewidth=1.0, label="cap")
    torque.set_ylabel("Torque sent, Nm")
    for axes, values, colour, label in (
        (clipped, 100 * timeline.in_game, ORANGE, "in the game"),
        (clipped, 100 * timeline.at_cap, RED, "at the cap"),
        (rate, timeline.game_per_s, BLUE, "from the game"),
        (rate, timeline.motor_per_s, GREY, "to the motor"),
    ):
        axes.stairs(values, edges_s, color=colour, baseline=None, linewidth=1.4, label=label)
    clipped.set_ylabel("Clipped, %")
    clipped.set_ylim(top=max(clipped.get_ylim()[1], 5.0))
    rate.set_ylabel("Updates a second")
    rate.set_xlabel("Time, s")
    rate.set_xlim(0.0, edges_s[-1])
    for axes in (torque, clipped, rate):
        axes.set_ylim(bottom=0.0)
        axes.legend(loc="upper left", bbox_to_anchor=(1.0, 1.0), frameon=False)
    return tidied(figure)


def torque_histogram(clipping: Clipping) -> Figure:
    figure = blank_figure(6.0, 3.0)
    axes, asked_nm = figure.subplots(), clipping.asked_nm
    most_nm = max(1.1 * clipping.cap_nm, float(np.percentile(asked_nm, 99.9)))
    counts, edges_nm = np.histogram(np.minimum(asked_nm, most_nm), HISTOGRAM_BINS, (0.0, most_nm))
    colours = [RED if edge_nm >= clipping.cap_nm else BLUE for edge_nm in edges_nm[1:]]
    axes.bar(edges_nm[:-1], 100 * counts / len(asked_nm), edges_nm[1], align="edge", color=colours)
    axes.axvline(clipping.cap_nm, color=RED, linestyle="--", linewidth=1.0)
    axes.set_xlabel("Torque asked, Nm (the dashed line is the cap)")
    axes.set_ylabel("Share of the time, %")
    return tidied(figure)
