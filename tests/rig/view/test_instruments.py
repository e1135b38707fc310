"""Splits, the fuel's range and the weather, against drives that the solver makes."""

import numpy as np
import pytest

from rig.protocol.frame import FrameLayout
from rig.view.atmosphere import ChangingAtmosphere
from rig.view.car_readouts import FuelGauge
from rig.view.pit_crew import StopTimer
from rig.view.splits import Splits
from sim.frame_tables import ALL_TABLES
from sim.options import world_spec
from tests.rig.loop.virtual import VirtualDrive
from tests.rig.view.worlds import world


@pytest.fixture(scope="module")
def laps():
    drive = VirtualDrive(emulate=None, world=world(), laps=3).run(150)
    assert drive.channel("laps_done")[-1] == 3
    return drive


def test_splits_seen_at_a_slow_frame_rate_add_up_to_the_lap(laps):
    splits, frames = Splits(1, 3), laps.frames
    for frame in [*frames[::20], frames[-1]]:
        splits.follow(frame)
    last = splits.latest(0)
    assert [split.sector for split in last] == [0, 1, 2]
    assert sum(split.time_s for split in last) == pytest.approx(laps.channel("last_lap_s")[-1])


def test_the_range_after_one_lap_foretells_the_next_two(laps):
    gauge, fuel_kg, along_m = FuelGauge(), laps.channel("fuel_kg"), laps.channel("progress_m")
    after_one = np.argmax(laps.channel("laps_done") == 1)
    ranges_m = [gauge.range_m(*each) for each in zip(fuel_kg, along_m, strict=True)]
    kg_per_m = (fuel_kg[after_one] - fuel_kg[-1]) / (along_m[-1] - along_m[after_one])
    assert ranges_m[60] is None
    assert ranges_m[after_one] == pytest.approx(fuel_kg[after_one] / kg_per_m, rel=0.15)


def test_a_split_is_judged_against_own_and_others_and_a_flashback_undoes_it():
    splits, frame = Splits(2, 2), FrameLayout(ALL_TABLES, 2).blank()
    frame.rows["lap_valid"] = frame.rows["last_lap_valid"] = 1
    splits.follow(frame)

    def ends_sector(car, time_s, metres=500):
        row = frame.rows[car]
        row["sector"], row["last_sector_s"] = 1 - row["sector"], time_s
        row["progress_m"] += metres
        splits.follow(frame)
        return splits.latest(car)[-1][2:4]

    ends_sector(1, 20.0)
    assert [ends_sector(0, 22.0), ends_sector(0, 30.0)] == [(None, "own-best")] * 2
    assert ends_sector(0, 19.0) == (-3.0, "fastest")
    ends_sector(0, 30.0, metres=-100)
    assert ends_sector(0, 21.0) == (-1.0, "own-best")
    assert ends_sector(0, 30.5) == (0.5, "slower")
    frame.rows["lap_valid"] = 0
    assert ends_sector(0, 10.0)[1] == "invalid"


def test_the_drawn_weather_follows_the_solvers_through_a_forecast():
    spec = world_spec(track="oval", weather="clear:0.1,storm:0.1,snow")
    drive, atmosphere = VirtualDrive("autopilot", None, spec).run(105), ChangingAtmosphere(spec)
    seen = {}
    for second in (0, 9, 12, 104):
        atmosphere.follow(drive.frames[60 * second + 1])
        seen[second] = atmosphere.now.falling, atmosphere.now.fall_share, atmosphere.now.snow_cover
    assert seen == {0: (None, 0, 0), 9: ("rain", 0.5, 0), 12: ("rain", 1, 0), 104: ("snow", 1, 1)}


@pytest.mark.parametrize(
    ("stops", "verdict"), [(1, "GO!  The stop took 4.0 s: you saved 1.0 s"), (0, "")]
)
def test_a_stop_shows_its_whole_time_and_what_the_presses_saved_if_it_was_served(stops, verdict):
    timer, lines = StopTimer(), []
    for frame in range(600):
        time_s, has_pressed = frame / 60, frame > 120
        left_s = max(6.0 - has_pressed - time_s, 0.0) * (time_s > 1.0)
        car = {"pit_left_s": left_s, "pit_press": has_pressed, "pit_stops": stops * (time_s >= 5)}
        lines.append(timer.line(0, time_s, car))
    assert lines[::90][:5] == [
        "", "PIT STOP  4.5 s left of 5.0", "PIT STOP  2.0 s left of 4.0",
        "PIT STOP  0.5 s left of 4.0", verdict,
    ]  # fmt: skip
    assert not lines[-1]
