"""What changes slowly, once a frame: heat, wear and pressure, the fuel's weight, and pit stops."""

from typing import Any

from sim.channels import FRAME_S, SURFACES
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.physics import pit_crew
from sim.physics.pit import is_in_box
from sim.physics.state import STOPPED_MPS, Body
from sim.track.course import Course
from sim.vehicles.parts.engine import WARM_C, fuel_kg, is_dry
from sim.vehicles.parts.gearbox import DOUBLE_TAP_S, SHIFTS_APART_S
from sim.vehicles.parts.settings import WheeledDesign
from sim.vehicles.parts.state import WheeledState

TYRE_J_K_PER_N = 1.6  # heat capacity, per newton of static load
TYRE_WINDOW_C = 45.0
RESCUE_SHARE = 0.25  # of the tank: what a reset brings to a car that has run dry
TYRE_CHANGE_S = 4.0
FULL_REPAIR_S = 20.0
REFUELS_KG_S = 3.0


@kernel
def fit_new_tyres(car: WheeledDesign, state: WheeledState) -> None:
    for index in range(len(state.wheels)):
        wheel = state.wheels[index]
        wheel.wear, wheel.temperature_c, wheel.condition = 0.0, car.best_tyre_c, 1.0


@kernel
def heat_and_wear(car: WheeledDesign, state: WheeledState, air_c: float) -> None:
    speed_mps = state.speed_mps
    for index in range(len(state.wheels)):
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


def warm_up(state: WheeledState, air_c: float) -> None:
    """Warm up a zeroed vehicle."""
    state.engine.running, state.engine.temperature_c = 1, WARM_C
    state.engine.power_scale = 1.0
    state.driveline.since_tap_s = DOUBLE_TAP_S
    state.driveline.since_shift_s = SHIFTS_APART_S
    for wheel in state.wheels:
        wheel.brake_temperature_c = air_c


@kernel
def renew(car: WheeledDesign, state: WheeledState) -> None:
    """At a placing: replace what has been asked for, and rescue a tank that has run dry."""
    if state.renewing:
        fit_new_tyres(car, state)
        state.engine.nitrous_used_s, state.engine.burnt_kg, state.renewing = 0.0, 0.0, 0
    if is_dry(car.engine, state.engine):
        state.engine.burnt_kg = max(car.engine.fuel_kg - RESCUE_SHARE * car.engine.tank_kg, 0.0)


@kernel
def repair_in_pit(course: Course, state: Body, service_s: float) -> bool:
    """Work on a vehicle in its box, and return True when done. Leaving early gains nothing."""
    damage, inside = state.damage, is_in_box(course, state.ground)
    if not inside:
        damage.pit_served = 0
    if not inside or state.speed_mps > STOPPED_MPS or damage.pit_served or damage.retired:
        damage.pit_elapsed_s = damage.pit_left_s = 0.0
        pit_crew.stand_down(state.crew)
        return False
    damage.pit_elapsed_s += FRAME_S
    pit_crew.work(state, course.seed)
    whole_s = (service_s + FULL_REPAIR_S * damage.amount) * (1.0 - state.crew.saved)
    damage.pit_left_s = whole_s - damage.pit_elapsed_s
    if damage.pit_left_s <= 0.0:
        damage.amount, damage.tier, damage.pit_left_s = 0.0, 0, 0.0
        damage.pit_served = 1
        damage.pit_stops += 1
    return damage.pit_served == 1


@kernel
def serve_in_pit(course: Course, car: WheeledDesign, state: WheeledState) -> None:
    service_s = max(TYRE_CHANGE_S, state.engine.burnt_kg / REFUELS_KG_S)
    if repair_in_pit(course, state, service_s):
        fit_new_tyres(car, state)
        state.engine.burnt_kg = 0.0


def wheeled_ranges(designs: Any, states: Any, last_sample: int) -> Ranges:
    """Return the figures of wheels and gearbox that index an array."""
    return [
        (states.wheels.ground.sample, 0, last_sample),
        (states.wheels.ground.surface, 0, len(SURFACES) - 1),
        (states.driveline.gear, -1, designs.driveline.top_gear),
    ]


@kernel
def take_stock(car: WheeledDesign, state: WheeledState) -> None:
    """Bring what the body says of its fuel and tyres up to date."""
    state.lighter_kg = car.engine.tank_kg - fuel_kg(car.engine, state.engine)
    state.fuel_used = state.engine.burnt_kg / max(car.engine.fuel_kg, 1e-9)
    state.tyre_wear = state.grip_lost = 0.0
    for index in range(len(state.wheels)):
        wheel = state.wheels[index]
        state.tyre_wear = max(state.tyre_wear, wheel.wear)
        state.grip_lost = max(state.grip_lost, 1.0 - wheel.condition)
