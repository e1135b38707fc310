"""A game on the bridge's socket, and what goes wrong with it. It runs on either clock."""

import math
from contextlib import suppress

import msgspec

from drivers.virtual.effects import GameEffect
from drivers.virtual.playback import MOST_EFFECTS, GameCommand
from rig.protocol.sockets import drain, socket_pair
from tests.rig.bridge.virtual import constant

UPDATES_PER_S, FLOOD_PER_S = 60, 2000
ROAD = GameEffect("sine", 3000, period_ms=50)


class Game:
    """It pulls from side to side at full force, over a road's buzz."""

    def __init__(self, now_ns):
        self.line, self.bridge_end = socket_pair()
        self.updates_per_s, self.uploads, self.reports = 0, 0, 0
        self._now_ns, self._updated_ns = now_ns, 0

    def start(self):
        self.send("opened")
        self.play(constant(0.0), ROAD)

    def play(self, *effects):
        for slot, effect in enumerate(effects):
            self.send("upload", slot, effect=effect)
            self.send("play", slot, 1)
        self.updates_per_s, self._slots = UPDATES_PER_S, range(len(effects))

    def stop(self):
        for slot in self._slots:
            self.send("play", slot, 0)

    def die(self):
        """The kernel closes its node, and then erases its effects."""
        self.updates_per_s = 0
        self.send("closed")
        for slot in range(MOST_EFFECTS):
            self.send("erase", slot)

    def step(self):
        self.reports += sum(1 for _ in drain(self.line, 4096))
        now_ns = self._now_ns()
        if due := min((now_ns - self._updated_ns) * self.updates_per_s // 10**9, 40):
            self._updated_ns, pull = now_ns, constant(math.sin(2e-9 * now_ns))
            with suppress(BlockingIOError):  # The receiver is frozen.
                for _ in range(due if self.updates_per_s == FLOOD_PER_S else 1):
                    self.send("upload", effect=pull)

    def send(self, what, slot=0, value=0, effect=None):
        command = GameCommand(self._now_ns(), what, slot, value, effect)
        self.line.send(msgspec.msgpack.encode(command))
        self.uploads += what == "upload"

    def close(self):
        self.line.close()
        self.bridge_end.close()


class GameFaults:
    """For a Script that has a `game`, and `receiver_stopped` as a context."""

    @property
    def game_faults(self):
        return [
            self.game_hangs, self.game_dies, self.game_floods, self.commands_lost,
            self.receiver_frozen, self.receiver_frozen_for_long,
        ]  # fmt: skip

    def game_hangs(self):
        self.game.updates_per_s = 0
        yield from self.lets_go("hung game", self.length(1.5, 6.0))
        self.game.updates_per_s = UPDATES_PER_S

    def game_dies(self):
        self.game.die()
        yield from self.lets_go("dead game", self.length(0.3, 3.0))
        self.game.start()

    def game_floods(self):
        """Every slot plays, and one is updated 2,000 times a second. Then all are stopped."""
        self.game.play(constant(0.0), *[constant(0.01)] * (MOST_EFFECTS - 1))
        before, self.game.updates_per_s = self.game.uploads, FLOOD_PER_S
        wanted = before + self.length(0.3, 2.0) * FLOOD_PER_S
        yield from self.until(lambda: self.game.uploads > wanted, "flood")
        yield from self.until_force()
        self.game.stop()
        yield from self.lets_go("stop in a flood", 0.3)
        self.game.play(constant(0.0), ROAD)

    def commands_lost(self):
        with self.listening() as hear:
            self.game.send("lost")
            yield from self.lets_go("loss of commands", 0.3)
            yield from hear("more commands at once")
        self.game.play(constant(0.0), ROAD)

    def receiver_frozen(self):
        with self.receiver_stopped():
            yield from self.lets_go("frozen receiver", self.length(0.3, 0.8))

    def receiver_frozen_for_long(self):
        with self.receiver_stopped():
            yield from self.lets_go("frozen receiver", self.length(1.2, 3.0))
            yield from self.until(lambda: "answers the game stood still" in self.motor, "fault")
        yield from self.stays_slack()
