"""`rig bridge --arm -- GAME` in the guest, with stand-in games that share its view of /dev."""

import os
import re
import signal
import sys
import time
from pathlib import Path

from tests.lab.bench import wait_for
from tests.lab.driving import Driving

GAMES = Path(__file__).with_name("games")
MODULES = {"loop": "rig.bridge.loop", "receiver": "drivers.virtual.receiver"}


class Bridging(Driving):
    def __init__(self, bench, wheel, *options, user=None):
        self._bench, self.wheel, self._user = bench, wheel, user
        self.log = bench.home / f"bridge-{time.monotonic_ns()}.mcap"
        options = ("--arm", "--json", "--log", self.log, *options)
        game = ("sh", "-c", 'echo "game $$ has $RIG_VIRTUAL_WHEEL"; exec sleep 9999')
        self.program = bench.start_rig("bridge", *options, "--", *game, user=user)
        wheel.rim.sway(3.0)  # A wheel tells nothing of its angle until it moves.
        self.expect("Arming: finding", "Motor armed")
        self.wait_until_armed()
        self.expect(" has /dev/input/event")
        self._game_pid, self.node = re.search(
            r"game (\d+) has (\S+)", self.program.stderr()
        ).groups()
        wheel.rim.hold(0.0)

    def start_in_game(self, *command):
        way_in = ("--user", "--preserve-credentials") if self._user else ()
        enter = ("nsenter", "--target", self._game_pid, "--mount", *way_in)
        return self._bench.start(*enter, *command, user=self._user)

    def start_script(self, name, *arguments):
        return self.start_in_game(sys.executable, GAMES / name, *arguments)

    def pulling(self, level, *first):
        """Start a game that keeps asking for a force."""
        return self.start_script(
            "game_client.py", self.node, *first, *[f"constant {level}", "wait 0.2"] * 2000
        )

    def centring(self, strength, angle_deg):
        """Start ffcfstress, and then steer: it takes the rim to be straight until that moves."""
        game = self.start_in_game("ffcfstress", "-d", self.node, "-a", 0, "-s", strength)
        handles = f"ls -l /proc/{game.pid()}/fd || true"
        wait_for(lambda: self.node in self._bench.guest.shell(handles), game.stderr, 60, 0.1)
        self.wheel.rim.hold(angle_deg)
        return game

    def can_open(self, *nodes):
        script = 'for node; do if true <"$node"; then echo "$node"; fi; done 2>/dev/null'
        program = self.start_in_game("sh", "-c", script, "sh", *nodes)
        assert self._bench.finish(program) == 0, program.stderr()
        return program.stdout().split()

    def wait_for_torque(self, game, least_nm, most_nm):
        def has_it():
            assert game.poll() is None, game.stdout() + game.stderr()
            return least_nm <= self.mean_torque_nm(0.2) <= most_nm

        def failure():
            said = self.program.stderr()
            return f"torque of {least_nm} to {most_nm} Nm, but {self.wheel.torque_nm}\n{said}"

        wait_for(has_it, failure, timeout_s=40)

    def wait_for_slack(self):
        """With a still rim the damping asks for nothing, so the motor's level is exactly 0."""
        wait_for(self.wheel.slack_since_s, lambda: f"slack:\n{self.program.stderr()}", 10)

    def time_for_game_to_let_go(self, game, number, limit_s):
        watch = wait_for(self._start_if_steady, lambda: f"steadiness:\n{game.stderr()}", 60)
        self._bench.guest.call(os.kill, game.pid(), number)
        time.sleep(limit_s + 0.2)
        timing = watch.timing(limit_s, wait_for(self.wheel.slack_since_s, "end to the force", 5))
        if number == signal.SIGSTOP:
            self._bench.guest.call(os.kill, game.pid(), signal.SIGCONT)
        assert timing.took_s > 0.0
        return [timing]

    def pid_of(self, part):
        return next(pid for pid, line in self.program.family().items() if MODULES[part] in line)

    def _pid(self, target):
        return self.pid_of(target) if target in MODULES else super()._pid(target)
