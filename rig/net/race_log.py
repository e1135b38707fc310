"""A server's log of one race. It is a drive's log, with a player for each seat."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np

from rig.log.recorder import Recorder
from rig.loop.rewind import KEYFRAME_EVERY_FRAMES
from rig.protocol.frame import RIG_DTYPE, Frame, layout_of, state_checksum
from rig.protocol.messages import Notice, Report, Setup
from rig.version import version
from sim.channels import FRAME_HZ
from sim.spec import PHYSICS_VERSION, WorldSpec
from sim.world import World

SERVER_KEY, DRIVER_KEYS = "server", "driver_keys"  # in the log's metadata
MOST_UNWRITTEN_S = 30


class RaceLog:
    """The disk is left to `worker`, one thread, so that the race never waits for it."""

    def __init__(
        self,
        path: Path,
        spec: WorldSpec,
        fingerprint: bytes,
        keys: Sequence[bytes],
        worker: Executor,
        say: Callable[[str], None],
    ) -> None:
        assert spec.race is not None
        metadata = {
            "rig_version": version(),
            "physics_version": str(PHYSICS_VERSION),
            "mode": spec.race.mode.id,
            SERVER_KEY: fingerprint.hex(),
            DRIVER_KEYS: ",".join(key.hex() for key in keys),
        }

        def report(news: Report) -> None:
            if isinstance(news, Notice):
                say(news.text)

        self.path, self._worker, self._started_ns = path, worker, time.time_ns()
        self._layout = layout_of(spec, spec.humans)
        setup = Setup(spec, str(path), self._started_ns, metadata, spec.humans)
        self._recorder = Recorder(setup, report)
        self._frames: list[Frame] = []
        self._writes: deque[Future[None]] = deque()
        self._needs_keyframe = True

    def add(self, world: World, steering: Sequence[Sequence[float]], by_ai: Sequence[bool]) -> None:
        rigs, state, now_ns = np.zeros(len(by_ai), RIG_DTYPE), world.snapshot(), time.time_ns()
        rigs["frame"], rigs["time_s"] = world.frame, world.frame / FRAME_HZ
        rigs["unix_ns"], rigs["wall_time_s"] = now_ns, (now_ns - self._started_ns) / 1e9
        rigs["state_checksum"] = state_checksum(state)
        rigs["tick_steer_rad"], rigs["autopilot"] = steering, by_ai
        is_keyed = self._needs_keyframe or world.frame % KEYFRAME_EVERY_FRAMES == 0
        self._frames.append(
            Frame(self._layout, rigs, world.cars.copy(), state if is_keyed else b"")
        )
        self._needs_keyframe = False
        if len(self._frames) == FRAME_HZ:
            self._hand_over()

    def close(self) -> None:
        """Call it on the worker, which by then has written all the rest."""
        self._write(self._frames)
        self._recorder.close()

    def _hand_over(self) -> None:
        frames, self._frames = self._frames, []
        while self._writes and self._writes[0].done():
            self._writes.popleft().result()
        if len(self._writes) < MOST_UNWRITTEN_S:
            self._writes.append(self._worker.submit(self._write, frames))
        else:
            self._needs_keyframe = True

    def _write(self, frames: list[Frame]) -> None:
        for frame in frames:
            self._recorder.add(frame)
