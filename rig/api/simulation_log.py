"""The log of a `Simulation`, written as it steps. It plays and verifies as a drive's does."""

import logging
import time
from pathlib import Path

import numpy as np

from rig.log.recorder import Recorder
from rig.loop.markers import Markers
from rig.loop.rewind import KEYFRAME_EVERY_FRAMES
from rig.protocol.frame import MARKER_TEXT, PLACED, layout_of, state_checksum
from rig.protocol.messages import Notice, Report, Setup
from rig.version import version
from sim.channels import FRAME_HZ
from sim.spec import PHYSICS_VERSION
from sim.world import World


class SimulationLog:
    def __init__(self, path: Path, world: World, meta: str) -> None:
        self.markers = Markers()
        self.was_moved = False  # by `place` or `restore`, since the last frame
        self._world, self._layout, self._frame = world, layout_of(world.spec), 0
        self._started_ns = time.time_ns()
        metadata = {"rig_version": version(), "physics_version": str(PHYSICS_VERSION), "meta": meta}
        self._recorder = Recorder(Setup(world.spec, str(path), self._started_ns, metadata), _warn)

    def add_frame(self) -> None:
        self._frame += 1
        world, frame, state = self._world, self._layout.blank(), self._world.snapshot()
        rig, time_s = frame.rig, self._frame / FRAME_HZ
        frame.rows[:] = world.cars
        rig["frame"], rig["time_s"], rig["wall_time_s"] = self._frame, time_s, time_s
        rig["unix_ns"] = self._started_ns + round(time_s * 1e9)
        rig["tick_steer_rad"], rig["scripted"] = world.cars["steer_rad"][0], 1
        rig["column_torque_nm"] = world.feel(0).tyre_nm
        rig["state_checksum"], rig["restored_from"] = state_checksum(state), PLACED * self.was_moved
        rig[MARKER_TEXT] = np.frombuffer(self.markers.take(), np.uint8)
        rig["markers"] = self.markers.count
        is_key = self.was_moved or self._frame == 1 or self._frame % KEYFRAME_EVERY_FRAMES == 0
        self._recorder.add(frame._replace(keyframe=state if is_key else b""))
        self.was_moved = False

    def close(self) -> None:
        self._recorder.close()


def _warn(report: Report) -> None:
    if isinstance(report, Notice):
        logging.getLogger("rig").warning("%s", report.text)
