"""An engine's sound, as two rows: what is heard of it on the left and on the right."""

import math
import random
from itertools import cycle

import numpy as np

from rig.audio import noises, pipes
from rig.audio.blocks import (
    BLOCK,
    BLOCK_S,
    RAMP,
    RATE_HZ,
    Clips,
    Glide,
    Oscillator,
    Samples,
    clamp,
    quick_sine,
    rise,
)
from rig.audio.car import Car, Engine, Events
from rig.protocol.engine_characters import Combustion, Tonal, characters

FULL_LEVEL = 0.16  # about the RMS at full load on the redline
LIMITER_HZ = 15.0
LIMITER_HOLD_S = 0.07


class CombustionEngine:
    """Turns a crank, and adds the sound of a firing at each angle in the firing table."""

    def __init__(self, engine: Engine, character: Combustion, seed: int) -> None:
        self._engine, self._character = engine, character
        self._random = random.Random(seed)
        self._firings = cycle(pipes.firing_table(character))
        self._to_firing_deg = self._random.uniform(0, 90)
        self._rpm, self._load = Glide(0.012), Glide(0.02)
        self._starter, self._starter_tone = Glide(0.045), Oscillator()
        self._limiter_s = self._limiter_turns = 0.0
        self._clips = Clips()
        self._sounds = pipes.sounds(character)
        longest_delay = max(character.headers_m) / pipes.HOT_GAS_MPS * RATE_HZ
        ahead = BLOCK + math.ceil(longest_delay) + pipes.FIRING_SAMPLES + 4
        self._ahead = np.zeros((ahead, 2), np.float32)

    def start_at(self, car: Car) -> None:
        self._rpm.value, self._load.value = car.rpm, car.load

    def react(self, car: Car, events: Events) -> None:
        if car.limiter:
            self._limiter_s = LIMITER_HOLD_S
        if events.backfire:
            self._backfire(car.rpm)
        if events.stall:
            self._clips.play(noises.clips()["shudder"][0], 0.16)

    def render(self, car: Car, cranking: bool) -> Samples:
        before_rpm = self._rpm.value
        rpm, load = self._rpm.step(car.rpm), self._load.step(car.load)
        self._fire(rpm, load, float(car.running))
        ears = self._ahead[:BLOCK].T.astype(np.float64, order="C")
        self._ahead[:-BLOCK] = self._ahead[BLOCK:]
        self._ahead[-BLOCK:] = 0.0
        self._clips.add_to(ears)
        if not self._starter.rests(cranking):
            ears += self._starter.ramp(cranking) * self._starter_whine(before_rpm, rpm)
        return ears

    def _fire(self, rpm: float, load: float, burning: float) -> None:
        engine = self._engine
        revs = clamp(rpm / engine.redline_rpm)
        if self._limiter_cuts():
            load, burning = 0.0, 0.5
        level = FULL_LEVEL * (0.4 + 0.6 * revs) * self._sounds.gain_at(max(rpm, engine.idle_rpm))
        height = level * (0.22 + 0.3 * burning + 0.38 * load * burning)
        effort = (0.1 + 0.7 * load) * burning + 0.2 * revs
        # Thin mixtures burn unevenly, so idle and overrun are lumpier than full load.
        unevenness = 0.45 - 0.27 * load

        chance, block_deg = self._random.random, 6 * rpm * BLOCK_S
        ahead, firings = self._ahead, self._sounds.firings
        while self._to_firing_deg < block_deg:
            interval_deg, bank, delay, strength = next(self._firings)
            # Up to a sample of jitter, or at some speeds every firing would get the same noise.
            when = self._to_firing_deg / block_deg * BLOCK + delay + chance()
            start, timing = divmod(int(when * pipes.TIMING_STEPS), pipes.TIMING_STEPS)
            step = int(0.999 * (effort * (pipes.EFFORT_STEPS - 1) + chance()))  # dithered
            gain = height * strength * (1 + unevenness * (chance() - 0.5))
            span = ahead[start : start + pipes.FIRING_SAMPLES]
            span += firings[bank, step, timing] * np.float32(gain)
            self._to_firing_deg += interval_deg
        self._to_firing_deg -= block_deg

    def _limiter_cuts(self) -> bool:
        """Stutter at a steady rate: the solver's own cuts are too quick to show in frames."""
        if self._limiter_s <= 0:
            self._limiter_turns = 0.0
            return False
        self._limiter_s -= BLOCK_S
        self._limiter_turns += LIMITER_HZ * BLOCK_S
        return self._limiter_turns % 1 < 0.55

    def _backfire(self, rpm: float) -> None:
        """One bang as the unburnt fuel lights, then smaller pops as it runs out."""
        # It comes at most corners, so it must differ each time, and be fiercest only at high revs.
        after_s, gain = 0.04, self._random.uniform(0.4, 0.7) * clamp(rpm / self._engine.redline_rpm)
        for _ in range(self._random.randint(2, 5)):
            self._clips.play(self._random.choice(self._sounds.bangs), gain, after_s)
            after_s += self._random.uniform(0.05, 0.17)
            gain *= self._random.uniform(0.55, 0.9)

    def _starter_whine(self, before_rpm: float, rpm: float) -> Samples:
        """The pinion on a ring gear of 130 teeth, slowed by every compression."""
        teeth = self._starter_tone.angles(130 / 60 * (before_rpm + (rpm - before_rpm) * RAMP))
        strokes = np.sin(teeth * (self._character.firings_per_turn / 130))
        mesh = teeth + 9 * strokes
        whine: Samples = (0.018 + 0.01 * strokes) * (np.sin(mesh) + 0.6 * np.sin(2 * mesh))
        return whine


class TonalEngine:
    """A motor without cylinders: a chord that rises with its speed."""

    def __init__(self, engine: Engine, character: Tonal) -> None:
        self._engine, self._character = engine, character
        self._revs, self._level = Glide(0.02), Glide(0.04)
        self._tone, self._flutter = Oscillator(), Oscillator()
        ratios, levels = np.array(character.partials).T
        self._ratios = ratios[:, None]
        lean = 0.15 * (-1) ** np.arange(len(levels))
        self._to_ears = np.array([1 + lean, 1 - lean]) * levels / np.linalg.norm(levels)

    def start_at(self, car: Car) -> None:
        self._revs.value = clamp(car.rpm / self._engine.redline_rpm)

    def react(self, car: Car, events: Events) -> None:
        """Nothing burns, so nothing backfires or stalls."""

    def render(self, car: Car, cranking: bool) -> Samples:
        character = self._character
        revs = clamp(car.rpm / self._engine.redline_rpm)
        pitch = 0.78 + character.lift * self._revs.ramp(revs)
        chord = quick_sine(self._ratios * self._tone.angles(character.base_hz * pitch))
        turning = max(character.standstill, rise(revs, 0.0, 0.08))
        level = 1.2 * FULL_LEVEL * turning * (0.35 + 0.65 * car.load) * (0.6 + 0.4 * revs)
        throb = 1 + character.flutter * quick_sine(self._flutter.angles(character.flutter_hz))
        ears: Samples = self._to_ears @ chord * (self._level.ramp(level) * throb)
        return ears


def engine_sound(engine: Engine, seed: int) -> CombustionEngine | TonalEngine:
    character = characters()[engine.character]
    if isinstance(character, Tonal):
        return TonalEngine(engine, character)
    return CombustionEngine(engine, character, seed)
