"""What bikes, hover craft and pods must do as cars do: load, lap, race, rewind and repeat."""

import random
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import msgspec
import numpy as np
import pytest

from sim.autopilot import Autopilot
from sim.channels import STATUSES
from sim.formats.text import DATA_FOLDER, FileError
from sim.options import world_spec
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.vehicles.load import load_vehicle
from sim.world import World
from tests.command import environment
from tests.sim.driving import OTHERS, lap, run, some, suited_tracks, wild_controls
from tests.sim.race.fields import autopilot, by_hand, hold
from tests.sim.vehicles.car.test_autopilot import assert_clean, clumsy_hands

EVERY_PAIR = [(name, track) for name in OTHERS for track in suited_tracks(name)]
EACH_ONCE = [
    ("shrike", "larkhill"),
    ("longhorn", "oval"),
    ("wraith", "skyway"),
    ("sirocco", "badlands"),
]


@pytest.mark.parametrize(("name", "track"), some(EVERY_PAIR, EACH_ONCE))
def test_the_autopilot_laps_a_track_that_suits_it_through_clumsy_hands(name, track):
    assert_clean(lap(World(world_spec(name, track)), 1, clumsy_hands()))


def test_the_autopilot_counter_steers_a_bike_round_a_circuit_by_its_handlebar():
    assert_clean(lap(World(world_spec("shrike", "larkhill", handling="simulation"))))


@pytest.mark.parametrize("name", ["shrike", "wraith", "sirocco"])
def test_the_autopilot_gets_going_again_from_facing_backwards(name):
    world = World(world_spec(name, "larkhill"))
    world.place(0, 50.0, heading_rad=3.0)
    assert run(world, 22.0, Autopilot(world, 0).controls)["progress_m"][-1] > 150.0


@pytest.mark.parametrize(
    ("name", "asked", "profile"),
    [
        ("shrike", None, "bike"),
        ("wraith", None, "anti-grav"),
        ("sirocco", "20", "pod-racer"),
        ("marlin", None, "simulation"),
    ],
)
def test_each_kind_has_its_own_profile_unless_another_is_named(name, asked, profile):
    assert world_spec(name, handling=asked).entries[0].handling == profile


def test_a_field_of_every_kind_races_to_the_flag():
    rivals = [load_vehicle(name) for name in ("marlin", "wraith", "sirocco", "longhorn")]
    spec = start_race(
        world_spec("shrike", "oval"), load_mode("circuit"), rivals=4, laps=2, rival_cars=rivals
    )
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(spec), type=type(spec)) == spec
    world = World(spec)
    autopilot(world)
    assert world.cars["race_status"].tolist() == [STATUSES.index("finished")] * 5
    assert set(world.cars["position"][[2, 3]]) == {1, 2}
    assert world.cars["position"][4] == 5


@pytest.mark.parametrize("name", ["shrike", "wraith", "sirocco"])
def test_it_collides_with_a_car_and_momentum_is_kept(name):
    world = by_hand(load_vehicle("marlin"), load_vehicle(name), mode="custom")
    world.place(0, 100.0, speed_mps=10.0)
    world.place(1, 92.0, speed_mps=25.0)
    masses_kg = np.array([entry.car.body.mass_kg for entry in world.entries])
    while not world.cars["impacts"].all() and world.cars["station_m"][0] < 120.0:
        before_mps = world.cars["velocity_mps"][:, 0].copy()
        hold(world, 0, clutch=1.0)
    after_mps = world.cars["velocity_mps"][:, 0]
    assert after_mps[0] > before_mps[0] + 1.5
    assert after_mps[1] < before_mps[1] - 5.0
    assert masses_kg @ after_mps == pytest.approx(masses_kg @ before_mps, rel=0.01)


@pytest.mark.parametrize("name", ["shrike", "wraith", "sirocco"])
def test_a_restored_world_goes_on_bit_for_bit_by_ticks_or_by_frames(name):
    spec, chance = world_spec(name, "oval"), random.Random(3)
    first, second = World(spec), World(spec)
    first.place(0, 100.0, speed_mps=30.0)
    for turn in range(40):
        if turn == 5:
            second.restore(first.snapshot())
        controls = wild_controls(chance, first.lock_rad(0))
        run(first, 0.25, **asdict(controls))
        second.set_controls(0, controls)
        for _ in range(15 * 8):
            second.tick()
    assert first.snapshot() == second.snapshot()
    assert first.frame_bytes == second.frame_bytes


def test_driving_a_car_loads_no_other_kinds_code():
    script = (
        "import sys, rig, rig.loop.main, rig.view.models\n"
        "drive = rig.Simulation('marlin', 'pad')\n"
        "drive.step(drive.autopilot())\n"
        "print(*{name.split('.')[2] for name in sys.modules if name.startswith('sim.vehicles.')})"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=environment(), text=True, timeout=300
    ).split()
    assert "car" in loaded
    assert not {"bike", "craft", "hover", "pod"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("shrike", 'kind = "bike"', 'kind = "bkie"', "no kind named 'bkie'. Did you mean bike"),
        ("shrike", "rake_deg = 24", "rake_deg = 80", "fork.rake_deg is 80. It takes 10 to 40 deg"),
        ("shrike", "_kg_m2 = 1.5\ndrag", "_kg_m2 = 40\ndrag", "no real bike has these inertias"),
        ("shrike", '"sport-bike"', '"coupe"', "is no bike. Choose from: sport-bike, cruiser"),
        ("marlin", '"coupe"', '"cruiser"', "cruiser, which is no car"),
        ("wraith", "= 108000", "= 2500", "magnet_n_m must be 10 to 900 times"),
        ("wraith", "= 1.35", "= 0.4", "it would pass 170 m/s"),
        ("sirocco", "[look]", "[tune]\ncaster_deg = 3\n[look]", "a pod has no caster_deg to tune"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_a_remedy(tmp_path, name, old, new, said):
    path = tmp_path / "own.toml"
    path.write_text((DATA_FOLDER / "cars" / f"{name}.toml").read_text().replace(old, new))
    with pytest.raises(FileError, match=f"own.toml: .*{said}"):
        load_vehicle(path)


@pytest.mark.parametrize("name", ["bike-2.toml", "hover-2.toml", "pod-2.toml"])
def test_a_file_of_format_2_loads(name):
    assert load_vehicle(Path(__file__).parents[1] / "samples" / name).kind == name.split("-")[0]
