"""What a game is, what each is given, and the entry that is compiled for it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sim.ai.orders import Orders
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.objects.state import Exposure, Home, Pitch, Site, Thing
from sim.physics.state import Bodies, Body, BodyDesigns, Ground
from sim.race import placement
from sim.race.scoring import Kernel, nothing
from sim.race.state import RUNNING, Race, Racer, Racers, RaceSettings, is_green
from sim.track.course import Course, Samples
from sim.track.spec import TrackSpec
from sim.vehicles.driving import Mind, Skill

# After a frame: JUDGE, the rule's score, the race's orders, PLAN, the AI's thinking, and DRIVE.
TICK, JUDGE, PLAN, DRIVE, SHOW = range(5)


class Play(NamedTuple):
    site: Site
    settings: RaceSettings
    race: Race
    racers: Racers
    skills: Sequence[Skill]
    orders: Sequence[Orders]
    rows: Any
    object_rows: Any


class Stateless:
    """For a game that remembers nothing of the match, or nothing of each player."""

    unused: int


class Game(NamedTuple):
    """Each kernel takes a `Play`, the game's record of the match, and its record of each player."""

    match: type = Stateless
    player: type = Stateless
    tick: Kernel = nothing
    judge: Kernel = nothing  # acts on the players' buttons, and keeps each racer's `Tally`
    plan: Kernel = nothing  # adds to the AI's orders, or gives it an aim
    drive: Kernel = nothing  # has the last word on the AI's controls
    show: Kernel = nothing  # writes its channels
    prepare: Callable[[TrackSpec, Any, Any], None] | None = None  # takes both kinds of record
    index_ranges: Callable[[Any, Any], Ranges] | None = None
    gives_aims: bool = False


@kernel
def is_playing(race: Race, racer: Racer) -> bool:
    return is_green(race) and racer.status == RUNNING and racer.held_s == 0.0


@kernel
def has_fired(body: Body) -> bool:
    return body.inputs.fire > body.last_inputs.fire


@kernel
def press_fire(body: Body, mind: Mind, wanted: bool) -> None:
    """The AI lets go between two presses, as a person must."""
    mind.wish.fire = int(wanted and not body.inputs.fire)


@kernel
def aim_at(mind: Mind, x_m: float, y_m: float, speed_mps: float) -> None:
    mind.aim.active, mind.aim.x_m, mind.aim.y_m, mind.aim.speed_mps = 1, x_m, y_m, speed_mps


@kernel
def put_back(body: Body, racer: Racer, station_m: float, offset_m: float, speed_mps: float) -> None:
    """Place a vehicle. It counts as a reset, so that a picture jumps there and does not fly."""
    placement.move(body, station_m, offset_m)
    body.recovery.target.speed_mps, body.recovery.frozen_ticks = speed_mps, 0
    body.recovery.resets += 1
    racer.resets_seen = body.recovery.resets
    racer.mind.stuck_s = racer.mind.backing_s = racer.mind.blocked_s = 0.0


def entry_of(game: Game) -> Callable[..., None]:
    """Return the function to compile for a game, so that a race pays for no other game."""
    tick, judge, plan, drive, show = game.tick, game.judge, game.plan, game.drive, game.show

    def play_game(
        courses: Sequence[Course],
        road: Samples,
        designs: BodyDesigns,
        bodies: Bodies,
        exposures: Sequence[Exposure],
        things: Sequence[Thing],
        homes: Sequence[Home],
        solid_designs: BodyDesigns,
        solids: Bodies,
        pitches: Sequence[Pitch],
        probes: Sequence[Ground],
        all_settings: Sequence[RaceSettings],
        races: Sequence[Race],
        racers: Racers,
        skills: Sequence[Skill],
        orders: Sequence[Orders],
        rows: Any,
        object_rows: Any,
        matches: Any,
        players: Any,
        stage: int,
    ) -> None:
        site = Site(
            courses[0], road, designs, bodies, exposures, things, homes, solid_designs, solids,
            pitches[0], probes[0],
        )  # fmt: skip
        play = Play(site, all_settings[0], races[0], racers, skills, orders, rows, object_rows)
        if stage == TICK:
            tick(play, matches[0], players)
        elif stage == JUDGE:
            judge(play, matches[0], players)
        elif stage == PLAN:
            plan(play, matches[0], players)
        elif stage == DRIVE:
            drive(play, matches[0], players)
        else:
            show(play, matches[0], players)

    return play_game
