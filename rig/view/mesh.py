"""Shapes as arrays of triangles. A vertex is position, normal, colour, material and u, v."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]  # of floats
Mesh = NDArray[np.float32]
Colour = tuple[float, float, float]  # sRGB, 0 to 1

VERTEX_LAYOUT = (3, 3, 4, 2)
_TRIANGLES_OF_QUAD = [0, 1, 2, 0, 2, 3]
_CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
_CUBE_FACES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


class Material(IntEnum):
    """How the shader finishes a surface. It sees these names too."""

    MATTE = 0
    ROAD = 1  # u is the station, v the distance from the racing line
    SOIL = 2
    GRASS = 3
    PAINT = 4  # takes the car's colour
    GLASS = 5
    BRAKE_LAMP = 6
    LAMP = 7
    SIGN = 8  # u, v in the atlas
    FOLIAGE = 9  # u, v in the atlas
    WHEEL = 10  # u, v from the hub, 1 at the rim's edge
    TRIM = 11  # inside the cabin
    CONCRETE = 12


class Shape(IntEnum):
    """The outline of a see-through sprite. The shader sees these names too."""

    PUFF = 0
    DROP = 1
    GLOW = 2
    CHIP = 3
    STRIPE = 4
    SHADE = 5
    CHEVRON = 6
    GLARE = 7  # of a lamp, whose direction stands in place of the half-width


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return result


def points(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    """Broadcast three coordinates against each other into points."""
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def join(meshes: Iterable[Mesh]) -> Mesh:
    return np.concatenate([np.empty((0, sum(VERTEX_LAYOUT)), np.float32), *meshes])


def quads(
    corners: ArrayLike,
    colour: ArrayLike,
    material: ArrayLike = Material.MATTE,
    uv: ArrayLike = 0.0,
    normals: ArrayLike | None = None,
) -> Mesh:
    """Make quads of corners (..., 4, 3). Colour and material go by quad, the rest by corner."""
    corners = np.asarray(corners, float)
    if normals is None:
        diagonals = corners[..., 2:, :] - corners[..., :2, :]
        normals = unit(np.cross(diagonals[..., 0, :], diagonals[..., 1, :]))[..., None, :]
    vertices = np.empty((*corners.shape[:-1], sum(VERTEX_LAYOUT)), np.float32)
    vertices[..., 0:3] = corners
    vertices[..., 3:6] = normals
    vertices[..., 6:9] = np.asarray(colour)[..., None, :]
    vertices[..., 9] = np.asarray(material)[..., None]
    vertices[..., 10:12] = uv
    return vertices[..., _TRIANGLES_OF_QUAD, :].reshape(-1, vertices.shape[-1])


def cells(grid: Array) -> Array:
    """Turn values on an (n, m) grid into the four corners of each of its cells."""
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)


def sheet(grid: Array, colour: ArrayLike, material: ArrayLike = Material.MATTE) -> Mesh:
    """Make a smoothly shaded surface through an (n, m, 3) grid of points."""
    along, across = (unit(np.gradient(grid, axis=axis)) for axis in (0, 1))
    return quads(cells(grid), colour, material, normals=cells(unit(np.cross(along, across))))


def box(
    centre: ArrayLike, size: ArrayLike, colour: ArrayLike, material: int = Material.MATTE
) -> Mesh:
    corners = np.asarray(centre) + _CUBE * np.asarray(size) / 2
    return quads(corners[_CUBE_FACES], colour, material)


def tube(path: ArrayLike, radius_m: float, colour: ArrayLike, material: int) -> Mesh:
    """Sweep a circle along a path."""
    path = np.asarray(path, float)
    tangents = unit(np.gradient(path, axis=0))
    least_followed_axis = np.eye(3)[np.abs(tangents).max(axis=0).argmin()]
    first = unit(np.cross(tangents, least_followed_axis))
    second = np.cross(first, tangents)
    angles = np.linspace(0, 2 * np.pi, 11)[:, None]
    outward = np.cos(angles) * first[:, None] + np.sin(angles) * second[:, None]
    grid = path[:, None] + radius_m * outward
    return quads(cells(grid), colour, material, normals=cells(outward))


def placed(mesh: Mesh, position: ArrayLike, heading_rad: float = 0.0) -> Mesh:
    """Return a copy turned about z and then moved."""
    cos, sin = np.cos(heading_rad), np.sin(heading_rad)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    moved = mesh.copy()
    moved[:, 0:3] = mesh[:, 0:3] @ turn + np.asarray(position)
    moved[:, 3:6] = mesh[:, 3:6] @ turn
    return moved


def both_sides(mesh: Mesh) -> Mesh:
    """Add the mirror image in y."""
    mirrored = mesh[::-1].copy()
    mirrored[:, [1, 4]] *= -1
    return join([mesh, mirrored])
