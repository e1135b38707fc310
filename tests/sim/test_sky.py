"""The time of day, and weather that changes."""

import numpy as np
import pytest

from sim.autopilot import Autopilot
from sim.formats.text import FileError
from sim.options import world_spec
from sim.sky import Change, read_forecast, read_time_of_day
from sim.world import World
from tests.sim.driving import run


def test_grip_goes_from_one_weathers_to_the_nexts_and_a_restore_takes_it_back():
    dry, wet = (World(world_spec(weather=name)) for name in ("clear", "storm"))
    world = World(world_spec(weather="clear:0.5,storm"))
    run(world, 30)
    before, grips = world.snapshot(), [world.designs.grip[0, 0]]
    assert world.designs.tobytes() == dry.designs.tobytes()
    for _ in range(9):
        row = run(world, 10)[-1]
        grips.append(world.designs.grip[0, 0])

    assert (np.diff(grips) < 0.0).all() and (row["wetness"], row["rain"]) == (1.0, 1.0)
    assert world.designs.grip == pytest.approx(wet.designs.grip)
    assert world.designs.stiffness == pytest.approx(wet.designs.stiffness)
    world.restore(before)
    assert world.designs.tobytes() == dry.designs.tobytes() and world.cars["wetness"][0] == 0.0


@pytest.mark.parametrize("forecast", ["clear:1,storm", "storm:1,clear"])
def test_the_autopilot_keeps_to_the_road_and_to_the_pace_of_the_new_weather(forecast):
    def last_row(weather):
        world = World(world_spec(weather=weather))
        rows = run(world, 400, Autopilot(world, 0).controls)
        assert rows["lap_valid"].all()
        return rows[-1]

    settled = last_row(forecast.partition(",")[2])
    assert last_row(forecast)["last_lap_s"] == pytest.approx(settled["last_lap_s"], rel=0.03)


def test_the_clock_runs_at_its_scale_and_past_midnight():
    world = World(world_spec(time_of_day="23:30", time_scale=600))
    assert world.cars["time_of_day_h"][0] == 23.5
    assert run(world, 6)[-1]["time_of_day_h"] == pytest.approx(0.5)


def test_a_forecast_reads_however_it_is_typed():
    changes = (Change(90.0, "rain"), Change(390.0, "damp"))
    assert read_forecast("clear:1.5,rain,damp") == ("clear", changes)
    assert read_forecast(" Clear : 1,5, RAIN ,damp") == ("clear", changes)


@pytest.mark.parametrize(
    "text", ["", "clear,", "fog", "rain:0,clear", "rain:nan", "ice," * 20 + "ice"]
)
def test_a_bad_forecast_is_refused(text):
    with pytest.raises(FileError, match="weather"):
        read_forecast(text)


@pytest.mark.parametrize("text", ["24:00", "9:5", "noon", "-1"])
def test_a_bad_time_is_refused(text):
    with pytest.raises(FileError, match="21:30"):
        read_time_of_day(text)
