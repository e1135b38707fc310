"""Who is on which side: two teams of equal size, or the police and those whom they chase."""

from collections.abc import Sequence

from msgspec.structs import replace

from sim.formats.text import FileError
from sim.race.mode import Driver, Mode
from sim.vehicles.kinds import Entry
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import VehicleSpec

TEAM_PAINTS = ((40, 110, 235), (245, 130, 20))
POLICE_CAR, POLICE_CHASSIS = "warden", "police-interceptor"

Lineup = tuple[tuple[Entry, ...], tuple[Driver, ...]]


def is_police_car(car: VehicleSpec) -> bool:
    return car.look.chassis.lower() == POLICE_CHASSIS


def take_sides(mode: Mode, entries: Sequence[Entry], drivers: Sequence[Driver]) -> Lineup:
    if mode.has_police:
        return _with_police(mode, entries, drivers)
    if mode.grid != "teams":
        return tuple(entries), tuple(drivers)
    teams = [driver.slot % 2 for driver in drivers]
    looks = (replace(e.car.look, paint=TEAM_PAINTS[t]) for e, t in zip(entries, teams, strict=True))
    return (
        tuple(
            replace(e, car=replace(e.car, look=look))
            for e, look in zip(entries, looks, strict=True)
        ),
        tuple(replace(driver, team=team) for driver, team in zip(drivers, teams, strict=True)),
    )


def _with_police(mode: Mode, entries: Sequence[Entry], drivers: Sequence[Driver]) -> Lineup:
    """A person in a police car is police, unless all the rivals are. The police start last."""
    count, may_join = len(drivers), mode.police_share < 1.0 and not mode.laps
    police = {
        n for n in range(count) if drivers[n].human and may_join and is_police_car(entries[n].car)
    }
    rivals = [n for n in reversed(range(count)) if not drivers[n].human]
    wanted = min(max(round(mode.police_share * count), 1), count - 1)
    recruits = rivals[: max(wanted - len(police), 0)]
    police.update(recruits)
    if not 0 < len(police) < count:
        raise FileError("It needs both police and a suspect. Add a rival.")
    order = sorted(range(count), key=lambda n: (n in police, drivers[n].slot))
    entries, drivers, interceptor = list(entries), list(drivers), load_vehicle(POLICE_CAR)
    for unit, n in enumerate(sorted(recruits), 1):
        handling = "simcade" if entries[n].car.usual_handling else entries[n].handling
        entries[n] = replace(entries[n], car=interceptor, handling=handling)
        drivers[n] = replace(drivers[n], name=f"Unit {unit}")
    placed = (
        replace(d, slot=order.index(n), team=int(n in police), vehicle_class=0)
        for n, d in enumerate(drivers)
    )
    return tuple(entries), tuple(placed)
