"""Made-up drives, and a stand-in for the supervisor that feeds them to a real child process."""

import os
import select
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import cache

import msgspec
import numpy as np

from rig.log.recorder import Recorder
from rig.protocol.frame import RIG_DTYPE, Frame, layout_of
from rig.protocol.messages import Report, Setup
from rig.protocol.sockets import HEARTBEAT, setup_file, socket_pair
from sim.channels import FRAME_HZ
from sim.frame_tables import ROW_DTYPE
from sim.spec import Entry, WorldSpec
from sim.track.load import load_track
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR, load_car

STARTED_NS = 1_800_000_000_123_456_789
KEYFRAME_EVERY = 100
PATIENCE_S = 60


@cache
def make_world(cars):
    return WorldSpec((Entry(load_car(DEFAULT_CAR)),) * cars, load_track(DEFAULT_TRACK))


def make_setup(path, cars=1, **fields):
    path.touch()
    metadata = {"mode": "practice", "driver": "Zoë"}
    return Setup(make_world(cars), str(path), STARTED_NS, metadata, **fields)


def noise(dtype, count, random):
    rows = np.zeros(count, dtype)
    for name in dtype.names:
        if rows[name].dtype.kind == "f":
            rows[name] = random.normal(size=rows[name].shape)
    return rows


def make_frames(numbers, cars=1):
    """Frames with noise in every float channel. A frame depends on its number alone."""
    frames, layout = [], layout_of(make_world(cars))
    for number in numbers:
        random = np.random.default_rng(number)
        rig = noise(RIG_DTYPE, 1, random)
        rig["frame"], rig["time_s"] = number, number / FRAME_HZ
        keyframe = random.bytes(50 + number % 7) if number % KEYFRAME_EVERY == 1 else b""
        frames.append(Frame(layout, rig, noise(ROW_DTYPE, cars, random), keyframe))
    return frames


def record(setup, frames, close=True):
    reports = []
    recorder = Recorder(setup, reports.append)
    for frame in frames:
        recorder.add(frame)
    if close:
        recorder.close()
    return reports


class Child:
    def __init__(self, process, loop, supervisor):
        self.process, self._loop, self._supervisor = process, loop, supervisor

    def send(self, frame):
        assert select.select([], [self._loop], [], PATIENCE_S)[1], "the child takes no frames"
        self._loop.send(frame.rigs.tobytes() + frame.rows.tobytes() + frame.keyframe)
        self._skip_heartbeats()

    def tell(self, message):
        self._supervisor.send(msgspec.msgpack.encode(message))

    def next_report(self):
        """Return the next report, or None once the child has gone."""
        while True:
            assert select.select([self._supervisor], [], [], PATIENCE_S)[0], "the child hangs"
            message = self._supervisor.recv(4096)
            if message != HEARTBEAT:
                return msgspec.msgpack.decode(message, type=Report) if message else None

    def finish(self):
        self._supervisor.shutdown(socket.SHUT_WR)
        reports = list(iter(self.next_report, None))
        assert self.process.wait(PATIENCE_S) == 0
        return reports

    def _skip_heartbeats(self):
        while select.select([self._supervisor], [], [], 0)[0]:
            if self._supervisor.recv(4096, socket.MSG_PEEK) != HEARTBEAT:
                return
            self._supervisor.recv(4096)


@contextmanager
def child(module, setup, restarts=0, player=0, environment=None, **options):
    (loop, child_loop), (supervisor, child_supervisor) = socket_pair(), socket_pair()
    descriptors = [setup_file(setup), child_loop.detach(), child_supervisor.detach()]
    process = subprocess.Popen(
        [sys.executable, "-m", module, *map(str, descriptors), str(restarts), str(player)],
        pass_fds=descriptors,
        env={**os.environ, **(environment or {})},
        **options,
    )
    for descriptor in descriptors:
        os.close(descriptor)
    try:
        yield Child(process, loop, supervisor)
    finally:
        process.kill()
        process.wait()
        loop.close()
        supervisor.close()
