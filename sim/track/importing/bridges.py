"""Heights for a track that gives none and crosses itself."""

import numpy as np

from sim.track import curve
from sim.track.curve import Floats

BRIDGE_HEIGHT_M = 6.5
BRIDGE_RAMP_M = 260.0
SHORTEST_RAMP_M = 80.0  # Its steepest part is then 12 %.
NARROWEST_BRIDGED_M = 5.0  # A narrower road is marked out with cones on level ground.
LEAST_CROSSING_SINE = 0.25  # Stretches that meet at a finer angle share their ground.
MOST_PLACES_NAMED = 4


def bridge_heights(
    x_m: Floats, y_m: Floats, width_m: float, closed: bool, notes: list[str]
) -> Floats:
    """Return heights that carry the later pass over the earlier, wherever that is plausible."""
    along_m, z_m = curve.distances(x_m, y_m), np.zeros_like(x_m)
    stride = len(x_m) // 1000 + 1
    x, y, at_m = x_m[::stride], y_m[::stride], along_m[::stride]
    step_x, step_y, step_m = np.diff(x), np.diff(y), np.diff(curve.distances(x, y))
    # Two segments cross when each has the other's ends on opposite sides.
    sides = step_x[:, None] * (y - y[:-1, None]) - step_y[:, None] * (x - x[:-1, None])
    straddles = (sides[:, :-1] < 0.0) != (sides[:, 1:] < 0.0)
    bridged: list[str] = []
    level: list[str] = []
    for under, over in np.argwhere(np.triu(straddles & straddles.T, 2))[:1000]:
        apart_m = np.abs(along_m - at_m[over])
        if closed:
            apart_m = np.minimum(apart_m, along_m[-1] - apart_m)
        ramp_m = min(BRIDGE_RAMP_M, 0.8 * apart_m[under * stride])
        across = abs(step_x[under] * step_y[over] - step_y[under] * step_x[over])
        is_square = across >= LEAST_CROSSING_SINE * step_m[under] * step_m[over]
        is_bridge = is_square and ramp_m >= SHORTEST_RAMP_M and width_m >= NARROWEST_BRIDGED_M
        (bridged if is_bridge else level).append(f"x = {x[over]:z.0f}, y = {y[over]:z.0f}")
        if is_bridge:
            share = np.clip(1.0 - apart_m / ramp_m, 0.0, 1.0)
            z_m = np.maximum(z_m, BRIDGE_HEIGHT_M * share * share * (3.0 - 2.0 * share))
    if bridged:
        notes.append(
            f"It crosses itself near {_places(bridged)}. The later pass gets a bridge "
            f"{BRIDGE_HEIGHT_M:g} m high; give it heights to choose otherwise."
        )
    if level:
        notes.append(
            f"It crosses itself near {_places(level)}. It stays flat there, "
            "since a bridge is implausible."
        )
    return z_m


def _places(places: list[str]) -> str:
    named = list(dict.fromkeys(places))
    return "; ".join(named[:MOST_PLACES_NAMED]) + " and elsewhere" * (
        len(named) > MOST_PLACES_NAMED
    )
