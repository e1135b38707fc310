import math

import numpy as np
import pytest

from rig.audio.blocks import BLOCK, BLOCK_S, RATE_HZ
from rig.audio.shaker import Shaker
from rig.audio.space import Flight, Mover
from rig.audio.synthesizer import Synthesizer
from rig.audio.tyres import GROUNDS
from rig.protocol.engine_characters import characters
from sim.channels import SURFACES
from sim.frame_tables import ROW_DTYPE
from tests.rig.audio.listening import (
    ENGINE_OFF,
    PULLING,
    band_decibels,
    decibels,
    during,
    engine,
    listen,
    moving,
    peak_hz,
    play,
    script,
)

MOTOR = characters()["electric"]
AT_400_HZ = PULLING | {"engine_rpm": (400 / MOTOR.base_hz - 0.78) / MOTOR.lift * 7500}
KERB, GRASS = SURFACES.index("kerb"), SURFACES.index("grass")


def passing(speed_mps, y_m=3.0):
    """A car humming at 400 Hz, which is abreast of the origin at 2 s."""
    return lambda time_s: AT_400_HZ | moving(speed_mps * (time_s - 2), speed_mps, y_m)


def coasting(speed_mps=25, **channels):
    return during(listen(0.8, ENGINE_OFF | moving(0, speed_mps) | channels), 0.3, 0.8)


def test_a_pass_at_50_mps_shifts_400_hz_to_468_and_349():
    sound = listen(4, ENGINE_OFF, passing(50), character="electric")

    assert peak_hz(during(sound, 0.6, 1.3), 300, 600) == pytest.approx(468, rel=0.01)
    assert peak_hz(during(sound, 3, 4), 300, 600) == pytest.approx(349, rel=0.01)


def test_a_trackside_listener_hears_the_driver_s_own_car_pass_from_left_to_right():
    synthesizer = Synthesizer([engine("electric")])
    synthesizer.listen_from((0.0, 0.0, 0.0))

    sound = play(synthesizer, script(4, passing(50)))

    assert peak_hz(during(sound, 0.6, 1.3), 300, 600) == pytest.approx(468, rel=0.01)
    assert peak_hz(during(sound, 3, 4), 300, 600) == pytest.approx(349, rel=0.01)


def test_a_car_keeping_pace_is_not_shifted():
    def driver(time_s):
        return ENGINE_OFF | moving(50 * (time_s - 2) - 8, 50)

    sound = listen(1.5, driver, passing(50), character="electric")

    assert peak_hz(during(sound, 0.5, 1.5), 300, 600) == pytest.approx(400, rel=0.003)


def fly_tone(blocks, place):
    """Carry a pure 400 Hz from `place(time_s)`, a position and velocity, to the origin."""
    flight, listener, source, heard = Flight(), Mover((0, 0, 0)), Mover(*place(0.0)), []
    for block in range(blocks):
        source.report(*place(block * BLOCK_S))
        source.step()
        time_s = (block * BLOCK + np.arange(BLOCK)) / RATE_HZ
        tone = np.sin(math.tau * 400 * time_s) * np.minimum(time_s / 0.02, 1)
        flight.emit(tone, source)
        heard.append(flight.arrive(source, listener, 0.0, 10.0))
    return np.hstack(heard)


@pytest.mark.parametrize(
    ("closing_mps", "pitch"), [(100, 343 / 243), (130, 1.45), (-170, 343 / 513), (-220, 0.65)]
)
def test_doppler_is_kept_within_its_limits(closing_mps, pitch):
    start_m = 250 if closing_mps > 0 else 10
    sound = fly_tone(160, lambda t: ((start_m - closing_mps * t, 0, 0), (-closing_mps, 0, 0)))

    assert peak_hz(during(sound, 1.2, 1.7)) == pytest.approx(400 * pitch, rel=0.005)


def test_a_car_that_is_moved_neither_howls_nor_clicks():
    sound = fly_tone(150, lambda time_s: ((20 if time_s < 0.8 else 90, 0, 0), (0, 0, 0)))

    around = during(sound, 0.6, 1.0)
    assert band_decibels(around, 700, 24000) < band_decibels(around, 390, 410) - 45
    assert decibels(during(sound, 0.3, 0.7)) - decibels(during(sound, 1.2, 1.6)) == pytest.approx(
        20 * math.log10(90 / 20), abs=0.5
    )


def test_late_and_early_frames_do_not_make_the_pitch_waver():
    random = np.random.default_rng(1)

    def place(time_s):
        return (50 * (time_s + random.uniform(-0.015, 0.015)) - 200, 0, 0), (50, 0, 0)

    sound = during(fly_tone(200, place), 1, 2)

    assert band_decibels(sound, 464, 472) > band_decibels(sound, 300, 700) - 0.05


@pytest.mark.parametrize(("y_m", "yaw_rad", "ear"), [(5, 0, 0), (-5, 0, 1), (5, math.pi, 1)])
def test_another_car_sounds_on_its_own_side(y_m, yaw_rad, ear):
    sound = listen(0.5, ENGINE_OFF | {"yaw_rad": yaw_rad}, PULLING | {"y_m": y_m})

    assert decibels(sound[ear]) > decibels(sound[1 - ear]) + 10


def test_distance_delays_quietens_and_dulls():
    near, far = (listen(1.2, ENGINE_OFF, PULLING | {"x_m": x_m}) for x_m in (10, 171.5))

    assert not during(far, 0, 0.5).any()
    assert during(far, 0.5, 0.53).any()
    near, far = during(near, 0.7, 1.2), during(far, 0.7, 1.2)
    quieter = decibels(near) - decibels(far)
    assert quieter == pytest.approx(20 * math.log10(17.15), abs=2)
    assert band_decibels(near, 3000, 8000) - band_decibels(far, 3000, 8000) > quieter + 5


def test_the_nearest_six_have_voices_and_give_them_up_to_nearer_cars():
    field = [PULLING | {"x_m": 20 * place} for place in range(9)]
    synthesizer = Synthesizer([engine()] * 10)
    frames = script(0.8, *field, lambda time_s: PULLING | {"x_m": 300 if time_s < 0.2 else 10})
    voiced = []
    for frame in frames:
        synthesizer.hear(frame)
        synthesizer.render()
        voiced.append(synthesizer.voiced)

    assert voiced[5] == [0, 1, 2, 3, 4, 5, 6]
    assert voiced[-1] == [0, 1, 2, 3, 4, 5, 9]
    assert max(map(len, voiced)) == 7


def test_a_pause_or_an_end_of_frames_fades_to_silence():
    synthesizer = Synthesizer([engine()])
    sound = play(synthesizer, script(1.5, PULLING, paused=lambda time_s: 0.5 < time_s < 1))
    after = np.hstack([synthesizer.render() for _ in range(60)])

    assert decibels(during(sound, 0.49, 0.5)) > -35
    assert not during(sound, 0.7, 0.98).any()
    assert decibels(during(sound, 1.1, 1.5)) > -25
    assert decibels(during(after, 0, 0.2)) > -25
    assert not during(after, 0.45, 1).any()


def test_volume_scales_the_sound():
    frames = script(0.3, {"engine_rpm": 3000})
    full, half, none = (play(Synthesizer([engine()], volume), frames) for volume in (1, 0.5, 0))

    assert full.any()
    assert half == pytest.approx(full / 2)
    assert not none.any()


def test_tyres_screech_by_slip_and_surface():
    def screech(**channels):
        return band_decibels(coasting(**channels), 650, 1250)

    gripping, limit, sliding = (screech(slip=slip) for slip in (0.5, 1.1, 2.5))

    assert gripping + 10 < limit < sliding - 6
    assert screech(slip=2.5, surface=GRASS) < sliding - 8
    assert screech(slip=2.5, tyre_load_n=0) < gripping
    assert not coasting(0, slip=2.5).any()
    assert decibels(coasting(0, slip=2.5, wheel_speed_rad_s=60)) > -30
    assert set(GROUNDS) == set(SURFACES)


def test_understeer_sings_higher_than_oversteer():
    front, rear = (coasting(slip=slip) for slip in ([2, 2, 0, 0], [0, 0, 2, 2]))

    assert peak_hz(front, 500) > 1.2 * peak_hz(rear, 500)


@pytest.mark.parametrize("speed_mps", [20, 40])
def test_a_kerb_rumbles_on_its_side_at_the_rate_of_its_ribs(speed_mps):
    sound = coasting(speed_mps, surface=[KERB, 0, KERB, 0])

    assert peak_hz(sound) == pytest.approx(speed_mps / 0.5, rel=0.03)
    assert decibels(sound[0]) > decibels(sound[1]) + 5


def test_wind_grows_with_speed():
    slow, fast = (decibels(coasting(speed_mps, tyre_load_n=0)) for speed_mps in (20, 60))

    assert fast > slow + 12


def test_an_impact_sounds_once_and_louder_when_harder():
    def crash(impact_mps):
        return listen(
            1.5, lambda t: ENGINE_OFF | {"impacts": 4 + (t > 0.3), "impact_mps": impact_mps}
        )

    tap, smash = crash(1), crash(20)

    assert not during(smash, 0, 0.28).any()
    assert not during(smash, 1.3, 1.5).any()
    assert -55 < decibels(tap) < decibels(smash) - 10


@pytest.mark.parametrize("character", ["v8", "electric"])
@pytest.mark.parametrize("value", [math.nan, math.inf, -1e30, 1e30])
def test_absurd_frames_leave_no_lasting_mark(character, value):
    absurd = {name: value for name in ROW_DTYPE.names if ROW_DTYPE[name].base.kind == "f"}

    def car(time_s):
        return absurd | {"surface": 99} if 0.1 < time_s < 0.2 else PULLING

    sound = listen(1, car, car, character=character)

    assert abs(sound).max() < 1
    assert abs(play(Shaker(engine(character), 1.0), script(0.3, car))).max() < 1
    assert -30 < decibels(during(sound, 0.8, 1)) < -10


@pytest.mark.parametrize(
    "car",
    [
        PULLING,
        ENGINE_OFF | moving(0, 15) | {"surface": [KERB, 0, 0, 0]},
        ENGINE_OFF | moving(0, 15) | {"slip": [0, 0, 2, 2]},
        lambda time_s: ENGINE_OFF | {"gear": 2 + (time_s > 0.25)},
    ],
    ids=["engine", "kerb", "slip", "shift"],
)
def test_the_shaker_gives_each_cue_in_the_bass(car):
    sound = play(Shaker(engine(), 1.0), script(0.6, car))

    assert abs(sound).max() > 0.1
    assert band_decibels(sound, 18, 90) > band_decibels(sound, 150, 24000) + 30


def test_the_shaker_is_still_when_nothing_happens():
    assert not play(Shaker(engine(), 1.0), script(0.3, ENGINE_OFF | moving(0, 15))).any()


def test_the_listener_sits_in_the_followed_car_whichever_row_it_has():
    loud, far_and_quiet = PULLING, ENGINE_OFF | moving(5000, 0)
    first = decibels(listen(0.5, loud, far_and_quiet))
    assert decibels(listen(0.5, far_and_quiet, loud, own=1)) == pytest.approx(first, abs=1)
    assert decibels(listen(0.5, loud, far_and_quiet, own=1)) < first - 40
