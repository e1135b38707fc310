"""What each detail level draws. None of it reaches the solver."""

from typing import NamedTuple

from rig.protocol.settings import Detail


class Budget(NamedTuple):
    shadow_texels: int
    anisotropy: int
    trees_per_km: int
    particles: int
    skid_marks: int
    drops: int
    full_car_m: float  # further than this, a car loses its effects
    beams: int  # cars whose headlights light the world
    side_mirrors: bool


BUDGETS: dict[Detail, Budget] = {
    "low": Budget(0, 1, 500, 200, 1000, 300, 60.0, 1, False),
    "medium": Budget(2048, 4, 1300, 600, 3000, 800, 120.0, 2, True),
    "high": Budget(4096, 16, 2400, 1200, 6000, 1400, 200.0, 4, True),
}
