"""Bodies with open wheels and the driver in view: a single-seater and a kart."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rig.view.mesh import Array, Material, Mesh, both_sides, box, join, points, sheet, tube
from rig.view.outline import BLACK, PAINT, Body

STEEL = (0.55, 0.56, 0.58)
SUIT = (0.16, 0.18, 0.24)
_HELMET_M = 0.125


def eye(body: Body) -> Array:
    if body.outline.build == "kart":
        return points(-0.25 * body.wheelbase_m, 0, body.height_m - _HELMET_M)
    return points(body.x(0.5), 0, body.deck(body.outline.cabin[0]) + 0.17)


def chassis(body: Body) -> Mesh:
    return join(_kart(body) if body.outline.build == "kart" else _single_seater(body))


def helmet(head: Array) -> Mesh:
    angles = np.linspace(0.02, np.pi - 0.02, 9)
    radii = _HELMET_M * np.sin(angles)
    shell = loft(
        head[0] + _HELMET_M * np.cos(angles),
        head[1],
        radii,
        head[2] - radii,
        head[2] + radii,
        (0.92, 0.92, 0.9),
        Material.GLASS,
        1.0,
    )
    parts = [
        shell,
        box(head + np.array([0.09, 0, 0.01]), (0.07, 0.17, 0.06), BLACK, Material.GLASS),
    ]
    return join(parts)


def driver(body: Body) -> Mesh:
    head = eye(body) - (0.08, 0, 0)
    parts = [helmet(head)]
    if body.outline.build == "kart":
        shoulder, hip = head - (0.03, -0.1, 0.2), points(head[0] + 0.15, 0.08, 0.12)
        hand = eye(body) + np.array([0.56, 0.15, -0.27])
        arm = [shoulder + np.array([0, 0.09, 0]), (shoulder + hand) / 2 + (0, 0.13, -0.07), hand]
        limbs = [
            tube([hip, shoulder, head - (0, -0.02, 0.12)], 0.105, SUIT, Material.MATTE),
            tube(arm, 0.045, SUIT, Material.MATTE),
        ]
        parts += [both_sides(join(limbs)), legs(body)]
    return join(parts)


def legs(body: Body) -> Mesh:
    """Return what shows of the driver's legs, which in a single-seater is nothing."""
    if body.outline.build != "kart":
        return join([])
    hip_m, foot_m = float(eye(body)[0]) + 0.1, 0.5 * body.wheelbase_m + 0.05
    path = [(hip_m, 0.1, 0.13), (0.5 * (hip_m + foot_m), 0.2, 0.33), (foot_m, 0.15, 0.13)]
    boot = box((foot_m + 0.03, 0.15, 0.17), (0.08, 0.09, 0.2), BLACK)
    return both_sides(join([tube(path, 0.06, SUIT, Material.MATTE), boot]))


def wing(centre: ArrayLike, chord_m: float, span_m: float, plates_m: float) -> Mesh:
    """Return an aerofoil that curls up towards the tail, between two end plates."""
    x, y, z = np.asarray(centre, float)
    share = np.linspace(0, 1, 6)[:, None]
    blade = points(
        x + chord_m * (0.5 - share), (-span_m / 2, span_m / 2), z + 0.3 * chord_m * (share**2 - 0.5)
    )
    plate = box((x, y + span_m / 2, z), (1.15 * chord_m, 0.016, plates_m), PAINT, Material.PAINT)
    return join([sheet(blade, BLACK, Material.GLASS), both_sides(plate)])


def loft(
    x: ArrayLike,
    y: ArrayLike,
    half_m: ArrayLike,
    low_m: ArrayLike,
    high_m: ArrayLike,
    colour: ArrayLike = PAINT,
    material: int = Material.PAINT,
    roundness: float = 0.55,
) -> Mesh:
    """Loft rounded cross-sections along x, and close both ends."""
    x, y, half, low, high = (
        each[:, None] for each in np.broadcast_arrays(x, y, half_m, low_m, high_m)
    )
    angles = np.linspace(0, 2 * np.pi, 17)
    across, up = (np.sign(v) * np.abs(v) ** roundness for v in (np.sin(angles), -np.cos(angles)))
    grid = points(x, y + half * across, (low + high) / 2 + (high - low) / 2 * up)
    first, last = (np.broadcast_to(grid[at].mean(axis=0), grid[at].shape) for at in (0, -1))
    return sheet(np.concatenate([[first], grid, [last]]), colour, material)


def _single_seater(body: Body) -> Iterator[Mesh]:
    cowl, _, back, _ = body.outline.cabin
    floor_m, waist_m, half_m = (
        body.outline.sill * body.height_m,
        float(body.deck(cowl)),
        body.width_m / 2,
    )
    along = np.array([0.02, 0.06, 0.14, 0.25, cowl])
    rise_m = np.array([0.08, 0.1, 0.13, 0.08, 0.0])
    yield loft(body.x(along), 0, (0.05, 0.1, 0.16, 0.23, 0.29), floor_m + rise_m, body.deck(along))
    # The sides of the cockpit, the engine cover under its air box, and the side pods.
    sides = body.x([cowl - 0.06, cowl, 0.46, back, back + 0.05])
    yield both_sides(
        loft(
            sides,
            (0.17, 0.22, 0.26, 0.26, 0.2),
            0.065,
            floor_m,
            waist_m + np.array([-0.1, -0.02, -0.02, 0.05, 0]),
        )
    )
    yield box(
        points(body.x((cowl + back) / 2), 0, (floor_m + waist_m) / 2 - 0.12),
        ((back - cowl) * body.length_m, 0.44, waist_m - floor_m - 0.24),
        BLACK,
    )
    yield box(points(body.x(cowl) - 0.02, 0, waist_m - 0.2), (0.04, 0.42, 0.32), BLACK)
    tops_m = body.height_m * np.array([0.97, 1.0, 0.9, 0.68, 0.48, 0.4])
    yield loft(
        body.x([back - 0.005, back + 0.02, 0.66, 0.76, 0.86, 0.95]),
        0,
        (0.2, 0.27, 0.26, 0.2, 0.12, 0.06),
        floor_m,
        tops_m,
        roundness=0.9,
    )
    yield box(points(body.x(back) + 0.03, 0, body.height_m - 0.12), (0.03, 0.14, 0.11), BLACK)
    pods = loft(
        body.x([0.44, 0.48, 0.6, 0.7, 0.78]),
        half_m * np.array([0.52, 0.52, 0.5, 0.36, 0.2]),
        (0.17, 0.22, 0.23, 0.17, 0.08),
        floor_m,
        waist_m * np.array([0.78, 0.84, 0.8, 0.62, 0.45]),
    )
    intake = box(
        points(body.x(0.44) + 0.005, 0.54 * half_m, 0.55 * waist_m), (0.02, 0.24, 0.2), BLACK
    )
    stalk = tube(
        points(body.x(cowl + 0.01), (0.25, 0.42), (waist_m - 0.05, waist_m + 0.03)),
        0.01,
        BLACK,
        Material.MATTE,
    )
    mirror = box(
        points(body.x(cowl + 0.01), 0.46, waist_m + 0.04), (0.05, 0.13, 0.06), PAINT, Material.PAINT
    )
    yield both_sides(join([pods, intake, stalk, mirror, *_wishbones(body, waist_m)]))
    yield box(points(body.x(0.56), 0, floor_m), (0.42 * body.length_m, 1.55 * half_m, 0.02), BLACK)
    yield wing(points(body.x(0) - 0.22, 0, floor_m + 0.07), 0.4, 1.8 * half_m, 0.16)
    yield wing(points(body.x(1) + 0.22, 0, 0.82 * body.height_m), 0.38, 1.05 * half_m, 0.34)
    yield box(
        points(body.x(1) + 0.28, 0, 0.56 * body.height_m), (0.16, 0.03, 0.45 * body.height_m), BLACK
    )
    yield box(
        points(body.x(0.95) - 0.02, 0, 0.3 * body.height_m),
        (0.04, 0.09, 0.09),
        (0.75, 0.03, 0.03),
        Material.BRAKE_LAMP,
    )


def _wishbones(body: Body, waist_m: float) -> Iterator[Mesh]:
    for x_m in (body.wheelbase_m / 2, -body.wheelbase_m / 2):
        for above_m in (-0.1, 0.1):
            hub = (x_m, body.width_m / 2 - 0.28, body.wheel_radius_m + above_m)
            for ahead_m in (-0.28, 0.15):
                root = (x_m + ahead_m, 0.1, min(hub[2], waist_m - 0.2))
                yield tube([root, hub], 0.014, BLACK, Material.MATTE)


def _kart(body: Body) -> Iterator[Mesh]:
    nose_m, axle_m, half_m = body.length_m / 2, body.wheelbase_m / 2, body.width_m / 2
    floor_m, seat_m, hub_m = (
        body.outline.sill * body.height_m,
        float(eye(body)[0]),
        body.wheel_radius_m,
    )
    rail = [
        (nose_m - 0.15, 0.2),
        (axle_m, 0.3),
        (0.4 * axle_m, 0.17),
        (-0.2 * axle_m, 0.3),
        (-nose_m + 0.1, 0.3),
    ]
    pod_m = axle_m - hub_m - 0.05
    side = [
        tube([(x_m, y_m, floor_m + 0.02) for x_m, y_m in rail], 0.016, STEEL, Material.MATTE),
        tube(
            [(axle_m, 0, hub_m - 0.05), (axle_m, half_m - 0.2, hub_m)],
            0.012,
            STEEL,
            Material.MATTE,
        ),
        tube([(-axle_m, 0, hub_m), (-axle_m, half_m - 0.1, hub_m)], 0.022, STEEL, Material.MATTE),
        loft(
            pod_m * np.array([1, 0.7, -0.7, -1]),
            half_m - 0.13,
            (0.06, 0.11, 0.12, 0.1),
            floor_m,
            (0.13, 0.19, 0.23, 0.21),
        ),
    ]
    yield both_sides(join(side))
    yield box((0.35 * axle_m, 0, floor_m), (1.5 * axle_m, 0.42, 0.01), (0.3, 0.3, 0.32))
    yield loft(
        nose_m - np.array([0, 0.05, 0.16, 0.24]),
        0,
        half_m * np.array([0.5, 0.68, 0.78, 0.76]),
        floor_m,
        (0.09, 0.14, 0.19, 0.17),
    )
    panel = np.array([nose_m - 0.2, axle_m, 0.75 * axle_m])
    yield loft(panel, 0, (0.08, 0.1, 0.09), (0.14, 0.3, 0.42), (0.18, 0.35, 0.45))
    yield loft(
        np.array([0.2, 0.04, 0]) - nose_m,
        0,
        0.96 * half_m,
        floor_m + 0.03,
        (0.17, 0.2, 0.18),
        BLACK,
        Material.MATTE,
        0.25,
    )
    yield loft(
        seat_m + np.array([0.25, 0, -0.14, -0.27]),
        0,
        0.19,
        (floor_m, floor_m, 0.14, 0.4),
        (0.1, 0.12, 0.36, 0.48),
        BLACK,
        Material.GLASS,
    )
    yield box((seat_m, -0.36, 0.22), (0.26, 0.18, 0.28), STEEL)  # the engine
    yield box((seat_m + 0.1, 0.36, 0.32), (0.05, 0.22, 0.36), (0.2, 0.2, 0.22))  # its radiator
    pipe = np.array([0.03, 0.06, 0.06, 0.02])
    yield loft(
        seat_m - np.array([0.12, 0.28, 0.42, 0.58]),
        -0.36,
        pipe,
        0.3 - pipe,
        0.3 + pipe,
        STEEL,
        Material.MATTE,
        1.0,
    )
