"""A mode file, the catalogue of them, and a race as a world's spec holds it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from msgspec.structs import replace

from sim.ai.temperament import AUTOPILOT, TEMPERAMENTS
from sim.channels import MAX_CARS
from sim.formats.schema import Spec, about, content_hash, convert, versions, within
from sim.formats.text import FileError, choices, find, read_toml, shipped_names
from sim.race import game_channels as games
from sim.race.rules.table import RULES, Scoring
from sim.race.scoring import HudItem, Rule

FORMAT_VERSION = 2
MAX_LAPS = 9999
MOST_SESSION_S = 86400.0

ALWAYS_SHOWN: tuple[HudItem, ...] = ("timer", "position-tower", "objective")
SHOWN_WITH: dict[str, tuple[HudItem, ...]] = {
    games.COMBAT: ("inventory", "damage"),
    games.POWER_PLAY: ("power-play",),
    games.PURSUIT: ("heat",),
    games.STUNTS: ("ramp",),
}

HostToggle = Literal["combat", "power-plays", "pursuit"]
HOST_TOGGLES: dict[str, dict[str, bool]] = {
    "combat": {"pick_ups": True, "respawn": True, "damage": True},
    "power-plays": {"power_plays": True},
    "pursuit": {"pursuit": True},
}
Family = Literal[
    "solo", "race", "score", "knockout", "series", "pursuit", "combat", "sport", "stunt"
]
Kind = Literal["car", "bike", "hover", "pod"]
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
    pick_ups: Annotated[bool, about("items lie on the road, and ramming does more harm")] = False
    guns: Annotated[bool, about("every vehicle has them, and loads them by driving on")] = False
    respawn: Annotated[bool, about("a wreck comes back repaired; needs combat")] = False
    power_plays: Annotated[bool, about("charges set off the track's hazards")] = False
    pursuit: Annotated[bool, about("police chase the field, and stop whom they catch")] = False
    stunts: Annotated[bool, about("steering in the air, and restarts at checkpoints")] = False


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
    family: Annotated[Family, about("its kind")]
    objective: Annotated[str, about("one line for the driver", 1, 80)]
    briefing: Annotated[
        tuple[Annotated[str, about("a sentence or two", 1, 160)], ...],
        about("how to play, shown before the start", 0, 6),
    ] = ()
    scoring: Annotated[Scoring, about("what decides the order")]
    laps: Annotated[int, within(0, MAX_LAPS, "", "0 is no limit; for an eliminator, one a rival")]
    time_limit_s: Annotated[float, within(0, MOST_SESSION_S, "s", "0 is no limit")] = 0.0
    rounds: Annotated[int, within(1, 20, "", "races in a tournament")] = 1
    drivers: Band
    network: Annotated[
        Literal["offline", "ghost", "split-screen", "client-server"], about("who else takes part")
    ] = "offline"
    track: Annotated[str, about("used unless another is asked for", 1, 200)] | None = None
    course: Annotated[
        Literal["any", "closed", "straight", "arena", "junction"], about("tracks that will do")
    ] = "any"
    vehicles: Annotated[
        tuple[Kind, ...], about("the kinds that it permits; if none is named, all", 0, 4)
    ] = ()
    car: Annotated[str, about("used unless another is asked for", 1, 200)] | None = None
    handling: Annotated[str, about("used unless another is asked for", 1, 40)] | None = None
    start: Annotated[Literal["lights", "free"], about("free has no countdown")] = "lights"
    grid: Annotated[
        Literal["staggered", "abreast", "chase", "ring", "teams"], about("its shape")
    ] = "staggered"
    points: Annotated[
        tuple[Annotated[int, within(0, 1000, "", "points")], ...],
        about("of a tournament's round, by place", 0, MAX_CARS),
    ] = ()
    winning_lead_m: Annotated[float, within(10, 1e4, "m", "ends a duel at once")] = 150.0
    police_share: Annotated[
        float, within(0, 1, "", "of the field, in a pursuit; 1 is every rival")
    ] = 0.25
    toggles: Toggles = Toggles()
    host_toggles: Annotated[tuple[HostToggle, ...], about("that --with may turn on", 0, 3)] = ()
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
        is_timed = rule.has_no_laps or (rule.may_have_no_laps and self.laps == 0)
        if is_timed and (self.laps or not self.time_limit_s):
            raise ValueError(
                f"{name} needs laps = 0 and a time_limit_s"
                if rule.has_no_laps
                else f"{name} needs laps or a time_limit_s"
            )
        if self.laps == 0 and not (is_timed or rule.is_best_lap or rule.one_lap_a_rival):
            raise ValueError(f"{name} needs laps of 1 or more")
        if self.grid == "abreast" and self.course != "straight":
            raise ValueError('a grid abreast needs course = "straight"')
        if self.toggles.perfect_launch and self.start != "lights":
            raise ValueError('toggles.perfect_launch needs start = "lights"')
        self._check_games()

    def _check_games(self) -> None:
        name, played, in_arena = self.scoring, self.games, self.course == "arena"
        has_ball = games.BALL_GAME in played
        if has_ball != (self.grid == "teams"):
            raise ValueError(f'{name} {"needs" if has_ball else "takes no"} grid = "teams"')
        if in_arena != (self.grid in ("ring", "teams")):
            raise ValueError('course = "arena" and a grid of "ring" or "teams" go together')
        if in_arena and (
            self.laps
            or self.vehicles != ("car",)
            or not (has_ball or games.COMBAT in self.rule.games)
        ):
            raise ValueError(
                'an arena needs laps = 0, vehicles = ["car"], and a ball or combat to score'
            )
        if in_arena and {games.PURSUIT, games.POWER_PLAY, games.STUNTS} & {*played}:
            raise ValueError("an arena has no road for a pursuit, power plays or stunts")
        if (games.JUNCTION in played) != (self.course == "junction"):
            raise ValueError('course = "junction" goes with scoring a crash, and with nothing else')
        if self.toggles.respawn and games.COMBAT not in played:
            raise ValueError("toggles.respawn needs combat: pick-ups, guns or scoring by takedowns")
        if games.COMBAT in played and not self.toggles.damage:
            raise ValueError("combat needs toggles.damage")
        if (played or self.host_toggles) and (self.rounds > 1 or self.start != "lights"):
            raise ValueError('a mode with objects has one round, and needs start = "lights"')

    @property
    def rule(self) -> Rule:
        return RULES[self.scoring]

    @property
    def games(self) -> tuple[str, ...]:
        """In the order in which they are played. A mode without any has no objects."""
        on = self.toggles
        toggled = {
            games.COMBAT: on.pick_ups or on.guns,
            games.POWER_PLAY: on.power_plays,
            games.PURSUIT: on.pursuit,
            games.STUNTS: on.stunts,
        }
        found = [
            name for name in games.GAME_CHANNELS if toggled.get(name) or name in self.rule.games
        ]
        return (games.OBJECTS, *found) if found else ()

    @property
    def has_police(self) -> bool:
        return games.PURSUIT in self.games

    def with_toggles(self, names: Iterable[str]) -> "Mode":
        """Turn on some of its host's toggles, or raise `FileError`."""
        toggles = self.toggles
        for name in names:
            if name not in self.host_toggles:
                offer = (
                    choices(name, self.host_toggles) if self.host_toggles else "Use --mode custom."
                )
                raise FileError(f"The {self.id} mode has no toggle named {name!r:.60}. {offer}")
            toggles = replace(toggles, **HOST_TOGGLES[name])
        return replace(self, toggles=toggles)

    @property
    def hud_items(self) -> tuple[HudItem, ...]:
        of_games = (item for game in self.games for item in SHOWN_WITH.get(game, ()))
        return tuple(dict.fromkeys((*ALWAYS_SHOWN, *self.rule.hud, *self.hud, *of_games)))


class Driver(Spec, frozen=True, kw_only=True):
    name: Annotated[str, about("shown in the standings", 1, 40)]
    slot: Annotated[int, within(0, MAX_CARS - 1, "", "on the grid, from the front")]
    skill: Annotated[float, within(0, 100, "", "of the AI, or of a human's autopilot")]
    human: bool = False  # its controls come in each `FrameInput`
    temperament: str = AUTOPILOT
    vehicle_class: Annotated[int, within(0, MAX_CARS - 1, "", "0 is the quickest")] = 0
    team: Annotated[int, within(0, 1, "", "1 is the second team, or the police")] = 0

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
