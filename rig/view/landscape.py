"""What lies beyond the barriers: hills that follow the road's height, woods and mountains."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rig.view import textures
from rig.view.mesh import Array, Material, Mesh, cells, join, points, quads, sheet
from rig.view.roadway import COLOURS, MATERIALS, Samples, rows
from sim.channels import SURFACES
from sim.track.road import BRIDGE_CLEARANCE_M, Road

_BANK_WIDTH_M = 9.0
_HORIZON_M = 4500.0
_FOREST = (0.15, 0.25, 0.13)
_ROCK = (0.4, 0.39, 0.37)


class Landscape:
    def __init__(self, road: Road, ground: str) -> None:
        """`ground` is the surface that the country is made of."""
        self._road = road
        self._surface = SURFACES.index(ground if ground in ("sand", "snow", "dirt") else "grass")
        self._arid = ground in ("sand", "dirt")
        stride = max(round(6 / road.spacing_m), len(road.x_m) // 1200, 1)
        at = self._posts = np.arange(0, len(road.x_m), stride)
        lows_m = road.z_m + np.minimum(
            road.cross_slope * road.left_m, -road.cross_slope * road.right_m
        )
        # Every place is compared with every post, so these are kept in single precision.
        self._origin = np.array([road.x_m.mean(), road.y_m.mean()])
        columns = (road.x_m - self._origin[0], road.y_m - self._origin[1], road.normal_x)
        self._post_table = np.array(
            [*columns, road.normal_y, road.barrier_left_m, road.barrier_right_m], np.float32
        )[:, at].copy()
        self._lows_m = lows_m[at].astype(np.float32)
        self._post_spacing_m = stride * road.spacing_m
        self._relief = textures.fractal(256, 2.0, np.random.default_rng(2), longest=2)
        reach_m = max(road.barrier_left_m.max(), road.barrier_right_m.max()) + 120
        self._cell_m = max((max(np.ptp(road.x_m), np.ptp(road.y_m)) + 2 * reach_m) / 130, 12.0)
        self._x, self._y = (
            _grid_lines(axis.min() - reach_m, axis.max() + reach_m, self._cell_m)
            for axis in (road.x_m, road.y_m)
        )
        self._z, self._gap_m = np.stack([self._column(x) for x in self._x], axis=1)

    def gaps_m(self, places: Array) -> Array:
        """Return how far each place lies outside the barrier of each of the road's posts."""
        x_m, y_m, normal_x, normal_y, left_m, right_m = self._post_table
        local = (places[:, :2] - self._origin).astype(np.float32)
        east, north = local[:, :1] - x_m, local[:, 1:] - y_m
        barrier_m = right_m + (east * normal_x + north * normal_y > 0) * (left_m - right_m)
        return np.asarray(np.sqrt(east * east + north * north) - barrier_m)

    def clearance_m(self, places: Array) -> Array:
        parts = np.array_split(places, len(places) // 200 + 1)
        nearest = np.concatenate([self.gaps_m(part).min(axis=1) for part in parts])
        return np.asarray(nearest - self._post_spacing_m / 2)

    def height_m(self, places: Array) -> Array:
        column = np.interp(places[:, 0], self._x, np.arange(len(self._x)))
        row = np.interp(places[:, 1], self._y, np.arange(len(self._y)))
        return _bilinear(self._z, column, row)

    def mesh(self) -> Mesh:
        grid = points(self._x[:, None], self._y, self._z)
        colour = COLOURS[self._surface]
        if SURFACES[self._surface] == "grass":
            patches = self._noise(grid[..., 0], grid[..., 1], 9.0)
            wooded = np.clip((self._gap_m - 200) / 300, 0, 1) * np.clip(0.8 + patches, 0, 1)
            colour = colour + wooded[..., None] * (_FOREST - colour)
        elif self._arid:
            colour = colour * (
                1.05 + 0.12 * np.sin(self._z / 2.5)[..., None] * (1, 1.3, 1.5)
            )  # strata
        bare = np.clip((self._z - self._road.z_m.mean() - 170) / 120, 0, 1)[..., None]
        terrain = sheet(grid, _ROCK, MATERIALS[self._surface])
        shades = cells(colour + bare * (_ROCK - colour))
        terrain[:, 6:9] = shades[:, :, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        return join([terrain, *self._banks()])

    def trees(self, per_km: int, clearings: Array) -> Mesh:
        """Plant woods, away from `clearings`. A tree is two crossed pictures."""
        road, random = self._road, np.random.default_rng(3)
        count = min(int(per_km * max(road.length_m / 1000, 1.5)), 20 * per_km)
        if self._arid:
            count //= 6
        at, side = random.integers(len(road.x_m), size=count), random.choice([-1, 1], count)
        barrier_m = np.where(side > 0, road.barrier_left_m[at], road.barrier_right_m[at])
        places = road.ground_point(at, side * (barrier_m + 9 + random.exponential(55, count)))
        x, y = places[:, 0], places[:, 1]
        keep = self._noise(x, y, 3.0) + random.normal(0, 0.45, count) > -0.15
        keep &= self.clearance_m(places) > 6
        for clearing in clearings:
            keep &= np.hypot(x - clearing[0], y - clearing[1]) > 30
        places, count = places[keep], int(keep.sum())
        places[:, 2] = self.height_m(places) - 0.4

        leafy = self._noise(places[:, 1], places[:, 0], 2.0) + random.normal(0, 0.7, count) > 0
        leafy &= SURFACES[self._surface] != "snow"
        kinds = 2 * leafy + random.integers(2, size=count)
        height = random.uniform(0.65, 1.25, count) * np.where(leafy, 13, 18)
        half = height * np.where(leafy, 0.42, 0.24)
        angle = random.uniform(0, np.pi, (count, 1)) + np.array([0, np.pi / 2])
        reach = half[:, None, None] * (-1, 1, 1, -1)
        corners = places[:, None, None] + points(
            np.cos(angle)[..., None] * reach,
            np.sin(angle)[..., None] * reach,
            height[:, None, None] * (0, 0, 1, 1),
        )
        uv = np.array([textures.tree_uv(kind) for kind in range(textures.TREE_KINDS)])[kinds]
        tint = random.uniform(0.8, 1.0, (count, 1, 1)) * random.uniform(0.9, 1.1, (count, 1, 3))
        return quads(corners, tint, Material.FOLIAGE, uv[:, None], normals=(0, 0, 1))

    def _noise(self, x: Array, y: Array, grain_m: float) -> Array:
        return _bilinear(self._relief, x / grain_m % 256, y / grain_m % 256)

    def _column(self, x: float) -> Array:
        places, low_m = points(x, self._y, 0), self._lows_m
        gaps_m = np.maximum(self.gaps_m(places), 0)
        gap_m = gaps_m.min(axis=1)
        weights = np.square(np.square(1 / (gaps_m + 10)))
        height = weights @ low_m / weights.sum(axis=1)
        hills = 7 + 6 * self._noise(places[:, 0], self._y, 6.0)
        ridges = np.maximum(2.0 - np.abs(self._noise(places[:, 0], self._y, 45.0)), 0) ** 2
        if self._arid:  # bare rock stands steeper and closer than a wooded hill
            height += 4 * np.maximum(hills - 2, 0) * np.clip((gap_m - 18) / 45, 0, 1)
        else:
            height += hills * np.clip((gap_m - 20) / 160, 0, 1)
        height += 85 * ridges * np.clip((gap_m - 400) / 2400, 0, 1) ** 1.3
        # Every cell that the road touches must have all four corners beneath it.
        margin_m = float(1.5 * self._cell_m + self._post_spacing_m)
        ceiling = (
            low_m - 0.5 + (1.1 if self._arid else 0.4) * np.maximum(gaps_m - margin_m, 0)
        ).min(axis=1)
        return np.array([np.minimum(height, ceiling), gap_m])

    def _banks(self) -> Iterator[Mesh]:
        """Slope from each barrier to the terrain: walled beside other road, open over it."""
        road = self._road
        at = rows(road)
        at = np.append(at[:-1:2], at[-1])
        for side, barrier_m in ((1, road.barrier_left_m[at]), (-1, road.barrier_right_m[at])):
            top = road.ground_point(at, side * (barrier_m + 0.2))
            foot = road.ground_point(at, side * (barrier_m + _BANK_WIDTH_M))
            walled = self._over_road(at, foot, 0.3)
            foot[walled] = top[walled]
            foot[:, 2] = np.minimum(self.height_m(foot) - 0.3, top[:, 2])
            bridge = self._over_road(at, top, BRIDGE_CLEARANCE_M)
            drawn = ~(bridge[:-1] | bridge[1:])
            soffit = np.stack([top, road.ground_point(at, 0.0)], axis=1) - (0, 0, 1.1)
            yield quads(cells(soffit)[~drawn | walled[:-1], 0], _ROCK, Material.CONCRETE)
            wall = (walled[:-1] & walled[1:])[drawn]
            yield quads(
                cells(np.stack([top, foot], axis=1))[drawn, 0],
                np.where(wall[:, None], _ROCK, COLOURS[self._surface]),
                np.where(wall, Material.CONCRETE, MATERIALS[self._surface]),
            )

    def _over_road(self, at: Samples, places: Array, drop_m: float) -> NDArray[np.bool_]:
        """Tell which places, beside the samples `at`, lie above some other stretch."""
        road, found = self._road, []
        for part in np.array_split(np.arange(len(at)), len(at) // 200 + 1):
            apart_m = np.abs(at[part, None] - self._posts) * road.spacing_m
            if road.closed:
                apart_m = np.minimum(apart_m, road.length_m - apart_m)
            below = places[part, 2:] - road.z_m[self._posts] > drop_m
            found.append((below & (apart_m > 60) & (self.gaps_m(places[part]) < 2)).any(axis=1))
        return np.concatenate(found)


def _grid_lines(low: float, high: float, cell_m: float) -> Array:
    """Space lines evenly over the track, and ever wider out to the horizon."""
    inner = np.arange(low, high + cell_m, cell_m)
    outer = np.cumsum(np.minimum(cell_m * 1.3 ** np.arange(1, 60), max(130, cell_m)))
    outer = outer[: np.searchsorted(outer, _HORIZON_M) + 1]
    return np.concatenate([inner[0] - outer[::-1], inner, inner[-1] + outer])


def _bilinear(table: Array, first: Array, second: Array) -> Array:
    row, column = first.astype(int) % table.shape[0], second.astype(int) % table.shape[1]
    below, right = (row + 1) % table.shape[0], (column + 1) % table.shape[1]
    down, across = first % 1, second % 1
    upper = table[row, column] * (1 - across) + table[row, right] * across
    lower = table[below, column] * (1 - across) + table[below, right] * across
    return np.asarray(upper * (1 - down) + lower * down)
