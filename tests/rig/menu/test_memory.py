"""What the start menu begins from."""

from pathlib import Path

import pytest

from rig.menu.memory import memory_path, remember
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from rig.supervisor.menu_loop import first_drive
from sim.formats.text import FileError
from tests.rig.menu.driver import Driver

SAMPLE = Path(__file__).with_name("format-1.toml").read_text()


@pytest.fixture(autouse=True)
def sample_and_a_screen(private_folders, monkeypatch):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", "named, and never opened")
    memory_path().parent.mkdir(parents=True)
    memory_path().write_text(SAMPLE)


def first_world(**options):
    return first_drive(DriveRequest(emulate="belt", **options))[1].world


def test_the_first_format_still_reads():
    world = first_world()
    own, race = world.entries[0], world.race
    assert (own.car.name, world.track.name) == ("Wren 1.4T", "Kestrel Speedway")
    assert (race.mode.id, race.laps, race.drivers[1].skill) == ("circuit", 5, 90)
    assert (len(world.entries), world.weather, own.gearbox) == (3, "rain", "sequential")
    assert (own.handling, own.assists) == ("arcade", ("abs", "stability"))


def test_the_second_format_reads():
    memory_path().write_text(Path(__file__).with_name("format-2.toml").read_text())
    world = first_world()
    own, race = world.entries[0], world.race
    assert (own.car.tune.front_spring, world.entries[1].car.name) == (1.06, "Marlin GT")
    assert (race.practice_s, race.qualifying_s, race.rolling) == (300, 120, True)
    assert (world.weathers, world.sky.time_of_day_h) == (("clear", "rain"), 21.5)


def test_a_chosen_drive_comes_back_the_same():
    driver = Driver()
    driver.set("Mode", "Circuit")
    driver.press("Car", "right")
    for page in ("Race", "Conditions", "Handling and assists"):
        driver.press(page)
        for label in list(driver.values)[:-1]:
            if label in driver.values:
                driver.press(label, "right")
        driver.press("Back")
    driver.press("Garage")
    driver.fill_in("Suspension", {"Rear spring": "104%"})
    driver.press("Back")
    chosen = driver.launched()
    remember(driver.menus.chosen)
    assert first_world() == chosen


def test_options_come_before_what_is_remembered():
    world = first_world(weather="clear", handling="simulation", race=RaceOptions(rivals=1))
    own = world.entries[0]
    assert (world.weather, own.handling, own.assists) == ("clear", "simulation", None)
    assert (world.race.mode.id, world.race.laps, own.car.name) == ("practice", 0, "Wren 1.4T")


def test_a_drive_with_no_screen_is_the_same_for_everyone(monkeypatch):
    monkeypatch.delenv("DISPLAY")
    assert first_world().race is None


@pytest.mark.parametrize(("old", "new"), [("wren", "gone"), ("= 1", "= 3"), ("laps =", "laps")])
def test_choices_that_no_longer_start_are_left_out(old, new):
    memory_path().write_text(SAMPLE.replace(old, new))
    _, plan, notes = first_drive(DriveRequest(emulate="belt"))
    assert plan.world.race is None
    assert "menu.toml are left out" in notes[-1]


def test_a_bad_option_is_still_refused():
    with pytest.raises(FileError, match="no weather named 'wet'"):
        first_world(weather="wet")
