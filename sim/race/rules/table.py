"""The table of scoring rules. A rule's file has its name, and holds a `Rule` called `RULE`."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal

from sim.race.scoring import Rule

SOLO = "best-elapsed-time"  # how a drive without a mode is judged
NAMES = (
    "finish-order",
    SOLO,
    "drift-score",
    "speed-trap-total",
    "eliminator",
    "tournament-points",
    "canyon-lead-distance",
    "pursuit-escape",
    "combat-takedown",
    "goals",
    "stunt-combo",
    "crash-damage",
)
RULES: dict[str, Rule] = {
    name: import_module(f"{__package__}.{name.replace('-', '_')}").RULE for name in NAMES
}

if TYPE_CHECKING:
    Scoring = str
else:
    Scoring = Literal[NAMES]
