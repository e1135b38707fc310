"""`rig car`, through the command line."""

import json
import sys
from pathlib import Path

import pytest

import rig
from rig.cli.main import main
from sim.formats.text import find
from sim.options import world_spec
from sim.vehicles.car.spec import load_car
from sim.vehicles.parts.tuning import saved_tune_path
from tests.sim.driving import CARS, OTHERS, some

SAMPLES = Path(__file__).parents[2] / "sim" / "samples"


@pytest.fixture
def car_command(monkeypatch, capsys):
    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["rig", "car", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == code, printed.err
        if code:
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return run


def test_list_names_every_car_and_track(car_command):
    listed = car_command("list", "--json")

    assert [car["id"] for car in listed["cars"]] == sorted([*CARS, *OTHERS])
    assert len({car["chassis"] for car in listed["cars"]}) == 21
    assert {track["id"]: track["length_m"] for track in listed["tracks"]}["drag-strip"] == 402.3
    assert "Marlin GT" in car_command("list")


@pytest.mark.parametrize("name", ["ion", SAMPLES / "car.toml"])
def test_show_prints_a_file_that_loads_as_the_same_car(car_command, tmp_path, name):
    (tmp_path / "copy.toml").write_text(car_command("show", name))

    assert load_car(tmp_path / "copy.toml") == load_car(name)
    assert car_command("show", name, "--json")["hashes"] == load_car(name).content_hashes()


def test_schema_gives_units_and_ranges(car_command):
    fields = {field["key"]: field for field in car_command("schema", "--json")["fields"]}

    assert (fields["body.mass_kg"]["unit"], fields["body.mass_kg"]["required"]) == ("kg", True)
    assert "nitrous.power_scale (default 1.22)\n    1 to 1.38" in car_command("schema")
    assert "points[].bank_deg" in car_command("schema", "track")
    assert "penalties.cut_s (default 5.0)" in car_command("schema", "mode")


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("car.toml", "car"),
        ("tune.toml", "tune"),
        ("track.toml", "track"),
        ("mode.toml", "mode"),
        ("eight.csv", "track"),
        ("tyre.tir", "tyre"),
    ],
)
def test_validate_knows_each_kind_of_file(car_command, file, kind):
    assert car_command("validate", SAMPLES / file, "--json")["kind"] == kind


def test_validate_tells_what_it_assumed_of_a_track(car_command):
    path = SAMPLES.parent / "track" / "samples" / "line_only.csv"
    notes, plain = car_command("validate", path, "--json")["notes"], car_command("validate", path)

    assert any("default width of 12 m" in note for note in notes)
    assert all(note in plain for note in notes)
    assert car_command("validate", "oval", "--json")["notes"] == []


def test_validate_names_unused_tyre_terms_and_the_fault_in_a_bad_file(car_command, tmp_path):
    assert "[LONGITUDINAL_COEFFICIENTS] RBX1" in car_command("validate", SAMPLES / "car.toml")
    (tmp_path / "bad.toml").write_text('version = 1\nname = "Bad"\n')

    assert "bad.toml: body is missing" in car_command("validate", tmp_path / "bad.toml", code=2)


def test_a_saved_tune_goes_into_every_drive_but_not_into_scripts(car_command):
    def level():
        return world_spec("wren").entries[0].car.tune.engine_level

    stock_kw = car_command("tune", "wren", "--json")["power_kw"]
    assert car_command("tune", "wren", "stage-4", "--json")["power_kw"] > 1.35 * stock_kw
    assert level() == 0

    car_command("tune", "wren", "stage-2", "--save")
    assert (
        car_command("tune", "wren", "brake_bias=0.7", "--save", "--json")["tune"]["brake_level"]
        == 2
    )
    assert "It takes 0.3 to 0.9" in car_command("tune", "wren", "brake_bias=7", "--save", code=2)
    assert level() == 2
    assert rig.Simulation("wren")._world.entries[0].car == load_car("wren")

    saved_tune_path(load_car("wren")).write_text("engine_level = 99")
    assert "To drop the saved tune" in car_command("show", "wren", code=2)
    car_command("tune", "wren", "stock", "--save")
    assert level() == 0


RACING_CARS = ("albatross", "gnat", "peregrine")
ROAD_CARS = [name for name in CARS if name not in RACING_CARS]


@pytest.mark.parametrize("name", some(RACING_CARS, ["gnat"]))
def test_a_racing_car_stops_and_turns_sooner_than_a_road_car_and_is_stable(car_command, name):
    figures = car_command("test", name, "--json")

    assert 17.0 < figures["stop_from_100_kmh_m"] < 30.0
    assert 1.3 < figures["cornering_g"] < 2.5
    assert 0.2 < figures["understeer_deg_per_g"] < 2.0
    assert 4.0 < figures["column_peak_nm"] < 11.0
    assert 0.04 < figures["step_response_s"] < 0.15 and figures["step_overshoot_percent"] < 15


@pytest.mark.parametrize("name", some(ROAD_CARS, ["marlin", "mammoth"]))
def test_each_car_tests_as_a_stable_road_car(car_command, name):
    figures = car_command("test", name, "--json")

    assert 2.0 < figures["to_100_kmh_s"] < 9.0 < figures["quarter_mile_s"] < 17.0
    assert (figures["to_200_kmh_s"] is None) == (figures["top_speed_kmh"] < 200)
    assert 25.0 < figures["stop_from_100_kmh_m"] < 50.0
    assert 0.6 < figures["cornering_g"] < 1.5
    assert 0.5 < figures["understeer_deg_per_g"] < 5.0
    assert 4.0 < figures["column_peak_nm"] < 11.0
    assert 0.08 < figures["step_response_s"] < 0.25 and figures["step_overshoot_percent"] < 15


def test_test_draws_its_plots_in_the_terminal_or_in_a_file(car_command, tmp_path):
    assert "Constant radius: feel (Nm at the rim)" in car_command(
        "test", "mule", "--weather", "ice"
    )
    car_command("test", "mule", "--tune", "raised", "--plot", tmp_path / "plots.svg")

    assert "Step steer" in (tmp_path / "plots.svg").read_text()
    assert ".png" in car_command("test", "mule", "--plot", tmp_path / "plots.doc", code=2)


def test_odd_names_and_files(car_command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "empty.toml").touch()
    assert "it is empty" in car_command("tune", "wren", "~/empty.toml", code=2)
    assert "version is missing" in car_command("show", "~/empty.toml", code=2)
    assert "no car named" in car_command("show", "x" * 300, code=2)


def named_car(folder, name):
    path = folder / f"{len(list(folder.iterdir()))}.toml"
    path.write_text(find("car", "wren").read_text().replace("Wren 1.4T", name))
    return path


@pytest.mark.parametrize(
    "names",
    [
        ("Club GT", "Club GT+"),
        ("Club GT", "club-gt"),
        ("+", "++"),
        ("\U00020000" * 60, "\U00020000" * 59),
    ],
    ids=range(4),
)
def test_cars_with_similar_names_keep_a_tune_each(car_command, tmp_path, names):
    first, second = (named_car(tmp_path, name) for name in names)
    car_command("tune", first, "stage-2", "--save")
    car_command("tune", second, "brake_bias=0.7", "--save")

    tunes = [car_command("tune", car, "--json")["tune"] for car in (first, second)]
    assert [(tune["engine_level"], tune["brake_bias"]) for tune in tunes] == [(2, None), (0, 0.7)]


def test_a_tune_under_its_first_released_name_is_found_and_never_overwritten(car_command, tmp_path):
    first, second = (named_car(tmp_path, name) for name in ("Club GT", "Club GT+"))
    old = saved_tune_path(load_car(first)).with_name("club-gt.toml")
    old.parent.mkdir(parents=True)
    old.write_text("version = 1\nengine_level = 3\n")

    car_command("tune", second, "stock", "--save")

    levels = [car_command("tune", car, "--json")["tune"]["engine_level"] for car in (first, second)]
    assert levels == [3, 0]
