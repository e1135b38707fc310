"""Effects that bend a finished picture: motion blur, heat haze, and drops on the windscreen."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.view.mesh import Array

BLURS_FROM_MPS, FULL_BLUR_MPS = 25.0, 75.0
MOST_HAZES, HAZE_RADIUS_M = 4, 1.5
_BEHIND_VEHICLE_M = 7.0  # Only what lies this far beyond the hot air ripples, so no bodywork does.


class Lens(NamedTuple):
    """What one frame calls for. With none of it, the picture is not touched."""

    velocity_mps: Array = np.zeros(3)  # of the eye, in the world; zero for no blur
    hazes: Array = np.zeros((0, 4))  # x, y, z and strength
    drops: float = 0.0  # how hard it rains on the glass, from 0 to 1
    speed_mps: float = 0.0

    @property
    def blur(self) -> float:
        share = (math.hypot(*self.velocity_mps.tolist()) - BLURS_FROM_MPS) / (
            FULL_BLUR_MPS - BLURS_FROM_MPS
        )
        return min(max(share, 0.0), 1.0)

    @property
    def is_clear(self) -> bool:
        return not (self.blur or len(self.hazes) or self.drops)

    def uniforms(self, world_to_clip: Array) -> dict[str, ArrayLike]:
        """Return what `lens.frag` needs for one view. Its places run from -1 to 1."""
        seen = np.column_stack([self.hazes[:, :3], np.ones(len(self.hazes))]) @ world_to_clip.T
        nearest = [n for n in np.argsort(seen[:, 3]) if seen[n, 3] > 1.0][:MOST_HAZES]
        hazes, depths_m = np.zeros((4, MOST_HAZES), np.float32), seen[nearest, 3]
        hazes[:2, : len(nearest)] = seen[nearest, :2].T / depths_m
        hazes[2, : len(nearest)] = HAZE_RADIUS_M * np.linalg.norm(world_to_clip[1, :3]) / depths_m
        hazes[3, : len(nearest)] = self.hazes[nearest, 3]
        beyond = seen[nearest] + _BEHIND_VEHICLE_M * world_to_clip[:, :3] @ world_to_clip[3, :3]
        backdrops = np.zeros(MOST_HAZES)
        backdrops[: len(nearest)] = 0.5 + 0.5 * beyond[:, 2] / beyond[:, 3]
        # Everything streams away from the point that the eye is moving towards.
        heading = world_to_clip[[0, 1, 3], :3] @ self.velocity_mps
        heading *= self.blur / max(math.hypot(*self.velocity_mps.tolist()), 1.0)
        return {
            "hazes": hazes,
            "backdrops": backdrops,
            "heading": heading,
            "drops": self.drops,
            "speed": self.speed_mps,
        }
