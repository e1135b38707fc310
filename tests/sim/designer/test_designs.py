"""Designs are whole vehicles, a class is a fair race, and the linter's sums are right."""

from random import Random
from statistics import median

import pytest
from msgspec.structs import replace

from sim import tables
from sim.designer import budget
from sim.designer.build import build_vehicle
from sim.designer.choices import (
    Design,
    chosen,
    options,
    standard_design,
    standard_vehicles,
    stepped,
)
from sim.formats.text import FileError
from sim.options import world_spec
from sim.spec import Entry
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.tuning import retuned
from sim.vehicles.rating import output_of, performance_rating
from sim.world import World
from tests.sim.driving import lap, some
from tests.sim.vehicles.car.test_autopilot import assert_clean


def best_lap_s(vehicle):
    entry = Entry(vehicle, vehicle.usual_handling or "simulation")
    row = lap(World(replace(world_spec(), entries=(entry,))), some(2, 1))
    assert_clean(row)
    return float(row["best_lap_s"])


def designs_in(vehicle_class, count):
    """Any chassis that can reach the class takes its turn, bikes and craft too."""
    band, found, seed = budget.CLASSES[vehicle_class], [], 0
    near = [
        chassis
        for chassis, vehicle in standard_vehicles().items()
        if abs(budget.rating_of(vehicle) - band.budget) < (130 if vehicle.kind == "car" else 60)
    ]
    while len(found) < count:
        seed += 1
        try:
            found.append(budget.random_design(seed, vehicle_class, near[seed % len(near)]))
        except FileError:
            assert seed < 3 * count
    return found


@pytest.mark.parametrize(
    ("vehicle_class", "count"), some([("D", 200), ("J", 40), ("F", 40), ("S", 40)], [("D", 4)])
)
def test_designs_of_a_class_are_drivable_and_lap_within_6_percent(vehicle_class, count):
    designs = designs_in(vehicle_class, count)
    laps_s = [best_lap_s(build_vehicle(design)) for design in designs]

    shares = [lap_s / median(laps_s) - 1.0 for lap_s in laps_s]
    chassis = len({design.chassis for design in designs})
    print(f"{vehicle_class}: {chassis} chassis types, {min(shares):+.1%} to {max(shares):+.1%}")
    assert len(set(designs)) == count and max(map(abs, shares)) < 0.06


@pytest.mark.parametrize("chassis", tables.CHASSIS)
def test_any_choices_give_a_valid_vehicle_that_has_them(chassis):
    draws = Random(chassis)
    for _ in range(some(60, 4)):
        offered = [options(chassis, key) for key in Design._fields[1:]]
        ends = [(each[0], each[-1]) if isinstance(each, range) else each for each in offered]
        design = Design(chassis, *map(draws.choice, ends))
        vehicle = build_vehicle(design)
        assert vehicle.body.mass_kg == design.mass_kg
        assert output_of(vehicle).power_w == pytest.approx(1000 * design.power_kw, rel=0.025)
        assert budget.design_of(vehicle)._replace(power_kw=0) == design._replace(power_kw=0)


@pytest.mark.parametrize("name", ["marlin", "ion", "gnat", "longhorn", "sirocco"])
def test_the_standard_design_is_as_quick_as_the_shipped_vehicle(name):
    shipped = load_vehicle(name)
    built = build_vehicle(standard_design(shipped.look.chassis))
    assert performance_rating(built) == pytest.approx(performance_rating(shipped), abs=1)


def test_the_linter_names_each_overspend_and_its_prices_add_up():
    design = standard_design("compact")._replace(power_kw=250, tyres="slick-soft", mass_kg=1300)
    vehicle = retuned(build_vehicle(design), ["downforce=2", "brake_level=2"])
    verdict = budget.lint(vehicle, "F")

    points = {price.key: price.points for price in verdict.prices}
    assert sum(points.values()) == performance_rating(vehicle) == 545 + verdict.over
    assert points["mass_kg"] < 0 < points["power_kw"] < points["tyres"]
    assert [line.split(":")[0] for line in verdict.findings[1:3]] == ["Tyres", "Power"]
    assert f"{verdict.over} over" in verdict.findings[0] and "Mass" not in str(verdict.findings)
    assert "already" in budget.lint(load_vehicle("stiletto"), "F").findings[1]
    assert "short of class S" in budget.lint(vehicle, "S").findings[0]


def test_fitting_the_power_stops_at_the_last_kilowatt_that_the_budget_allows():
    design = budget.with_power_for(standard_design("coupe"), 605)
    one_more = design._replace(power_kw=design.power_kw + 1)
    assert [budget.lint(build_vehicle(each), "D").over for each in (design, one_more)] == [0, 1]


def test_stepping_a_figure_stops_at_each_end_of_its_range():
    design, seen = standard_design("kart"), set()
    for way in [1] * 80 + [-1] * 160:
        seen.add((design := stepped(design, "mass_kg", way)).mass_kg)
    assert (min(seen), max(seen)) == (135, 234)


@pytest.mark.parametrize(
    ("chassis", "key", "value", "words"),
    [
        ("coupe", "power_kw", "9000", "takes 119 to 622 kW"),
        ("coupe", "mass_kg", "nan", "takes 1110 to 1924 kg"),
        ("coupe", "mass_kg", "inf", "takes 1110 to 1924 kg"),
        ("cruiser", "engine", "v12", "Choose from: v-twin"),
        ("pod-racer", "tyres", "sport", "has no tyres"),
        ("coupe", "chassis", "boat", "no chassis type named"),
    ],
)
def test_a_bad_choice_says_what_would_do(chassis, key, value, words):
    with pytest.raises(FileError, match=words):
        chosen(standard_design(chassis), key, value)
