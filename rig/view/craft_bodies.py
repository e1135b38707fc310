"""A hover craft and a pod racer. The origin is under the middle of the hull, at its keel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.view.mesh import Array, Material, Mesh, both_sides, box, join, points, quads, tube
from rig.view.open_bodies import STEEL, helmet, loft
from rig.view.outline import BLACK, PAINT

_CANOPY = (0.06, 0.1, 0.14)
_FIELD = (0.15, 0.6, 1.0)
_BINDER = (0.85, 0.25, 0.9)
_DARK = (0.2, 0.21, 0.23)


class CraftShape(NamedTuple):
    """Both are drawn in a box of side 1, and stretched to this size."""

    is_pod: bool
    length_m: float
    width_m: float
    height_m: float
    kit: str

    def at(self, ahead: ArrayLike, left: ArrayLike, up: ArrayLike) -> Array:
        return np.asarray(points(ahead, left, up) * self[1:4])

    @property
    def eye(self) -> Array:
        return self.at(-0.39, 0, 0.98) if self.is_pod else self.at(-0.02, 0, 0.9)

    @property
    def nozzles(self) -> Array:
        if self.is_pod:
            return self.at(-0.06, (0.35, -0.35), 0.4)
        return self.at(-0.5, (0.11, -0.11), 0.42)


def exterior(craft: CraftShape) -> Mesh:
    if craft.is_pod:
        return join([hull(craft), helmet(craft.eye - (0.08, 0, 0))])
    canopy = loft(
        (0.2, 0.12, 0.0, -0.12, -0.2),
        0,
        (0.03, 0.09, 0.12, 0.11, 0.06),
        0.45,
        (0.56, 0.8, 1.0, 0.96, 0.75),
        _CANOPY,
        Material.GLASS,
        0.9,
    )
    return join([hull(craft), _stretched(canopy, craft)])


def hull(craft: CraftShape) -> Mesh:
    """Return all that its own pilot can see."""
    return _stretched(join(_pod_racer() if craft.is_pod else _hover_craft()), craft)


def console(craft: CraftShape) -> Mesh:
    """Return the cowl in front of the pilot."""
    x, _, z = craft.eye
    cowl = loft(
        x + np.array([0.66, 0.7, 0.95]),
        0,
        (0.3, 0.32, 0.2),
        z - 0.5,
        z - np.array([0.2, 0.19, 0.3]),
        _DARK,
        Material.TRIM,
    )
    lamp = box((x + 0.655, 0.2, z - 0.27), (0.01, 0.09, 0.025), _FIELD, Material.LAMP)
    return join([cowl, both_sides(lamp)])


def _stretched(mesh: Mesh, craft: CraftShape) -> Mesh:
    size = np.array(craft[1:4], np.float32)
    mesh[:, :3] *= size
    mesh[:, 3:6] /= size
    return mesh


def _hover_craft() -> Iterator[Mesh]:
    yield loft(
        (0.5, 0.42, 0.22, 0.0, -0.25, -0.44),
        0,
        (0.012, 0.06, 0.14, 0.19, 0.22, 0.2),
        (0.2, 0.14, 0.05, 0.02, 0.04, 0.14),
        (0.24, 0.38, 0.54, 0.56, 0.74, 0.68),
        roundness=0.8,
    )
    wing = [(0.1, 0.15, 0.36), (-0.2, 0.45, 0.26), (-0.42, 0.45, 0.26), (-0.4, 0.18, 0.42)]
    fin = [(-0.22, 0.42, 0.36), (-0.44, 0.48, 0.98), (-0.5, 0.48, 0.98), (-0.45, 0.42, 0.36)]
    side = [
        quads(wing, PAINT, Material.PAINT),
        quads(fin, (0.92, 0.92, 0.9), Material.GLASS),
        loft(
            (0.16, 0.05, -0.2, -0.46),
            0.43,
            (0.008, 0.045, 0.07, 0.055),
            (0.18, 0.1, 0.06, 0.1),
            (0.22, 0.32, 0.42, 0.38),
            _DARK,
            Material.GLASS,
        ),
        box((-0.18, 0.43, 0.05), (0.44, 0.05, 0.03), _FIELD, Material.LAMP),
        loft(
            (-0.36, -0.48, -0.495), 0.11, (0.1, 0.095, 0.08), 0.2, 0.64, BLACK, Material.MATTE, 1.0
        ),
        loft((-0.49, -0.5), 0.11, 0.055, 0.28, 0.56, _FIELD, Material.LAMP, 1.0),
        box((-0.462, 0.43, 0.25), (0.006, 0.08, 0.1), (0.75, 0.03, 0.03), Material.BRAKE_LAMP),
    ]
    yield both_sides(join(side))


def _pod_racer() -> Iterator[Mesh]:
    def barrel(x: ArrayLike, radii: ArrayLike, colour: ArrayLike, material: int) -> Mesh:
        radius = np.asarray(radii)
        return loft(
            x, 0.35, 0.14 * radius, 0.4 - 0.4 * radius, 0.4 + 0.4 * radius, colour, material, 1.0
        )

    side = [
        barrel((0.44, 0.42, 0.3, 0.24), (0.85, 1.0, 1.05, 0.95), PAINT, Material.PAINT),
        barrel(
            (0.25, 0.2, 0.05, -0.02, -0.055), (0.8, 0.85, 0.85, 0.7, 0.55), STEEL, Material.GLASS
        ),
        barrel((0.13, 0.125, 0.095, 0.09), (0.85, 0.95, 0.95, 0.85), PAINT, Material.PAINT),
        barrel((0.442, 0.44), (0.75, 0.75), BLACK, Material.MATTE),
        barrel((0.5, 0.47, 0.44), (0.02, 0.22, 0.32), STEEL, Material.GLASS),
        barrel((-0.05, -0.06), (0.42, 0.42), (1.0, 0.5, 0.15), Material.LAMP),
        quads(
            [(0.42, 0.28, 0.78), (0.42, 0.42, 0.78), (0.28, 0.43, 0.95), (0.28, 0.27, 0.95)], _DARK
        ),
        tube(
            [(0.05, 0.26, 0.55), (-0.12, 0.15, 0.45), (-0.27, 0.08, 0.5)],
            0.007,
            BLACK,
            Material.MATTE,
        ),
        quads(
            [(-0.38, 0.1, 0.5), (-0.46, 0.22, 0.8), (-0.5, 0.22, 0.8), (-0.48, 0.08, 0.5)],
            PAINT,
            Material.PAINT,
        ),
    ]
    yield both_sides(join(side))
    across = np.linspace(-0.22, 0.22, 9)
    arc = points(0.33, across, 0.42 + 0.05 * np.sin(41 * across))
    yield tube(arc, 0.012, _BINDER, Material.LAMP)
    yield loft(
        (-0.22, -0.25, -0.32, -0.42, -0.48, -0.5),
        0,
        (0.03, 0.09, 0.135, 0.14, 0.1, 0.05),
        (0.36, 0.22, 0.1, 0.08, 0.2, 0.4),
        (0.46, 0.6, 0.68, 0.66, 0.85, 0.7),
        roundness=0.8,
    )
    yield box((-0.502, 0, 0.55), (0.004, 0.07, 0.08), (0.75, 0.03, 0.03), Material.BRAKE_LAMP)
