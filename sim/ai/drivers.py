"""The AI drivers of some vehicles: their records, and the compiled code that they run."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.ai import plan
from sim.ai.orders import Orders
from sim.ai.skill import Briefing, brief
from sim.compiler.kernel import records
from sim.compiler.views import Ranges, bytes_of
from sim.controls import MAX_STEER_RAD, NO_LEVER, Controls, controls_from
from sim.physics.state import INPUTS
from sim.track.spec import TrackSpec
from sim.vehicles.driving import Skill
from sim.vehicles.fleet import Batch, Fleet, bound, in_turn


class Scene(NamedTuple):
    track: TrackSpec
    weathers: tuple[str, ...]  # all that the drive will have
    courses: Any
    samples: Any
    fleet: Fleet


class Guidance(NamedTuple):
    """How the AI would place one vehicle among the others: its lane, its `Room` and its `Aim`."""

    lane: float
    low_m: float
    high_m: float
    most_mps: float
    falling_mps2: float
    aims: float
    aim_x_m: float
    aim_y_m: float
    aim_mps: float


class Drivers:
    """One for each vehicle of a fleet, mindful of the others; or with `only`, for that one alone.

    `minds` is all that they remember. A race fills in `orders` before each `think`.
    """

    def __init__(
        self, scene: Scene, briefings: Sequence[Briefing], minds: Any, only: int | None = None
    ) -> None:
        count, fleet = len(briefings), scene.fleet
        self.skills, self.orders = records(Skill, count), records(Orders, count)
        lane_sets = brief(self.skills, briefings, scene.track, scene.weathers)
        self._minds = minds
        self._rooms = rooms = np.zeros((count, 4))
        minds["wish"]["gear_lever"] = NO_LEVER
        minds["effort"], minds["lap_s"] = self.skills.effort, self.skills.lap_s
        ground = (scene.courses, scene.samples, lane_sets)
        own = slice(None) if only is None else slice(only, only + 1)
        self._plan = bound(
            "the AI", plan.among_others if only is None else plan.alone, *ground,
            fleet.body_designs[own], fleet.bodies[own], self.skills, minds, self.orders, rooms,
        )  # fmt: skip
        batches = fleet.batches
        if only is not None:
            kind = fleet.kinds[only]
            batches = [
                Batch(kind, slice(1), fleet.designs_as(kind)[own], fleet.states_as(kind)[own])
            ]
        hands: list[Callable[[int], None]] = [
            bound(
                "the AI's hands and feet", kind.drive, *ground, designs, states,
                self.skills[rows], minds[rows], rooms[rows],
            )
            for kind, rows, designs, states in batches
        ]  # fmt: skip
        self._hands, self._batches, self._drive = hands, batches, in_turn(hands)
        self._wishes = [bytes_of(minds["wish"][index : index + 1]) for index in range(count)]

    def take_aims(self) -> None:
        """Compile or load the driving to an `Aim`, which few modes need."""
        self._hands += [
            bound("the AI's aim", kind.seek, designs, states, self.skills[rows], self._minds[rows])
            for kind, rows, designs, states in self._batches
            if kind.seek
        ]
        self._drive = in_turn(self._hands)

    def think(self, drifts: int = 0) -> None:
        self._plan(0)
        self._drive(drifts)

    def guidance(self, index: int) -> Guidance:
        lane, aim = self._minds["lane"][index], self._minds["aim"][index].item()
        return Guidance(*map(float, (lane, *self._rooms[index], *aim)))

    def think_within(self, guidance: Guidance, drifts: int = 0) -> None:
        """For a vehicle alone here, whose traffic is seen by the AI of another world."""
        self._plan(0)
        self._minds["lane"][0], self._rooms[0] = guidance.lane, guidance[1:5]
        self._minds["aim"][0] = (bool(guidance.aims), *guidance[6:])
        self._drive(drifts)

    def wish(self, index: int) -> Controls:
        return controls_from(*INPUTS.unpack(self._wishes[index]))

    def index_ranges(self) -> Ranges:
        """Return the figures that the solver takes on trust."""
        wish = self._minds["wish"]
        return [
            (self._minds["lane"], -1.0, 1.0),
            *((wish[name], 0.0, 1.0) for name in ("throttle", "brake", "clutch", "handbrake")),
            (wish["steer_rad"], -MAX_STEER_RAD, MAX_STEER_RAD),
        ]
