"""What an importer hands back, and the reading of numbers that they share."""

import math
import re
from dataclasses import dataclass, field

from calibration.profile.editing import Changes
from calibration.profile.schema import ProfileError

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)


@dataclass
class Imported:
    format: str
    changes: Changes = field(default_factory=dict)
    taken: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def number(text: str, place: str, what: str) -> float:
    """Read a number with a decimal point or comma."""
    bare = text.strip().strip("\"'").strip().replace("\u2212", "-")
    if NUMBER.fullmatch(bare) and math.isfinite(value := float(bare.replace(",", "."))):
        return value
    raise ProfileError(f"{place}: {what} should be a number, not {text.strip()!r:.40}. Mend it.")
