"""Each mode as it ships, and contests in it between skill 90, skill 20 and doing nothing."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from sim.channels import EVENTS, FRAME_HZ, OBJECT_KINDS, STATUSES
from sim.controls import Controls
from sim.race.mode import load_mode
from sim.world import World

GOOD, POOR = 90.0, 20.0
TEN_MINUTES = 600 * FRAME_HZ


def shipped(mode, seed=1337, laps=None, car=None, track=None, **options):
    race = RaceOptions(mode=mode, **options)
    return world_for(DriveRequest(race=race, seed=seed, laps=laps, car=car, track=track), True)


def with_skills(spec, skills):
    drivers = tuple(replace(d, skill=s) for d, s in zip(spec.race.drivers, skills, strict=True))
    return replace(spec, race=replace(spec.race, drivers=drivers))


class Played(NamedTuple):
    world: World
    events: Counter  # and each kind of object that was seen in action

    def status(self, number=0):
        return STATUSES[self.world.cars["race_status"][number]]

    def position(self, number=0):
        return int(self.world.cars["position"][number])

    def score(self, number=0):
        return float(self.world.cars["score"][number])


def play(spec, idle=False, is_over=None):
    """Run to the results. An idle driver says that it is ready, and then touches nothing."""
    world, events = World(spec), Counter()
    told = np.zeros(len(world.cars), int)
    while world.race.phase != "results" and world.frame < TEN_MINUTES:
        is_waiting = world.race.phase == "lobby"
        world.set_controls(
            0, Controls(throttle=float(is_waiting)) if idle else world.race.autopilot(0)
        )
        world.step()
        if spec.race.mode.games and world.frame % 4 == 0:
            events.update(EVENTS[n] for n in world.cars["event"][world.cars["events"] != told])
            told, objects = world.cars["events"].copy(), world.objects
            events.update(
                f"{OBJECT_KINDS[n]} acts" for n in {*objects["kind"][objects["stage"] > 0]} if n
            )
        if is_over and world.frame % FRAME_HZ == 0 and is_over(world):
            break
    return Played(world, events)


class Contest(NamedTuple):
    skill_won: bool
    idling_won: bool
    games: list[Played]


def driver_is_done(world):
    return world.cars["race_status"][0] != 0


def rivals_are_done(world):
    return (world.cars["race_status"][1:] != 0).all()


def in_one_field(mode, seed):
    """Three start together, and the two who drive change places on the grid with each seed."""
    laps = min(load_mode(mode).laps, 1 + bool(load_mode(mode).games)) or None
    spec = shipped(mode, seed, laps, rivals=2)
    good = 1 + seed % 2
    spec = with_skills(spec, [GOOD if number == good else POOR for number in range(3)])
    if spec.race.mode.rounds > 1:  # No round ends before a person does.
        spec = replace(
            spec, race=replace(spec.race, mode=replace(spec.race.mode, time_limit_s=150.0))
        )
    is_timed = spec.race.mode.rule.is_best_lap and not spec.race.laps
    is_over = (lambda w: w.cars["laps_done"][1:].all()) if is_timed else rivals_are_done
    game = play(spec, idle=True, is_over=None if spec.race.mode.rounds > 1 else is_over)
    return Contest(game.position(good) < game.position(3 - good), game.position() == 1, [game])


def in_turn(mode, seed, merit):
    """The driver's seat is taken three times, against the field that the mode ships with."""
    spec = shipped(mode, seed, laps=1 if mode == "time-trial" else None)
    rest = [driver.skill for driver in spec.race.drivers[1:]]
    good, poor = (play(with_skills(spec, [n, *rest]), is_over=driver_is_done) for n in (GOOD, POOR))
    # Alone, it has lost once the slower of those has finished.
    idle = play(
        spec,
        idle=True,
        is_over=lambda w: driver_is_done(w) or (not rest and w.frame > poor.world.frame),
    )
    idling_won = idle.position() == 1 if rest else merit(idle) >= merit(poor) > (False, 0.0)
    return Contest(merit(good) > merit(poor), idling_won, [good, poor])


def by_time(game):
    return game.status() == "finished", -game.score()


def by_score(game):
    return game.status() == "finished" and game.score() > 0, game.score()


def as_teams(mode, seed):
    spec = shipped(mode, seed)
    teams = [driver.team for driver in spec.race.drivers]
    game = play(with_skills(spec, [GOOD if team == seed % 2 else POOR for team in teams]))
    winner = int(game.world.cars["position"].argmin())
    is_ahead = game.score(winner) > game.world.cars["goals_against"][winner]
    alone = play(with_skills(shipped(mode, seed, rivals=1), [POOR, POOR]), idle=True)
    return Contest(is_ahead and teams[winner] == seed % 2, alone.position() == 1, [game, alone])


def contest(mode, seed):
    if mode == "soccer":
        return as_teams(mode, seed)
    if mode in ("time-trial", "rally-stage", "stunt-trial"):
        return in_turn(mode, seed, by_time)
    if mode in ("pursuit", "cops-vs-racers", "crash", "stunt"):
        return in_turn(mode, seed, by_score)
    if mode == "canyon-duel":
        return in_turn(mode, seed, lambda game: (game.score() > 0, game.score()))
    return in_one_field(mode, seed)
