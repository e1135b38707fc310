"""The table of vehicle kinds. Nothing above it names a kind's own modules."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from sim.compiler.views import Ranges
from sim.physics.state import Body, BodyDesign
from sim.track.road import Road
from sim.vehicles.car import channels as car_channels
from sim.vehicles.driving import Abilities
from sim.vehicles.parts.entry import Entry as Entry
from sim.vehicles.parts.kind_channels import BIKE_CHANNELS, HOVER_CHANNELS, POD_CHANNELS
from sim.vehicles.parts.upkeep import warm_up, wheeled_ranges


class VehicleKind(NamedTuple):
    """The car's function of the same job shows what each one is passed."""

    design: type[BodyDesign]
    state: type[Body]
    advance: Callable[..., None]  # compiled: moves every vehicle of the kind, writes its channels
    drive: Callable[..., None]  # compiled: the AI's hands and feet
    design_of: Callable[[Entry, str], BodyDesign]
    prepare: Callable[[Any, float], None]
    index_ranges: Callable[[Any, Any, int], Ranges]
    abilities: Callable[[Entry, str], Abilities]
    reference_torque_nm: Callable[[Any, Road | None], float]
    adjust: Callable[[Any, Any, str, int], None] | None = None  # turns a dial in its cockpit
    seek: Callable[..., None] | None = None  # compiled: the AI's driving to an `Aim`


@cache
def _car() -> VehicleKind:
    from sim.vehicles.car import ai, design, dials, limits, seeking, settings, state, step
    from sim.vehicles.car.reference_torque import reference_torque_nm

    return VehicleKind(
        design=settings.CarDesign,
        state=state.CarState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_car,
        prepare=warm_up,
        index_ranges=wheeled_ranges,
        abilities=limits.abilities_of,
        reference_torque_nm=reference_torque_nm,
        adjust=dials.adjust,
        seek=seeking.seek,
    )


@cache
def _bike() -> VehicleKind:
    from sim.vehicles.bike import ai, design, limits, settings, start, state, step

    return VehicleKind(
        design=settings.BikeDesign,
        state=state.BikeState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_bike,
        prepare=warm_up,
        index_ranges=start.index_ranges,
        abilities=limits.abilities_of,
        reference_torque_nm=limits.reference_torque_nm,
    )


@cache
def _hover() -> VehicleKind:
    from sim.vehicles.craft import limits, start
    from sim.vehicles.hover import ai, design, settings, state, step

    return VehicleKind(
        design=settings.HoverDesign,
        state=state.HoverState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_hover,
        prepare=start.prepare,
        index_ranges=start.index_ranges,
        abilities=design.abilities_of,
        reference_torque_nm=limits.reference_torque_nm,
    )


@cache
def _pod() -> VehicleKind:
    from sim.vehicles.craft import limits, start
    from sim.vehicles.pod import ai, design, settings, state, step

    return VehicleKind(
        design=settings.PodDesign,
        state=state.PodState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_pod,
        prepare=start.prepare,
        index_ranges=start.index_ranges,
        abilities=design.abilities_of,
        reference_torque_nm=limits.reference_torque_nm,
    )


# By the `kind` in a vehicle's file. A kind's code is loaded when the first of them is entered.
KINDS: dict[str, Callable[[], VehicleKind]] = {
    "car": _car,
    "bike": _bike,
    "hover": _hover,
    "pod": _pod,
}
# The channels that each kind writes besides its body's. Its table in a frame is its name plus "s".
KIND_CHANNELS = {
    "car": car_channels.CHANNELS,
    "bike": BIKE_CHANNELS,
    "hover": HOVER_CHANNELS,
    "pod": POD_CHANNELS,
}


def kind_of(entry: Entry) -> VehicleKind:
    return KINDS[entry.car.kind]()
