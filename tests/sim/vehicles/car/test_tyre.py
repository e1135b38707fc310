"""The tyre, its import from .tir files, and grip by compound, surface and weather."""

import math
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from sim import tables
from sim.channels import SURFACES
from sim.compiler.kernel import records
from sim.formats.text import DATA_FOLDER, FileError
from sim.manoeuvres import brake
from sim.vehicles.car import magic_formula, tyre
from sim.vehicles.car.design import design_tyre
from sim.vehicles.car.settings import TyreDesign
from sim.vehicles.car.spec import load_car
from sim.vehicles.car.state import Wheel
from sim.vehicles.car.tir import read_tir
from sim.vehicles.parts.grip import blended_grip, grip
from sim.vehicles.parts.tyre_spec import TyreSpec
from tests.sim.driving import G, car, cruise, lap, pad, run, shipped_track, some, world
from tests.sim.vehicles.car.pacejka import Pacejka

SAMPLE = Path(__file__).parents[2] / "samples" / "tyre.tir"
FULL_SAMPLE = SAMPLE.with_name("tyre-62.tir")
FEW_TERMS = SAMPLE.with_name("mf62.tir")


def loaded(spec, load_n, lean=0.0, mirror=1.0):
    design, wheel = records(TyreDesign, 1)[0], records(Wheel, 1)[0]
    design_tyre(design, spec, 4000.0)
    design.mirror, wheel.load_n, wheel.lean, wheel.ground_speed_mps = mirror, load_n, lean, 20.0
    wheel.more_pressure = design.pressure_kpa / design.nominal_pressure_kpa - 1.0
    magic_formula.fit_curves(design, wheel, 1.0, 1.0)
    return design, wheel


def forces_n(fitted, slip_ratio, side_slip):
    design, wheel = fitted
    tyre.combine(design, wheel, slip_ratio, side_slip)
    tyre.align(design, wheel, slip_ratio, side_slip)
    return wheel.along.force_n, wheel.across.force_n, wheel.aligning_nm


def worst_errors(path, cambers=(-0.08, 0.0, 0.05)):
    """Return the largest errors in Fx, Fy and Mz, over their peaks, on either side of the car."""
    theirs, spec, worst = Pacejka(path), read_tir(path).tyre, np.zeros(3)
    slips = list(product((-0.9, -0.1, -0.02, 0.0, 0.05, 0.3), (-0.5, -0.1, -0.03, 0.01, 0.06, 0.2)))
    # Our side slip has the sign of its force. A tyre on the other side is the mirror image.
    way = np.sign(theirs.PKY1)
    for loads, lean, side in some(
        list(product((0.5, 1.0, 1.5), cambers, (1.0, -1.0))),
        [(0.5, cambers[0], 1.0), (1.0, 0.0, -1.0), (1.5, cambers[-1], -1.0)],
    ):
        load_n, flip = loads * theirs.nominal_n, -side if theirs.is_right else side
        fitted = loaded(spec, load_n, lean, side)
        ours = np.array([forces_n(fitted, *slip) for slip in slips])
        published = [theirs.evaluate(load_n, k, flip * way * s, flip * lean) for k, s in slips]
        published = np.array(published) * (1.0, flip, flip)
        worst = np.maximum(worst, np.abs(ours - published).max(0) / np.abs(published).max(0))
    return worst


@pytest.mark.reference
def test_combined_forces_and_aligning_torque_match_each_real_file(reference_data):
    paths = sorted((reference_data / "tyres").glob("*.tir"))
    assert paths
    for path in paths:
        print(path.name, worst := worst_errors(path))
        assert worst.max() < 0.005
        shod = car(axles={"tyre": msgspec.to_builtins(read_tir(path).tyre)})
        assert 25.0 < brake(shod).stop_m < 50.0


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"'LEFT'": "'RIGHT'"},
        {"PKY1 = -": "PKY1 = "},
        {"PDY1 = ": "PDY1 = -", "PDY2 = -": "PDY2 = "},
        {"FITTYP = 62": "FITTYP = 6", "$ 5.2 only: ": "", r"$ 6 only": None},
    ],
)
def test_every_term_and_scale_factor_acts_as_published(tmp_path, changes):
    text = FULL_SAMPLE.read_text()
    for old, new in changes.items():
        kept = [line for line in text.splitlines() if old not in line]
        text = "\n".join(kept) if new is None else text.replace(old, new)
    (tmp_path / "tyre.tir").write_text(text)

    assert worst_errors(tmp_path / "tyre.tir").max() < 1e-6
    assert read_tir(tmp_path / "tyre.tir").unused == {}


def test_a_6_2_file_with_few_terms_is_read_and_what_stands_in_is_said():
    spec, model, unused, notes = read_tir(FEW_TERMS)

    assert (model, unused) == ("MF 6.2", {})
    assert (spec.nominal_load_n, spec.long_peak, spec.side_peak) == (4500.0, 1.1, 1.0)
    for word in ("pressure", "camber", "ellipse", "aligning"):
        assert sum(word in note for note in notes) == 1


def test_import_names_the_terms_that_would_act_and_are_not_used():
    assert read_tir(SAMPLE).unused == {
        "LONGITUDINAL_COEFFICIENTS": ["RBX1"],
        "ALIGNING_COEFFICIENTS": ["QBZ1"],
    }


def test_a_tyre_with_offsets_neither_pulls_the_car_aside_nor_creeps():
    shod = car(axles={"tyre": msgspec.to_builtins(read_tir(FULL_SAMPLE).tyre)})

    assert abs(cruise(world(shod, speed_mps=30.0), 5, 30.0)[-1]["y_m"]) < 0.01
    assert run(world(shod), 3, gear=0)[-1]["distance_m"] < 0.001


def test_a_car_file_takes_its_tyres_from_a_tir_file_beside_it(tmp_path):
    (tmp_path / "front.tir").write_text(SAMPLE.read_text())
    text = (DATA_FOLDER / "cars" / "marlin.toml").read_text()
    (tmp_path / "car.toml").write_text(text.replace("[front]", '[front]\ntyre = "front.tir"'))
    shod = load_car(tmp_path / "car.toml")

    assert shod.front.tyre == read_tir(SAMPLE).tyre
    assert lap(world(shod, shipped_track("larkhill")))["last_lap_valid"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("FITTYP = 61", "FITTYP = 70", "PAC2002, MF 5.x, 6.1 or 6.2"),
        ("PDY1 = 1.02", "", "PDY1 is missing"),
        ("PDY1 = 1.02", "PDY1 = nan", r"line \d+: PDY1 is 'nan'"),
        ("PDY1 = 1.02", "PDY1 = 1.02\nPDY1 = 1.3", "PDY1 differs between lines"),
        ("FNOMIN = 4200", "FNOMIN = 0", "above 0"),
        ("'radians'", "'degrees'", "ANGLE is in 'degree'"),
    ],
)
def test_a_bad_tir_file_is_refused_with_the_cause(tmp_path, old, new, message):
    (tmp_path / "bad.tir").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(FileError, match=message):
        read_tir(tmp_path / "bad.tir")


@given(st.data())
def test_any_value_in_a_tir_file_loads_or_is_refused_plainly(tmp_path_factory, data):
    lines = SAMPLE.read_text().splitlines()
    at = data.draw(st.integers(0, len(lines) - 1))
    value = data.draw(st.floats() | st.text("0123456789.,-+eEd$!'[]= x", max_size=6))
    lines[at] = f"{lines[at].split('=')[0]} = {value}"
    path = tmp_path_factory.getbasetemp() / "any.tir"
    path.write_text("\n".join(lines))
    try:
        assert read_tir(path).tyre.side_peak > 0
    except FileError as error:
        assert "any.tir" in str(error)


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(1, 20000))
def test_combined_force_stays_in_the_ellipse_and_opposes_the_slip(slip_ratio, side_slip, load_n):
    along_n, across_n, _ = forces_n(loaded(TyreSpec(), load_n), slip_ratio, side_slip)
    more = min(max(load_n / 4000.0, 0.02), 3.0) - 1

    used = math.hypot(along_n / (1.12 - 0.1 * more), across_n / (1.06 - 0.12 * more)) / load_n
    assert used <= 1 + 1e-9
    assert along_n * slip_ratio >= 0 and across_n * side_slip >= 0


def test_grip_peaks_at_a_combined_slip_of_one_and_braking_takes_from_cornering():
    fitted = _, wheel = loaded(TyreSpec(), 4000.0)
    peak = wheel.across.peak_slip

    assert forces_n(fitted, 0.0, peak)[1] == approx(1.06 * 4000.0)
    assert wheel.combined_slip == approx(1.0)
    assert forces_n(fitted, -0.1, peak)[1] < 0.8 * 1.06 * 4000.0


def test_side_force_builds_over_the_relaxation_length():
    spec = car(body={"yaw_inertia_kg_m2": 1e5}, axles={"tyre": {"side_relaxation_m": 1.0}})
    rows = run(world(spec, speed_mps=60.0), 0.1, steer_rad=0.05, gear=0)

    assert rows["slip_angle_rad"][0, 0] == approx(-0.05 / 14 * (1 - math.exp(-1)), rel=0.04)


def test_sliding_heats_and_wears_the_tyres_and_costs_grip():
    def after_a_burnout(tyre_wear):
        road = world(tyre_wear=tyre_wear, gearbox="sequential")
        row = run(road, 60, throttle=1.0, steer_rad=7.0)[-1]
        road.place(0, 0.0, speed_mps=30.0)
        return row, -run(road, 0.5, handbrake=1.0, gear=0)[-1]["acceleration_mps2"][0]

    (new, new_mps2), (worn, worn_mps2) = after_a_burnout(False), after_a_burnout(True)
    assert worn["tyre_temperature_c"][2] > new["tyre_temperature_c"][2] + 40
    assert worn["tyre_wear"][2] > 0.05 > worn["tyre_wear"][0]
    assert worn_mps2 < 0.94 * new_mps2


def test_there_are_fifteen_compounds_and_ten_surfaces():
    assert len({(c.dry, c.wet, c.dirt) for c in tables.COMPOUNDS.values()}) == 15
    assert tuple(tables.SURFACE_TABLE) == SURFACES


def test_grip_blends_dry_to_wet_and_then_to_dirt():
    compound = tables.Compound(dry=1.0, wet=0.6, dirt=0.4, best_c=50, life_mj_per_kn=1)

    assert blended_grip(compound, 0.5, 0.0) == approx(0.8)
    assert blended_grip(compound, 0.5, 0.25) == approx(0.7)


@pytest.mark.parametrize(
    ("surface", "scale"), [("mud", 1.42), ("sand", 1.55), ("hover-rail", 0.72)]
)
def test_rolling_drag_scales_with_the_surface(surface, scale):
    def drag_mps2(name):
        spec = car(body={"drag_area_m2": 0.0})
        rows = run(world(spec, pad(surface=name), speed_mps=10.0), 2, gear=0)
        assert set(rows["surface"].ravel()) == {SURFACES.index(name)}
        return rows[-1]["acceleration_mps2"][0]

    assert drag_mps2(surface) / drag_mps2("asphalt") == approx(scale, rel=0.01)


@pytest.mark.parametrize(
    ("weather", "floor"), [("rain", 0.55), ("storm", 0.55), ("snow", 0.35), ("ice", 0.35)]
)
def test_weather_never_takes_grip_below_its_floor(weather, floor):
    scales = [
        grip(compound, surface, tables.weather(weather))
        / grip(compound, surface, tables.weather("clear"))
        for compound in tables.COMPOUNDS.values()
        for surface in tables.SURFACE_TABLE.values()
    ]
    assert min(scales) == approx(floor)
    assert max(scales) <= 1.0


def test_rally_snow_and_off_road_compounds_get_some_grip_back():
    asphalt, ice = (
        tables.SURFACE_TABLE["asphalt"],
        tables.Weather(grip=0.1, least_grip=0.35, air_c=0),
    )
    for name, compound in tables.COMPOUNDS.items():
        expected = 0.43 if name in ("rally", "snow", "off-road") else 0.35
        assert grip(compound, asphalt, ice) / compound.dry == approx(expected)


def test_weather_and_surface_reach_the_car():
    def lateral_g(weather="clear", surface="asphalt"):
        road = world(track=pad(surface=surface), weather=weather, speed_mps=20.0)
        return cruise(road, 2, 20.0, 2.0)["acceleration_mps2"][-30:, 1].mean() / G

    assert lateral_g() > lateral_g("rain") > lateral_g("storm") > lateral_g("ice") > 0.25
    assert lateral_g(surface="wet-asphalt") == approx(lateral_g() * 0.74 / 1.12, rel=0.1)
