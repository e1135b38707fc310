"""The spin of the engine and the four wheels, tied by clutch, differentials and brakes.

Each tie is friction: an impulse that stops two parts slipping, up to its capacity. They are
solved in turn, starting from the last step's answer, so a brake holds a wheel exactly still and a
closed clutch adds no stiff spring.
"""

from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.state import STEP_S
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState

PASSES = 3
COAST_LOCK = 0.5  # of a limited-slip differential's locking under power

Weights = tuple[float, float, float, float]


@kernel
def _slip_rad_s(state: CarState, weights: Weights) -> float:
    wheels = state.wheels
    front = weights[0] * wheels[0].spin_rad_s + weights[1] * wheels[1].spin_rad_s
    return front + (weights[2] * wheels[2].spin_rad_s + weights[3] * wheels[3].spin_rad_s)


@kernel
def _tie(
    state: CarState,
    weights: Weights,
    engine_weight: float,
    yields: tuple[float, float, float],
    held: float,
    capacity: float,
    first_pass: bool,
) -> float:
    """Drive a weighted sum of spins towards zero, and return the impulse now held.

    `yields` are the inverse inertias of a front wheel, a rear wheel and the engine.
    """
    front, rear, engine = yields
    if first_pass:
        change = held = clamp(held, -capacity, capacity)
    else:
        slip_rad_s = _slip_rad_s(state, weights) + engine_weight * state.engine.speed_rad_s
        give = 2.0 * (weights[0] * weights[0] * front + weights[2] * weights[2] * rear)
        give += engine_weight * engine_weight * engine
        change = clamp(held - slip_rad_s / give, -capacity, capacity) - held
        held += change
    wheels = state.wheels
    wheels[0].spin_rad_s += change * weights[0] * front
    wheels[1].spin_rad_s += change * weights[1] * front
    wheels[2].spin_rad_s += change * weights[2] * rear
    wheels[3].spin_rad_s += change * weights[3] * rear
    state.engine.speed_rad_s += change * engine_weight * engine
    return held


@kernel
def turn(car: CarDesign, state: CarState) -> None:
    """Advance every spin by a step."""
    box, front, rear = state.driveline, car.wheels[0], car.wheels[2]
    yields = (1.0 / front.inertia_kg_m2, 1.0 / rear.inertia_kg_m2, 1.0 / car.engine.inertia_kg_m2)
    state.engine.speed_rad_s += state.engine.torque_nm * STEP_S * yields[2]
    for index in range(4):
        wheel = state.wheels[index]
        road_nm = wheel.along.force_n * car.wheels[index].radius_m
        wheel.spin_rad_s -= road_nm * STEP_S * yields[index >> 1]

    ratio = car.driveline.ratios[box.gear + 1]
    front_gearing, rear_gearing = ratio * front.drive_share, ratio * rear.drive_share
    gearing = (front_gearing, front_gearing, rear_gearing, rear_gearing)
    # A clutch bites in the middle of its pedal's travel.
    bite = clamp((0.85 - state.inputs.clutch) * (1.0 / 0.7), 0.0, 1.0)
    clutch = car.driveline.clutch_nm * box.engagement * bite * bite * STEP_S
    through = abs(box.clutch_impulse * ratio) * (1.0 if box.clutch_impulse > 0.0 else COAST_LOCK)
    sizes = front.radius_m / rear.radius_m
    apart = ((1.0, -1.0, 0.0, 0.0), (0.0, 0.0, 1.0, -1.0), (sizes, sizes, -1.0, -1.0))

    for number in range(PASSES + 1):
        first = number == 0
        box.clutch_impulse = _tie(state, gearing, -1.0, yields, box.clutch_impulse, clutch, first)
        for index in range(3):
            lock = car.driveline.locks[index]
            if lock.preload_nm > 0.0 or lock.share > 0.0:
                capacity, held = lock.preload_nm * STEP_S + lock.share * through, box.lock_impulses
                held[index] = _tie(state, apart[index], 0.0, yields, held[index], capacity, first)
        for index in range(4):
            wheel = state.wheels[index]
            capacity = (wheel.brake_nm + wheel.drag_nm) * STEP_S
            before = 0.0 if first else wheel.brake_impulse
            stopping = before - wheel.spin_rad_s * car.wheels[index].inertia_kg_m2
            wheel.brake_impulse = clamp(
                wheel.brake_impulse if first else stopping, -capacity, capacity
            )
            wheel.spin_rad_s += (wheel.brake_impulse - before) * yields[index >> 1]
