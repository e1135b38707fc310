"""What the driver sees of their own car: bonnet, dashboard, pillars, doors and rim."""

import numpy as np

from rig.view import open_bodies
from rig.view.bodies import shell
from rig.view.mesh import Array, Material, Mesh, both_sides, box, join, points, sheet, tube
from rig.view.outline import Body

_DASH = (0.23, 0.23, 0.24)
_LINING = (0.33, 0.33, 0.34)
_LEATHER = (0.16, 0.16, 0.165)
_RIM_RADIUS_M = 0.165
_CAGE = (0.62, 0.63, 0.66)


def eye(body: Body) -> Array:
    if body.outline.build != "closed":
        return open_bodies.eye(body)
    cowl, front, _, _ = body.outline.cabin
    waist = float(body.deck(cowl))
    height = waist + min(0.62 * (body.height_m - waist), 0.4)
    return points(body.x(front) - 0.3, 0.36 * body.outline.canopy**2 * body.half_width(0.5), height)


def rim_hub(body: Body) -> Array:
    below_m = {"closed": 0.315, "single-seater": 0.19, "kart": 0.27}[body.outline.build]
    if body.outline.rim == "racing":  # It is smaller, and would be out of sight.
        below_m = min(below_m, 0.24)
    return np.asarray(eye(body) + np.array([0.58, 0, -below_m]))


def rim_tilt_rad(body: Body) -> float:
    """Return how far the column points down, away from the driver."""
    return {"closed": 0.3, "single-seater": 0.15, "kart": 0.7}[body.outline.build]


def bonnet(body: Body) -> Mesh:
    if body.outline.build != "closed":
        return open_bodies.chassis(body)
    return shell(body, body.outline.cabin[0])


def interior(body: Body) -> Mesh:
    if body.outline.build == "closed":
        return join([_dashboard(body), _frame(body)])
    column = np.array([np.cos(rim_tilt_rad(body)), 0, -np.sin(rim_tilt_rad(body))])
    steering = tube([rim_hub(body), rim_hub(body) + 0.4 * column], 0.014, _CAGE, Material.TRIM)
    return join([steering, open_bodies.legs(body)])


def _half_cabin_m(body: Body) -> float:
    return body.outline.canopy * float(body.half_width(0.5))


def _dashboard(body: Body) -> Mesh:
    cowl = body.outline.cabin[0]
    seat, half = eye(body), _half_cabin_m(body)
    far, near, top = float(body.x(cowl)), seat[0] + 0.68, float(body.deck(cowl))
    y = np.linspace(-half, half, 41)
    hood = np.exp(-(((y - seat[1]) / 0.21) ** 4))
    lip = seat[2] - 0.26
    profile = [  # x, z, and how far the instruments' hood lifts it
        (far + 0.02, top - 0.03, 0.0),
        (far - 0.03, top + 0.012, 0.0),
        (0.4 * far + 0.6 * near, 0.4 * top + 0.6 * lip + 0.012, 0.2),
        (near + 0.05, lip + 0.005, 1.0),
        (near, lip - 0.005, 1.0),
        (near - 0.008, lip - 0.018, 1.0),
        (near + 0.02, lip - 0.03, 0.9),
        (near - 0.02, lip - 0.16, 0.0),
        (near + 0.1, lip - 0.6, 0.0),
    ]
    x, z, lift = np.array(profile).T[..., None]
    sweep = (y / half) ** 2
    grid = points(x - 0.1 * sweep, y, z + 0.07 * lift * hood - 0.02 * sweep)
    shades = np.array([0.5, 1, 1.1, 1.25, 1.1, 0.4, 0.55, 0.7])[:, None, None]
    return sheet(grid, shades * _DASH, Material.TRIM)


def _frame(body: Body) -> Mesh:
    cowl, front, back, _ = body.outline.cabin
    seat, half = eye(body), _half_cabin_m(body)
    waist, roof = float(body.deck(cowl)) - 0.04, max(body.height_m, seat[2] + 0.17)
    foot = points(body.x(cowl) - 0.12, 0.95 * half, waist - 0.02)
    head = points(body.x(front) + 0.05, 0.78 * half, roof)
    rear = points(body.x(back) - 0.2, 0.78 * half, roof)
    share = np.linspace(0, 1, 6)[:, None]
    pillar = foot + share * (head - foot) + 0.1 * share * (1 - share) * np.array([1, 0.3, 0.6])
    behind = seat[0] - 0.25
    door = points(
        np.array([foot[0], rear[0]])[:, None],
        half * np.array([1.0, 0.93, 0.88, 0.88, 0.0]),
        waist + np.array([-0.03, 0.01, -0.04, -0.6, -0.6]),
    )
    side = [
        tube(pillar, 0.032, _LINING, Material.TRIM),
        tube([head, rear], 0.035, _LINING, Material.TRIM),
        tube([(behind, 0.93 * half, waist), (behind, head[1], roof)], 0.05, _LINING, Material.TRIM),
        sheet(door, _DASH, Material.TRIM),
    ]
    if body.outline.cage:
        inside = pillar - (0.06, 0.07, 0.0)
        side += [
            tube(
                [inside[0] - (0, 0, 0.4), *inside, rear - (0, 0.07, 0.04)],
                0.022,
                _CAGE,
                Material.TRIM,
            ),
            tube(
                [inside[-1] - (0, 0, 0.03), (inside[-1, 0], 0, roof - 0.03)],
                0.022,
                _CAGE,
                Material.TRIM,
            ),
            tube([inside[0], (behind, 0.85 * half, waist - 0.25)], 0.022, _CAGE, Material.TRIM),
        ]
    across = np.linspace(-1, 1, 9)
    edge = head[0] + 0.05 * (1 - across**2)
    ceiling = points(
        np.array([edge + 0.02, edge, edge - 0.08, np.full(9, rear[0])]),
        across * head[1],
        roof + np.array([0.03, -0.005, 0, 0.03])[:, None] + 0.02 * (1 - across**2),
    )
    return join([both_sides(join(side)), sheet(ceiling, _LINING, Material.TRIM)])


def rim(body: Body) -> Mesh:
    """Return a steering wheel on the x axis, with a marker at the top."""
    if body.outline.rim == "racing":
        return racing_rim()
    lowest = -0.75 if body.outline.rim == "flat-bottomed" else -1.0

    def arc(start_rad: float, end_rad: float, count: int) -> Array:
        angles = np.linspace(start_rad, end_rad, count)
        return _RIM_RADIUS_M * points(0, np.sin(angles), np.maximum(np.cos(angles), lowest))

    metal, spoke_m = (0.36, 0.37, 0.39), -lowest * _RIM_RADIUS_M
    return join([
        tube(arc(0, 2 * np.pi, 49), 0.0155, _LEATHER, Material.TRIM),
        tube(arc(-0.045, 0.045, 3), 0.0165, (0.95, 0.75, 0.1), Material.TRIM),
        box((0.01, 0, -0.01), (0.012, 2 * _RIM_RADIUS_M, 0.04), metal, Material.TRIM),
        box((0.01, 0, -spoke_m / 2), (0.012, 0.04, spoke_m), metal, Material.TRIM),
        box((0, 0, -0.01), (0.04, 0.1, 0.08), _LEATHER, Material.TRIM),
    ])  # fmt: skip


def racing_rim() -> Mesh:
    """Return two grips on a panel of switches."""
    angles = np.linspace(0.9, 2.3, 9)
    grip = points(0, 0.14 * np.sin(angles), 0.115 * np.cos(angles))
    buttons = zip(
        (0.045, 0.015, -0.015), ((0.9, 0.15, 0.1), (0.95, 0.8, 0.1), (0.15, 0.5, 0.95)), strict=True
    )
    side = [
        tube(grip, 0.017, _LEATHER, Material.TRIM),
        box((0.008, 0.06, 0.045), (0.016, 0.12, 0.05), _DASH, Material.TRIM),
        box((0.008, 0.047, -0.01), (0.018, 0.094, 0.13), _DASH, Material.TRIM),
        box((0.008, 0.06, -0.068), (0.014, 0.11, 0.02), _DASH, Material.TRIM),
        *(box((-0.003, 0.075, z), (0.008, 0.014, 0.014), ink, Material.TRIM) for z, ink in buttons),
    ]
    screen = box((-0.002, 0, 0.025), (0.004, 0.1, 0.055), (0.03, 0.05, 0.06), Material.GLASS)
    marker = box((0.004, 0, 0.068), (0.018, 0.012, 0.01), (0.95, 0.75, 0.1), Material.TRIM)
    return join([both_sides(join(side)), screen, marker])
