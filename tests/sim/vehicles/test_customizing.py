"""A customization is saved, reaches a drive, and never reaches the physics."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from sim.formats.text import FileError
from sim.options import world_spec
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.vehicles.customizing import KEYS, customization_of, customized
from sim.vehicles.load import load_vehicle
from sim.world import World

SAMPLE = Path(__file__).parents[1] / "samples/look-1.toml"


@pytest.mark.parametrize("name", ["marlin", "shrike", "sirocco"])
def test_no_customization_changes_a_state_hash(name):
    plain = world_spec(name, "oval")
    own = plain.entries[0]
    dressed = customized(own.car, [SAMPLE])
    assert all(getattr(dressed.look, key) != getattr(own.car.look, key) for key in KEYS)

    def hashes(vehicle):
        solo = replace(plain, entries=(replace(own, car=vehicle),))
        world = World(start_race(solo, load_mode("circuit"), rivals=2))
        for _ in range(900):
            world.set_controls(0, world.race.autopilot(0))
            world.step()
            yield world.state_hash()

    assert list(hashes(dressed)) == list(hashes(own.car))
    assert dressed.content_hashes()["base"] == own.car.content_hashes()["base"]


def test_rivals_wear_their_own_numbers_and_none_of_the_drivers_look():
    solo = world_spec()
    dressed = customized(solo.entries[0].car, [SAMPLE, "number=3"])
    solo = replace(solo, entries=(replace(solo.entries[0], car=dressed),))
    own, *rivals = (each.car.look for each in start_race(solo, load_mode("circuit")).entries)

    assert own == dressed.look and len({each.number for each in (own, *rivals)}) == 12
    assert {(each.body_kit, each.length) for each in rivals} == {("stock", 1.0)}


@pytest.mark.parametrize("change", ["paint=#F07819", "Paint = f07819", "paint=Orange"])
def test_a_paint_is_a_name_or_a_code(change):
    assert customization_of(customized(load_vehicle(), [change])).paint == (240, 120, 25)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("paint=oragne", "orange"),
        ("number=100", "0 to 99"),
        ("length=2", "0.9 to 1.1"),
        ("chassis=kart", "chassis"),
        ("flames", "key=value"),
    ],
)
def test_a_bad_change_says_what_would_do(change, words):
    with pytest.raises(FileError, match=words):
        customized(load_vehicle(), [change])
