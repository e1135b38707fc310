"""A mode file, the catalogue of them, and a race as a world's spec holds it."""

import re
from pathlib import Path
from typing import Annotated, Literal, get_args

from sim.formats.schema import VERSION, Spec, about, content_hash, convert, within
from sim.formats.text import find, read_toml, shipped_names

MAX_CARS = 32
MAX_LAPS = 9999

Scoring = Literal[
    "finish-order", "best-elapsed-time", "drift-score", "speed-trap-total", "eliminator",
    "tournament-points", "canyon-lead-distance",
]  # fmt: skip
HudItem = Literal[
    "timer", "position-tower", "objective", "laps", "gaps", "best-time", "ghost-delta",
    "drift-meter", "speed-trap", "elimination", "points", "lead-distance", "launch", "boost",
]  # fmt: skip
SCORINGS: tuple[Scoring, ...] = get_args(Scoring)
ALWAYS_SHOWN: tuple[HudItem, ...] = ("timer", "position-tower", "objective")
SHOWN_BY_RULE: dict[Scoring, HudItem] = {
    "finish-order": "gaps",
    "best-elapsed-time": "best-time",
    "drift-score": "drift-meter",
    "speed-trap-total": "speed-trap",
    "eliminator": "elimination",
    "tournament-points": "points",
    "canyon-lead-distance": "lead-distance",
}

Count = Annotated[int, within(1, MAX_CARS, "", "cars, the driver's included")]
Penalty = Annotated[float, within(0, 600, "s", "added for each such incident")]


class Band(Spec, frozen=True, kw_only=True):
    fewest: Count
    usual: Count
    most: Count

    def __post_init__(self) -> None:
        if not self.fewest <= self.usual <= self.most:
            raise ValueError("fewest, usual and most must not fall, in that order")


class Toggles(Spec, frozen=True, kw_only=True):
    perfect_launch: Annotated[bool, about("a quick start earns a little power")] = False
    flashback: Annotated[bool, about("the driver may rewind")] = True
    nitrous: Annotated[bool, about("cars that have it may use it")] = True
    damage: Annotated[bool, about("false makes it cosmetic")] = True
    tow: Annotated[bool, about("the arcade tow, with handling below simulation")] = True


class Penalties(Spec, frozen=True, kw_only=True):
    jump_start_s: Penalty = 5.0
    track_limits_s: Penalty = 2.0
    cut_s: Penalty = 5.0
    wrong_way_s: Penalty = 5.0
    collision_s: Penalty = 3.0
    warnings: Annotated[int, within(0, 1000, "", "breaches of track limits that go free")] = 2


class Mode(Spec, frozen=True, kw_only=True):
    version: Annotated[int, VERSION]
    id: Annotated[str, about("lower-case letters, digits and hyphens", 1, 40)]
    family: Annotated[Literal["solo", "race", "score", "knockout", "series"], about("its kind")]
    objective: Annotated[str, about("one line for the driver", 1, 80)]
    scoring: Annotated[Scoring, about("what decides the order")]
    laps: Annotated[int, within(0, MAX_LAPS, "", "0 is no limit; for an eliminator, one a rival")]
    rounds: Annotated[int, within(1, 20, "", "races in a tournament")] = 1
    drivers: Band
    network: Annotated[
        Literal["offline", "ghost", "split-screen", "client-server"], about("who else takes part")
    ] = "offline"
    track: Annotated[str, about("used unless another is asked for", 1, 200)] | None = None
    course: Annotated[Literal["any", "closed", "straight"], about("tracks that will do")] = "any"
    handling: Annotated[str, about("used unless another is asked for", 1, 40)] | None = None
    start: Annotated[Literal["lights", "free"], about("free has no countdown")] = "lights"
    grid: Annotated[Literal["staggered", "abreast", "chase"], about("its shape")] = "staggered"
    points: Annotated[
        tuple[Annotated[int, within(0, 1000, "", "points")], ...],
        about("of a tournament's round, by place", 0, MAX_CARS),
    ] = ()
    winning_lead_m: Annotated[float, within(10, 1e4, "m", "ends a duel at once")] = 150.0
    toggles: Toggles = Toggles()
    penalties: Penalties = Penalties()
    hud: Annotated[tuple[HudItem, ...], about("besides those of its scoring rule", 0, 20)] = ()

    def __post_init__(self) -> None:
        is_series, drivers = self.scoring == "tournament-points", self.drivers
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.id):
            raise ValueError("id takes lower-case letters, digits and hyphens, as in club-race")
        if is_series != bool(self.points) or (self.rounds > 1 and not is_series):
            raise ValueError("tournament-points needs points, and only it takes points or rounds")
        if list(self.points) != sorted(self.points, reverse=True):
            raise ValueError("points must not rise from one place to the next")
        if self.scoring in ("eliminator", "tournament-points") and self.course != "closed":
            raise ValueError(f'{self.scoring} needs course = "closed"')
        if self.scoring == "eliminator" and drivers.fewest < 2:
            raise ValueError("eliminator needs drivers.fewest of 2 or more")
        if self.scoring == "canyon-lead-distance" and (drivers.fewest, drivers.most) != (2, 2):
            raise ValueError("canyon-lead-distance needs exactly 2 drivers")
        if self.laps == 0 and self.scoring not in ("best-elapsed-time", "eliminator"):
            raise ValueError(f"{self.scoring} needs laps of 1 or more")
        if self.grid == "abreast" and self.course != "straight":
            raise ValueError('a grid abreast needs course = "straight"')
        if self.toggles.perfect_launch and self.start != "lights":
            raise ValueError('toggles.perfect_launch needs start = "lights"')

    @property
    def hud_items(self) -> tuple[HudItem, ...]:
        return tuple(dict.fromkeys((*ALWAYS_SHOWN, SHOWN_BY_RULE[self.scoring], *self.hud)))


class Driver(Spec, frozen=True, kw_only=True):
    name: Annotated[str, about("shown in the standings", 1, 40)]
    slot: Annotated[int, within(0, MAX_CARS - 1, "", "on the grid, from the front")]
    skill: Annotated[float, within(0, 100, "", "of the AI, or of a human's autopilot")]
    human: bool = False  # driven through `World.set_controls`


class RaceSpec(Spec, frozen=True, kw_only=True):
    mode: Mode
    laps: Annotated[int, within(0, MAX_LAPS, "", "of each round; 0 is no limit")]
    drivers: Annotated[tuple[Driver, ...], about("one for each entry", 1, MAX_CARS)]


def load_mode(name_or_path: str | Path) -> Mode:
    path = find("mode", name_or_path)
    return convert(read_toml(path), Mode, path)


def catalogue() -> list[Mode]:
    return [load_mode(name) for name in shipped_names("mode")]


def signature(modes: list[Mode]) -> str:
    """Hash what the modes say, whatever their order and however their files are laid out."""
    return content_hash(sorted(modes, key=lambda mode: mode.id))
