"""Car, tune and track files, centre lines, and the options that name them."""

import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from sim import tables
from sim.formats.schema import fields_of
from sim.formats.text import DATA_FOLDER, FileError
from sim.options import world_spec
from sim.spec import WorldSpec
from sim.track.load import load_track
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car.spec import CarSpec, load_car
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import PRESETS, retuned
from sim.vehicles.rating import performance_rating
from tests.sim.driving import CARS, VEHICLES, car, lap, world
from tests.sim.race.fields import race_spec

SAMPLES = Path(__file__).parents[1] / "samples"
MARLIN = (DATA_FOLDER / "cars" / "marlin.toml").read_text()
EIGHT = (SAMPLES / "eight.csv").read_text()


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def test_the_garage_has_a_car_of_each_chassis_type_and_they_differ():
    cars = [load_car(name) for name in CARS]
    ratings = {each.look.chassis: performance_rating(each) for each in cars}

    assert sorted(load_vehicle(name).look.chassis for name in VEHICLES) == sorted(tables.CHASSIS)
    assert {each.drivetrain.layout for each in cars} == {"front", "rear", "all", "locked-4x4"}
    assert sum(each.engine.character == "electric" for each in cars) == 1
    assert ratings["hypercar"] > ratings["supercar"] > ratings["coupe"] > ratings["truck"]
    assert performance_rating(retuned(car(), ["stage-4"])) > ratings["coupe"]


def test_version_1_of_each_format_loads():
    tuned = retuned(load_car(SAMPLES / "car.toml"), [SAMPLES / "tune.toml"])
    track = load_track(SAMPLES / "track.toml")

    assert (tuned.tune.engine_level, tuned.rear.tyre.nominal_load_n) == (2, 3780)
    assert lap(world(tuned, track, assists=None))["last_lap_valid"]


def test_a_version_1_car_gets_defaults_for_every_later_key():
    old = load_car(SAMPLES / "car.toml")

    assert (old.version, old.front.camber_deg, old.tank_kg) == (2, -1.0, 38.0)
    assert 20.0 < old.unsprung_kg(0) < 30.0


def test_version_2_of_cars_and_tunes_loads():
    tuned = retuned(load_car(SAMPLES / "car-2.toml"), [SAMPLES / "tune-2.toml"])

    assert (tuned.rear.camber_deg, tuned.tuned_axle(0).camber_deg) == (-2.2, -3.2)
    assert (tuned.tank_kg, tuned.tune.fuel_kg, tuned.front.tyre.terms.rbx2) == (85, 30, 11.0)
    assert lap(world(tuned, load_track(SAMPLES / "track.toml"), assists=None))["last_lap_valid"]


@pytest.mark.parametrize("codec", [msgspec.json, msgspec.msgpack])
def test_a_world_spec_round_trips_exactly(codec):
    for spec in (
        world_spec("ion", "proving-ground", handling="drift:41.5", tune=["lowered"], reverse=True),
        world_spec(SAMPLES / "car.toml", SAMPLES / "eight.csv", assists="none"),
    ):
        again = codec.decode(codec.encode(spec), type=WorldSpec)
        assert again == spec and codec.encode(again) == codec.encode(spec)


def test_specs_roads_and_options_need_no_numba():
    code = "import sys, sim.options, sim.track.line; sim.options.world_spec(); print(*sys.modules)"
    root = Path(__file__).parents[3]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()

    assert "sim.track.road" in loaded and "numba" not in loaded


def test_each_part_of_a_car_has_its_own_hash():
    changes = {
        "base": {"body": {"mass_kg": 1500}},
        "tune": {"tune": {"engine_level": 1}},
        "look": {"look": {"paint": [0, 0, 0]}},
        "damage": {"damage": {"harmless_mps": 3}},
    }
    stock = car().content_hashes()
    for part, change in changes.items():
        assert [k for k, value in car(**change).content_hashes().items() if value != stock[k]] == [
            part
        ]


@pytest.mark.parametrize("spec", [CarSpec, TrackSpec])
def test_every_field_says_what_it_means_and_accepts(spec):
    assert all(field.meaning and field.accepts for field in fields_of(spec))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass_kg", "mas_kg", r"unknown key body\.mas_kg\. Did you mean mass_kg\?"),
        (
            "= 1480",
            '= "1480"',
            r"body\.mass_kg is '1480'\. It takes 100 to 12000 kg, without quotes",
        ),
        ("= 1480", "= nan", r"body\.mass_kg is nan"),
        ("= 1480", "= inf", r"body\.mass_kg is inf"),
        ("= 1480", "= true", r"body\.mass_kg is True"),
        ("= 1480", "= 14,80", r"line 7.*a point in decimal numbers"),
        ("mass_kg = 1480", "", r"body\.mass_kg is missing"),
        ("min_length_m = 0.2", "min_length_m = 0.36", r"front\.min_length_m must be under"),
        ("spring_n_m = 46000", "spring_n_m = 9000", "front springs rest on their stops"),
        ("redline_rpm = 7400", "redline_rpm = 2000", "must rise in that order"),
        ("[3.0, 2.1, 1.58, 1.24, 1.0, 0.8]", "[]", "has 0 entries. It takes a list of 1 to 8"),
        ("[3.0,", "[6.0, 5.0, 4.0, 3.0,", "has 9 entries"),
        ("[3.0,", "[-3.0,", r"drivetrain\.ratios\[1\] is -3"),
        ('layout = "rear"', 'layout = "none"', "one of all, front, locked-4x4, rear"),
        ("[rear]", "[back]", "unknown key back"),
        ("charge_s = 12", "power_scale = 1.39", "It takes 1 to 1.38"),
        ('"semi-slick"', '"semislick"', "Did you mean semi-slick"),
        ('"coupe"', '"boat"', "no chassis type named 'boat'"),
        ("version = 1", "wings = 2\nversion = 3", "newer than this program"),
    ],
)
def test_a_bad_car_file_is_refused_by_file_key_and_remedy(tmp_path, old, new, message):
    with pytest.raises(FileError, match=f"bad.toml: .*{message}"):
        load_car(saved(tmp_path, "bad.toml", MARLIN.replace(old, new, 1)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_car_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = (
        f"# é\n{MARLIN}".replace("\n", "\r\n").replace("[body]", "[Body]").replace('"v8"', '"V8"')
    )

    assert load_car(saved(tmp_path, "car.toml", text, encoding)) == load_car("Marlin")


def test_what_is_no_text_file_is_refused(tmp_path):
    (tmp_path / "big.toml").write_bytes(b" " * (9 << 20))
    (tmp_path / "binary.toml").write_bytes(bytes(range(256)))
    cases = {
        "big.toml": "8 MiB",
        "binary.toml": "not a text",
        "gone.toml": "cannot read",
        "": "not a file",
    }
    for name, message in cases.items():
        with pytest.raises(FileError, match=message):
            load_car(tmp_path / name)


VALUES = st.sampled_from(['"x"', "[]", "[1, [2]]", "{}", "{ a = 1 }", "true", "1979-05-27"])


@given(st.data())
def test_any_value_in_a_car_or_track_file_loads_or_is_refused_plainly(tmp_path_factory, data):
    name, load = data.draw(st.sampled_from([("car.toml", load_car), ("track.toml", load_track)]))
    lines = (MARLIN if load is load_car else (SAMPLES / name).read_text()).splitlines()
    at = data.draw(st.sampled_from([n for n, line in enumerate(lines) if " = " in line]))
    lines[at] = f"{lines[at].split(' = ')[0]} = {data.draw(VALUES | st.floats() | st.integers())}"
    try:
        assert load(saved(tmp_path_factory.getbasetemp(), name, "\n".join(lines))).version in (1, 2)
    except FileError as error:
        assert name in str(error)


def test_presets_never_compound_and_fit_every_car():
    assert retuned(car(), ["stage-2", "stage-2", "stage-1"]) == retuned(car(), ["stage-1"])
    assert retuned(car(), ["stage-4", "lowered", "stock"]) == car()
    for name in CARS:
        assert all(retuned(car(name), [preset]).tune != Tune() for preset in PRESETS)


def test_options_name_profiles_dials_assists_and_tunes():
    def entry(**options):
        return world_spec(**options).entries[0]

    assert (entry(handling="Rally:50").handling, entry(handling="rally:50").dial) == ("rally", 50)
    assert (entry(handling="20").handling, entry(handling="20").damage) == ("arcade", "cosmetic")
    assert entry(assists="+stability,-abs").assists == ("traction", "stability")
    assert entry(assists="stability").assists == ("stability",)
    assert entry(tune=["stage-1", "brake-bias=0,6"]).car.tune == Tune(
        engine_level=1, brake_level=1, brake_bias=0.6
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"car": "marlinn"}, "Did you mean marlin"),
        ({"track": "nowhere"}, "Choose from: .*canyon"),
        ({"handling": "easy"}, "no handling profile named 'easy'"),
        ({"handling": "101"}, "0 \\(arcade\\) to 100"),
        ({"handling": "drift:nan"}, "dial is 'nan'"),
        ({"weather": "fog"}, "no weather named 'fog'"),
        ({"assists": "steering"}, "allowed up to dial 30"),
        ({"assists": "abs,esp"}, "no assist named 'esp'"),
        ({"gearbox": "cvt"}, "no gearbox named 'cvt'"),
        ({"tune": ["turbo"]}, "no preset named 'turbo'"),
        ({"tune": ["downforce=9"]}, "downforce is 9. It takes 0.5 to 2"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_a_bad_option_says_what_would_do(options, message):
    with pytest.raises(FileError, match=message):
        world_spec(**options)


def test_a_centre_line_imports_with_its_widths_and_a_bridge_where_it_crosses_itself():
    track = load_track(SAMPLES / "eight.csv")
    road = build_road(track)
    crossing = np.hypot(road.x_m - 1100, road.y_m) < 2.0

    assert (
        track.closed and road.left_m == approx(4.75) and road.right_m.max() == approx(6.0, abs=0.01)
    )
    assert np.ptp(road.z_m[crossing]) > 6.0
    row = lap(world(track=track, assists=None))
    assert row["last_lap_valid"] and row["distance_m"] == approx(road.length_m, rel=0.03)


def reordered(text):
    rows = [line.split(",") for line in text.splitlines()[1:]]
    lines = [f"{n},{left},{right},{y},{x}" for n, (x, y, right, left) in enumerate(rows)]
    return "\n".join(["Point,Left width (m),Right width (m),Y,X", *lines])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", "  "),
        lambda text: text.split("\n", 1)[1],
        lambda text: f"My track, surveyed in 2020\n\n{text},,,\nEnd of file\n",
        lambda text: text + text.splitlines()[1],
        reordered,
    ],
)
def test_a_centre_line_reads_the_same_however_it_was_saved(tmp_path, change):
    path = saved(tmp_path, "eight.csv", change(EIGHT), "utf-16")

    assert load_track(path) == load_track(SAMPLES / "eight.csv")


def test_a_centre_line_whose_ends_are_far_apart_runs_from_point_to_point(tmp_path):
    half = "\n".join(EIGHT.splitlines()[:20])

    assert not load_track(saved(tmp_path, "half.csv", half)).closed


def test_an_open_centre_line_leaves_room_for_a_race(tmp_path):
    rows = "\n".join(f"{x_m},0,5,5" for x_m in range(0, 2001, 10))

    assert len(race_spec("sprint", load_track(saved(tmp_path, "hill.csv", rows))).entries) == 6


def test_a_key_that_is_given_twice_is_called_that(tmp_path):
    with pytest.raises(FileError, match=r"car.toml: .*line 2.*also given earlier. Keep one"):
        load_car(saved(tmp_path, "car.toml", "version = 1\nversion = 1\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 rows of numbers"),
        ("0,0,5\n100,0,5\n100,100,5\n", "line 1 has 3 cells"),
        (EIGHT.replace("4.75", "wide", 1), "line 2: left is 'wide'"),
        (EIGHT.replace("4.75", "nan", 1), "line 2: left is 'nan'"),
        (EIGHT.replace("4.75", "-4.75", 1), "line 2: left is -4.75. It takes 0 to 5000 m"),
        (EIGHT.replace("1358.50", "#N/A"), "line 2: x is '#N/A'"),
        (EIGHT.replace("x_m", "x_px"), "'x_px' is in 'px', which is no unit"),
        (EIGHT.replace(".", ","), "separate the cells with semicolons"),
        (EIGHT.replace(",", ";").replace("4.75", "4,75", 1), "Use one decimal mark"),
    ],
    ids=range(9),
)
def test_a_bad_centre_line_is_refused_by_line(tmp_path, text, message):
    with pytest.raises(FileError, match=f"bad.csv: .*{message}"):
        load_track(saved(tmp_path, "bad.csv", text))


@given(
    st.integers(0, len(EIGHT)), st.integers(0, 40), st.text('0123456789.,;-e"\n\t #x', max_size=8)
)
def test_any_edit_of_a_centre_line_loads_or_is_refused_plainly(tmp_path_factory, at, cut, text):
    path = saved(tmp_path_factory.getbasetemp(), "any.csv", EIGHT[:at] + text + EIGHT[at + cut :])
    try:
        assert np.isfinite(build_road(load_track(path)).creases_m()).all()
    except FileError as error:
        assert "any.csv" in str(error)
