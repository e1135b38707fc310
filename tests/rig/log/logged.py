"""Drives on the virtual clock that leave a log, and ways to tamper with one."""

from rig.log.arrays import open_log
from rig.log.recorder import Recorder
from rig.protocol.messages import Setup
from sim.spec import PHYSICS_VERSION
from tests.rig.loop.virtual import VirtualDrive


def write_log(path, world, frames, physics_version=PHYSICS_VERSION):
    path.touch()
    players = tuple(range(len(frames[0].rigs))) if frames else (0,)
    recorder = Recorder(
        Setup(world, str(path), 0, {"physics_version": str(physics_version)}, players), print
    )
    for frame in frames:
        recorder.add(frame)
    recorder.close()
    return path


def frames_of(path):
    """Return a log's world, and its frames as copies that can be edited."""
    log = open_log(path)
    return log.world, [
        frame._replace(
            rigs=frame.rigs.copy(),
            rows=frame.rows.copy(),
            keyframe=log.keyframes.get(int(frame.rig["frame"]), b""),
        )
        for frame in log.frames()
    ]


class LoggedDrive(VirtualDrive):
    def __init__(self, path, **options):
        super().__init__(**options)
        self.path, self._logged = path, []

    def close(self):
        return write_log(self.path, self.world.spec, self._logged)

    def _keep(self, message):
        super()._keep(message)
        frame, timeline = self.frames[-1], self.drive.timeline
        if not frame.rig["paused"]:
            keyed = timeline.needs_keyframe or not self._logged
            self._logged.append(frame._replace(keyframe=timeline.state if keyed else b""))
