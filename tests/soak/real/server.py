"""`rig serve` on loopback, a driver at a wheel behind a bad line, and a fickle guest."""

import itertools
import json
import os
import signal
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from rig.loop.remote_world import SILENT
from rig.net.invite import load_invite
from tests.command import is_gone
from tests.rig.net.loopback import bad_line, joining, serving
from tests.rig.net.virtual import IN_FLIGHT_S, PADDOCK
from tests.soak.real import drive
from tests.soak.real.course import START_S, Real
from tests.soak.real.seat import Seat
from tests.soak.script import ARMED

RACE_S = 60.0
ROOM_S = 22.0  # of racing, which any one fault fits into
CLIENT = "rig.net.client_process"
EACH_RACE = {name: drive.MODULES[name] for name in ("loop", "guardian", "recorder", "outputs")}


class Server(Seat):
    modules = EACH_RACE | {"client": CLIENT}

    def __init__(self, folder, sysfs, seconds, seed):
        super().__init__(folder, sysfs, seconds, seed, track=PADDOCK)
        self._is_line_dead, self._guests = False, itertools.count(1)
        self._races, self._race_ends_s = 0, 0.0

    def command(self, stack):
        options = ("--players", 2, "--races", 0, "--laps", 50, "--minutes", RACE_S / 60)
        self._server = stack.enter_context(serving(self.folder, *options))
        self.pids["server"] = self._server.process.pid
        invite = load_invite(self.folder / "server/invite")
        line = bad_line((invite.host, invite.port), lambda: self._is_line_dead)
        replace(invite, port=stack.enter_context(line)).save(path := self.folder / "bad.invite")
        self._guests_stay = stack.enter_context(ExitStack())
        self.log = self.folder / "drive.mcap"
        return self.drive_command(
            stack, "--join", path, "--name", "Ada", "--log", self.log, "--no-view", "--no-audio"
        )

    def run(self):
        figures = super().run()
        return figures | {"races": len(self._hosted), "verified": self._verified}

    def play(self):
        yield from self.until(lambda: "Ada has joined" in self._server.said, "driver", START_S)
        self._start_guest()
        yield from self.begin(lambda: self.frame)
        self._races, self._race_ends_s = 1, RACE_S
        yield from self.until_full_force()
        faults = [
            self.guest_leaves, self.guest_killed, self.guest_goes_silent, self.loss_burst,
            self.server_frozen, self.wheel_replug,
        ]  # fmt: skip
        yield from self.rounds(faults, 0.0, (0.0, 0.5))
        if self._races == 1:
            yield from self._next_race()
        self.warm_s = self.now_s  # The server has now verified a race.
        yield from self.note_vitals()
        yield from self.inject(self.loss_burst)
        while self.now_s < self.seconds:
            yield from self.inject(self.dice.choice(faults))
        self.take_figures()
        yield from self.quit()
        self._server.process.send_signal(signal.SIGINT)
        self._hosted = json.loads(self._server.process.communicate(timeout=START_S)[0])["races"]
        self._verified = sum(bool(race["receipt"]) for race in self._hosted)

    def inject(self, fault):
        yield from self.until_force()
        if self.now_s + ROOM_S > self._race_ends_s:
            yield from self._next_race()
        yield from super().inject(fault)

    def lasting_samples(self):
        """The others begin again with each race."""
        samples = Real.lasting_samples(self)
        return {name: samples[name] for name in ("server", "supervisor", "client")}

    def guest_leaves(self):
        return self._loses_guest(lambda: self._guest.process.send_signal(signal.SIGINT))

    def guest_killed(self):
        """It is back before the server has missed it."""
        with self._undisturbed():
            os.kill(self._guest.children()[CLIENT], signal.SIGKILL)
            yield from self._guest_returns()

    def guest_goes_silent(self):
        client = self._guest.children()[CLIENT]
        yield from self._loses_guest(lambda: os.kill(client, signal.SIGSTOP), client)

    def loss_burst(self):
        with self.listening() as hear:
            self._is_line_dead = True
            yield from self.wait(IN_FLIGHT_S)
            yield from self.lets_go("dead line", self.length(1.5, 3.0))
            self._is_line_dead = False
            yield from hear(SILENT)
            yield from hear("The server is back")

    def server_frozen(self):
        with self.listening() as hear:
            with self.stopped("server"):
                yield from self.wait(IN_FLIGHT_S)
                yield from self.lets_go("frozen server", self.length(1.5, 3.0))
            yield from hear(SILENT)
            yield from hear("The server is back")

    def _loses_guest(self, cause, stopped_pid=None):
        with self._undisturbed():
            before = self._server.said.count("has left")
            cause()
            try:
                yield from self.until(lambda: self._server.said.count("has left") > before, "loss")
            finally:
                if stopped_pid:
                    os.kill(stopped_pid, signal.SIGKILL)
            yield from self._guest_returns()

    def _guest_returns(self):
        yield from self.until(lambda: self._guest.process.poll() is not None, "guest's end")
        assert "Traceback" not in self._guest.said
        self._start_guest()
        yield from self.until(lambda: "Finish first" in self._guest.said, "guest in their car")

    def _start_guest(self):
        self._guests_stay.close()
        (folder := self.folder / f"guest-{next(self._guests)}").mkdir()
        guest = joining(folder, "Guest", self.folder / "server/invite")
        self._guest = self._guests_stay.enter_context(guest)

    @contextmanager
    def _undisturbed(self):
        from_s, forced_s = self.now_s, self.witness.forced_s
        yield
        assert self.motor.startswith(ARMED), self.said[-12:]
        assert self.witness.forced_s - forced_s > 0.8 * (self.now_s - from_s), "the force went too"

    def _next_race(self):
        """The motor is slack from the end of one race until it is armed in the next."""
        self._races += 1
        yield from self.until(lambda: is_gone(self.pids["loop"]), "race's end", 2 * RACE_S)
        forced_s, self.motors = self.witness.forced_s, [""]
        yield from self.until(lambda: self.motor, f"race {self._races}")
        self._race_ends_s = self.now_s + RACE_S
        self.pids |= self.children()
        yield from self.stays_slack()
        assert self.witness.forced_s == forced_s, "there was force between two races"
        self.injected["next_race"] += 1
        yield from self.until_force()
