"""A server on the virtual network, with one driver at a wheel and a guest who comes and goes."""

import gc

from rig.loop.motor_text import describe_motor
from rig.loop.remote_world import SILENT
from sim.channels import FRAME_HZ
from tests.rig.net.virtual import BAD_LINE, IN_FLIGHT_S, Network
from tests.soak.script import ARMED, FEEL
from tests.soak.simulated.course import Simulated

STEP_S = 0.008
ROOM_S = 20.0  # of racing, which any one fault fits into
# One race that runs out of time, and one that is driven to the flag and rated.
ROTATION = "version = 1\n[[race]]\nminutes = 0.08\n[[race]]\nlaps = 5\n"
MOST_RACE_S = 600.0


class Server(Simulated):
    calm_s = (2.0, 20.0)

    def __init__(self, folder, model, seconds, seed):
        super().__init__(folder, model, seconds, seed, FEEL)
        (rotation := folder / "rotation.toml").write_text(ROTATION)
        self._network = network = Network(
            folder, players=2, races=0, rotation=rotation, log=folder / "race.mcap", seed=seed,
            **BAD_LINE,
        )  # fmt: skip
        self._server, self.said = network.server, network.said
        self._driver = network.join("Ada", emulate=model, profile=str(self.profile))
        self._driver.each_tick, self._driver.notices = self._note_life, self.said
        self._guest = network.join("Guest")
        self._drive, self._asked_nm, self._races = None, 0.0, 0

    now_s = property(lambda self: self._network.now_s)
    wheel_time_s = now_s

    @property
    def faults(self):
        return [
            self.guest_leaves, self.guest_goes_silent, self.loss_burst, self.server_frozen,
            self.driver_frozen,
        ]  # fmt: skip

    @property
    def motors(self):
        return [describe_motor(self.rig.gate, False) if self._drive else ""]

    def run(self):
        for _ in self.course:
            self._network.run(STEP_S)
            self._follow_the_driver()
            self._network.overheard.clear()
            for peer in self._network.peers.values():
                peer.forget()
        reports = self._server.reports
        assert not self._server.failure
        assert all(report.receipt for report in reports), "a race was not verified"
        assert self._races == len(reports), "the driver missed a race"
        endings = [report.ending for report in reports]
        return self.figures() | {
            "asked_nm": self._asked_nm,
            "races": {ending: endings.count(ending) for ending in endings},
        }

    def press(self, command):
        self._drive.obey(command)

    def inject(self, fault):
        for _ in self.until(self._has_room, "race", MOST_RACE_S):
            yield from self.drive_on(STEP_S)
        yield from super().inject(fault)

    def note_vitals(self):
        gc.collect()  # A server runs with the collector on.
        return super().note_vitals()

    def warm_up(self):
        yield from self.until(lambda: self._server.race, "race for the two")
        self._driver.entry = self._guest.entry = {"ready": True}  # so that races follow at once
        yield from super().warm_up()
        while self.seconds and len(self._server.reports) < 2:  # The first rating loads its model.
            yield from self.drive_on(1.0)
        if self.seconds:
            yield from self.inject(self.guest_leaves)

    def wind_up(self):
        yield from self.until_full_force()
        yield from self.inject(self.loss_burst) if self.seconds else self.note_vitals()
        self._server.stop()
        yield from self.until(lambda: self._server.is_closing and not self._drive, "end")

    def guest_leaves(self):
        with self.listening() as hear:
            self._guest.client.quic.close()
            yield from self._undisturbed(hear("Guest has left"))
        yield from self._guest_returns()

    def guest_goes_silent(self):
        """In a long soak it stays away until the server gives it up."""
        with self.listening() as hear:
            self._network.drop(self._guest)
            yield from self._undisturbed(self.until(lambda: not self._guest_drives(), "AI driver"))
            if self.seconds:
                yield from self._undisturbed(hear("Guest has left"))
        yield from self._guest_returns()

    def loss_burst(self):
        self._network.loss = 1.0
        yield from self._silence("dead line")
        self._network.loss = BAD_LINE["loss"]
        yield from self._until_back_in_step()

    def server_frozen(self):
        self._network.is_server_alive = False
        yield from self._silence("frozen server")
        self._network.is_server_alive = True
        yield from self._until_back_in_step()

    def driver_frozen(self):
        self._driver.is_frozen = True
        yield from self.lets_go("frozen loop", self.length(1.1, 4.0))
        self._driver.is_frozen = False
        yield from self.stays_slack()
        assert "stood still" in self.motor

    def _silence(self, cause):
        """The time counts from the last packet that was already on its way."""
        with self.listening() as hear:
            yield from self.wait(IN_FLIGHT_S)
            yield from self.lets_go(cause, self.length(1.3, 3.0))
            yield from hear(SILENT)

    def _until_back_in_step(self):
        return self.until(lambda: self._driver.remote.ahead_s > 0, "word from the server", 10.0)

    def _guest_returns(self):
        self._network.drop(self._guest)
        self._guest = self._network.join("Guest", key=self._guest.key, ready=True)
        yield from self._undisturbed(self.until(self._guest_drives, "guest in their car", 10.0))

    def _guest_drives(self):
        race, key = self._server.race, self._guest.key.public_key
        return any(seat.key == key and seat.is_driven for seat in race.seats)

    def _undisturbed(self, waiting):
        for _ in waiting:
            assert self.motor.startswith(ARMED), self.motor
            yield

    def _has_room(self):
        race = self._server.race
        if not (race and self._drive and race.world.race.phase == "racing"):
            return False
        is_early = race.world.cars["race_lap"].max() < 5
        return is_early and race._last_frame - race.world.frame > ROOM_S * FRAME_HZ

    def _note_life(self):
        self.witness.renewed_s = self._driver.clock.now_ns() / 1e9

    def _follow_the_driver(self):
        driver = self._driver
        if driver.drive and not driver.drive.over and driver.drive is not self._drive:
            self._drive, self.rigs = driver.drive, [driver.rig]
            self.watch_wheel(0)
        if not self._drive:
            return
        self._asked_nm = max(self._asked_nm, abs(self._drive.host.feedback.asked_nm))
        wheel = self.rig.emulated
        if self._drive.over:  # As the loop's process does when a race ends.
            self._drive.obey("quit")
            self.rig.close()
            driver.clock.advance(200_000_000)
            assert not wheel.torque_nm, "force outlasted the race"
            self._drive, self._races = None, self._races + 1
        wheel.advance()
