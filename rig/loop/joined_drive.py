"""A drive in a race on a server. It differs only in what one driver may not do to everyone."""

from collections.abc import Callable, Sequence

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock
from rig.loop.drive import Drive
from rig.loop.player import Player
from rig.loop.remote_world import RemoteWorld
from rig.protocol.drive_config import DriveConfig, Start
from rig.protocol.messages import Command
from sim.channels import FRAME_HZ

FRAME_NS = 1_000_000_000 // FRAME_HZ


class JoinedDrive(Drive):
    def __init__(
        self,
        plan: DriveConfig,
        start: Start,
        remote: RemoteWorld,
        rigs: Sequence[LiveRig],
        publish: Callable[[bytes], None],
        clock: Clock,
    ) -> None:
        super().__init__(plan, start, remote.world, rigs, publish, clock, authority=remote)
        self.remote, remote.tell = remote, self.notices.append
        if start.driver == "autopilot":
            self.host.input.autopilot = remote.autopilot.controls

    @property
    def incidents(self) -> list[list[int]]:
        return self.remote.incidents

    def obey(self, command: Command, player: Player | None = None) -> None:
        gate = self.host.rig.gate
        if command == "pause":
            self.notices.append("A race on a server cannot be paused.")
        elif command != "suspend":
            super().obey(command, player)
        elif gate and gate.armed:  # Offline this pauses, since Space no longer reaches the window.
            super().obey("disarm")
            self.notices.append("The window lost the keyboard, so the motor is disarmed.")

    def leave_menu(self, for_good: bool = False) -> None:
        self.menu.enabled &= not for_good
        self.menu.close()

    def _has_finished(self) -> bool:
        return False  # The server says when.

    def _end_frame(self, now_ns: int) -> None:
        remote = self.remote
        self._records[self.host].note_server(remote.prediction.error_m, remote.ahead_s)
        super()._end_frame(now_ns)
        self.schedule.bring_forward(round((remote.pace - 1.0) * FRAME_NS))
        self.over |= remote.has_ended
