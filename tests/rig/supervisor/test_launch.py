"""What a drive makes of its options, and what it says about them."""

from pathlib import Path

import pytest

from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions, checked_mode
from rig.supervisor.launch import make_plan
from sim.formats.text import FileError
from sim.vehicles.car.spec import load_car
from sim.vehicles.parts.tuning import saved_tune_path

SAMPLES = Path(__file__).parents[2] / "sim" / "samples"


def notes(**options):
    return " ".join(make_plan(DriveRequest(autopilot=True, **options))[1])


def test_a_mode_file_of_version_1_finds_its_track_beside_it():
    plan, _ = make_plan(
        DriveRequest(autopilot=True, race=RaceOptions(mode=str(SAMPLES / "mode.toml")))
    )
    assert (plan.world.track.name, len(plan.world.entries)) == ("Paddock Loop", 4)
    assert plan.world.race.mode.penalties.cut_s == 10


@pytest.mark.parametrize(
    ("line", "words"), [('track = "ovel"', "mean oval"), ('handling = "sim"', "handling profile")]
)
def test_checking_a_mode_covers_what_it_names(tmp_path, line, words):
    head = (SAMPLES / "mode.toml").read_text().partition("track =")[0]
    (tmp_path / "mine.toml").write_text(head + line)
    with pytest.raises(FileError, match=f"mine.toml.*{words}"):
        checked_mode(str(tmp_path / "mine.toml"))


def test_a_saved_tune_is_named():
    assert not notes()
    path = saved_tune_path(load_car())
    path.parent.mkdir(parents=True)
    path.write_text("engine_level = 2")
    assert str(path) in notes()
    assert not notes(tune=("stock",))


def test_an_option_that_can_have_no_effect_is_named():
    assert "after lap 1," in notes(track="canyon", laps=3)
    assert "after lap 5," in notes(race=RaceOptions(mode="eliminator"), laps=6)
    assert "after lap" not in notes(race=RaceOptions(mode="circuit"), laps=6)
    assert "Add --rivals" in notes(race=RaceOptions(rival_cars=("wren",)))
