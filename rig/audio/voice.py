"""Everything that one car sounds like, heard from inside it."""

import numpy as np

from rig.audio import noises
from rig.audio.blocks import Clips, Fader, Glide, Oscillator, Samples, clamp, quick_sine, rise
from rig.audio.car import Car, Engine, Watcher
from rig.audio.engine import engine_sound
from rig.audio.noises import ROW
from rig.audio.tyres import TyreSound


class Voice:
    def __init__(self, engine: Engine, seed: int, car: Car) -> None:
        self._car = car
        self._watcher = Watcher(engine)
        self._engine = engine_sound(engine, seed)
        self._engine.start_at(car)
        self._tyres = TyreSound()
        self._textures = noises.Textures(seed)
        self._clips = Clips()
        self._boost_kpa, self._turbine = Glide(0.06), Oscillator()

    def hear(self, car: Car, time_s: float) -> None:
        self._car = car
        events, clips = self._watcher.watch(car, time_s), noises.clips()
        self._engine.react(car, events)
        self._tyres.follow(car)
        if events.shift:
            self._clips.play(clips["shift"][0], 0.09 + 0.09 * car.throttle)
        if events.blow_off:
            self._clips.play(clips["blow-off"][0], 0.2 * rise(car.boost_kpa, 0, 110))
        if events.impact_mps:
            self._clips.play(clips["thud"][0], 0.6 * rise(events.impact_mps, 0, 10) ** 0.6)
            crash = clips["crash"][car.impacts % len(clips["crash"])]
            self._clips.play(crash, 0.7 * rise(events.impact_mps, 1.5, 20) ** 0.7)

    def render(self) -> Samples:
        textures = self._textures.next_block()
        ears = self._engine.render(self._car, self._watcher.cranking)
        ears += self._tyres.render(textures)
        if not self._boost_kpa.rests(self._car.boost_kpa):
            boost_kpa = self._boost_kpa.ramp(self._car.boost_kpa)
            whistle = quick_sine(self._turbine.angles(1400 + 290 * np.sqrt(boost_kpa)))
            ears += 9e-5 * np.minimum(boost_kpa, 130.0) * (whistle + textures[ROW["spray"]])
        self._clips.add_to(ears)
        return ears


class Wind:
    """The air around the listener. Each ear has its own noise, which makes it wide."""

    def __init__(self) -> None:
        self._ears = [(noises.Textures(seed), Fader(0.1, 1, 2)) for seed in (101, 171)]

    def render(self, speed_mps: float) -> Samples:
        strength = clamp(speed_mps / 60, 0, 1.6)
        gains = np.array([[0.015 * strength**1.5, 0.011 * strength**2]])
        rows = []
        for textures, fader in self._ears:
            block = textures.next_block()
            gusts = 1 + 0.1 * block[ROW["wander"]]
            rows.append(fader.mix(gains, block[[ROW["buffet"], ROW["rush"]]])[0] * gusts)
        return np.array(rows)
