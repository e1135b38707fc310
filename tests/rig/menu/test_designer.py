"""Designing and customizing from the menus."""

from sim.options import world_spec
from sim.vehicles.customizing import KEYS
from tests.rig.menu.driver import Driver


def test_a_design_shows_live_figures_is_held_to_its_class_and_becomes_the_car_to_drive():
    driver = Driver()
    driver.press("Garage")
    driver.press("Designer")
    before = driver.menus.page().preview
    driver.press("Class", "right")
    driver.press("Tyres", "right")
    page = driver.menus.page()
    assert page.preview.car.compound == "slick-hard" and page.preview.facts != before.facts
    assert "over class D's budget" in page.note and "(+" in driver.values["Tyres"]
    assert "Save" in driver.fill_in("Save", {})

    driver.press("Fit the power")
    designed = driver.menus.page().preview.car
    driver.press("Save")
    driver.press("Save as “My Design”")
    driver.press("Back")
    driver.press("Back")
    driven = driver.launched().entries[0].car
    assert driven.name == "My Design" and driven.engine == designed.engine != before.car.engine


def test_each_change_of_look_is_previewed_and_saved_and_can_be_undone():
    driver, own = Driver(), world_spec().entries[0].car.look
    driver.press("Garage")
    driver.press("Customize")
    for label in list(driver.values)[: len(KEYS)]:
        driver.press(label, "right")
    shown = driver.menus.page().preview.car.look
    assert all(getattr(shown, key) != getattr(own, key) for key in KEYS)
    assert world_spec().entries[0].car.look == shown

    driver.press("Put back its own look")
    driver.press("Yes")
    assert world_spec().entries[0].car.look == own == driver.menus.page().preview.car.look
