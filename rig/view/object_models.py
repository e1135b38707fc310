"""The shapes of the world's objects. Each fills the cube from -1 to 1, to be scaled."""

import numpy as np

from rig.view.mesh import Array, Colour, Material, Mesh, box, cells, join, points, quads, tube
from sim.channels import ITEMS

ITEM_COLOURS: dict[str, Colour] = {
    "bolt": (1.0, 0.3, 0.9),
    "mine": (1.0, 0.5, 0.1),
    "shield": (0.3, 0.8, 1.0),
    "shunt": (1.0, 0.15, 0.15),
    "boost": (0.2, 1.0, 0.35),
    "repair": (1.0, 0.95, 0.3),
}
_PAINT, _DARK, _STEEL = (1.0, 1.0, 1.0), (0.06, 0.06, 0.07), (0.62, 0.64, 0.67)
_GLASS, _WHITE, _RED, _YELLOW = (
    (0.08, 0.12, 0.16),
    (0.9, 0.9, 0.9),
    (0.85, 0.1, 0.08),
    (0.95, 0.75, 0.1),
)


def _globe(rings: int, segments: int) -> Array:
    up = np.linspace(-0.5 * np.pi, 0.5 * np.pi, rings + 1)
    round_ = np.linspace(0, 2 * np.pi, segments + 1)[:, None]
    return points(np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up))


def _ball() -> Mesh:
    """Its panels show which way it spins."""
    is_dark = np.add.outer(np.arange(24) // 4, np.arange(16) // 4)[..., None] % 2
    corners = cells(_globe(16, 24))
    return quads(corners, np.where(is_dark, (0.15, 0.15, 0.2), (1.0, 1.0, 1.0)), normals=corners)


def _pick_up(item: str) -> Mesh:
    """Each has a shape as well as a colour, for those who cannot tell the colours apart."""
    colour = np.multiply(ITEM_COLOURS[item], 0.8)
    if item == "repair":
        return join(
            box((0, 0, 0), size, colour, Material.LAMP) for size in ((0.6, 2, 0.6), (0.6, 0.6, 2))
        )
    if item == "shield":
        ring = np.linspace(0, 2 * np.pi, 17)
        return tube(points(0, 0.85 * np.cos(ring), 0.85 * np.sin(ring)), 0.2, colour, Material.LAMP)
    if item == "boost":
        arms = (points(0, (-0.9, 0, 0.9), np.add((-0.4, 0.4, -0.4), z)) for z in (-0.4, 0.4))
        return join(tube(arm, 0.17, colour, Material.LAMP) for arm in arms)
    rings, segments, stretch = {
        "bolt": (2, 4, (0.5, 0.5, 1.2)), "shunt": (6, 10, (0.85, 0.85, 0.85)),
        "mine": (2, 8, (1, 1, 0.45)),
    }[item]  # fmt: skip
    return quads(cells(_globe(rings, segments) * stretch), colour, Material.LAMP)


def _drum(x: float, y: float, radius: float, colours: tuple[Colour, ...]) -> Mesh:
    """Return an upright cylinder with a lid, in three bands."""
    angles = np.linspace(0, 2 * np.pi, 13)[:, None]
    radii = radius * np.array([1, 1, 1, 1, 0])
    grid = points(x + radii * np.cos(angles), y + radii * np.sin(angles), (-1, -0.25, 0.25, 1, 1))
    return quads(cells(grid), (*colours, colours[0]))


def _striped(first: Colour, second: Colour, stripes: int, low: float = -1.0) -> Mesh:
    middles = (2 * np.arange(stripes) + 1) / stripes - 1
    return join(
        box((0, y, (1 + low) / 2), (2, 2 / stripes, 1 - low), second if n % 2 else first)
        for n, y in enumerate(middles)
    )


def _with_beacons(mesh: Mesh, *colours: Colour) -> Mesh:
    lamps = (
        box((0, y, 1.12), (0.5, 0.16, 0.24), c, Material.LAMP)
        for y, c in zip((-0.8, 0.8), colours, strict=True)
    )
    return join([mesh, *lamps])


def _wheels(*axles: float, radius: float, tall: float) -> Mesh:
    return join(box((x, 0, tall - 1), (2 * radius, 2.04, 2 * tall), _DARK) for x in axles)


def _cabin(x: float, length: float, sill: float, eaves: float) -> list[Mesh]:
    return [
        box((x, 0, (sill + eaves) / 2), (length, 1.84, eaves - sill), _GLASS, Material.GLASS),
        box((x, 0, (eaves + 1) / 2), (length + 0.02, 1.88, 1 - eaves), _PAINT, Material.PAINT),
    ]


def _traffic() -> list[Mesh]:
    """A car, a van, a bus and a tanker."""

    def hull(x: float, length: float, top: float) -> Mesh:
        return box((x, 0, (top - 0.75) / 2), (length, 2, top + 0.75), _PAINT, Material.PAINT)

    lamps = join(
        box((1, y, -0.4), (0.02, 0.35, 0.14), (1, 0.95, 0.8), Material.LAMP) for y in (-0.7, 0.7)
    )
    tank = tube(points((-1, -0.99, 0.49, 0.5), 0, 0.15), 0.85, _STEEL, Material.CONCRETE)
    ends = [box((x, 0, 0.15), (0.02, 1.3, 1.3), _RED) for x in (-0.99, 0.49)]
    parts = (
        [
            hull(0, 2, 0.2),
            *_cabin(-0.12, 1.05, 0.2, 0.88),
            _wheels(-0.6, 0.62, radius=0.14, tall=0.42),
        ],
        [
            hull(0.6, 0.8, 0.1),
            hull(-0.35, 1.3, 1),
            *_cabin(0.52, 0.45, 0.1, 0.8),
            _wheels(-0.6, 0.62, radius=0.13, tall=0.3),
        ],
        [
            hull(0, 2, 0.05),
            *_cabin(0, 1.98, 0.05, 0.7),
            _wheels(-0.55, 0.62, radius=0.09, tall=0.32),
        ],
        [
            hull(0.78, 0.44, 0.15),
            *_cabin(0.78, 0.42, 0.15, 0.75),
            tank,
            *ends,
            box((-0.25, 0, 0.15), (1.3, 1.74, 0.25), _RED),
            _wheels(-0.75, -0.5, 0.75, radius=0.1, tall=0.32),
        ],
    )
    return [join([*each, lamps]) for each in parts]


def _oil() -> Mesh:
    angles = np.linspace(0, 2 * np.pi, 33)[:, None]
    radii = np.array([0.0, 1.1]) * (1 + 0.08 * np.sin(5 * angles) + 0.05 * np.sin(3 * angles))
    grid = points(radii * np.cos(angles), radii * np.sin(angles), 1)
    rim = grid[:, 1:] * np.array([[1.0, 1.0, 1.0], [1.07, 1.1, 1.0]])
    return join(
        [
            quads(cells(grid), (0.02, 0.015, 0.04), Material.GLASS),
            quads(cells(rim), (0.45, 0.2, 0.6)),
        ]
    )


def _boost_pad() -> Mesh:
    across = np.array([-1.0, 0.0, 1.0])
    arrows = (
        points(x + np.array([[0.0], [0.3]]) - 0.3 * np.abs(across), across, 1)
        for x in (-0.7, -0.1, 0.5)
    )
    return join(quads(cells(arrow), (0.15, 0.85, 0.3), Material.LAMP) for arrow in arrows)


def _spike_strip() -> Mesh:
    spikes = (box((0, y, 2.0), (0.15, 0.015, 4), _WHITE) for y in np.linspace(-0.97, 0.97, 24))
    flares = (box((0, y, 5), (0.5, 0.05, 12), (1, 0.2, 0.1), Material.LAMP) for y in (-1, 1))
    return join([_striped(_YELLOW, _DARK, 12), *spikes, *flares])


def _load() -> Mesh:
    ribs = (
        box((0, y, 0), (2.06, 0.06, 1.9), (0.5, 0.16, 0.08)) for y in np.linspace(-0.9, 0.9, 10)
    )
    return join([box((0, 0, 0), (2, 2, 2), (0.75, 0.26, 0.1), Material.CONCRETE), *ribs])


def models() -> dict[tuple[str, int], Mesh]:
    """By kind and variety. Whatever flies or bursts is made of sprites instead."""
    legs = join(box((0, y, -0.6), (2, 0.12, 0.8), _STEEL) for y in (-0.8, 0.8))
    drums = [_drum(x, y, 0.45, (_RED, _YELLOW, _RED)) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    beacon = box((0, 0, 1.3), (0.5, 0.5, 0.8), ITEM_COLOURS["mine"], Material.LAMP)
    plain = {
        "ball": _ball(),
        "mine": join([_drum(0, 0, 1.0, (_DARK, _YELLOW, _DARK)), beacon]),
        "spike-strip": _spike_strip(),
        "road-block": _with_beacons(
            join([_striped(_RED, _WHITE, 6, -0.3), legs]), (1, 0.1, 0.1), (0.1, 0.3, 1)
        ),
        "oil": _oil(),
        "load": _load(),
        "barrier": _with_beacons(_striped(_YELLOW, _DARK, 8), (1, 0.6, 0.1), (1, 0.6, 0.1)),
        "barrels": join(drums),
        "boost-pad": _boost_pad(),
    }
    return {
        **{(kind, 0): mesh for kind, mesh in plain.items()},
        **{("pick-up", ITEMS.index(item)): _pick_up(item) for item in ITEM_COLOURS},
        **{("traffic", variety): mesh for variety, mesh in enumerate(_traffic())},
    }


def guns() -> Mesh:
    """A pair on a turret, in metres from the middle of a vehicle's roof."""
    barrels = (tube(points((0.0, 1.3), y, 0.2), 0.06, _DARK, Material.MATTE) for y in (-0.2, 0.2))
    return join([box((-0.1, 0, 0.14), (0.7, 0.62, 0.3), _STEEL), *barrels])
