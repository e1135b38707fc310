"""A sport bike and a cruiser, each with its rider. The origin is on the ground, mid-wheelbase."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rig.view.mesh import Array, Material, Mesh, both_sides, box, join, points, sheet, tube
from rig.view.open_bodies import STEEL, SUIT, helmet, loft
from rig.view.outline import BLACK, PAINT

_ALLOY = (0.3, 0.31, 0.33)
_CHROME = (0.85, 0.86, 0.88)
_SCREEN = (0.1, 0.13, 0.17)


class BikeShape(NamedTuple):
    is_cruiser: bool
    length_m: float
    width_m: float
    height_m: float
    wheelbase_m: float
    wheel_radius_m: float
    rake_rad: float
    kit: str

    def on_fork(self, height_m: float, left_m: float = 0.0) -> Array:
        back_m = (height_m - self.wheel_radius_m) * math.tan(self.rake_rad)
        return points(self.wheelbase_m / 2 - back_m, left_m, height_m)

    @property
    def yoke(self) -> Array:
        return self.on_fork(1.0 if self.is_cruiser else 0.9)

    @property
    def head(self) -> Array:
        return points(self.yoke[0] - (0.66 if self.is_cruiser else 0.3), 0, self.height_m - 0.125)

    @property
    def grip(self) -> Array:
        """Where the left hand is, from the yoke."""
        back_m, up_m = (0.16, 0.1) if self.is_cruiser else (0.02, 0.0)
        return points(-back_m, self.width_m / 2 - 0.07, up_m)


def exterior(bike: BikeShape) -> Mesh:
    bars = handlebar(bike)
    bars[:, :3] += bike.yoke
    return join([machine(bike), bars, *_rider(bike)])


def machine(bike: BikeShape) -> Mesh:
    rear_m, hub_m = -bike.wheelbase_m / 2, bike.wheel_radius_m
    front_m, finish = -rear_m, _CHROME if bike.is_cruiser else (0.75, 0.6, 0.2)
    side = [
        tube(
            [bike.on_fork(hub_m, 0.1), bike.on_fork(bike.yoke[2], 0.1)],
            0.026,
            finish,
            Material.GLASS,
        ),
        tube(
            [(rear_m, 0.13, hub_m), (rear_m + 0.6, 0.13, hub_m + 0.09)],
            0.04,
            _ALLOY,
            Material.MATTE,
        ),
        tube(
            [tuple(bike.on_fork(0.8, 0.05)), (0, 0.15, 0.66), (-0.18, 0.14, 0.36)],
            0.035,
            _ALLOY,
            Material.MATTE,
        ),
    ]
    chain = [(rear_m, 0.155, hub_m + 0.11), (-0.12, 0.155, hub_m + 0.13)]
    parts = [
        both_sides(join(side)),
        tube(chain, 0.01, STEEL, Material.MATTE),
        tube(np.array(chain) - ((0, 0, 0.22), (0, 0, 0.1)), 0.01, STEEL, Material.MATTE),
        _mudguard(front_m, hub_m, 0.075, 0.9, 2.7 if bike.is_cruiser else 2.1),
    ]
    return join([*parts, *(_cruiser(bike) if bike.is_cruiser else _sport_bike(bike))])


def handlebar(bike: BikeShape) -> Mesh:
    """Return the bar and the top yoke, about the top of the steering axis."""
    grip, inner = bike.grip, bike.grip * (0.8, 0.72, 1.0)
    side = [
        tube([(0, 0, 0), (0, 0.1, 0.3 * grip[2]), tuple(inner)], 0.012, _CHROME, Material.TRIM),
        tube([inner, grip + np.array([-0.02, 0.06, 0])], 0.018, BLACK, Material.TRIM),
        tube(
            [inner + np.array([0.04, 0, 0]), grip + np.array([0.06, 0.05, 0])],
            0.006,
            STEEL,
            Material.TRIM,
        ),
        box(grip, (0.09, 0.085, 0.055), SUIT, Material.TRIM),
        tube([(0, 0.1, -0.03), (0, 0.1, 0.025)], 0.024, STEEL, Material.TRIM),
    ]
    return join(
        [both_sides(join(side)), box((0, 0, -0.005), (0.07, 0.24, 0.025), _ALLOY, Material.TRIM)]
    )


def _mudguard(x_m: float, hub_m: float, half_m: float, from_rad: float, to_rad: float) -> Mesh:
    angles = np.linspace(from_rad, to_rad, 10)[:, None]
    radii = hub_m + np.array([-0.01, 0.03, 0.04, 0.03, -0.01])
    across = half_m * np.array([-1, -0.7, 0, 0.7, 1])
    grid = points(x_m + radii * np.cos(angles), across, hub_m + radii * np.sin(angles))
    return sheet(grid, PAINT, Material.PAINT)


def _dial(place: Array, half_m: float) -> Mesh:
    face = box(
        place - (0.016, 0, -0.004), (0.004, 1.7 * half_m, 0.06), (0.1, 0.2, 0.22), Material.LAMP
    )
    return join([box(place, (0.03, 2 * half_m, 0.085), BLACK, Material.TRIM), face])


def _sport_bike(bike: BikeShape) -> Iterator[Mesh]:
    front_m, tail_m, yoke_m = bike.wheelbase_m / 2, -bike.length_m / 2, float(bike.yoke[0])
    yield loft(
        front_m + np.array([0.22, 0.16, 0.02, -0.13]),
        0,
        (0.03, 0.12, 0.2, 0.23),
        (0.76, 0.71, 0.67, 0.64),
        (0.79, 0.86, 0.93, 0.86),
        roundness=0.8,
    )
    yield loft(
        np.array([front_m - 0.12, front_m - 0.34, 0.1, -0.1, -0.28]),
        0,
        (0.22, 0.24, 0.23, 0.18, 0.1),
        (0.62, 0.2, 0.14, 0.14, 0.16),
        (0.8, 0.78, 0.64, 0.45, 0.26),
    )
    yield box((0.02, 0, 0.52), (0.44, 0.34, 0.3), BLACK)
    yield loft(
        yoke_m - np.array([0.08, 0.18, 0.38, 0.55]),
        0,
        (0.08, 0.17, 0.19, 0.12),
        0.68,
        (0.88, 0.95, 0.97, 0.84),
        roundness=0.75,
    )
    yield box((-0.25, 0, 0.79), (0.4, 0.24, 0.07), BLACK)
    yield loft(
        np.array([-0.2, -0.45, -0.6, tail_m + 0.12]),
        0,
        (0.13, 0.15, 0.13, 0.05),
        (0.62, 0.72, 0.79, 0.92),
        (0.78, 0.84, 0.95, 0.99),
    )
    yield box(
        (tail_m + 0.115, 0, 0.95), (0.03, 0.11, 0.04), (0.75, 0.03, 0.03), Material.BRAKE_LAMP
    )
    yield both_sides(
        box((front_m + 0.15, 0.085, 0.8), (0.07, 0.08, 0.035), (1, 0.97, 0.88), Material.LAMP)
    )
    share, across = np.linspace(0, 1, 4)[:, None], np.linspace(-1, 1, 7)
    screen = points(
        front_m + 0.05 - 0.17 * share - 0.07 * across**2,
        0.14 * across,
        0.9 + 0.15 * share - 0.05 * across**2,
    )
    yield sheet(screen, _SCREEN, Material.GLASS)
    yield both_sides(box((front_m - 0.06, 0.28, 0.96), (0.04, 0.13, 0.06), PAINT, Material.PAINT))
    yield both_sides(
        tube(
            [(front_m - 0.04, 0.16, 0.88), (front_m - 0.06, 0.25, 0.95)],
            0.008,
            BLACK,
            Material.MATTE,
        )
    )
    yield _dial(bike.yoke + np.array([0.14, 0, 0.04]), 0.08)
    yield tube([(-0.3, -0.17, 0.26), (-0.72, -0.2, 0.52)], 0.055, STEEL, Material.GLASS)


def _cruiser(bike: BikeShape) -> Iterator[Mesh]:
    rear_m, hub_m, yoke_m = -bike.wheelbase_m / 2, bike.wheel_radius_m, float(bike.yoke[0])
    yield loft(
        yoke_m - np.array([0.03, 0.12, 0.3, 0.52, 0.64]),
        0,
        (0.06, 0.17, 0.21, 0.15, 0.06),
        (0.82, 0.74, 0.7, 0.68, 0.68),
        (0.9, 0.96, 0.95, 0.84, 0.74),
        roundness=0.9,
    )
    yield loft(
        np.array([-0.16, -0.3, -0.5, -0.6]),
        0,
        (0.08, 0.17, 0.19, 0.13),
        0.58,
        (0.72, 0.68, 0.71, 0.8),
        BLACK,
        Material.MATTE,
    )
    yield loft(
        np.array([0.34, 0.28, -0.35, -0.42]),
        0,
        (0.1, 0.17, 0.17, 0.1),
        0.16,
        0.4,
        STEEL,
        Material.GLASS,
    )
    yield box((-0.32, 0, 0.48), (0.24, 0.28, 0.22), BLACK)
    for way in (1, -1):  # the two cylinders of the vee, with their cooling fins
        for step in range(7):
            place = (0.1 + way * (0.07 + 0.017 * step), 0, 0.41 + 0.04 * step)
            yield box(place, (0.17, 0.22, 0.026), _CHROME if step == 6 else _ALLOY, Material.GLASS)
        pipe = [
            (0.1 + 0.16 * way, -0.12, 0.6),
            (0.12 + 0.16 * way, -0.21, 0.45),
            (0.16 * way, -0.23, 0.3 - 0.05 * way),
            (rear_m - 0.2, -0.23, 0.32 - 0.05 * way),
        ]
        yield tube(pipe, 0.035, _CHROME, Material.GLASS)
    yield both_sides(
        tube([tuple(bike.on_fork(0.8, 0.04)), (0.36, 0.1, 0.2)], 0.02, BLACK, Material.MATTE)
    )
    yield both_sides(box((0.32, 0.26, 0.24), (0.28, 0.11, 0.02), BLACK))
    yield _mudguard(rear_m, hub_m, 0.125, 0.7, 3.0)
    yield box(
        (rear_m - 0.31, 0, hub_m + 0.22),
        (0.06, 0.12, 0.06),
        (0.75, 0.03, 0.03),
        Material.BRAKE_LAMP,
    )
    lamp_m, radii = float(bike.on_fork(0.86)[0]), np.array([0.04, 0.09, 0.1])
    yield loft(
        lamp_m + np.array([0.02, 0.1, 0.2]),
        0,
        radii,
        0.88 - radii,
        0.88 + radii,
        _CHROME,
        Material.GLASS,
        1.0,
    )
    yield loft(
        lamp_m + np.array([0.19, 0.21]), 0, 0.085, 0.795, 0.965, (1, 0.97, 0.88), Material.LAMP, 1.0
    )
    yield _dial(bike.yoke + np.array([0.06, 0, 0.08]), 0.055)


def _rider(bike: BikeShape) -> Iterator[Mesh]:
    head, hand = bike.head, bike.yoke + bike.grip
    if bike.is_cruiser:
        hip, knee, foot = (-0.4, 0.09, 0.79), (0.05, 0.26, 0.72), (0.28, 0.26, 0.3)
        shoulder = head + np.array([-0.06, 0.1, -0.23])
    else:
        hip, knee, foot = (-0.3, 0.09, 0.9), (0.08, 0.23, 0.72), (-0.26, 0.2, 0.42)
        shoulder = head + np.array([-0.14, 0.1, -0.15])
    elbow = (shoulder + hand) / 2 + (-0.04, 0.12, -0.07)
    waist = (np.array(hip) + shoulder) / 2 + (-0.04, -0.03, 0.03)
    limbs = [
        tube(
            [np.array(hip) - (0.04, 0.03, 0.09), hip, waist, shoulder], 0.105, SUIT, Material.MATTE
        ),
        tube([shoulder + np.array([0, 0.09, 0]), elbow, hand], 0.047, SUIT, Material.MATTE),
        tube([hip, knee], 0.075, SUIT, Material.MATTE),
        tube([knee, foot], 0.058, SUIT, Material.MATTE),
        box(np.add(foot, (0.05, 0, -0.02)), (0.24, 0.09, 0.1), BLACK),
        loft(
            shoulder[0] + np.array([0.1, 0.06, -0.06, -0.1]),
            0.11,
            (0.06, 0.13, 0.13, 0.06),
            shoulder[2] - 0.08,
            shoulder[2] + np.array([0.03, 0.09, 0.09, 0.03]),
        ),
    ]
    yield both_sides(join(limbs))
    yield helmet(head)
