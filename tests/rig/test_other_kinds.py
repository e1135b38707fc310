"""Bikes, hover craft and pods through the commands, the log, the outputs and the view."""

import math

import msgspec
import numpy as np
import pytest

import rig
from rig.cars import describe, trial
from rig.log.verify import verify
from rig.menu.library import car_preview
from rig.protocol.frame import layout_of
from rig.protocol.menu_page import Preview
from rig.telemetry import forza, lfs
from rig.telemetry.sample import Sampler
from rig.text.specs import as_toml
from rig.view.fleet import Fleet
from rig.view.models import body_of, exterior_of
from rig.view.playback import Playback
from sim.manoeuvres import Cruise, on_pad
from sim.vehicles.load import load_vehicle
from tests.command import run_rig
from tests.sim.driving import OTHERS
from tests.sweeps import thorough


def frame_of(world):
    frame = layout_of(world.spec).blank()
    frame.rows[:] = world.cars
    return frame


def test_the_list_has_all_21_chassis_types():
    result, text = describe.garage()
    chassis = {car["chassis"] for car in result["cars"]}
    assert len(chassis) == 21
    assert all(name in text for name in chassis)


@pytest.mark.parametrize("name", OTHERS)
def test_it_is_shown_as_a_file_that_loads_and_reaches_the_showroom_whole(tmp_path, name):
    vehicle, path = load_vehicle(name), tmp_path / "own.toml"
    path.write_text(as_toml(vehicle))
    assert load_vehicle(path) == vehicle
    assert describe.validate(str(path))[1].startswith(f"A valid {vehicle.kind}. {vehicle.name}")
    assert describe.schema(vehicle.kind)[1].startswith("kind (required)")
    preview = car_preview(vehicle, "kmh")
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(preview), type=Preview).car == vehicle


def test_the_standard_tests_measure_what_a_pods_file_says():
    pod = load_vehicle("sirocco")
    figures = {each.key: each.value for each in trial.run(pod, "clear")[0]}
    natural_rad_s = math.sqrt(pod.lift.magnet_n_m / pod.body.mass_kg)
    assert figures["hover_height_m"] == pytest.approx(1.8, abs=0.001)
    assert figures["heave_hz"] == pytest.approx(natural_rad_s / math.tau, rel=0.03)
    assert figures["boost_lasts_s"] == pytest.approx(pod.engines.overheats_in_s, abs=0.1)
    assert 1.0 < figures["cornering_g"] < pod.lift.side_grip


def test_the_standard_tests_find_a_cruisers_pegs():
    figures = {each.key: each.value for each in trial.run(load_vehicle("longhorn"), "clear")[0]}
    assert 37.0 < figures["most_lean_deg"] <= 40.0
    assert 0.6 < figures["cornering_g"] < math.tan(math.radians(40.0))


@pytest.mark.parametrize("name", ["shrike", "wraith", "sirocco"])
def test_a_simulations_log_verifies_and_holds_its_kinds_channels(tmp_path, name):
    path = tmp_path / "drive.mcap"
    with rig.Simulation(name, "larkhill", log=path) as drive:
        for _ in range(400):
            drive.step(drive.autopilot())
    log = rig.open_log(path)
    assert verify(path).ok
    assert log["speed_mps"][-1] > 15.0
    assert log["lean_rad"].any() == (name == "shrike")
    assert log["hover_height_m"].mean() == pytest.approx(1.8 * (name != "shrike"), abs=0.02)


@thorough
@pytest.mark.parametrize("name", OTHERS)
def test_a_lap_through_a_wheel_exports(tmp_path, name):
    path, track = (
        tmp_path / "lap.mcap",
        {"wraith": "skyway", "sirocco": "badlands"}.get(name, "larkhill"),
    )
    options = ("--autopilot", "--fast", "--arm", "--emulate", "direct", "--laps", 1, "--log", path)
    done = run_rig("drive", "--car", name, "--track", track, *options)
    assert done.returncode == 0, done.stderr
    for ending in ("csv", "ld", "html"):
        done = run_rig("export", path, tmp_path / f"lap.{ending}")
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", OTHERS)
def test_the_live_outputs_take_it_and_a_bikes_tyres_bear_its_weight_once(name):
    vehicle = load_vehicle(name)
    world = on_pad(vehicle, handling=vehicle.usual_handling)
    for _ in range(120):
        world.step()
    sample = Sampler(world.spec).take(frame_of(world))
    assert forza.motorsport(sample) and lfs.outsim_extended(sample, 0)
    weight_n = 9.81 * vehicle.body.mass_kg * (vehicle.kind == "bike")
    assert sample.car["tyre_load_n"].sum() == pytest.approx(weight_n, rel=0.01)


@pytest.mark.parametrize("name", OTHERS)
def test_its_body_is_of_its_size(name):
    vehicle = load_vehicle(name)
    body, size_m = vehicle.body, np.ptp(exterior_of(body_of(vehicle))[:, :3], axis=0)
    assert size_m == pytest.approx((body.length_m, body.width_m, body.height_m), rel=0.2)


def test_a_leaning_bikes_two_wheels_are_drawn_on_the_road():
    world = on_pad(load_vehicle("shrike"), handling="bike")
    world.place(0, 0.0, speed_mps=30.0)
    cruise, playback, fleet = Cruise(world), Playback(), Fleet([world.entries[0].car])
    for _ in range(200):
        cruise.step(30.0, 1.2)
    playback.add([frame_of(world)])
    fleet.update(playback.advance(0.0))
    assert world.cars["lean_rad"][0] > 0.6
    assert [wheel[:3, :3].any() for wheel in fleet.wheels[0]] == [True, False, True, False]
    assert np.abs(fleet.contacts[0, :, 2]).max() < 0.04
    assert fleet.upright[0, 2, 2] > 0.99
