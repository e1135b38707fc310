"""A server and its clients in this process, on a virtual clock, with real QUIC packets between.

Only the sockets are left out. In their place is a network that delays, reorders and loses packets.
"""

import heapq
import itertools
import random
from concurrent.futures import Executor, Future
from pathlib import Path

import msgspec
import numpy as np

from calibration.hardware.live_rig import LiveRig
from drivers.clock import VirtualClock
from rig.loop.joined_drive import JoinedDrive
from rig.loop.progress import report_progress
from rig.loop.remote_world import RemoteWorld
from rig.net.client import Client
from rig.net.invite import Invite
from rig.net.keys import new_driver_key, server_key
from rig.net.ladder import Ladder
from rig.net.messages import Enter, Offer, RaceBegins
from rig.net.rotation import RaceChoice, plan_races
from rig.net.server import Programme, Server
from rig.protocol.drive_config import DriveConfig, Start
from rig.protocol.frame import layout_of
from rig.protocol.joined import ToClient
from rig.protocol.sockets import drain, offer, socket_pair
from rig.racing.drive_request import DriveRequest
from rig.racing.scoreboard import Scoreboard
from rig.supervisor.rigs import choose_rigs
from sim.channels import FRAME_HZ

PADDOCK = str(Path(__file__).with_name("samples") / "paddock.toml")
SERVER = ("127.0.0.1", 47800)
STEPS_A_FRAME = 2
BAD_LINE = {"round_trip_s": 0.1, "jitter_s": 0.02, "loss": 0.05}
IN_FLIGHT_S = BAD_LINE["round_trip_s"] / 2 + BAD_LINE["jitter_s"]  # at the most


class AtOnce(Executor):
    def submit(self, work, *arguments):
        future = Future()
        try:
            future.set_result(work(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


class Network:
    """Each way, a packet takes half the round trip, give or take the whole of the jitter."""

    def __init__(
        self,
        folder,
        players=1,
        races=1,
        rotation=None,
        log=None,
        seed=0,
        round_trip_s=0.01,
        jitter_s=0.0,
        loss=0.0,
        **race,
    ):
        race = {"track": PADDOCK, "laps": 1, "rivals": 0, "mode": "custom"} | race
        planned = plan_races(RaceChoice(**race), rotation, players, 1337)
        self.said, self.folder = [], folder
        self.key, self.ladder = server_key(folder), Ladder(folder)
        self.server = Server(
            Programme(planned, races, log), self.key, self.ladder, AtOnce(), self.said.append
        )
        self.invite = Invite(*SERVER, self.key.fingerprint, self.key.secret)
        self.round_trip_s, self.jitter_s, self.loss = round_trip_s, jitter_s, loss
        self.now_s, self.is_server_alive, self.peers = 0.0, True, {}
        self.overheard = []  # every packet that has gone to the server, and where from
        self._random, self._in_flight = random.Random(seed), []
        self._order, self._ports, self._steps = itertools.count(), itertools.count(5000), 0

    def join(self, name="Ada", kind=None, **options):
        address = ("127.0.0.1", next(self._ports))
        self.peers[address] = peer = (kind or Peer)(self, address, name, **options)
        return peer

    def drop(self, peer):
        """As if it were killed: it says no goodbye."""
        self.peers.pop(peer.address, None)
        peer.close()

    def send(self, packet, source, target):
        if target == SERVER:
            self.overheard.append((packet, source))
        if self._random.random() >= self.loss:
            delay_s = self.round_trip_s / 2 + self._random.uniform(-1, 1) * self.jitter_s
            entry = (self.now_s + delay_s, next(self._order), packet, source, target)
            heapq.heappush(self._in_flight, entry)

    def run(self, seconds, until=None, each_step=None):
        """With `until`, it must come true within that time."""
        end_s = self.now_s + seconds
        while self.now_s < end_s:
            if until and until():
                return self
            if each_step:
                each_step()
            self._step()
        assert until is None, self.said
        return self

    def run_to_the_green(self):
        return self.run(
            40,
            lambda: (
                self.server.race and self.server.race.world.race.phase in ("racing", "final-lap")
            ),
        )

    def run_to_the_end(self, seconds=120):
        self.run(seconds, lambda: all(peer.client.ending for peer in self.peers.values()))
        return self.run(0.1)

    def _step(self):
        self._steps += 1
        self.now_s = now_s = self._steps / (FRAME_HZ * STEPS_A_FRAME)
        while self._in_flight and self._in_flight[0][0] <= now_s:
            _, _, packet, source, target = heapq.heappop(self._in_flight)
            if target in self.peers:
                self.peers[target].client.quic.receive_datagram(packet, source, now_s)
            elif target == SERVER and self.is_server_alive:
                self.server.door.receive(packet, source, now_s)
        if self.is_server_alive and self._steps % STEPS_A_FRAME == 0:
            self.server.advance(now_s)
            for packet, target in self.server.door.packets(now_s):
                self.send(packet, SERVER, target)
        for peer in self.peers.values():
            peer.advance(now_s)
            for packet, _ in peer.client.quic.datagrams_to_send(now_s):
                self.send(packet, peer.address, SERVER)


class Peer:
    """It joins, enters each race, and drives it with the autopilot, in a real drive's loop."""

    def __init__(
        self,
        network,
        address,
        name,
        key=None,
        invite=None,
        emulate=None,
        spectates=False,
        client=Client,
        profile=None,
        **entry,
    ):
        self.address, self.key = address, key or new_driver_key(name)
        self.client = client(invite or network.invite, self.key, spectates, SERVER, network.now_s)
        self.heard, self.frames, self.notices, self.drive = [], [], [], None
        self.each_tick, self.is_frozen = None, False
        self._request = DriveRequest(emulate=emulate, autopilot=True, profile=profile)
        self.entry = entry
        self._loop_end, self._line = socket_pair()
        self._orders = msgspec.msgpack.Decoder(ToClient)

    def last(self, kind):
        return next((news for news in reversed(self.heard) if isinstance(news, kind)), None)

    def channel(self, name):
        in_rig = name in self.frames[0].rigs.dtype.names
        return np.array([(one.rig if in_rig else one.rows[one.own])[name] for one in self.frames])

    @property
    def results(self):
        """As the summary of its drive would have them."""
        message = self.frames[-1].rigs.tobytes() + bytes(self.drive.authority.newest())
        scoreboard = Scoreboard(self.race.world, self._layout, None)
        return scoreboard.score(report_progress(self.drive, message)).results

    def advance(self, now_s):
        client = self.client
        client.attend(now_s)
        while client.announcements:
            self.heard.append(news := client.announcements.pop(0))
            if isinstance(news, Offer):
                self.entered = Enter(news.race, **self.entry)
                client.obey(self.entered)
            elif isinstance(news, RaceBegins):
                self.begin(news, now_s)
        self._relay()
        while self.drive and not self.drive.over and self.clock.now_ns() < now_s * 1e9:
            if self.is_frozen:
                self.clock.sleep_until(round(now_s * 1e9) + 1)
                break
            if self.each_tick:
                self.each_tick()
            self.drive.tick(self.clock.now_ns())
            self.notices += self.drive.notices
            self.drive.notices.clear()
            self.clock.sleep_until(max(self.drive.wake_ns, self.clock.now_ns() + 1000))
        self._relay()

    def begin(self, race, now_s):
        self.race = race
        if race.seat is None:
            return
        rigs, _ = choose_rigs(self._request)
        plan = DriveConfig(race.world, rigs, seat=race.seat, ghost=race.ghost, fast=True)
        self.clock, self.frames = VirtualClock(), []
        self.race_frames = []  # the server's number for each of them; 0 while it waits
        self.clock.sleep_until(round(now_s * 1e9))
        self.rig = LiveRig(rigs[0], None, self.notices.append)
        self.rig.open(self.clock)
        self.remote = RemoteWorld(race.world, race.seat, self._loop_end)
        self.remote.autopilot.load()
        self._layout = layout_of(race.world, plan.players)
        start = Start("autopilot", None)
        self.drive = JoinedDrive(plan, start, self.remote, [self.rig], self._keep, self.clock)
        self.drive.obey("arm")

    def forget(self):
        """Let go of all that is kept for a test to look at."""
        self.heard, self.frames, self.race_frames = [], [], []

    def close(self):
        self._loop_end.close()
        self._line.close()

    def _keep(self, message):
        self.frames.append(self._layout.decode(message))
        self.race_frames.append(self.remote.world.frame * bool(self.remote.ahead_s))

    def _relay(self):
        for message in drain(self._line, 4096):
            self.client.obey(self._orders.decode(message))
        while self.client.for_loop:
            offer(self._line, msgspec.msgpack.encode(self.client.for_loop.pop(0)))


class IdlePeer(Peer):
    """It enters, but starts no drive."""

    def begin(self, race, now_s):
        self.race = race
