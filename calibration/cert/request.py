"""What the user asked of a run, and so which checks it has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from calibration.cert.context import ENDURANCE, FIXTURE, Check
from calibration.cert.labels import Labels
from calibration.cert.plan import CertPlan
from calibration.cert.results import Baseline
from drivers.instruments.sensor import Sensor

FIXTURE_RESTS_ON = ("fail-safe", "fixture-lock")


@dataclass(frozen=True)
class CertRequest:
    plan: CertPlan
    only: tuple[str, ...] = ()
    soak: bool = False
    armed: bool = False
    baseline: Baseline | None = None
    program: str = "rig"
    notes: tuple[str, ...] = ()
    labels: Labels = field(default_factory=Labels)
    sensors: Mapping[str, Sensor] = field(default_factory=dict)
    fixture_nm: float | None = None  # the user's word that a fixture bears this. No plan gives it.
    endurance: bool = False

    @cached_property
    def checks(self) -> dict[str, Check]:
        """Those of a whole run, in order. One that needs an option is there only if wanted."""
        has = {"", *self.sensors, self.fixture_nm and FIXTURE, self.endurance and ENDURANCE}
        every, named = self.plan.checks(), {*self.only, *self.plan.require}
        has.add(any(every[name].needs == FIXTURE for name in named) and FIXTURE)
        return {name: one for name, one in every.items() if one.needs in has or name in named}

    @cached_property
    def names(self) -> list[str]:
        """Those to run."""
        if not self.only:
            return list(self.checks)
        wanted = {*self.only, *["soak"] * self.soak, *["endurance"] * self.endurance}
        if any(self.checks[name].needs == FIXTURE for name in wanted):
            wanted.update(FIXTURE_RESTS_ON)
        if any(self.checks[name].needs_force for name in wanted):
            wanted.add("direction")
        return [name for name in self.checks if name in wanted]

    def why_required(self, name: str) -> str:
        if name in self.plan.require:
            return "the plan requires it"
        is_asked = self.fixture_nm and self.checks[name].needs == FIXTURE and name in self.names
        return "--fixture asks for it" if is_asked and name not in self.plan.skip else ""

    def why_left_out(self, name: str) -> str:
        if name not in self.names:
            return "--only left it out"
        if name in self.plan.skip:
            return "the plan skips it"
        is_wanted = self.soak or name in (*self.only, *self.plan.require)
        return "it runs only with --soak" if name == "soak" and not is_wanted else ""

    def expected_s(self, name: str) -> float:
        limits = self.plan.limits
        long_s = {"soak": 60.0 * limits.soak_minutes, "endurance": 3600.0 * limits.endurance_hours}
        return 0.01 if self.why_left_out(name) else long_s.get(name, self.checks[name].seconds)
