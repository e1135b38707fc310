"""The process that steps an outside vehicle."""

import inspect
from contextlib import closing
from pathlib import Path

import msgspec

from rig.errors import UsageError
from rig.loop.vehicle_link import VehicleStep
from rig.protocol.messages import Ready
from rig.protocol.sockets import Link
from rig.scripting.fmu import FmuVehicle
from rig.scripting.user_file import names_in, serve
from rig.scripting.vehicle import Vehicle
from sim.channels import FRAME_S, TICK_S
from sim.outside_world import VehicleReport, VehicleState

WAIT_S = 0.1


def vehicle_in(path: Path) -> Vehicle:
    if path.suffix.lower() != ".py":
        return FmuVehicle(path)
    defined = [each for each in names_in(path).values() if inspect.isclass(each)]
    found = [each for each in defined if issubclass(each, Vehicle) and each.__module__ == path.stem]
    found = [each for each in found if not any(each in other.__mro__[1:] for other in found)]
    if len(found) != 1:
        raise UsageError(f"{path} defines {len(found)} subclasses of rig.Vehicle. Define one.")
    vehicle: Vehicle = found[0]()
    return vehicle


def step_vehicle(link: Link) -> None:
    path, decoder = Path(link.setup.vehicle), msgspec.msgpack.Decoder(VehicleStep)
    with closing(vehicle_in(path)) as vehicle:
        if not 0.99 * TICK_S <= vehicle.step_s <= 1.01 * FRAME_S:
            raise UsageError(f"{path}: step_s is {vehicle.step_s}. Give from 1/480 to 1/60 s.")
        ticks, stepped, state = round(vehicle.step_s / TICK_S), 0, None
        link.report(Ready())
        while not link.ended:
            for asked in map(decoder.decode, link.messages(WAIT_S)):
                while state is None or stepped < asked.tick:
                    state, stepped = vehicle.step(asked.controls, ticks * TICK_S), stepped + ticks
                    if not isinstance(state, VehicleState):
                        raise UsageError(
                            f"{path}: step returned {state!r:.60}. Return a rig.VehicleState."
                        )
                link.answer(VehicleReport(asked.tick, state, bool(vehicle.absolute_pose)))


if __name__ == "__main__":
    serve(step_vehicle, "The vehicle has stopped.")
