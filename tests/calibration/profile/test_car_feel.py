"""Which car reads which table under [feel.cars], and which one a change is saved in."""

import pytest

from calibration.profile.store import load_profile, profile_path
from rig.ffb.tuning import keep_feel
from tests.calibration.rigs import profile_of


def saved_feel():
    return load_profile(None, []).feel


def keep(car, strength):
    keep_feel(profile_path(None), saved_feel(), car, {"strength": strength})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Club GT", "Club GT+"),
        ("Club GT+", "Club GT"),
        ("Mammoth", "Mammoth XL"),
        ("+", "++"),
        ("a b", "A B"),
    ],
)
def test_cars_with_similar_names_keep_a_strength_each(first, second):
    keep(first, 0.5)
    assert saved_feel().for_car(second).strength == 1.0
    keep(second, 1.5)
    assert [saved_feel().for_car(car).strength for car in (first, second)] == [0.5, 1.5]


def test_saving_for_one_car_leaves_alone_a_table_that_it_shares():
    profile_path(None).parent.mkdir(parents=True)
    profile_path(None).write_text("version = 1\n[feel.cars.club]\nstrength = 0.8\nroad = 0.3\n")
    keep("Club GT", 0.5)
    feels = [saved_feel().for_car(car) for car in ("Club GT", "Club RS")]
    assert [(feel.strength, feel.road) for feel in feels] == [(0.5, 0.3), (0.8, 0.3)]


@pytest.mark.parametrize("key", ["wren", "Wren", "wren-14t", '"Wren 1.4T"', '"wren 1.4t"'])
def test_a_car_finds_its_table_by_its_name_or_a_shorthand(key):
    assert profile_of(f"[feel.cars.{key}]\nyaw = 0.5").feel.for_car("Wren 1.4T").yaw == 0.5


def test_a_strength_that_the_first_release_saved_is_not_read_by_a_similar_name():
    feel = profile_of('[feel.cars."Club GT"]\nstrength = 0.5').feel
    assert [feel.for_car(car).strength for car in ("Club GT", "Club GT+")] == [0.5, 1.0]
