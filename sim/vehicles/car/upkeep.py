"""A car's weight and tyre pressures, which follow its fuel and heat."""

from sim.compiler.kernel import kernel
from sim.maths import clamp, exp, log
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts.upkeep import take_stock

AIR_KPA, ZERO_C_K = 101.3, 273.15


@kernel
def weigh_and_inflate(car: CarDesign, state: CarState) -> None:
    """Bring all that follows from the fuel, the tyres' heat and the tune up to date."""
    take_stock(car, state)
    for index in range(4):
        tyre, wheel = car.wheels[index].tyre, state.wheels[index]
        warmth = (wheel.temperature_c + ZERO_C_K) / (car.best_tyre_c + ZERO_C_K)
        wheel.pressure_kpa = (tyre.pressure_kpa + AIR_KPA) * warmth - AIR_KPA
        more = clamp(wheel.pressure_kpa / tyre.nominal_pressure_kpa - 1.0, -0.7, 1.0)
        wheel.more_pressure = more
        wheel.vertical_n_m = tyre.vertical_n_m * max(1.0 + tyre.terms.pfz1 * more, 0.2)
        drag_power = clamp(tyre.terms.qsy8 * log(1.0 + more), -2.0, 2.0)
        wheel.rolling_resistance = tyre.rolling_resistance * exp(drag_power)
