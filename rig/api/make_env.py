"""`rig.make_env`, which imports Gymnasium only when it is called."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

from rig.api.simulation import NameOrFile, Simulation
from rig.errors import import_extra
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR

if TYPE_CHECKING:
    from rig.api.environment import DrivingEnv


def make_env(
    car: NameOrFile = DEFAULT_CAR,
    track: NameOrFile = DEFAULT_TRACK,
    *,
    frames_per_step: int = 3,
    random_start: bool = False,
    **options: Any,
) -> "DrivingEnv":
    """Return a Gymnasium environment over a `Simulation`, which takes the other options.

    An action is steering and one pedal, each from -1 to 1; a negative pedal brakes. The reward is
    the metres made good along the track. An episode terminates at the end of a lap or with all
    four wheels off the road, and is truncated after 10 s without headway.
    """
    if not isinstance(frames_per_step, Integral) or not 1 <= frames_per_step <= 60:
        raise ValueError(
            f"frames_per_step is {frames_per_step!r:.40}. Give a whole number, 1 to 60."
        )
    import_extra("gymnasium", "gym", "make_env")
    from rig.api.environment import DrivingEnv

    simulation = Simulation(car, track, **options)
    world = simulation._world
    return DrivingEnv(simulation, world.road, world.lock_rad(0), frames_per_step, random_start)
