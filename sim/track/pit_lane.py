"""A pit lane: a paved strip beside the straightest stretch of a closed road, with a row of boxes.

From the road's edge outwards lie a painted margin, the lane that is driven along, and the boxes.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sim.track.curve import Floats
from sim.track.spec import PitBox

# From the road's edge.
MARGIN_M, DRIVEN_M, BOXES_M, WIDTH_M = 1.5, 3.5, 7.5, 10.0
BOX_PITCH_M, BOX_WIDTH_M = 14.0, 4.0
END_M = 16.0  # between each limit line and the nearest box
SLIP_ROAD_M = 50.0  # paved before the first line and after the last
LIMIT_MPS = 80.0 / 3.6
BOX_COUNTS = (16, 12, 8, 4)
STRAIGHT_PER_M = 1.0 / 250.0
MERGING_M = 120.0  # after the slip road, which is best straight too
WIDEST_EDGE_M = 15.0
SPARE_M = 1.0  # that a barrier may be moved by, on a track that has no box of its own


class PitLane(NamedTuple):
    entry_m: float  # the station at which the speed limit begins
    length_m: float  # to where it ends
    side: int  # 1 on the left, -1 on the right
    edge_m: float  # from the centre line to the edge of the road that is raced on
    boxes: int
    limit_mps: float = LIMIT_MPS

    def box(self, number: int) -> tuple[float, float]:
        """Return the station and offset of a box's middle. The first is nearest the exit."""
        along_m = self.length_m - END_M - (number + 0.5) * BOX_PITCH_M
        return self.entry_m + along_m, self.side * (self.edge_m + BOXES_M)

    def beyond_m(self, station_m: Floats, lap_m: float) -> Floats:
        """Return how far each station lies before or after the lane: 0 or less beside it."""
        from_middle_m = (station_m - self.entry_m - 0.5 * (self.length_m - lap_m)) % lap_m
        return np.abs(from_middle_m - 0.5 * lap_m) - 0.5 * self.length_m


def find_site(
    spacing_m: float,
    bend_per_m: Floats,
    sides: dict[int, tuple[Floats, Floats]],
    box: PitBox | None,
) -> PitLane | None:
    """Return the longest lane that fits: around the track's own box, or else near the line.

    `sides` has the edge's and the barrier's distance at each sample, for 1 and for -1.
    """
    count, lap_m = len(bend_per_m), len(bend_per_m) * spacing_m
    start_m = np.arange(count) * spacing_m  # of the first slip road

    def windows(values: Floats, span_m: float) -> Floats:
        size = min(int(span_m / spacing_m) + 2, count)
        return sliding_window_view(np.concatenate((values, values[: size - 1])), size)

    for boxes in BOX_COUNTS:
        length_m = boxes * BOX_PITCH_M + 2.0 * END_M
        span_m, sites = length_m + 2.0 * SLIP_ROAD_M, []
        straight = windows(np.abs(bend_per_m), span_m).max(axis=1) < STRAIGHT_PER_M
        bent = windows(np.abs(bend_per_m), span_m + MERGING_M).max(axis=1) > STRAIGHT_PER_M
        from_line_m = np.abs((start_m + 0.5 * (span_m + lap_m)) % lap_m - 0.5 * lap_m)
        for side, (edge_m, barrier_m) in sides.items():
            if box:
                fits = (box.station_m - start_m - SLIP_ROAD_M) % lap_m < length_m
                fits &= side * box.offset_m >= 0.0
            else:
                fits = windows(barrier_m - edge_m, span_m).min(axis=1) > WIDTH_M - SPARE_M
            cost_m = np.where(straight & fits, from_line_m + MERGING_M * bent, np.inf)
            at = int(cost_m.argmin())
            own_edge_m = float(np.quantile(windows(edge_m, span_m)[at], 0.25, method="lower"))
            if cost_m[at] < np.inf and own_edge_m <= WIDEST_EDGE_M:
                entry_m = float(start_m[at] + SLIP_ROAD_M) % lap_m
                sites.append((cost_m[at], PitLane(entry_m, length_m, side, own_edge_m, boxes)))
        if sites:
            return min(sites)[1]
    return None
