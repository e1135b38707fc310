"""The pit crew's game."""

import pytest

from sim.channels import PIT_TASKS
from sim.controls import Controls
from sim.options import world_spec
from sim.world import World


def stop_s(press_at_s):
    """Return how long a stop takes with a press this long before each cue, and its tasks."""
    world, tasks = World(world_spec(saved_tune=False)), []
    world.place(0, world.road.pit.station_m, world.road.pit.offset_m)
    car = world.cars[0]
    while not car["pit_stops"]:
        is_due = press_at_s is not None and car["pit_cue_s"] < press_at_s + 0.025
        presses = is_due and car["pit_task"] > car["pit_presses"] and not car["fire"]
        world.set_controls(0, Controls(fire=bool(presses), handbrake=1.0))
        world.step()
        tasks.append(PIT_TASKS[car["pit_task"]])
    return world.frame / 60, [*dict.fromkeys(tasks)]


@pytest.mark.parametrize(
    ("press_at_s", "share"),
    [
        (None, 1),
        (0.045, 0.76),
        (-0.045, 0.76),
        (0.075, 0.88),
        (-0.135, 0.88),
        (0.165, 1.32),
        (9, 1.32),
    ],
)
def test_presses_shorten_or_lengthen_a_stop_and_mashing_the_button_fumbles(press_at_s, share):
    time_s, tasks = stop_s(press_at_s)
    assert time_s == pytest.approx(4 * share, abs=0.03)
    assert tasks == ["jack", "wheels", "fuel", "repair", "none"]
