"""Every key of a tune as something to step through, read from the tune's own schema."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from sim import tables
from sim.formats.schema import bare, notes
from sim.maths import GRAVITY_MPS2
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.parts.spec import Tune, VehicleSpec

Value = float | str
_STEPS_IN_RANGE, _STEPS_IN_VALUE = 100, 50


class TuneKey(NamedTuple):
    name: str  # as `--tune` takes it, such as front_tyre.side_peak
    unit: str
    meaning: str
    low: float = 0.0
    high: float = 0.0
    is_whole: bool = False
    choices: tuple[str, ...] = ()

    def given(self, tune: Tune) -> Value | None:
        table, _, inner = self.name.rpartition(".")
        value: Value | None = getattr(getattr(tune, table) if table else tune, inner)
        return value

    def value(self, car: VehicleSpec, tune: Tune) -> Value:
        given = self.given(tune)
        return self.stock(car) if given is None else given

    def stock(self, car: VehicleSpec) -> Value:
        """Return what the car has without a tune."""
        default = self.given(Tune())
        return _own_figure(car, self.name) if default is None else default

    def restored(self, tune: Tune) -> Tune:
        return self._with(tune, self.given(Tune()))

    def stepped(self, car: VehicleSpec, tune: Tune, way: int) -> Tune:
        now, stock = self.value(car, tune), self.stock(car)
        if isinstance(now, str) or isinstance(stock, str):
            place = self.choices.index(str(now).lower()) + way
            choice = self.choices[place % len(self.choices)]
            return self.restored(tune) if choice == stock else self._with(tune, choice)
        size = self._step_size(stock)
        high = car.tank_kg if self.name == "fuel_kg" else self.high
        # The stops are the whole multiples of the size, and the car's own figure among them.
        value = way * (math.floor(way * now / size + 1e-6) + 1) * size
        value = round(min(max(value, self.low), high), 6)
        if way * now < way * stock <= way * value + 1e-9:
            return self.restored(tune)
        return tune if value == now else self._with(tune, value)

    def _step_size(self, stock: float) -> float:
        """Return 1, 2 or 5 times a power of ten. Some ranges span a kart and a lorry."""
        if self.is_whole:
            return 1
        wanted = (self.high - self.low) / _STEPS_IN_RANGE
        if self.low > 0 and stock > 0:
            wanted = min(wanted, stock / _STEPS_IN_VALUE)
        power = 10.0 ** math.floor(math.log10(wanted))
        return next(power * n for n in (1, 2, 5, 10) if power * n >= 0.8 * wanted)

    def _with(self, tune: Tune, value: Value | None) -> Tune:
        table, _, inner = self.name.rpartition(".")
        change: dict[str, Any] = {inner: value}
        return replace(
            tune, **({table: replace(getattr(tune, table), **change)} if table else change)
        )


@cache
def tune_keys() -> tuple[TuneKey, ...]:
    return tuple(_keys_of(Tune, ""))


def as_options(tune: Tune) -> tuple[str, ...]:
    """Return the words of `--tune` that give this tune, whatever the car began with."""
    changed = (key for key in tune_keys() if key.given(tune) != key.given(Tune()))
    return ("stock", *(f"{key.name}={key.given(tune)}" for key in changed))


def _keys_of(spec: type[msgspec.Struct], prefix: str) -> Iterator[TuneKey]:
    for field in msgspec.structs.fields(spec):
        annotated = inspect.type_info(field.type)
        key = TuneKey(prefix + field.name, *notes(annotated))
        match bare(annotated):
            case inspect.StructType(cls=table):
                yield from _keys_of(table, f"{key.name}.")
            case inspect.IntType(ge=low, le=high) if field.name != "version":
                yield key._replace(low=low or 0, high=high or 0, is_whole=True)
            case inspect.FloatType(ge=low, le=high):
                yield key._replace(low=low or 0.0, high=high or 0.0)
            case inspect.StrType():
                yield key._replace(choices=tuple(tables.COMPOUNDS))


def _own_figure(car: VehicleSpec, name: str) -> Value:
    """Return the car's figure for a key that replaces it."""
    if not isinstance(car, CarSpec):
        return _shared_figure(car, name)
    end, _, key = name.partition("_")
    if end in ("front", "rear"):
        wheel = 0 if end == "front" else 2
        axle = car.axle(wheel)
        worked_out = {
            "unsprung_kg": replace(car, tune=Tune()).unsprung_kg(wheel),
            "pressure_kpa": axle.tyre.pressure_kpa or axle.tyre.nominal_pressure_kpa,
            "tyre.nominal_load_n": car.body.mass_kg * GRAVITY_MPS2 / 4,
        }
        stated = getattr(axle.tyre if "." in key else axle, key.removeprefix("tyre."))
        return float(worked_out[key] if stated is None else stated)
    if name == "differential_lock":
        return (car.front if car.drivetrain.layout == "front" else car.rear).differential_lock
    if hasattr(car.steering, name):
        return float(getattr(car.steering, name))
    return _shared_figure(car, name)


def _shared_figure(car: Any, name: str) -> Value:
    """Return one of the figures that a bike has too."""
    front_nm, rear_nm = car.front.brake_torque_nm, car.rear.brake_torque_nm
    figures: dict[str, Value] = {
        "brake_bias": front_nm / (front_nm + rear_nm),
        "compound": car.compound.lower(),
        "fuel_kg": car.tank_kg,
    }
    return figures[name]
