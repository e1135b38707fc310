"""The seat's page, and what the next command makes of it."""

import random
from pathlib import Path

import pytest

from rig.cli.presentation import choose_presentation
from rig.menu.seat_file import seat_path
from tests.rig.menu.driver import Driver

SAMPLE = Path(__file__).with_name("seat-1.toml").read_text()


@pytest.fixture(autouse=True)
def a_screen(private_folders, monkeypatch):
    monkeypatch.setenv("DISPLAY", "named, and never opened")
    seat_path().parent.mkdir(parents=True)


def next_command(**options):
    return choose_presentation.__wrapped__(outputs=None, **options)


def test_the_first_format_reads_and_options_come_before_it():
    seat_path().write_text(SAMPLE)
    view, audio, _ = next_command()
    assert (view.triple, view.distance_cm, view.seat_forward_cm) == (True, 62, 4)
    assert (view.units, view.fullscreen, audio.spotter) == ("mph", True, False)
    view = next_command(units="kmh", fov_deg=60, window="800x600").view
    assert (view.units, view.fov_deg, view.fullscreen, view.triple) == ("kmh", 60, False, True)


def test_whatever_is_pressed_on_the_page_the_next_command_looks_the_same():
    seat_path().write_text(SAMPLE)
    driver, chance = Driver(presentation=next_command()), random.Random(1)
    driver.press("Seat and screens")
    for _ in range(120):
        driver.press(
            chance.choice([*driver.values][:-1]), chance.choice(["left", "right", "choose"])
        )
        assert next_command() == driver.menus.seat.presentation
    assert "# as at home" in seat_path().read_text()


def test_an_option_is_not_remembered_by_changing_something_else():
    driver = Driver(presentation=next_command(detail="low"))
    driver.fill_in("Seat and screens", {"Seat height": "+2 cm"})
    assert (next_command().view.detail, next_command().view.seat_up_cm) == ("high", 2)


@pytest.mark.parametrize(("old", "new"), [("62.0", "2.0"), ("units", "unit"), ("= 1\n", "= 9\n")])
def test_a_bad_file_is_named_left_out_and_never_written_over(old, new, capsys):
    seat_path().write_text(broken := SAMPLE.replace(old, new))
    driver = Driver(presentation=next_command())
    assert "seat.toml" in capsys.readouterr().err
    driver.press("Seat and screens")
    driver.press("Units", "right")
    assert driver.menus.page().warning and driver.values["Units"] == "mph, psi"
    assert seat_path().read_text() == broken
