"""The dials that a driver turns on the move: ABS, traction control and brake bias."""

from sim.compiler.kernel import kernel
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts.settings import ABS, TRACTION

# By level, as a share of the slip that grips best. At 0 only another assist asks for it.
SLIP_ALLOWED = (1.0, 2.2, 1.5, 1.0, 0.75, 0.55)
USUAL_LEVEL, MOST_LEVEL = 3, len(SLIP_ALLOWED) - 1
BIAS_STEP, MOST_BIAS_STEPS = 0.005, 20


@kernel
def _level(car: CarDesign, assist: int, steps: int) -> int:
    level = USUAL_LEVEL * (car.handling.assists & assist > 0) + steps
    return min(max(level, 0), MOST_LEVEL)


@kernel
def abs_level(car: CarDesign, state: CarState) -> int:
    return _level(car, ABS, state.abs_steps)


@kernel
def traction_level(car: CarDesign, state: CarState) -> int:
    return _level(car, TRACTION, state.traction_steps)


@kernel
def brake_nm(car: CarDesign, state: CarState, index: int) -> float:
    """Return one wheel's brake torque at full pedal."""
    front_nm, rear_nm = car.wheels[0].brake_nm, car.wheels[2].brake_nm
    moved_nm = min(max(BIAS_STEP * state.bias_steps * (front_nm + rear_nm), -front_nm), rear_nm)
    return car.wheels[index].brake_nm + (moved_nm if index < 2 else -moved_nm)


@kernel
def brake_bias(car: CarDesign, state: CarState) -> float:
    return brake_nm(car, state, 0) / max(car.wheels[0].brake_nm + car.wheels[2].brake_nm, 1e-9)


def adjust(car: CarDesign, state: CarState, setting: str, steps: int) -> None:
    if setting == "abs":
        state.abs_steps += _turned(abs_level(car, state), steps, 0, MOST_LEVEL)
    elif setting == "traction":
        state.traction_steps += _turned(traction_level(car, state), steps, 0, MOST_LEVEL)
    else:
        state.bias_steps += _turned(state.bias_steps, steps, -MOST_BIAS_STEPS, MOST_BIAS_STEPS)


def _turned(now: int, steps: int, least: int, most: int) -> int:
    return min(max(int(now) + steps, least), most) - int(now)
