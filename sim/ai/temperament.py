"""The rivals' names, and the habits that set one driver apart from another of the same skill."""

from sim import tables
from sim.formats.schema import Spec
from sim.formats.text import DATA_FOLDER, read_toml


class Temperament(Spec, frozen=True, kw_only=True):
    aggression: float
    defence: float
    unevenness: float
    mistakes_per_bend: float


NAMES: list[str] = read_toml(DATA_FOLDER / "rivals.toml")["names"]
OF_RIVALS = tables.rows("rivals", "temperaments", Temperament)
TEMPERAMENTS = OF_RIVALS | tables.rows("rivals", "autopilot", Temperament)
AUTOPILOT = "autopilot"
