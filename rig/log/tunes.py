"""The tune that a vehicle had at some frame of a drive."""

from collections.abc import Mapping

from sim.spec import WorldSpec
from sim.vehicles.parts.spec import Tune
from sim.world import World


def tune_at(world: WorldSpec, keyframes: Mapping[int, bytes], frame: int, index: int) -> Tune:
    """Each change of tune has a keyframe. It takes this solver to read one, or a ValueError."""
    earlier = [at for at in keyframes if at <= frame]
    if not earlier:
        return world.entries[index].car.tune
    return World(world).tunes_in(keyframes[max(earlier)])[index]
