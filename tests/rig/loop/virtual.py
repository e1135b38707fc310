"""A whole drive on the virtual clock, in this process."""

import numpy as np
from msgspec.structs import replace

from calibration.hardware.live_rig import LiveRig
from drivers.clock import VirtualClock
from rig.loop.drive import Drive
from rig.loop.progress import report_progress
from rig.protocol.drive_config import Start
from rig.protocol.frame import layout_of
from rig.racing.drive_request import DriveRequest
from rig.racing.scoreboard import Scoreboard
from rig.supervisor.launch import make_plan
from sim.world import World


class VirtualDrive:
    def __init__(self, driver="autopilot", emulate="direct", world=None, menu="none", **request):
        plan, _ = make_plan(DriveRequest(emulate=emulate, autopilot=True, fast=True, **request))
        plan = replace(plan, world=world or plan.world)
        self.clock, self.frames, self.notices = VirtualClock(), [], []
        self.stations = [LiveRig(rig, None, self.notices.append) for rig in plan.rigs]
        self.station, self.players = self.stations[0], tuple(range(len(plan.rigs)))
        for station in self.stations:
            station.open(self.clock)
        self.world, self.gate, self.wheel = (
            World(plan.world),
            self.station.gate,
            self.station.emulated,
        )
        self.layout = layout_of(plan.world, self.players)
        self._scoreboard = Scoreboard(plan.world, self.layout, request.get("laps"))
        blank = self.layout.blank()
        self._message = blank.rigs.tobytes() + blank.rows.tobytes()
        start = Start(driver, request.get("laps"), menu, second_driver=driver)
        self.drive = Drive(plan, start, self.world, self.stations, self._keep, self.clock)

    def run(self, seconds, each_tick=None):
        end_ns = self.clock.now_ns() + round(seconds * 1e9)
        while self.clock.now_ns() < end_ns and not self.drive.over:
            if each_tick:
                each_tick()
            self.drive.tick(self.clock.now_ns())
            self.clock.sleep_until(self.drive.wake_ns)
        return self

    @property
    def score(self):
        """What the supervisor would make of the drive so far."""
        return self._scoreboard.score(report_progress(self.drive, self._message))

    def channel(self, name):
        in_rig = name in self.frames[0].rig.dtype.names
        return np.array([(frame.rig if in_rig else frame.rows[0])[name] for frame in self.frames])

    def _keep(self, message):
        self.frames.append(self.layout.decode(message))
        self._message = message
        if self.drive.score.has_changed:
            self._scoreboard.count_laps(message)
