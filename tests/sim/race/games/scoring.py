"""Records for calling a rule's kernels as plain Python."""

from sim.compiler.kernel import records
from sim.race.state import Racer, RaceSettings


def racers_of(count, layout=Racer, **fields):
    racers = records(layout, count)
    for name, value in fields.items():
        (racers if name in racers.dtype.names else racers.tally)[name] = value
    return racers


def settings_of(**fields):
    settings = records(RaceSettings, 1)
    for name, value in fields.items():
        settings[name] = value
    return settings[0]
