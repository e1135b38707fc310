"""Headlights and tail lights: the beams that light the world, and the glare of each lamp."""

import numpy as np
from numpy.typing import ArrayLike

from rig.view.effects import Sprites, no_sprites
from rig.view.fleet import Fleet
from rig.view.mesh import Array, Shape
from rig.view.playback import Moment

MOST_BEAMS = 4  # a column each of the shaders' two matrices
# Front left, front right, rear left, rear right, as shares of a body's length, width and height.
_PLACES = np.array([(x, y, z) for x, z in ((0.52, 0.42), (-0.52, 0.55)) for y in (0.33, -0.33)])
_TINTS = np.array([(1.0, 0.97, 0.88)] * 2 + [(1.0, 0.1, 0.06)] * 2)
_FACING = np.array([1.0, 1.0, -1.0, -1.0])


class Lamps:
    def __init__(self, fleet: Fleet, beam_count: int) -> None:
        self._fleet, self._beam_count = fleet, beam_count
        self._places_m = _PLACES * fleet.sizes_m[:, None]
        self._beam_places_m = self._places_m[:, :2].mean(axis=1)
        self._glare = no_sprites(4 * len(fleet.shapes)).reshape(len(fleet.shapes), 4, -1, 4)
        self._glare[..., 1, 3], self._glare[..., 3, :3] = Shape.GLARE, _TINTS

    def beams(self, moment: Moment) -> dict[str, ArrayLike]:
        """Return the uniforms for the beams of the followed vehicle and those nearest to it."""
        away = moment.positions - moment.own_position
        nearest = (away * away).sum(axis=1).argsort()[: self._beam_count]
        rotations = moment.rotations[nearest]
        places, aims = np.zeros((2, 4, MOST_BEAMS), np.float32)
        turned = (rotations @ self._beam_places_m[nearest, :, None])[..., 0]
        places[:3, : len(nearest)] = (self._fleet.origins[nearest] + turned).T
        aims[:3, : len(nearest)] = rotations[..., 0].T
        return {"beamPlaces": places, "beamAims": aims, "beamCount": len(nearest)}

    def glare(self, moment: Moment, strength: float) -> Sprites:
        """Return a halo for each lamp. The shader hides one that points away from the eye."""
        glare, rotations = self._glare, moment.rotations
        places: Array = self._places_m @ rotations.transpose(0, 2, 1)
        glare[..., 0, :3] = self._fleet.origins[:, None] + places
        glare[..., 2, :3] = _FACING[:, None] * rotations[:, None, :, 0]
        braking = self._fleet.bodies[:, 4, :1]
        glare[:, :2, 0, 3], glare[:, 2:, 0, 3] = 0.6, 0.3 + 0.25 * braking
        glare[:, :2, 3, 3], glare[:, 2:, 3, 3] = strength, strength * (0.6 + 0.4 * braking)
        return glare.reshape(-1, *glare.shape[2:])
