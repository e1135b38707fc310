"""While the loop compiles its first part of the world, another process compiles the rest."""

import os
import subprocess
import sys

import msgspec

from rig.loop.parent_exit import end_with_parent
from rig.protocol.sockets import read_setup_file, setup_file
from sim.autopilot import Autopilot
from sim.compiler import build
from sim.spec import WorldSpec
from sim.world import World


class SecondCompiler:
    """It only fills the cache, so if it fails, the loop compiles those parts itself."""

    def __init__(self, world: WorldSpec) -> None:
        self._world = world
        self._process: subprocess.Popen[bytes] | None = None

    def watch(self, what: str, share: float) -> None:
        if self._process is None and len(os.sched_getaffinity(0)) > 1:
            world = setup_file(self._world)
            command = [sys.executable, "-P", "-m", __name__, str(world), what]
            self._process = subprocess.Popen(command, pass_fds=[world], stderr=subprocess.DEVNULL)
            os.close(world)
        elif self._process and share == 1.0:
            self._process.wait()


def main() -> None:
    end_with_parent()
    build.left_out.add(sys.argv[2])
    world = World(msgspec.msgpack.decode(read_setup_file(int(sys.argv[1])), type=WorldSpec))
    if not world.race:
        Autopilot(world, 0)


if __name__ == "__main__":
    main()
