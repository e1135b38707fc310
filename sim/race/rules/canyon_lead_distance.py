"""A duel for the ground gained on the rival."""

from sim.compiler.kernel import kernel
from sim.race.scoring import Rule, by_score, net_progress_m
from sim.race.state import HOME, RUNNING, Race, Racers, RaceSettings, is_green


@kernel
def duel(settings: RaceSettings, race: Race, racers: Racers) -> None:
    """Score the lead that each has made since the grid, until one of them ends it."""
    a, b = racers[0], racers[1]
    if not is_green(race) or (a.status != RUNNING and b.status != RUNNING):
        return
    lead_m = net_progress_m(a) - net_progress_m(b)
    lead_m -= settings.slot_station_m[a.slot] - settings.slot_station_m[b.slot]
    a.score, b.score = lead_m, -lead_m
    if abs(lead_m) >= settings.winning_lead_m or a.status != RUNNING or b.status != RUNNING:
        a.status, b.status = max(a.status, HOME), max(b.status, HOME)


RULE = Rule(
    "m", ("lead-distance",), by_score, before_ranking=duel, fewest_drivers=2, most_drivers=2
)
