"""The ghost as it is to be drawn: the driver's own car, pale and translucent."""

from typing import NamedTuple

import numpy as np

from rig.view.fleet import Instances
from rig.view.playback import Moment

_PAINT = (0.55, 0.85, 1.0)
_OPACITY = 0.5
# Closer than a car's length it would fill the cockpit's view.
_UNSEEN_M, _PLAIN_M = 2.5, 10.0


class GhostCar(NamedTuple):
    body: Instances
    wheels: Instances
    opacity: float


def ghost_of(moment: Moment, own_body: Instances, own_wheels: Instances) -> GhostCar | None:
    """Carry the driver's body and wheels over to the ghost's pose."""
    if moment.ghost is None:
        return None
    position, rotation = moment.ghost
    distance_m = np.linalg.norm(position - moment.own_position)
    if distance_m <= _UNSEEN_M:
        return None
    turn = rotation @ moment.own_rotation.T
    parts = np.concatenate([own_body, own_wheels])
    parts[:, :3] = turn @ parts[:, :3]
    parts[:, :3, 3] += position - turn @ moment.own_position
    parts[0, 3], parts[:, 4, :2], parts[:, 5:] = (*_PAINT, 0), 0, 0
    opacity = np.interp(distance_m, (_UNSEEN_M, _PLAIN_M), (0, _OPACITY))
    return GhostCar(parts[:1], parts[1:], float(opacity))
