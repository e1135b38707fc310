"""The base class of an outside vehicle."""

from abc import ABC, abstractmethod

from sim.channels import TICK_S
from sim.controls import Controls
from sim.outside_world import VehicleState


class Vehicle(ABC):
    """The base of a vehicle that you simulate yourself, for `rig drive --vehicle FILE.py`.

    The file defines one subclass, which takes no arguments. `step_s` is how far each step goes,
    from 1/480 to 1/60 s, and is rounded to whole ticks of 1/480 s. With `absolute_pose`, its pose
    is on the track's own axes; otherwise it begins on the grid, wherever it thinks that it is.
    """

    step_s: float = TICK_S
    absolute_pose: bool = False

    @abstractmethod
    def step(self, controls: Controls, dt_s: float) -> VehicleState:
        """Advance by `dt_s` under these controls, whose steering is the rim's angle."""

    def close(self) -> None:  # noqa: B027
        """Let go of whatever it holds. It is called when the drive ends, unless it has hung."""
