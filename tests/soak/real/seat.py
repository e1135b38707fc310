"""A real-time part with a car in it: serial pedals, and a driver who reads the dashboard."""

from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from tests.command import RIG
from tests.soak import board
from tests.soak.real.course import Real
from tests.soak.real.devices import Pedals
from tests.soak.real.driver import DASH_LINE, Driver
from tests.soak.script import ARMED, FEEL, MODE

WARM_UP_S = 60.0
SLOW_TO_WARM = ("recorder", "audio", "view", "outputs")


class Seat(Real):
    def __init__(self, folder, sysfs, seconds, seed, players=1, track=None):
        super().__init__(folder, sysfs, seconds, seed, FEEL + board.profile(board.FIELDS), players)
        self.mode = folder / "mode.toml"
        self.mode.write_text(MODE)
        request = DriveRequest(track=track, race=RaceOptions(mode=str(self.mode)))
        self.pedals = Pedals(sysfs, self.dice)
        self.devices.append(self.pedals)
        spec = world_for(request, by_keys=False)
        self.driver = Driver(spec, self.base.rim.hands, self.pedals.board.travel)

    frame = property(lambda self: self.driver.frame)

    def drive_command(self, stack, *options):
        stack.callback(self.driver.dash.close)
        return [
            *RIG, "drive", "--json", "--profile", self.profile, "--range-deg", 900,
            "--dash", self.driver.dash.node, "--dash-line", DASH_LINE, "--dash-hz", 60, *options,
        ]  # fmt: skip

    def until_full_force(self):
        usual_deg, self.driver.weave_deg = self.driver.weave_deg, 90.0
        yield from super().until_full_force()
        yield from self.drive_on(1.0)
        self.driver.weave_deg = usual_deg

    def lasting_samples(self):
        samples = {}
        for name, pid in self.pids.items():
            life = self.samples[name, pid]
            if self.seconds:
                warm_s = max(self.warm_s, life[0][0] + WARM_UP_S)
                samples[name] = [sample for sample in life if sample[0] >= warm_s]
            elif name not in SLOW_TO_WARM:
                samples[name] = life
        return samples

    def move(self, now_s):
        self.driver.step(now_s, self.motors[0])
        if self.driver.wants_reset and self.motors[0].startswith(ARMED):
            self.driver.wants_reset = False
            self.press("reset")

    def hear(self, line, now_s):
        super().hear(line, now_s)
        if line.endswith("is back."):
            self.driver.lift_off(now_s)
