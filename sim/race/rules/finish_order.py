"""The first home wins, once penalties are added."""

from sim.race.scoring import Rule, by_road, time_the_finish

RULE = Rule("s", ("gaps",), by_road, keep_score=time_the_finish, shows_gaps=True, needs_finish=True)
