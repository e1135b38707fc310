"""A mode file, the catalogue of them, and a race as a world's spec holds it."""

import re
from pathlib import Path
from typing import Annotated, Literal

from sim.ai.temperament import AUTOPILOT, TEMPERAMENTS
from sim.channels import MAX_CARS
from sim.formats.schema import Spec, about, content_hash, convert, versions, within
from sim.formats.text import find, read_toml, shipped_names
from sim.race.rules.table import RULES, Scoring
from sim.race.scoring import HudItem, Rule

FORMAT_VERSION = 2
MAX_LAPS = 9999
MOST_SESSION_S = 86400.0

ALWAYS_SHOWN: tuple[HudItem, ...] = ("timer", "position-tower", "objective")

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
    pit_speeding_s: Penalty = 5.0
    warnings: Annotated[int, within(0, 1000, "", "breaches of track limits that go free")] = 2


class Mode(Spec, frozen=True, kw_only=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    id: Annotated[str, about("lower-case letters, digits and hyphens", 1, 40)]
    family: Annotated[Literal["solo", "race", "score", "knockout", "series"], about("its kind")]
    objective: Annotated[str, about("one line for the driver", 1, 80)]
    scoring: Annotated[Scoring, about("what decides the order")]
    laps: Annotated[int, within(0, MAX_LAPS, "", "0 is no limit; for an eliminator, one a rival")]
    time_limit_s: Annotated[float, within(0, MOST_SESSION_S, "s", "0 is no limit")] = 0.0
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
        rule, name, drivers = self.rule, self.scoring, self.drivers
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.id):
            raise ValueError("id takes lower-case letters, digits and hyphens, as in club-race")
        if rule.is_series and not self.points:
            raise ValueError(f"{name} needs points")
        if not rule.is_series and (self.points or self.rounds > 1):
            raise ValueError(f"{name} takes no points or rounds")
        if list(self.points) != sorted(self.points, reverse=True):
            raise ValueError("points must not rise from one place to the next")
        if rule.needs_closed_course and self.course != "closed":
            raise ValueError(f'{name} needs course = "closed"')
        fewest, most = rule.fewest_drivers, rule.most_drivers
        if drivers.fewest < fewest or drivers.most > most:
            span = "exactly" if fewest == most else f"{fewest} to"
            raise ValueError(f"{name} needs {span} {most} drivers")
        if self.laps == 0 and not (rule.is_best_lap or rule.one_lap_a_rival):
            raise ValueError(f"{name} needs laps of 1 or more")
        if self.grid == "abreast" and self.course != "straight":
            raise ValueError('a grid abreast needs course = "straight"')
        if self.toggles.perfect_launch and self.start != "lights":
            raise ValueError('toggles.perfect_launch needs start = "lights"')

    @property
    def rule(self) -> Rule:
        return RULES[self.scoring]

    @property
    def games(self) -> tuple[str, ...]:
        return self.rule.games

    @property
    def hud_items(self) -> tuple[HudItem, ...]:
        return tuple(dict.fromkeys((*ALWAYS_SHOWN, *self.rule.hud, *self.hud)))


class Driver(Spec, frozen=True, kw_only=True):
    name: Annotated[str, about("shown in the standings", 1, 40)]
    slot: Annotated[int, within(0, MAX_CARS - 1, "", "on the grid, from the front")]
    skill: Annotated[float, within(0, 100, "", "of the AI, or of a human's autopilot")]
    human: bool = False  # its controls come in each `FrameInput`
    temperament: str = AUTOPILOT
    vehicle_class: Annotated[int, within(0, MAX_CARS - 1, "", "0 is the quickest")] = 0

    def __post_init__(self) -> None:
        if self.temperament not in TEMPERAMENTS:
            raise ValueError(f"there is no temperament named {self.temperament!r:.60}")


class RaceSpec(Spec, frozen=True, kw_only=True):
    mode: Mode
    laps: Annotated[int, within(0, MAX_LAPS, "", "of each round; 0 is no limit")]
    drivers: Annotated[tuple[Driver, ...], about("one for each entry", 1, MAX_CARS)]
    practice_s: Annotated[float, within(0, MOST_SESSION_S, "s", "before the race")] = 0.0
    qualifying_s: Annotated[float, within(0, MOST_SESSION_S, "s", "which sets its grid")] = 0.0
    rolling: bool = False  # the start


def load_mode(name_or_path: str | Path) -> Mode:
    path = find("mode", name_or_path)
    return convert(read_toml(path), Mode, path)


def catalogue() -> list[Mode]:
    return [load_mode(name) for name in shipped_names("mode")]


def signature(modes: list[Mode]) -> str:
    """Hash what the modes say, whatever their order and however their files are laid out."""
    return content_hash(sorted(modes, key=lambda mode: mode.id))
