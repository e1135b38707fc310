"""All that stands still, sorted into tiles so that each view draws only those it can see."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.view import furniture
from rig.view.craft_scenery import craft_scenery
from rig.view.game_scenery import game_scenery
from rig.view.landscape import Landscape
from rig.view.mesh import Array, Mesh, join
from rig.view.roadway import ground, roadway
from sim.track.road import Road
from sim.track.spec import TrackSpec

_TILE_M = 110.0
_TERRAIN_TILE_M = 1000.0
_CLIP_PLANES = np.column_stack([np.concatenate([np.eye(3), -np.eye(3)]), np.ones(6)])


class Scenery(NamedTuple):
    mesh: Mesh
    starts: NDArray[np.int64]  # each tile's first vertex, and then the end of the last tile
    boxes: Array
    casts_shadow: NDArray[np.bool_]

    def visible(self, world_to_clip: Array, shadows: bool = False) -> list[list[int]]:
        """Return the start and the length of each run of vertices that may be in view."""
        seen = within_view(world_to_clip, self.boxes)
        if shadows:
            seen &= self.casts_shadow
        padded = np.concatenate(([False], seen, [False]))
        runs = self.starts[(padded[1:] != padded[:-1]).nonzero()[0]].reshape(-1, 2)
        runs[:, 1] -= runs[:, 0]
        listed: list[list[int]] = runs.tolist()
        return listed


def bounding_boxes(centres: Array, half_sizes: Array) -> Array:
    """Lay boxes out in columns, so that one product tests them against every plane."""
    return np.concatenate([centres.T, np.ones((1, len(centres))), half_sizes.T], dtype=np.float32)


def within_view(world_to_clip: Array, boxes: Array) -> NDArray[np.bool_]:
    """Tell which boxes are not wholly outside one of the view's six planes."""
    planes = _CLIP_PLANES @ world_to_clip
    reach = np.concatenate([planes, np.abs(planes[:, :3])], axis=1, dtype=np.float32) @ boxes
    return np.asarray(reach.min(axis=0) >= 0)


def build_scenery(track: TrackSpec, road: Road, line_offset_m: Array, trees_per_km: int) -> Scenery:
    landscape = Landscape(road, track.verge)
    buildings, clearings = furniture.buildings(road, landscape)
    near = [
        *(
            [ground(road, line_offset_m)]
            if track.arena
            else [roadway(road, line_offset_m), furniture.signs(road, track)]
        ),
        *game_scenery(track, road),
        buildings,
        *craft_scenery(track, road),
        landscape.trees(trees_per_km, clearings),
    ]
    near_tiles = _tiles(join(near), _TILE_M)
    tiles = near_tiles + _tiles(landscape.mesh(), _TERRAIN_TILE_M)
    low = np.array([tile[:, :3].min(axis=0) for tile in tiles], float)
    high = np.array([tile[:, :3].max(axis=0) for tile in tiles], float)
    starts = np.cumsum([0, *map(len, tiles)])
    casts_shadow = np.arange(len(tiles)) < len(near_tiles)
    boxes = bounding_boxes((low + high) / 2, (high - low) / 2)
    return Scenery(join(tiles), starts, boxes, casts_shadow)


def _tiles(mesh: Mesh, size_m: float) -> list[Mesh]:
    triangles = mesh.reshape(-1, 3, mesh.shape[1])
    keys = np.floor(triangles[:, 0, :2] / size_m).astype(np.int64) @ (1 << 20, 1)
    order = np.argsort(keys, kind="stable")
    return np.split(
        triangles[order].reshape(mesh.shape), 3 * np.flatnonzero(np.diff(keys[order])) + 3
    )
