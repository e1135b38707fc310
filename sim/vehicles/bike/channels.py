"""Writing a bike's channels.

Each tyre fills both places of its axle among a car's channels, with half of its force in each.
"""

import math
from typing import Any

from sim.compiler.kernel import kernel
from sim.maths import atan
from sim.vehicles.bike import tyre
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.state import BikeState
from sim.vehicles.parts.channels import rolling_channels


@kernel
def bike_channels(bike: BikeDesign, state: BikeState, row: Any) -> None:
    row.lean_rad, row.wheelie_rad = state.lean_rad, state.wheelie_rad
    row.handlebar_nm, row.fallen = state.bar_nm, abs(state.fallen)
    for place in range(4):
        design, wheel = bike.wheels[place >> 1], state.wheels[place >> 1]
        rolling_channels(wheel, row, place, 0.5)
        row.road_wheel_rad[place] = state.steer_rad if place < 2 else 0.0
        row.slip_ratio[place] = tyre.slip_ratio(design, wheel)
        row.slip_angle_rad[place] = -atan(wheel.across_m / design.relaxation_m)
        row.tyre_long_n[place], row.tyre_side_n[place] = 0.5 * wheel.along_n, 0.5 * wheel.across_n
        force_n = math.sqrt(wheel.along_n * wheel.along_n + wheel.across_n * wheel.across_n)
        row.tyre_grip_used[place] = min(force_n / max(wheel.friction * wheel.load_n, 1e-9), 1.0)
        row.camber_rad[place] = state.lean_rad * (-1.0 if place & 1 else 1.0)
