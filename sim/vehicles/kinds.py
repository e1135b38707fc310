"""The table of vehicle kinds. Nothing above it names a kind's own modules."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sim.channels import Channel
from sim.compiler.views import Ranges
from sim.controls import Controls
from sim.formats.schema import Spec
from sim.physics.state import Body, BodyDesign
from sim.track.road import Road
from sim.track.spec import TrackSpec
from sim.vehicles.car import advice, ai, autopilot, channels, design, limits, start, state, step
from sim.vehicles.car.entry import Entry as Entry
from sim.vehicles.car.reference_torque import reference_torque_nm
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.driving import Abilities


class VehicleKind(NamedTuple):
    """The car's function of the same job shows what each one is passed."""

    table: str  # the name of its table in a frame
    channels: tuple[Channel, ...]  # besides its body's
    design: type[BodyDesign]
    state: type[Body]
    advance: Callable[..., None]  # compiled: moves every vehicle of the kind, writes its channels
    drive: Callable[..., None]  # compiled: the AI's hands and feet in a race
    design_of: Callable[[Entry, str], BodyDesign]
    prepare: Callable[[Any, float], None]
    index_ranges: Callable[[Any, Any, int], Ranges]
    advise: Callable[[Any, TrackSpec, Any], None]
    abilities: Callable[[Entry, str], Abilities]
    reference_torque_nm: Callable[[Any, Road | None], float]
    autopilot: Callable[
        [TrackSpec, Entry, str, float, Any, int], tuple[Callable[[], Controls], memoryview]
    ]


# By the class that the vehicle's file is loaded as.
KINDS: dict[type[Spec], VehicleKind] = {
    CarSpec: VehicleKind(
        table="cars",
        channels=channels.CHANNELS,
        design=CarDesign,
        state=state.CarState,
        advance=step.advance,
        drive=ai.drive,
        design_of=design.design_car,
        prepare=start.prepare,
        index_ranges=start.index_ranges,
        advise=advice.advise,
        abilities=limits.abilities_of,
        reference_torque_nm=reference_torque_nm,
        autopilot=autopilot.autopilot,
    ),
}


def kind_of(entry: Entry) -> VehicleKind:
    return KINDS[type(entry.car)]
