"""The table of vehicle kinds. Nothing above it names a kind's own modules."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from sim.compiler.views import Ranges
from sim.physics.state import Body, BodyDesign
from sim.track.road import Road
from sim.track.spec import TrackSpec
from sim.vehicles.car import channels as car_channels
from sim.vehicles.driving import Abilities
from sim.vehicles.parts.entry import Entry as Entry
from sim.vehicles.parts.entry import kind_name as kind_name


class VehicleKind(NamedTuple):
    """The car's function of the same job shows what each one is passed."""

    design: type[BodyDesign]
    state: type[Body]
    advance: Callable[..., None]  # compiled: moves every vehicle of the kind, writes its channels
    drive: Callable[..., None]  # compiled: the AI's hands and feet
    design_of: Callable[[Entry, str], BodyDesign]
    prepare: Callable[[Any, float], None]
    index_ranges: Callable[[Any, Any, int], Ranges]
    advise: Callable[[Any, TrackSpec, Any], None]
    abilities: Callable[[Entry, str], Abilities]
    reference_torque_nm: Callable[[Any, Road | None], float]
    adjust: Callable[[Any, Any, str, int], None] | None = None  # turns a dial in its cockpit


@cache
def _car() -> VehicleKind:
    from sim.vehicles.car import ai, design, dials, limits, settings, start, state, step
    from sim.vehicles.car.reference_torque import reference_torque_nm
    from sim.vehicles.parts import advice

    return VehicleKind(
        design=settings.CarDesign,
        state=state.CarState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_car,
        prepare=start.prepare,
        index_ranges=start.index_ranges,
        advise=advice.advise,
        abilities=limits.abilities_of,
        reference_torque_nm=reference_torque_nm,
        adjust=dials.adjust,
    )


# By the `kind` in a vehicle's file. A kind's code is loaded when the first of them is entered.
KINDS: dict[str, Callable[[], VehicleKind]] = {"car": _car}
# The channels that each kind writes besides its body's. Its table in a frame is its name plus "s".
KIND_CHANNELS = {"car": car_channels.CHANNELS}


def kind_of(entry: Entry) -> VehicleKind:
    return KINDS[kind_name(entry.car)]()
