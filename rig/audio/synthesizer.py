"""Frames in, stereo out. The live drive and the export both use this, and it has no clock."""

import math
from collections.abc import Sequence

import numpy as np

from rig.audio import noises
from rig.audio.blocks import BLOCK, BLOCK_S, SILENT, Glide, Samples, soft_limit
from rig.audio.car import Car, Engine, Vector, read_car
from rig.audio.games import GameSounds
from rig.audio.space import EARSHOT_M, Flight, Mover
from rig.audio.spotter import Spotter
from rig.audio.voice import Voice, Wind
from rig.audio.weather import WeatherSound
from rig.protocol.frame import Frame

MAX_RIVALS = 6
SILENCE_AFTER_S = 0.25
# The distance at which another car is as loud as one's own: less through a cabin than in the open.
CABIN_REACH_M, OPEN_REACH_M = 3.5, 14.0
_HELD_SHARE = 0.85  # A voiced car counts as this much nearer, so that two do not keep swapping.
_TO_MONO = np.array([0.7, 0.3])


class Presence:
    """Fades the sound out in a pause and when frames stop, and in again when they come."""

    def __init__(self, volume: float) -> None:
        self._volume = volume
        self._fresh_for_s = 0.0
        self._level = Glide(0.015)

    def note(self, frame: Frame) -> None:
        self._fresh_for_s = 0.0 if frame.rig["paused"] else SILENCE_AFTER_S

    def next_gains(self) -> Samples | None:
        """Return the next block's gains, or None once there is only silence."""
        target = self._volume if self._fresh_for_s > 0 else 0.0
        self._fresh_for_s -= BLOCK_S
        return None if self._level.rests(target) else self._level.ramp(target)


class _Source:
    def __init__(self, engine: Engine, index: int, car: Car) -> None:
        self.voice = Voice(engine, index, car)
        self.mover = Mover(car.position_m, car.velocity_mps)
        self.flight = Flight()
        self.wanted = True
        self._entrance, self.level = Glide(0.03), Glide(0.03, 1.0)

    def emit(self) -> Samples:
        ears = self.voice.render()
        sound = _TO_MONO.dot(ears)
        if self._entrance.value < 1 - SILENT:  # or its first sound would arrive as a step
            sound *= self._entrance.ramp(1.0)
        self.flight.emit(sound, self.mover)
        return ears


class Synthesizer:
    """Give it each frame with `hear`, and take `BLOCK` samples at a time with `render`."""

    channels = 2

    def __init__(
        self,
        engines: Sequence[Engine],
        volume: float = 1.0,
        spotter: Spotter | None = None,
        weather: WeatherSound | None = None,
    ) -> None:
        self._engines, self.spotter = engines, spotter
        self._weather, self._games = weather, GameSounds()
        self._presence = Presence(volume)
        self._sources: dict[int, _Source] = {}
        self._own, self._driver = 0, Car()
        self._trackside: Mover | None = None
        self._moved = False
        self._inside = Glide(0.02, 1.0)
        self._wind = Wind()
        # Fill the caches now: there is no time for it once blocks are due.
        noises.clips()
        for engine in set(engines):
            Voice(engine, 0, Car()).render()

    @property
    def voiced(self) -> list[int]:
        return sorted(self._sources)

    def listen_from(self, position_m: Vector | None) -> None:
        """Stand at a place, facing the driver's car; or with None, sit in that car."""
        if position_m != (self._trackside and self._trackside.position_m):
            self._trackside = position_m and Mover(position_m)
            self._moved = True
            if not self._sources:
                self._inside.value = float(position_m is None)

    def hear(self, frame: Frame) -> None:
        self._presence.note(frame)
        if frame.rig["paused"]:
            return
        if spotter := self.spotter:  # Another thread may turn it off.
            spotter.hear(frame)
        if self._weather:
            self._weather.hear(frame)
        self._games.hear(frame)
        self._own, cars, wanted = frame.own, frame.cars, self._nearest(frame)
        for index in dict.fromkeys([*wanted, *self._sources]):
            car = read_car(cars[index])
            if index not in self._sources:
                if len(self._sources) > MAX_RIVALS and index != frame.own:
                    continue  # It gets a voice once another car's has faded out.
                self._sources[index] = _Source(self._engines[index], index, car)
            source = self._sources[index]
            source.wanted = index in wanted
            source.voice.hear(car, float(frame.rig["time_s"]))
            source.mover.report(car.position_m, car.velocity_mps)
            if index == frame.own:
                self._driver = car

    def render(self) -> Samples:
        """Return the next block, with a row for each ear."""
        gains = self._presence.next_gains()
        if gains is None:
            return np.zeros((self.channels, BLOCK))
        for source in self._sources.values():
            source.mover.step()
        own = self._sources[self._own]
        listener, yaw_rad = self._place_listener(own.mover)
        inside = self._inside.ramp(self._trackside is None)
        reach_m = OPEN_REACH_M + (CABIN_REACH_M - OPEN_REACH_M) * self._inside.value

        # Its own sound is always in flight too, for a cut to a distant camera to find.
        mix = inside * (own.emit() + self._wind.render(self._driver.speed_mps))
        if self._inside.value < 1 - SILENT:
            mix += (1 - inside) * own.flight.arrive(own.mover, listener, yaw_rad, reach_m)
        for index, source in list(self._sources.items()):
            if index != self._own:
                source.emit()
                audible_m = reach_m * source.level.step(source.wanted)
                mix += source.flight.arrive(source.mover, listener, yaw_rad, audible_m)
                if source.level.value < 10 * SILENT:
                    del self._sources[index]
        if spotter := self.spotter:
            spotter.add_to(mix)
        if self._weather:
            self._weather.add_to(mix)
        self._games.add_to(mix)
        return soft_limit(mix * gains)

    def _place_listener(self, driver: Mover) -> tuple[Mover, float]:
        listener, yaw_rad = driver, self._driver.yaw_rad
        if self._trackside:
            listener = self._trackside
            listener.jumped = False
            (x, y, _), (here_x, here_y, _) = driver.position_m, listener.position_m
            yaw_rad = math.atan2(y - here_y, x - here_x)
        listener.jumped |= self._moved
        self._moved = False
        return listener, yaw_rad

    def _nearest(self, frame: Frame) -> list[int]:
        bodies, own = frame.bodies, frame.own
        xs, ys = bodies["x_m"].tolist(), bodies["y_m"].tolist()
        x, y = self._trackside.position_m[:2] if self._trackside else (xs[own], ys[own])
        ranked = sorted(
            (distance_m * (_HELD_SHARE if index in self._sources else 1), index)
            for index in range(len(xs))
            if index != own and (distance_m := math.hypot(xs[index] - x, ys[index] - y)) < EARSHOT_M
        )
        return [own, *(index for _, index in ranked[:MAX_RIVALS])]
