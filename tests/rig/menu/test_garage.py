import msgspec
import pytest

from rig.menu import set_ups
from rig.menu.tune_keys import tune_keys
from rig.protocol.drive_config import LoopCommand
from sim.formats.text import shipped_names
from sim.options import world_spec
from sim.vehicles.car.spec import load_car
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import Tune
from tests.rig.loop.virtual import VirtualDrive
from tests.rig.menu.driver import Driver


def leaves(spec, prefix=""):
    for name, value in msgspec.structs.asdict(spec).items():
        if isinstance(value, msgspec.Struct):
            yield from leaves(value, f"{name}.")
        elif name != "version":
            yield prefix + name, value


def test_every_key_of_a_tune_can_be_changed_and_reaches_the_drive():
    driver = Driver()
    driver.press("Garage")
    for page in list(driver.values)[:6]:
        driver.press(page)
        for label, before in list(driver.values.items())[:-1]:
            driver.press(label, "left")
            if driver.values[label] == before:
                driver.menus.take("right")
        driver.press("Back")
    driver.press("Back")
    tuned, stock = dict(leaves(driver.launched().entries[0].car.tune)), dict(leaves(Tune()))
    assert [name for name in stock if tuned[name] == stock[name]] == []


@pytest.mark.parametrize("name", shipped_names("car"))
def test_a_step_and_a_step_back_leave_no_trace(name):
    car = load_vehicle(name)
    for key in (key for key in tune_keys() if car.takes_tune_key(key.name)):
        for way in (1, -1):
            stepped = key.stepped(car, Tune(), way)
            if stepped != Tune() and (car.tank_kg or key.name != "fuel_kg"):
                assert key.stepped(car, stepped, -way) == Tune(), key.name


def test_the_garage_starts_from_the_cars_own_figures():
    car, driver = load_car(), Driver()
    driver.press("Garage")
    shown = driver.fill_in("Alignment", {}) | driver.fill_in("Tyres and fuel", {})
    assert shown["Rear camber"] == f"{car.rear.camber_deg:g}°"
    assert shown["Fuel"] == f"{car.tank_kg:g} kg"


def test_a_tune_that_the_car_cannot_take_is_refused_and_the_last_good_one_stays():
    driver = Driver()
    driver.press("Garage")
    driver.press("Suspension")
    for _ in range(300):
        driver.press("Front unsprung", "right")
    assert driver.menus.page().warning and "unsprung mass" in driver.menus.page().note
    for _ in range(2):
        driver.press("Back")
    assert driver.launched().entries[0].car.tune.front_unsprung_kg > load_car().unsprung_kg(0)


def test_a_set_up_is_named_saved_loaded_and_deleted():
    driver = Driver()
    driver.press("Garage")
    driver.fill_in("Suspension", {"Front spring": "106%"})
    driver.press("Save this set-up")
    driver.press("Clear the name")
    for letter in "wet":
        driver.set("Add a letter", letter)
        driver.press("Add a letter")
    driver.press("Save as “wet”")
    path = set_ups.saved(load_car())["wet"]
    assert world_spec(tune=[str(path)]).entries[0].car.tune == Tune(front_spring=1.06)

    driver = Driver()
    for label in ("Garage", "Load a set-up", "wet", "Delete a set-up", "Delete “wet”", "Yes"):
        driver.press(label)
    for _ in range(2):
        driver.press("Back")
    assert driver.launched().entries[0].car.tune.front_spring == 1.06 and not path.exists()


def test_a_set_up_is_fitted_to_a_standing_car_in_the_middle_of_a_drive():
    driver = Driver(frames=100)
    driver.press("Garage")
    driver.fill_in("Suspension", {"Front spring": "106%"})
    fit, resume = driver.press("Fit it and drive on")
    assert resume == LoopCommand("resume")
    rig = VirtualDrive(driver="keyboard").run(0.5)
    rig.drive.tunes.want(fit.tune)
    assert rig.run(0.1).world.entries[0].car.tune.front_spring == 1.06
