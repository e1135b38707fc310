"""Scripted drives for the synthesizer, and measures of what it makes of them."""

import numpy as np

from rig.audio.blocks import RATE_HZ
from rig.audio.car import Engine
from rig.audio.render import render
from rig.audio.synthesizer import Synthesizer
from rig.protocol.engine_characters import Combustion, characters
from rig.protocol.frame import FrameLayout
from sim.channels import FRAME_HZ
from sim.frame_tables import ALL_TABLES

COMBUSTION = [name for name, kind in characters().items() if isinstance(kind, Combustion)]
USUAL = {
    "attitude": (1, 0, 0, 0),
    "tyre_load_n": 3500,
    "engine_running": 1,
    "gear": 3,
}
PULLING = {"engine_rpm": 4800, "engine_load": 1, "throttle": 1}
ENGINE_OFF = {"engine_rpm": 0, "engine_running": 0}


def engine(character="v8"):
    return Engine(character, 900.0 if character in COMBUSTION else 0.0, 7500.0)


def script(seconds, *cars, paused=lambda time_s: False, own=0):
    """Each car is its channels' values, or a function of time that returns them."""
    frames, layout = [], FrameLayout(ALL_TABLES, len(cars), (own,))
    for number in range(1, round(seconds * FRAME_HZ) + 1):
        time_s = number / FRAME_HZ
        frame = layout.blank()
        rig, rows = frame.rig, frame.rows
        rig["frame"], rig["time_s"], rig["paused"] = number, time_s, paused(time_s)
        for row, car in zip(rows, cars, strict=True):
            for name, value in (USUAL | (car(time_s) if callable(car) else car)).items():
                row[name] = value
        frames.append(frame)
    return frames


def moving(x_m, speed_mps, y_m=0.0):
    return {"x_m": x_m, "y_m": y_m, "velocity_mps": (speed_mps, 0, 0), "speed_mps": abs(speed_mps)}


def play(source, frames):
    return np.hstack(list(render(source, frames)))


def listen(seconds, *cars, character="v8", **options):
    """Return a row of samples for each ear."""
    synthesizer = Synthesizer([engine(character)] * len(cars))
    return play(synthesizer, script(seconds, *cars, **options))


def sweep(time_s):
    """Eight seconds through all that a car does, with everything at once near the end."""
    rpm = np.interp(time_s, [0.3, 0.35, 0.9, 1.1, 1.5, 4, 4.6, 5.6, 6.4, 7.2, 7.7],
                    [0, 220, 260, 1400, 900, 7500, 7500, 4500, 7000, 7000, 0])  # fmt: skip
    throttle = float(1.5 < time_s < 4.6 or 5.6 < time_s < 6.6)
    speed_mps = np.interp(time_s, [1.5, 4, 7.2, 7.7], [0, 60, 50, 0])
    return moving(0, speed_mps) | {
        "engine_rpm": rpm,
        "engine_running": 0.9 < time_s < 7.2,
        "throttle": throttle,
        "engine_load": throttle,
        "limiter": 4 < time_s < 4.6,
        "gear": 3 if time_s < 6 else 4,
        "boost_kpa": np.interp(time_s, [2, 3.5, 4.6, 5], [0, 110, 110, 0]),
        "slip": 3.0 if 6.2 < time_s < 7 else 0.2,
        "surface": 8 if 6.4 < time_s < 6.9 else 0,
        "impacts": time_s > 6.65,
        "impact_mps": 30,
    }


def during(sound, start_s, end_s):
    return sound[..., round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def decibels(sound):
    return 10 * np.log10(np.mean(np.square(sound)) + 1e-30)


def spectrum(sound, size=None):
    """Return frequencies and the power at each, summed over the ears."""
    sound = np.atleast_2d(sound)
    size = size or sound.shape[1]
    power = abs(np.fft.rfft(sound * np.hanning(sound.shape[1]), size)) ** 2
    return np.fft.rfftfreq(size, 1 / RATE_HZ), power.sum(axis=0) / sound.shape[1] ** 2


def band_decibels(sound, low_hz, high_hz):
    hz, power = spectrum(sound)
    return 10 * np.log10(power[(hz >= low_hz) & (hz <= high_hz)].sum() + 1e-30)


def peak_hz(sound, low_hz=0, high_hz=RATE_HZ):
    hz, power = spectrum(sound, 1 << 18)
    return hz[np.argmax(power * ((hz >= low_hz) & (hz <= high_hz)))]
