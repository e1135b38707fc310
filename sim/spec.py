"""Everything that a drive is simulated from. A log holds it whole."""

from typing import Annotated

from sim.channels import MAX_CARS
from sim.formats.schema import Spec, about, within
from sim.race.mode import RaceSpec
from sim.sky import Sky
from sim.track.spec import TrackSpec
from sim.vehicles.kinds import Entry as Entry

# Raised whenever the same spec and controls would give another result.
PHYSICS_VERSION = 2


class WorldSpec(Spec, frozen=True):
    entries: Annotated[tuple[Entry, ...], about("the cars", 1, MAX_CARS)]
    track: TrackSpec
    weather: str = "clear"
    seed: Annotated[int, within(0, 2**31 - 1, "", "seeds the texture of the ground")] = 1337
    race: RaceSpec | None = None  # without one there are no rules, and cars ignore each other
    outside_vehicle: str = ""  # its name, if someone else's model moved the car
    sky: Sky = Sky()

    def __post_init__(self) -> None:
        slots = sorted(driver.slot for driver in self.race.drivers) if self.race else None
        if slots not in (None, list(range(len(self.entries)))):
            raise ValueError("a race needs a driver for each entry, each in a slot of its own")

    @property
    def weathers(self) -> tuple[str, ...]:
        """Each weather that the drive will have, once, from the first."""
        return tuple(dict.fromkeys((self.weather, *(each.weather for each in self.sky.changes))))

    @property
    def humans(self) -> tuple[int, ...]:
        """The entries whose controls come from outside: without a race, all of them."""
        drivers = self.race.drivers if self.race else ()
        return tuple(n for n in range(len(self.entries)) if not drivers or drivers[n].human)
