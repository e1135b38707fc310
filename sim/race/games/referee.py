"""A race's games: their records, and the calls that race control makes for them."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from sim.ai.drivers import Drivers, Scene
from sim.channels import MAX_CARS, OBJECT_KINDS
from sim.compiler.kernel import records
from sim.compiler.views import Ranges, bytes_of
from sim.objects.laying_out import Wanted, lay_out, site_of
from sim.objects.state import NOBODY
from sim.race.game_channels import BALL_GAME
from sim.race.games import game
from sim.race.games.game import Game
from sim.race.mode import Mode
from sim.race.scoring import nothing
from sim.vehicles.fleet import bound, in_turn


@cache
def _loaded(name: str) -> tuple[Game, Callable[..., None]]:
    found: Game = import_module(f"{__package__}.{name}").GAME
    return found, game.entry_of(found)


class Referee:
    """`race` is its settings, state and racers. `rows` are the vehicles' and the objects'."""

    def __init__(
        self,
        mode: Mode,
        scene: Scene,
        drivers: Drivers,
        race: tuple[Any, ...],
        rows: tuple[Any, ...],
    ) -> None:
        fleet, toggles = scene.fleet, mode.toggles
        wanted = Wanted(
            BALL_GAME in mode.games, toggles.pick_ups, toggles.power_plays, mode.has_police
        )
        ground = (scene.courses, scene.samples, fleet.body_designs, fleet.bodies)
        arrays = lay_out(scene.track, wanted, ground)
        site: Any = site_of(arrays)  # Its parts are arrays, which have their records' fields.
        self.site = site
        self._kinds = self.site.things.kind[: len(self.site.homes)].copy()
        self.records: dict[str, tuple[Any, Any]] = {}  # each game's match and players, by its name
        self._games = [_loaded(name)[0] for name in mode.games]
        calls = []
        for name, each in zip(mode.games, self._games, strict=True):
            own = self.records[name] = (
                records(each.match, 1),
                records(each.player, len(fleet.kinds)),
            )
            if each.prepare:
                each.prepare(scene.track, *own)
            shared = (*arrays, *race, drivers.skills, drivers.orders, *rows)
            calls.append(bound(f"the {name.replace('_', ' ')}", _loaded(name)[1], *shared, *own))

        def stage(field: str, number: int) -> Callable[[], None]:
            pairs = zip(calls, self._games, strict=True)
            return partial(
                in_turn([c for c, g in pairs if getattr(g, field) is not nothing]), number
            )

        self.tick, self.judge = stage("tick", game.TICK), stage("judge", game.JUDGE)
        self.plan, self.drive = stage("plan", game.PLAN), stage("drive", game.DRIVE)
        self.show = stage("show", game.SHOW)
        if any(each.gives_aims for each in self._games):
            drivers.take_aims()
        changing = [self.site.exposures, self.site.things, self.site.solids]
        changing += [part for own in self.records.values() for part in own]
        self.parts = [bytes_of(part) for part in changing if len(part)]

    def index_ranges(self) -> Ranges:
        site = self.site
        things, last, last_sample = site.things, len(site.bodies) - 1, len(site.road) - 1
        solid_numbers = MAX_CARS + np.arange(len(site.solids))
        ranges: Ranges = [
            (things.kind, 0, len(OBJECT_KINDS) - 1),
            (things.kind[: len(self._kinds)], self._kinds, self._kinds),
            (things.owner, NOBODY, last),
            (things.target, NOBODY, last),
            (things.sample, 0, last_sample - (not site.course.closed)),
            (site.solids.ground.sample, 0, last_sample - (not site.course.closed)),
            (site.solids.number, solid_numbers, solid_numbers),
            (site.solids.damage.tier, 0, 4),
            (site.exposures.hurt_by, NOBODY, last),
        ]
        for each, own in zip(self._games, self.records.values(), strict=True):
            ranges += each.index_ranges(*own) if each.index_ranges else []
        return ranges
