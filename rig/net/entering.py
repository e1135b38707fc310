"""What a driver asks to race with, given what a server offers."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from rig.net.messages import Enter, Offer
from rig.racing.drive_request import DriveRequest
from sim import tables
from sim.formats.text import FileError
from sim.options import DEFAULT_GEARBOX, GEARBOXES, chosen_assists
from sim.vehicles.customizing import customization_of, with_saved_changes
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.handling import resolve
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import retuned


def preferred_vehicle(car: str | None, offer: Offer) -> int | None:
    """Return which of those on offer the driver has asked for, if one is."""
    wanted = (car or "").casefold()
    with suppress(FileError):  # It may be the server's own, which is here by name alone.
        wanted = load_vehicle(car).name.casefold() if car else ""
    names = [entry.car.name.casefold() for entry in offer.world.entries]
    return names.index(wanted) if wanted in names else None


def entry_request(request: DriveRequest, offer: Offer, vehicle: int, by_keys: bool) -> Enter:
    """Raise FileError if the driver's tune or assists do not fit that vehicle."""
    entry = offer.world.entries[vehicle]
    car = retuned(with_saved_changes(entry.car), request.tune)
    return Enter(
        race=offer.race,
        vehicle=vehicle,
        tune=Tune() if car.tune == entry.car.tune else car.tune,
        look=customization_of(car),
        assists=None
        if request.assists is None
        else chosen_assists(request.assists, entry.handling, entry.dial),
        gearbox=tables.pick("gearbox", request.gearbox or DEFAULT_GEARBOX, GEARBOXES),
        auto_clutch=not request.manual_clutch,
        brake_reverses=by_keys,
    )


def within_the_rules(asked: Enter, offer: Offer) -> tuple[Enter, list[str]]:
    """Return what the server will accept of it, and a line for each thing that is left out."""
    return replace(asked, tune=Tune()) if offer.stock else asked, list(_left_out(asked, offer))


def _left_out(asked: Enter, offer: Offer) -> Iterator[str]:
    entry = offer.world.entries[asked.vehicle]
    if offer.stock and asked.tune != Tune():
        yield "This race allows no tunes, so yours is left out."
    assists = resolve(entry.handling, entry.dial, asked.assists).assists
    if lost := [name for name in assists if name not in offer.allowed_assists]:
        yield f"Your tier on this server's ladder drives without {' and '.join(lost)}."
