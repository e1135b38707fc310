"""The sound of a single firing: a pulse, played through the exhaust and the intake.

The pipes are waveguides, solved per frequency and turned into fixed responses. Their resonances
therefore stay put while the engine's orders sweep through them, as in a real exhaust. Being
fixed, they can be applied ahead of time, and a running engine only adds up finished firings.
"""

import math
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.audio import noises
from rig.audio.blocks import RATE_HZ, Samples
from rig.protocol.engine_characters import Combustion

HOT_GAS_MPS = 500.0  # speed of sound in the exhaust
AIR_MPS = 343.0
FIRING_SAMPLES = 1792  # the echoes have died away by then
EFFORT_STEPS = 9
TIMING_STEPS = 16  # to a sample; each also has its own burst of turbulence
_SIZE = 3072
_SPEEDS_RPM = np.geomspace(400, 25_000, 84)  # 5 % apart
_S = 2j * math.pi * np.fft.rfftfreq(_SIZE, 1 / RATE_HZ)

Response = NDArray[np.complex128]


class Firing(NamedTuple):
    interval_deg: float  # to the next
    bank: int
    delay: float  # through the header, in samples
    strength: float


class Sounds(NamedTuple):
    firings: NDArray[np.float32]  # by bank, effort, timing, sample and ear
    bangs: tuple[Samples, ...]
    gains: Samples  # at each of _SPEEDS_RPM

    def gain_at(self, rpm: float) -> float:
        """Return the height of firings that gives a level of about 1 at full effort."""
        return float(np.interp(rpm, _SPEEDS_RPM, self.gains))


def firing_table(character: Combustion) -> list[Firing]:
    order = character.firing_order
    intervals_deg = islice(cycle(character.intervals_deg), len(order))
    bank_of = {cylinder: bank for bank, row in enumerate(character.banks) for cylinder in row}
    wear = np.random.default_rng(len(order))  # No two cylinders are quite alike.
    return [
        Firing(
            interval_deg,
            bank_of[cylinder],
            character.headers_m[cylinder - 1] / HOT_GAS_MPS * RATE_HZ,
            wear.uniform(0.95, 1.05),
        )
        for cylinder, interval_deg in zip(order, intervals_deg, strict=True)
    ]


def _low_pass(hz: float) -> Response:
    return np.asarray(1 / (1 + _S / (math.tau * hz)), np.complex128)


def _high_pass(hz: float) -> Response:
    return 1 - _low_pass(hz)


def _pipe(length_m: float, reflection: float, speed_mps: float = HOT_GAS_MPS) -> Response:
    """A pipe with one closed and one open end, whose echoes lose their highs."""
    echo: Response = reflection * _low_pass(2800) * np.exp(-_S * 2 * length_m / speed_mps)
    return 1 / (1 + echo)


def _levelled(response: Response) -> Response:
    """Scale it so that a middling pulse comes out with an energy of 1."""
    return response / float(np.linalg.norm(np.fft.irfft(response * _low_pass(1500) ** 3)))


def _exhaust(character: Combustion, pipe_m: float) -> Response:
    # The shortest path is the strongest, so that no frequency cancels outright.
    muffler = np.sum(
        [
            0.45**rank * np.exp(-_S * length_m / HOT_GAS_MPS) * _pipe(length_m, 0.25)
            for rank, length_m in enumerate(character.muffler_m)
        ],
        axis=0,
    )
    header = _pipe(float(np.mean(character.headers_m)), 0.3)
    travel = np.exp(-_S * pipe_m / HOT_GAS_MPS)
    # The shelf stands for the bark of steepened wave fronts, which linear pipes cannot make.
    body = (_low_pass(character.body_hz) + 0.24 * _low_pass(3500)) * _high_pass(28) ** 2
    return _levelled(header * travel * _pipe(pipe_m, 0.42) * muffler * body)


def _intake(character: Combustion) -> Response:
    ratio = _S / (math.tau * character.intake_hz)
    airbox = (ratio / 1.6) / (ratio**2 + ratio / 1.6 + 1)
    return _levelled(airbox * _pipe(0.3, 0.45, AIR_MPS) * _high_pass(60))


def _pulses(character: Combustion, effort: float, random: np.random.Generator) -> Response:
    """A blow-down for each timing step, and the turbulent flow that follows it."""
    corner_hz = 380 * 10 ** (character.sharpness * effort)
    delays_s = np.arange(TIMING_STEPS)[:, None] / (TIMING_STEPS * RATE_HZ)
    time = np.arange(320) / 22
    flow = time**2 * np.exp(-time) / 44  # of unit area, as the blow-down is
    noise = random.normal(size=(TIMING_STEPS, len(flow)))
    turbulence = np.fft.rfft(flow * (noise - noise.mean(axis=0)), _SIZE)
    turbulence *= _high_pass(400) ** 2 * _low_pass(9000) ** 2
    rasp = character.rasp * (0.3 + 1.15 * effort**2)
    return np.asarray(_low_pass(corner_hz) ** 3 * np.exp(-_S * delays_s) + rasp * turbulence)


@cache
def sounds(character: Combustion) -> Sounds:
    exhausts = [_exhaust(character, pipe_m) for pipe_m in character.pipes_m]
    intake = character.intake * _intake(character)
    # Unequal shares of the banks in each ear, since equal ones would cancel a V8's burble.
    to_ears = [(0.9, 0.4), (0.4, 0.9)] if len(exhausts) == 2 else [(1.0, 1.0)]
    random = np.random.default_rng(1)
    fade = np.minimum(np.arange(FIRING_SAMPLES)[::-1] / 400, 1)
    firings = np.empty((len(exhausts), EFFORT_STEPS, TIMING_STEPS, FIRING_SAMPLES, 2), np.float32)
    for step, effort in enumerate(np.linspace(0, 1, EFFORT_STEPS)):
        pulses = _pulses(character, effort, random)
        for bank, exhaust in enumerate(exhausts):
            for ear, share in enumerate(to_ears[bank]):
                heard = np.fft.irfft(pulses * (share * exhaust + (0.2 + 0.7 * effort) * intake))
                firings[bank, step, :, :, ear] = heard[:, :FIRING_SAMPLES] * fade
    tailpipe = np.fft.irfft(exhausts[0])[:FIRING_SAMPLES] * fade
    bangs = tuple(_backfire(bang, tailpipe) for bang in noises.clips()["bang"])
    return Sounds(firings, bangs, _gains(firing_table(character), firings[:, -1, 0]))


def _gains(table: list[Firing], firings: NDArray[np.float32]) -> Samples:
    """Undo the broad trend of level with speed, and leave the narrow resonances.

    Otherwise an engine would fade wherever its strongest order leaves the exhaust's pass band.
    """
    # Deep bass counts for less, as it does to the ear and on small speakers.
    spectra = np.fft.rfft(firings, _SIZE, axis=1) * _high_pass(70)[:, None]
    ends_deg = np.cumsum([firing.interval_deg for firing in table])
    levels = []
    for rpm in _SPEEDS_RPM:
        cycle_samples = ends_deg[-1] / (6 * rpm) * RATE_HZ
        orders = np.arange(1, cycle_samples / 16) / cycle_samples  # to 3 kHz, in turns a sample
        total = np.zeros((len(orders), 2), np.complex128)
        for firing, end_deg in zip(table, ends_deg, strict=True):
            when = (end_deg - firing.interval_deg) / ends_deg[-1] * cycle_samples + firing.delay
            turn = np.exp(-2j * math.pi * orders * when)[:, None]
            total += turn * spectra[firing.bank, np.rint(orders * _SIZE).astype(int)]
        levels.append(np.linalg.norm(total) / cycle_samples)
    window = np.hanning(9)
    trend = np.convolve(np.pad(levels, 4, "edge"), window / window.sum(), "valid")
    return np.asarray(1 / trend, np.float64)


def _backfire(bang: Samples, tailpipe: Samples) -> Samples:
    """The boom from inside the exhaust, and the crack at its mouth."""
    size = 1 << 14
    boom = np.fft.irfft(np.fft.rfft(bang, size) * np.fft.rfft(tailpipe, size))
    boom = boom[: len(bang) + len(tailpipe)] / float(abs(boom).max())
    boom[: len(bang)] += 0.7 * bang
    return boom / float(abs(boom).max())
