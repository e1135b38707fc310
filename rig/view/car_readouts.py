"""What a car's crew would watch: its tyres, its brakes and its fuel."""

from rig.protocol.frame import Values
from rig.protocol.settings import Units
from rig.view.canvas import AMBER, BLUE, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas, Ink
from sim import tables
from sim.vehicles.parts.spec import WheeledSpec

WIDTH, HEIGHT = 206, 170
LOW_FUEL_SHARE = 0.05
_TYRE_WINDOW_C = 20.0  # on each side of the compound's best
_BRAKE_WORKING_C, _BRAKE_HOT_C, _BRAKE_FADING_C = 120.0, 450.0, 550.0
_KPA_PER_PSI = 6.894757
_FUEL_SAMPLE_M = 500.0  # before which consumption is only a guess


def tyre_ink(temperature_c: float, best_c: float) -> Ink:
    windows = (temperature_c - best_c) / _TYRE_WINDOW_C
    return BLUE if windows < -1 else GREEN if windows <= 1 else AMBER if windows <= 2 else RED


def brake_ink(temperature_c: float) -> Ink:
    if temperature_c > _BRAKE_HOT_C:
        return RED if temperature_c > _BRAKE_FADING_C else AMBER
    return GREEN if temperature_c > _BRAKE_WORKING_C else BLUE


class FuelGauge:
    """Works out the range from what has been burnt since the tank was last filled."""

    def __init__(self) -> None:
        self._from_kg = self._from_m = self._last_kg = 0.0

    def range_m(self, fuel_kg: float, progress_m: float) -> float | None:
        if fuel_kg > self._last_kg or progress_m < self._from_m:
            self._from_kg, self._from_m = fuel_kg, progress_m
        self._last_kg = fuel_kg
        burnt_kg, driven_m = self._from_kg - fuel_kg, progress_m - self._from_m
        return fuel_kg * driven_m / burnt_kg if driven_m > _FUEL_SAMPLE_M and burnt_kg else None


class CarReadouts:
    def __init__(self, car: WheeledSpec, lap_m: float | None) -> None:
        self._best_c = tables.compound(car.tune.compound or car.compound).best_c
        self._tank_kg, self._lap_m, self._gauge = car.tank_kg, lap_m, FuelGauge()

    def draw(self, canvas: Canvas, car: Values, left: float, top: float, units: Units) -> None:
        canvas.panel(left, top, WIDTH, HEIGHT)
        for wheel in range(4):
            outward = 1 if wheel % 2 else -1
            self._corner(canvas, car, wheel, left + WIDTH / 2, top + 9 + 65 * (wheel // 2), outward)
            kpa = car["tyre_pressure_kpa"][wheel]
            text = f"{kpa / _KPA_PER_PSI:.1f} psi" if units == "mph" else f"{kpa:.0f} kPa"
            y = top + 40 + 65 * (wheel // 2)
            canvas.text(text, left + WIDTH / 2 + 68 * outward, y, 14, GREY, CENTRE)
        if self._tank_kg:
            self._fuel(canvas, car, left + 12, top + 148)

    def _corner(
        self, canvas: Canvas, car: Values, wheel: int, middle: float, top: float, outward: int
    ) -> None:
        """The tyre's bar is as tall as the tread that is left. The thin one is its brake."""
        tyre_c, brake_c = car["tyre_temperature_c"][wheel], car["brake_temperature_c"][wheel]
        tread, x = 54 * max(1 - car["tyre_wear"][wheel], 0), middle + 25 * outward - 9
        canvas.bar(x, top + 1, 18, 54, FAINT)
        canvas.bar(x, top + 55 - tread, 18, tread, tyre_ink(tyre_c, self._best_c))
        canvas.bar(middle + 9 * outward - 2.5, top + 14, 5, 28, brake_ink(brake_c))
        canvas.text(f"{tyre_c:.0f}°", middle + 68 * outward, top + 12, 21, WHITE, CENTRE)
        ink = brake_ink(brake_c) if brake_c > _BRAKE_HOT_C else GREY
        canvas.text(f"disc {brake_c:.0f}°", middle + 68 * outward, top + 47, 14, ink, CENTRE)

    def _fuel(self, canvas: Canvas, car: Values, left: float, y: float) -> None:
        share, width = car["fuel_kg"] / self._tank_kg, WIDTH - 24
        ink = AMBER if share < LOW_FUEL_SHARE else WHITE
        canvas.text(f"FUEL {car['fuel_kg']:.1f} kg", left, y, 15, ink)
        if range_m := self._gauge.range_m(car["fuel_kg"], car["progress_m"]):
            text = f"{range_m / self._lap_m:.1f} laps" if self._lap_m else f"{range_m / 1e3:.0f} km"
            canvas.text(text, left + width, y, 15, ink, RIGHT)
        canvas.bar(left, y + 10, width, 4, FAINT)
        canvas.bar(left, y + 10, width * share, 4, ink)
