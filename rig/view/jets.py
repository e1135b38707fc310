"""The glow of a craft's field, and of its exhaust, which grows with thrust and boost."""

import numpy as np
from numpy.typing import NDArray

from rig.view.craft_bodies import CraftShape
from rig.view.effects import Sprites, no_sprites
from rig.view.fleet import Fleet
from rig.view.mesh import Shape
from rig.view.playback import Moment

_HOVER_TINT, _POD_TINT = (0.3, 0.7, 1.0), (1.0, 0.55, 0.2)


class Jets:
    def __init__(self, fleet: Fleet) -> None:
        craft = {n: s for n, s in enumerate(fleet.shapes) if isinstance(s, CraftShape)}
        self._fleet, self._craft = fleet, np.array([*craft], int)
        self._nozzles_m = np.array([shape.nozzles for shape in craft.values()])
        self._tints = np.array([_POD_TINT if s.is_pod else _HOVER_TINT for s in craft.values()])

    def field_glow(self, moment: Moment, active: NDArray[np.bool_]) -> Sprites:
        """Return the light on the ground under each craft, which is brighter the lower it flies."""
        height_m = moment.frame.rows["hover_height_m"][self._craft]
        lit = (height_m > 0) & active[self._craft]
        if not lit.any():
            return no_sprites()
        craft, height_m = self._craft[lit], height_m[lit, None]
        axes, sizes_m, pools = (
            moment.rotations[craft],
            self._fleet.sizes_m[craft],
            no_sprites(len(craft)),
        )
        pools[:, 0, :3] = moment.positions[craft] - axes[..., 2] * (height_m - 0.25)
        pools[:, 1, :3], pools[:, 1, 3] = axes[..., 0] * 0.7 * sizes_m[:, :1], Shape.GLOW
        pools[:, 2, :3] = axes[..., 1] * 0.9 * sizes_m[:, 1:2]
        pools[:, 3, :3], pools[:, 3, 3] = (
            self._tints[lit],
            np.clip(1.0 - 0.25 * height_m[:, 0], 0, 1),
        )
        return pools

    def flames(self, moment: Moment) -> Sprites:
        craft = self._craft
        if not len(craft):
            return no_sprites()
        rows, rotations = moment.frame.cars[craft], moment.rotations[craft]
        boost = np.minimum(3.0 * rows["power_bonus"], 1.0)[:, None]
        half_m = -rotations[..., 0] * (0.1 + 0.6 * rows["engine_load"][:, None] + 0.8 * boost)
        flames = no_sprites(2 * len(craft)).reshape(len(craft), 2, -1, 4)
        places = self._fleet.origins[craft, None] + self._nozzles_m @ rotations.transpose(0, 2, 1)
        flames[..., 0, :3], flames[..., 0, 3] = places + 0.7 * half_m[:, None], 0.3 + 0.1 * boost
        flames[..., 1, :3], flames[..., 1, 3] = half_m[:, None], Shape.GLOW
        flames[..., 3, :3] = (self._tints + 0.5 * boost * (1.0 - self._tints))[:, None]
        flames[..., 3, 3] = ((0.2 + 0.4 * rows["engine_load"]) * rows["engine_running"])[:, None]
        return flames.reshape(-1, *flames.shape[2:])
