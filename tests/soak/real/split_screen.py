"""`rig drive` with two wheels of one model. The second player stands, and swings the rim."""

import json

from tests.soak.real import drive
from tests.soak.real.course import GUARDIAN
from tests.soak.real.seat import Seat
from tests.soak.script import FAULTED, FEEL
from tests.soak.two_players import PlayerFaults

MODULES = {name: module for name, module in drive.MODULES.items() if name != "audio"}


class SplitScreen(PlayerFaults, Seat):
    modules = MODULES | {"second guardian": GUARDIAN}

    def __init__(self, folder, sysfs, seconds, seed):
        super().__init__(folder, sysfs, seconds, seed, players=2)
        self.log, self._guest, base = folder / "drive.mcap", folder / "guest.toml", self.bases[1]
        self._guest.write_text(
            f'version = 2\n[devices.wheel]\nusb_id = "{base.usb_id}"\nport = "{base.port}"\n'
            f"[axes.steering]\ncode = 0\n[wheel]\nrange_deg = 900\n{FEEL}parking = 2.0\n"
        )

    def command(self, stack):
        options = ("--second-player", self._guest, "--mode", self.mode, "--log", self.log)
        return self.drive_command(stack, *options, "--no-audio", *drive.WINDOW)

    def run(self, **variables):
        figures, summary = super().run(**variables), json.loads(self.output)
        return figures | {"frames": summary["frames"], "frames_lost": summary["log_frames_lost"]}

    def play(self):
        yield from self.begin(lambda: self.frame)
        yield from self.soak([*self.player_faults, self.loop_and_guardian_frozen])
        self.take_figures()
        yield from self.quit()

    def move(self, now_s):
        super().move(now_s)
        self.swing(1, now_s)

    def wheel_faulted(self):
        with self.stopped(("guardian", "second guardian")[self.player]):
            yield from self.until(lambda: self.motor.startswith(FAULTED), "fault", 10.0)
            yield from self.stays_slack()
        yield from self.stays_slack()
