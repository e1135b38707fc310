"""Drag, and downforce at each axle."""

from sim.compiler.kernel import kernel
from sim.physics.vector import get, length, put, scale
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts.settings import AIR_KG_M3


@kernel
def meet_air(design: CarDesign, body: CarState) -> None:
    """Start the tick's held force and torque with drag and downforce."""
    local_mps = get(body.local_mps)
    body.speed_mps = length(local_mps)
    drag_area_m2 = design.drag_area_m2 * (1.0 - body.wake)
    put(body.tick_force_n, scale(local_mps, -0.5 * AIR_KG_M3 * drag_area_m2 * body.speed_mps))
    pressure_pa = 0.5 * AIR_KG_M3 * local_mps[0] * max(local_mps[0], 0.0)
    front_n, rear_n = (
        pressure_pa * design.front_downforce_m2,
        pressure_pa * design.rear_downforce_m2,
    )
    body.tick_force_n.z -= front_n + rear_n
    pitch_nm = front_n * design.wheels[0].hub_m.x + rear_n * design.wheels[2].hub_m.x
    put(body.tick_torque_nm, (0.0, pitch_nm, 0.0))
