"""What changes slowly, once a frame: heat, wear and pressure, the fuel's weight, and pit stops."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.physics.pit import is_in_box
from sim.physics.state import STOPPED_MPS
from sim.track.course import Course
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState

TYRE_J_K_PER_N = 1.6  # heat capacity, per newton of static load
TYRE_WINDOW_C = 45.0
TYRE_CHANGE_S = 4.0
FULL_REPAIR_S = 20.0
REFUELS_KG_S = 3.0


@kernel
def fit_new_tyres(car: CarDesign, state: CarState) -> None:
    for index in range(4):
        wheel = state.wheels[index]
        wheel.wear, wheel.temperature_c, wheel.condition = 0.0, car.best_tyre_c, 1.0


@kernel
def heat_and_wear(car: CarDesign, state: CarState, air_c: float) -> None:
    speed_mps = state.speed_mps
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        turned_rad = abs(wheel.spin_rad_s) * FRAME_S
        cooled = (wheel.brake_temperature_c - air_c) * (0.004 + 0.0005 * speed_mps) * FRAME_S
        wheel.brake_temperature_c += wheel.brake_nm * turned_rad / design.brake_j_k - cooled
        sliding_j, wheel.sliding_j = wheel.sliding_j, 0.0
        if car.handling.wear_effect > 0.0:
            # Half of the sliding heat goes into the road.
            heat_j = 0.5 * sliding_j + wheel.drag_nm * turned_rad
            cooled = (wheel.temperature_c - air_c) * (0.004 + 0.00025 * speed_mps) * FRAME_S
            wheel.temperature_c += heat_j / (TYRE_J_K_PER_N * design.static_load_n) - cooled
            wheel.wear = min(
                wheel.wear + sliding_j / (car.tyre_life_j_n * design.static_load_n), 1.0
            )
            off = (wheel.temperature_c - car.best_tyre_c) / TYRE_WINDOW_C
            loss = 0.12 * off * off / (1.0 + off * off) + wheel.wear * (0.05 + 0.2 * wheel.wear)
            wheel.condition = 1.0 - car.handling.wear_effect * loss


@kernel
def serve_in_pit(course: Course, car: CarDesign, state: CarState) -> None:
    """Work on a car that stands in the box. One that leaves early gets nothing."""
    damage, inside = state.damage, is_in_box(course, state.ground)
    if not inside:
        damage.pit_served = 0
    if not inside or state.speed_mps > STOPPED_MPS or damage.pit_served or damage.retired:
        damage.pit_elapsed_s = damage.pit_left_s = 0.0
        return
    damage.pit_elapsed_s += FRAME_S
    service_s = max(TYRE_CHANGE_S, state.engine.burnt_kg / REFUELS_KG_S)
    damage.pit_left_s = service_s + FULL_REPAIR_S * damage.amount - damage.pit_elapsed_s
    if damage.pit_left_s <= 0.0:
        fit_new_tyres(car, state)
        damage.amount, damage.tier, damage.pit_left_s = 0.0, 0, 0.0
        damage.pit_served, state.engine.burnt_kg = 1, 0.0
        damage.pit_stops += 1
