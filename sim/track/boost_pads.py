"""Where a track's boost pads lie on its road."""

import numpy as np

from sim.track.curve import Floats
from sim.track.road import build_road
from sim.track.spec import TrackSpec


def pads_by_sample(track: TrackSpec) -> tuple[Floats, Floats]:
    """Return the offset and the width of the pad at each sample. The width is 0 without one."""
    road = build_road(track)
    station_m = road.length_m - road.station_m if track.reverse else road.station_m
    along_m = station_m + (0.0 if track.closed else track.lead_in_m)
    offset_m, width_m = np.zeros(len(along_m)), np.zeros(len(along_m))
    for pad in track.boost_pads:
        on_it = np.abs(along_m - pad.station_m) <= 0.5 * max(pad.length_m, road.spacing_m)
        offset_m[on_it] = -pad.offset_m if track.reverse else pad.offset_m
        width_m[on_it] = pad.width_m
    return offset_m, width_m
