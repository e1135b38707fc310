"""The lobby as a driver sees it, and what their choices ask of the server."""

from types import SimpleNamespace

import pytest

from rig.menu.lobby import LobbyMenu
from rig.net.entering import entry_request, preferred_vehicle, within_the_rules
from rig.net.ladder import LADDER_TIERS
from rig.net.messages import Lobby, LobbyDriver, Offer
from rig.net.rotation import RaceChoice, plan_races
from rig.racing.drive_request import DriveRequest
from sim.vehicles.parts.spec import Tune
from tests.rig.net.virtual import PADDOCK


@pytest.fixture(scope="module")
def planned():
    return plan_races(RaceChoice(track=PADDOCK, cars=("marlin", "wren"), rivals=0), None, 2, 1)[0]


def offer_of(planned, stock=False, tier=0):
    return Offer(1, planned.offered, planned.mode, 3, stock, LADDER_TIERS[tier].allowed_assists)


def test_the_lobby_shows_ones_own_row_in_a_crowd_and_passes_on_each_choice(planned):
    drivers = tuple(LobbyDriver(f"Driver {n}", n, "bronze", "here") for n in range(40))
    chosen = []
    state = SimpleNamespace(
        offer=offer_of(planned), lobby=Lobby(drivers, 30, "Waiting."), vehicle=0, is_ready=False,
        last_race=None, news="", choose=lambda *choice: chosen.append(choice),
    )  # fmt: skip
    menu = LobbyMenu(state, "kmh", False, lambda: chosen.append("left"))
    page = menu.page()
    assert (page.results[page.own_result][1], page.verdict) == ("Driver 30", "Waiting.")
    for event in ("choose", "down", "right"):
        menu.press(event)
    assert menu.page().preview.car == planned.offered.entries[0].car
    for event in ("back", "choose"):
        menu.press(event)
    assert chosen == [(0, True), (1, False), "left"]


def test_a_drivers_options_become_the_servers_entry(planned):
    request = DriveRequest(tune=("engine_level=2",), assists="abs", gearbox="sequential")
    offer = offer_of(planned)
    asked = entry_request(request, offer, preferred_vehicle("wren", offer), by_keys=True)
    entry = planned.entry_for(asked, offer.allowed_assists)
    assert (entry.car.name, entry.car.tune.engine_level) == ("Wren 1.4T", 2)
    assert (entry.assists, entry.gearbox, entry.brake_reverses) == (("abs",), "sequential", True)


def test_a_driver_is_told_what_the_rules_take_away(planned):
    offer = offer_of(planned, stock=True, tier=-1)
    asked = entry_request(DriveRequest(tune=("engine_level=2",)), offer, 0, by_keys=False)
    asked, notes = within_the_rules(asked, offer)
    assert asked.tune == Tune()
    assert "allows no tunes" in notes[0]
    assert "without abs and traction" in notes[1]
