"""What a race does to one vehicle, for a world that holds that vehicle alone and no race.

It goes by the race's channels, which the caller copies into the vehicle's row.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sim.compiler.kernel import records
from sim.compiler.views import fields_of
from sim.controls import Controls
from sim.maths import clamp
from sim.race.game_channels import STUNTS
from sim.race.instructions import FORMATION_MOST_MPS
from sim.race.lifecycle import LIFTED_THROTTLE
from sim.race.mode import RaceSpec
from sim.race.state import COUNTDOWN, RACE, RACING
from sim.vehicles.fleet import bound
from sim.world import World


class RaceEffects:
    def __init__(self, world: World, race: RaceSpec) -> None:
        self._race, self._own = race, world.channels(0)
        self._has_stunts = int(STUNTS in race.mode.games)
        self._play: Callable[[int], None] | None = None
        if race.mode.games:  # No other mode loads the objects' code.
            from sim.objects.state import Exposure
            from sim.race.games.alone import play_alone

            exposures = np.asarray(records(Exposure, 1))
            self._exposure = fields_of(exposures)
            scene, fleet = world.scene, world.fleet
            self._play = bound(
                "the games", play_alone, scene.courses, fleet.body_designs, fleet.bodies, exposures
            )

    def allowed(self, controls: Controls) -> Controls:
        """Return the controls as `instructions.allow` will pass them to the solver."""
        race, own = self._race, self._own
        if controls.nitrous and not race.mode.toggles.nitrous:
            controls = replace(controls, nitrous=False)
        if own["in_pit_lane"][0]:
            controls = self._limited(controls, own["pit_limit_mps"][0])
        if own["held_s"][0] > 0.0:
            brake = float(own["speed_mps"][0] > 1.0 and own["gear"][0] >= 0)
            controls = replace(controls, throttle=0.0, brake=brake, handbrake=1.0, reset=False)
        if race.mode.start != "lights" or own["session"][0] != RACE or own["phase"][0] >= RACING:
            return controls
        controls = replace(controls, reset=False)
        if own["phase"][0] < COUNTDOWN:
            return replace(controls, clutch=1.0, handbrake=1.0)
        if race.rolling:
            return self._limited(controls, FORMATION_MOST_MPS)
        return replace(controls, handbrake=1.0) if controls.throttle < LIFTED_THROTTLE else controls

    def after_frame(self) -> None:
        if self._play:
            for name in ("boost_s", "puncture_s"):
                self._exposure[name][0] = self._own[name][0]
            self._play(self._has_stunts)

    def _limited(self, controls: Controls, most_mps: float) -> Controls:
        share = clamp(most_mps - self._own["speed_mps"][0], 0.0, 1.0)
        return replace(controls, throttle=min(controls.throttle, share))
