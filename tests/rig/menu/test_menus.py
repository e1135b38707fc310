import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from calibration.profile.store import load_profile
from rig.ffb.tuning import Tuner
from rig.menu.library import own_folder
from rig.menu.results import results_table
from rig.protocol.drive_config import LapTime, LoopCommand, Outcome, Result, ScoredProgress
from rig.protocol.settings import Presentation
from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from rig.racing.records import Ruling, folder
from rig.supervisor import menu_loop as session
from rig.supervisor.launch import make_plan, run_plan
from rig.supervisor.main import Supervisor
from rig.supervisor.menu_loop import wants_menus
from sim.formats.text import find
from sim.race.mode import catalogue, load_mode
from sim.sky import Change, Sky
from tests.rig.menu.driver import Driver


def test_an_unchanged_start_menu_drives_the_world_that_is_loaded():
    driver = Driver()
    driver.press("Car", "right")
    driver.press("Car", "left")
    assert driver.press("Drive") == [LoopCommand("resume")]
    assert not driver.menus.page().rows and driver.menus.chosen is None


def test_what_the_menu_shows_is_what_is_launched_and_it_is_not_armed():
    driver = Driver(arm=True, tune=("stage-2",))
    driver.press("Car", "left")
    driver.press("Track", "right")
    driver.set("Mode", "Circuit")
    shown = driver.values
    driver.fill_in("Race", {"Laps": "5", "Rivals": "2", "Rivals' skill": "90"})
    driver.fill_in("Conditions", {"Weather": "Damp"})
    aids = {"Handling": "Arcade", "Gearbox": "Sequential", "ABS": "Off"}
    assists = sum(value == "On" for value in driver.fill_in("Handling and assists", aids).values())
    world = driver.launched()
    own = world.entries[0]
    assert (own.car.name, world.track.name) == (shown["Car"], shown["Track"])
    assert world.weather == "damp"
    assert (world.race.mode.id, world.race.laps, len(world.entries)) == ("circuit", 5, 3)
    assert max(rival.skill for rival in world.race.drivers[1:]) == 90
    assert (own.handling, own.gearbox) == ("arcade", "sequential")
    assert "abs" not in own.assists and len(own.assists) == assists > 0
    assert not driver.menus.chosen.arm and not driver.menus.chosen.tune


def test_every_mode_starts_as_the_menu_offers_it_whichever_came_before():
    driver = Driver()
    for mode in catalogue():
        driver.press("Mode", "right")
        assert driver.launched().race.mode == mode
        driver.menus.chosen = None


def test_a_drive_that_cannot_start_is_explained_and_the_present_one_goes_on(tmp_path):
    car = tmp_path / "rival.toml"
    car.write_bytes(find("car", "wren").read_bytes())
    driver = Driver(frames=100, race=RaceOptions(rivals=1, rival_cars=(str(car),)))
    car.unlink()
    assert driver.press("Drive again") == []
    assert driver.menus.page().warning and "rival.toml" in driver.menus.page().note
    assert driver.menus.take("back") == [LoopCommand("resume")]


def test_going_back_never_quits_and_the_results_cannot_be_resumed():
    for driver in (Driver(), Driver(frames=100, event="results")):
        assert [driver.menus.take("back") for _ in range(3)] == [[], [], []]
        assert "Resume" not in driver.values
        assert driver.menus.take("choose") == [LoopCommand("quit")] and driver.menus.chosen is None


def test_the_feel_is_changed_in_the_loop_and_shown_as_the_loop_has_it():
    driver = Driver()
    driver.press("Feel")
    assert driver.press("Yaw", "left") == [LoopCommand("feel-down", "yaw")]
    driver.menus.progress = ScoredProgress(feel_changed={"yaw": 0.95})
    assert (driver.values["Yaw"], driver.values["Road"]) == ("95%", "100%")


def test_strength_is_saved_for_the_car_that_is_shown(monkeypatch, tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text(
        "version = 1\n[feel.cars.marlin]\nroad = 0.5\n[feel.cars.marten]\nstrength = 0.6"
    )
    driver, request = (
        Driver(profile=str(profile)),
        DriveRequest(emulate="belt", profile=str(profile)),
    )
    plan, _ = make_plan(request)
    loop = Tuner(plan.rigs[0].profile.feel.for_car("Marlin GT"))

    def adjust(*labels):
        driver.press("Feel")
        for order in [order for label in labels for order in driver.press(label, "left")]:
            loop.choose(order.feel_setting)
            loop.step(-1)
        driver.menus.progress = ScoredProgress(feel_changed=loop.changed)
        shown = [driver.values[label] for label in ("Strength", "Road", "Yaw")]
        driver.press("Back")
        return shown

    assert adjust("Strength") == ["95%", "50%", "100%"]
    driver.set("Car", "Marten R4")
    assert adjust("Strength", "Strength", "Road", "Yaw") == ["50%", "95%", "95%"]
    monkeypatch.setattr(Supervisor, "run", lambda *_: Outcome(progress=driver.menus.progress))
    run_plan(request, plan, [], driver.menus)

    saved = map(load_profile(str(profile), []).feel.for_car, ("Marlin GT", "Marten R4", "Jerboa"))
    assert [(feel.strength, feel.road, feel.yaw) for feel in saved] == [
        (0.95, 0.5, 0.95),
        (0.5, 0.95, 0.95),
        (1.0, 0.95, 0.95),
    ]


@pytest.mark.parametrize(
    ("laps", "shown"), [((LapTime(61.0, True),), "Last drive: Ruled."), ((), "")]
)
def test_the_next_drive_shows_the_ruling_on_a_lap_for_six_seconds(monkeypatch, laps, shown):
    all_menus = []

    def pretend(request, plan, notes, menus, window):
        menus.chosen = None if all_menus else request
        all_menus.append(menus)
        return Outcome(progress=ScoredProgress(laps=laps)), None

    monkeypatch.setattr(session, "run_plan", pretend)
    monkeypatch.setattr(session, "print_summary", lambda *_, as_json: (0, Ruling(True, "Ruled.")))
    session.drive_from_menus(DriveRequest(emulate="belt"))

    assert [menus.news for menus in all_menus] == ["", shown]
    all_menus[1].progress = ScoredProgress(frames=360)
    assert not all_menus[1].news


def test_results_keep_the_driver_in_view_and_mark_the_best_valid_lap():
    results = tuple(Result(20 - car, car > 0, f"Car {car}", score=99.5) for car in range(20))
    table, own = results_table(ScoredProgress(results=results, mode=load_mode("circuit")))
    assert table[1][:3] == ("1", "Car 19", "1:39.500")
    assert table[own][:3] == ("20", "Car 0", "not finished")
    lapped = (Result(1, True, "A", score=99.5), Result(2, True, "B", score=90, laps_down=2))
    table, _ = results_table(ScoredProgress(results=lapped, mode=load_mode("circuit")))
    assert table[2][2] == "+2 laps"
    table, own = results_table(
        ScoredProgress(laps=(LapTime(61, True), LapTime(50, False), LapTime(60, True)))
    )
    assert table[own] == ("3", "1:00.000", "")


@pytest.mark.parametrize(
    "scripted",
    [
        {"autopilot": True},
        {"arm": True},
        {"laps": 1},
        {"seconds": 0.0},
        {"presentation": Presentation(view=None)},
    ],
)
def test_a_scripted_drive_has_no_menu(scripted):
    assert wants_menus(DriveRequest()) and wants_menus(DriveRequest(car="wren", track="oval"))
    assert not wants_menus(replace(DriveRequest(), **scripted))


@pytest.mark.parametrize("asked", [{"car": "wren"}, {"track": "oval"}, {}])
def test_a_drive_that_is_named_starts_at_once(monkeypatch, asked):
    starts = []

    def pretend(request, plan, notes, menus, window):
        starts.append(menus.start)
        return Outcome(), None

    monkeypatch.setattr(session, "run_plan", pretend)
    session.drive_from_menus(DriveRequest(emulate="belt", **asked))
    assert starts == ["closed" if asked else "open"]


def test_the_deadband_is_saved_in_the_profile_and_needs_a_new_drive(monkeypatch, tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text("version = 2\n")
    driver = Driver(profile=str(profile))
    driver.fill_in("Feel", {"Deadband": "Off"})
    driver.launched()
    monkeypatch.setattr(Supervisor, "run", lambda *_: Outcome())
    run_plan(driver.menus.chosen, make_plan(driver.menus.chosen)[0], [], driver.menus)
    assert load_profile(str(profile), []).feel.deadband_compensation is False


def test_own_cars_and_tracks_are_offered_and_a_broken_one_says_why():
    for kind in ("car", "track"):
        own_folder(kind).mkdir(parents=True)
    own_folder("car").joinpath("mine.toml").write_text(
        find("car", "wren").read_text().replace("Wren 1.4T", "Mon école")
    )
    own_folder("car").joinpath("broken.toml").write_text("version = 2\nwheels = 3")
    corners = [f"{80 * math.cos(n / 10)},{50 * math.sin(n / 10)}" for n in range(63)]
    own_folder("track").joinpath("yard.csv").write_text("\n".join(["x,y", *corners]))
    driver = Driver()
    driver.set("Track", "yard")
    xs_m = [x_m for x_m, _ in driver.menus.page().preview.map_m]
    assert max(xs_m) - min(xs_m) == pytest.approx(160, abs=2)
    driver.set("Car", "broken.toml")
    assert "unknown key wheels" in driver.menus.page().note
    assert driver.press("Drive") == [] and driver.menus.page().warning
    driver.set("Car", "Mon école")
    assert driver.menus.page().preview.car.name == "Mon école"
    world = driver.launched()
    assert (world.entries[0].car.name, world.track.name) == ("Mon école", "yard")


def test_a_record_is_listed_and_deleted_only_after_a_yes():
    shutil.copytree(Path(__file__).parents[1] / "racing" / "records-1", folder())
    driver = Driver()
    driver.press("Records")
    assert list(driver.values) == ["Saltmarsh Dragway · Marlin GT", "Back"]
    driver.menus.take("choose")
    for answer, files_left in (("No", 2), ("Yes", 0)):
        driver.press("Delete")
        driver.press(answer)
        assert len([*folder().glob("time-trial*")]) == files_left
    driver.menus.take("back")
    assert list(driver.values) == ["None yet", "Back"]


def test_a_weekend_and_its_conditions_are_launched_and_dropped_where_they_cannot_be():
    driver = Driver()
    driver.set("Mode", "Circuit")
    driver.fill_in("Race", {"Practice": "5 min", "Qualifying": "2 min", "Start": "Rolling"})
    conditions = {"Later": "Rain", "It changes after": "10 min", "Time of day": "21:30"}
    driver.fill_in("Conditions", conditions | {"Time passes": "Stopped"})
    world = driver.launched()
    assert (world.race.practice_s, world.race.qualifying_s, world.race.rolling) == (300, 120, True)
    assert world.sky == Sky(time_of_day_h=21.5, time_scale=0, changes=(Change(600, "rain"),))
    driver.menus.chosen = None
    driver.set("Mode", "Drag")
    assert not driver.launched().race.qualifying_s


def test_choices_outlast_a_visit_to_the_replay():
    driver = Driver(frames=100, event="results")
    driver.press("Garage")
    driver.fill_in("Suspension", {"Front spring": "102%"})
    driver.press("Back")
    assert driver.press("Replay") == [LoopCommand("quit")] and driver.menus.chosen is None
    assert world_for(driver.menus.review.request, True).entries[0].car.tune.front_spring == 1.02
