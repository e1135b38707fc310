"""Car bodies, lofted from a chassis type's outline. The origin is on the ground, mid-car."""

from collections.abc import Iterator

import numpy as np

from rig.view import open_bodies
from rig.view.mesh import (
    Array,
    Material,
    Mesh,
    both_sides,
    box,
    cells,
    join,
    placed,
    points,
    quads,
    sheet,
)
from rig.view.outline import BLACK, PAINT, Body

_GLASS = (0.07, 0.09, 0.11)


def exterior(body: Body) -> Mesh:
    if body.outline.build != "closed":
        return join([open_bodies.chassis(body), open_bodies.driver(body)])
    parts = [shell(body, 1.0), _greenhouse(body), *_ends(body), *_extras(body)]
    floor_m, top_m = body.outline.sill * body.height_m, float(body.deck(0.12)) - 0.12
    size = (0.86 * body.length_m, 1.3 * float(body.half_width(0.5)), top_m - floor_m)
    parts.append(box((0, 0, (floor_m + top_m) / 2), size, BLACK))
    if floor_m > body.wheel_radius_m:
        size = (body.wheelbase_m, 0.3 * body.width_m, floor_m - body.wheel_radius_m + 0.2)
        parts.append(box((0, 0, (floor_m + body.wheel_radius_m) / 2), size, BLACK))
    return join(parts)


def shell(body: Body, until: float) -> Mesh:
    """Loft the body below the windows, from the nose back to `until`."""
    arch_m = body.wheel_radius_m + 0.05
    around = np.cos(np.linspace(0, np.pi, 11)) * arch_m
    arches = (
        0.5 + np.add.outer([-body.wheelbase_m / 2, body.wheelbase_m / 2], around) / body.length_m
    )
    ends = np.array([0, 0.006, 0.02, 0.045])
    along = np.unique(np.concatenate([ends, 1 - ends, np.linspace(0.08, 0.92, 15), arches.ravel()]))
    along = np.append(along[(along >= 0) & (along < until - 1e-4)], until)

    x, half, deck = body.x(along), body.half_width(along), body.deck(along)
    from_axle = np.abs(np.abs(x) - body.wheelbase_m / 2)
    arch = body.wheel_radius_m + np.sqrt(np.maximum(arch_m**2 - from_axle**2, 0))
    sill = body.outline.sill * body.height_m
    low = np.maximum(sill, np.where(from_axle < arch_m - 1e-6, arch, 0))
    # The wings swell where a wheel would otherwise come through the bonnet.
    swell = (2 * body.wheel_radius_m + 0.12) - 0.35 * from_axle**2
    wing = np.maximum(deck - 0.045, swell if body.outline.width == 1 else 0)
    low = np.minimum(low, wing - 0.05)
    flank = [np.maximum(low + 0.008 * step, sill + share * (wing - sill))
             for step, share in enumerate((0, 0.13, 0.5, 0.8))]  # fmt: skip
    heights = np.stack([*flank, wing - 0.012, wing + 0.012, deck - 0.012, deck], axis=1)
    widths = half[:, None] * (0.95, 0.975, 1.0, 0.99, 0.94, 0.82, 0.5, 0.0)
    # Seen from above, the nose and tail are bowed.
    bow = 0.12 * (widths / half[:, None]) ** 2 * ((1 - 2 * along) ** 9)[:, None]
    side = points(x[:, None] - bow, widths, heights)
    grid = np.concatenate([side, side[:, -2::-1] * (1, -1, 1)], axis=1)
    skirt = np.isin(np.arange(grid.shape[1] - 1), (0, grid.shape[1] - 2))
    skin = sheet(
        grid,
        np.where(skirt[:, None], BLACK, PAINT),
        np.where(skirt, Material.MATTE, Material.PAINT),
    )
    caps = [side[0], side[-1]] if until == 1 else []
    return join([skin, *(_cap(edge) for edge in caps)])


def _cap(edge: Array) -> Mesh:
    across = np.linspace(1, -1, 7)
    middle_x = edge[-1, 0]
    grid = points(
        middle_x + (edge[:, :1] - middle_x) * across**2, edge[:, 1:2] * across, edge[:, 2:]
    )
    low = np.arange(len(edge) - 1)[:, None] < 1
    colour = np.where(low[..., None], BLACK, PAINT)
    return quads(cells(grid), colour, np.where(low, Material.MATTE, Material.PAINT))


def _greenhouse(body: Body) -> Mesh:
    cowl, front, back, end = body.outline.cabin
    pillar = front + 0.62 * (back - front)
    along = np.array([
        *np.linspace(cowl, front, 4), (front + pillar) / 2, pillar, pillar + 0.015,
        *np.linspace(back, end, 4),
    ])  # fmt: skip
    rise = np.array([0, 0.38, 0.7, 0.94, 1, 1, 1, 0.96, 0.72, 0.4, 0])[:, None]
    base = body.deck(along)[:, None] - 0.04
    heights = base + (body.height_m - base) * rise * (0, 0.82, 0.93, 0.985, 1)
    widths = (
        body.outline.canopy
        * body.half_width(along)[:, None]
        * (np.array([0.9, 0.88, 0.82, 0.45, 0]) - rise * (0, 0.14, 0.15, 0.08, 0))
    )
    side = points(body.x(along)[:, None], widths, heights)
    glass = np.zeros((len(along) - 1, 4), bool)
    glass[[0, 1, 2, 3, 4, 6], 0] = True  # side windows
    glass[[0, 1, 2, 7, 8], 2:] = True  # windscreen and rear window
    glass = np.hstack([glass, glass[:, ::-1]])
    cabin = sheet(
        np.concatenate([side, side[:, -2::-1] * (1, -1, 1)], axis=1),
        np.where(glass[..., None], _GLASS, PAINT),
        np.where(glass, Material.GLASS, Material.PAINT),
    )
    at = cowl + 0.45 * (front - cowl)
    place = points(
        body.x(at), body.outline.canopy * body.half_width(at) + 0.03, body.deck(at) + 0.05
    )
    return join([cabin, both_sides(box(place, (0.08, 0.19, 0.1), PAINT, Material.PAINT))])


def _ends(body: Body) -> Iterator[Mesh]:
    sill = body.outline.sill * body.height_m

    def patch(end: int, across: tuple[float, float], up: tuple[float, float]) -> Array:
        """Follow the bow of the nose (0) or the tail (1), just proud of it."""
        share = np.linspace(*across, 4)[:, None]
        x = (1 - 2 * end) * (body.length_m / 2 + 0.012 - 0.12 * share**2)
        z = sill + np.array(up) * (body.deck(end) - 0.045 - sill)
        return cells(points(x, share * body.half_width(end), z))

    parts = [
        quads(patch(0, (0, 0.5), (0.2, 0.62)), BLACK),
        quads(patch(0, (0.62, 0.9), (0.2, 0.45)), BLACK),
        quads(patch(0, (0.56, 0.92), (0.7, 0.92)), (0.9, 0.93, 1.0), Material.LAMP),
        quads(patch(1, (0, 0.8), (0.0, 0.3)), BLACK),
        quads(patch(1, (0, 0.42), (0.78, 0.9)), BLACK),
        quads(patch(1, (0, 0.26), (0.44, 0.62)), (0.85, 0.85, 0.8)),
        quads(patch(1, (0.42, 0.94), (0.74, 0.92)), (0.75, 0.03, 0.03), Material.BRAKE_LAMP),
        box((-body.length_m / 2, 0.45, sill + 0.07), (0.08, 0.16, 0.07), (0.55, 0.55, 0.56)),
    ]
    yield both_sides(join(parts))


def _extras(body: Body) -> Iterator[Mesh]:
    cowl, front, back, end = body.outline.cabin
    extras, width = body.outline.extras, 2 * float(body.half_width(0.9))

    def on_deck(along: float, y: float, above_m: float) -> Array:
        return points(body.x(along), y, body.deck(along) + above_m)

    if "wing" in extras:
        hatch = end > 0.95
        lift = body.height_m - float(body.deck(0.95)) if hatch else 0.24
        span = width * (0.75 if hatch else 0.95)
        yield box(on_deck(0.95, 0, lift), (0.3, span, 0.03), BLACK, Material.GLASS)
        yield both_sides(box(on_deck(0.95, 0.4, lift / 2), (0.14, 0.025, lift + 0.04), BLACK))
        plate = box(on_deck(0.95, span / 2, lift), (0.36, 0.02, 0.14), PAINT, Material.PAINT)
        yield both_sides(plate)
    if "racing-wing" in extras:
        lift = 0.96 * body.height_m - float(body.deck(0.95))
        yield open_bodies.wing(on_deck(0.97, 0, lift), 0.36, 0.98 * width, 0.24)
        yield both_sides(box(on_deck(0.95, 0.25, lift / 2), (0.2, 0.02, lift), BLACK))
    if "splitter" in extras:
        floor_m = body.outline.sill * body.height_m
        for end_share, long_m in ((0.035, 0.5), (0.965, 0.4)):
            yield box(
                points(body.x(end_share), 0, floor_m - 0.01), (long_m, 0.92 * width, 0.025), BLACK
            )
    if "fin" in extras:
        along = np.linspace(back - 0.03, 0.95, 4)[:, None]
        heights = np.hstack([body.deck(along) - 0.05, np.full_like(along, 0.96 * body.height_m)])
        yield both_sides(quads(cells(points(body.x(along), 0.01, heights)), PAINT, Material.PAINT))
        yield box(points(body.x(front + 0.07), 0, body.height_m + 0.02), (0.4, 0.2, 0.08), BLACK)
    if "spoiler" in extras:
        yield box(on_deck(0.975, 0, 0.015), (0.16, 0.8 * width, 0.04), BLACK, Material.GLASS)
    if "scoop" in extras:
        yield box(on_deck(0.6 * cowl, 0, 0.02), (0.5, 0.45, 0.09), BLACK, Material.GLASS)
    if "bed" in extras:
        size = ((0.96 - end) * body.length_m, 0.76 * width, 0.03)
        yield box(on_deck((end + 0.99) / 2, 0, 0), size, BLACK)
    if "light-bar" in extras:
        for y, colour in ((0.28, (1, 0.1, 0.1)), (-0.28, (0.1, 0.3, 1))):
            place = points(body.x((front + back) / 2), y, body.height_m + 0.04)
            yield box(place, (0.2, 0.52, 0.1), colour, Material.LAMP)
    if "lamps" in extras:
        for y in (-0.3, -0.1, 0.1, 0.3):
            yield box(on_deck(0.01, y, 0.05), (0.08, 0.15, 0.15), (1, 0.95, 0.7), Material.LAMP)
    if "spare" in extras:
        spare = wheel()
        spare[:, :3] *= (0.33, 0.2, 0.33)
        yield placed(spare, on_deck(1, 0, -0.1) - (0.1, 0, 0), np.pi / 2)


def wheel() -> Mesh:
    """Return a wheel of radius 1 and width 1 on the y axis. The shader draws its spokes."""
    angles = np.linspace(0, 2 * np.pi, 21)[:, None]
    rim = 0.7
    radii = np.array([rim, 0.92, 1, 1, 0.92, rim])
    tread = points(
        radii * np.cos(angles), (-0.46, -0.5, -0.38, 0.38, 0.5, 0.46), radii * np.sin(angles)
    )
    disc = points(np.cos(angles) * (0, rim), 0.46, np.sin(angles) * (0, rim))
    face = quads(cells(disc), PAINT, Material.WHEEL, cells(disc[..., ::2] / rim))
    return join([sheet(tread, (0.11, 0.11, 0.115)), both_sides(face)])
