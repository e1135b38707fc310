"""A cert plan: the limits that a wheel is judged against, and how far each check goes.

The fields of `Limits` are the keys of the TOML file, so their names are public.
"""

import hashlib
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from calibration.profile.document import Document, Table
from calibration.profile.files import at_home
from calibration.profile.schema import ProfileError, Section
from drivers.discovery.table import Mechanism

FOLDER = Path(__file__).with_name("plans")
GENERIC = "generic"
MECHANISMS: tuple[Mechanism, ...] = ("gear", "belt", "direct")

Percent = Annotated[float, Meta(ge=0.0, le=100.0)]
Degrees = Annotated[float, Meta(ge=0.0, le=360.0)]
Milliseconds = Annotated[float, Meta(ge=0.0, le=1000.0)]
Seconds = Annotated[float, Meta(ge=0.5, le=600.0)]
Decibels = Annotated[float, Meta(ge=0.0, le=40.0)]
Count = Annotated[int, Meta(ge=1, le=200)]


class CertLimits(Section, frozen=True):
    span_percent: Annotated[float, Meta(ge=1.0, le=100.0)]
    abort_angle_deg: Annotated[float, Meta(ge=150.0, le=360.0)]
    abort_speed_deg_s: Annotated[float, Meta(ge=500.0, le=1200.0)]
    report_rate_hz: Annotated[float, Meta(ge=10.0, le=8000.0)]
    report_rate_shortfall_percent: Percent
    report_gap_periods: Annotated[float, Meta(ge=1.0, le=100.0)]
    resolution_deg: Degrees
    noise_deg: Degrees
    noise_seconds: Seconds
    range_error_percent: Percent
    centre_error_deg: Degrees
    polarity: Literal[-1, 1]
    minimum_force_percent: Percent
    linearity_percent: Percent
    symmetry_percent: Percent
    step_latency_ms: Milliseconds
    steps: Count
    lag_at_10_hz_deg: Degrees
    gain_change_db: Decibels
    baseline_gain_change_db: Decibels
    latency_growth_ms: Milliseconds
    update_rate_seconds: Seconds
    fail_safe_ms: Annotated[float, Meta(ge=20.0, le=300.0)]
    replugs: Count
    soak_minutes: Annotated[float, Meta(ge=0.1, le=240.0)]
    fade_percent: Percent
    dropout_ms: Milliseconds
    pedal_shortfall_percent: Percent
    pedal_noise_percent: Percent
    pedal_return_percent: Percent
    pedal_cross_talk_percent: Percent
    shifter_bounces: Annotated[int, Meta(ge=0, le=200)]
    range_setting_error_percent: Percent
    regression_percent: Percent


class _Heading(Section, frozen=True):
    version: int
    name: str
    plan_version: str
    all: Any = None
    gear: Any = None
    belt: Any = None
    direct: Any = None


class CertPlan(msgspec.Struct, frozen=True):
    """A plan as it applies to one kind of wheel."""

    name: str
    version: str
    mechanism: Mechanism
    built_in: bool
    sha256: str  # of the file's text, so that an edited plan cannot pass for the original
    limits: CertLimits


@dataclass(frozen=True)
class _PlanDocument(Document):
    def section(self, name: str) -> Table:
        section = self.tables.get(name, {})
        if not isinstance(section, dict):
            raise self.error([name], f"this must be a table. Write [{name}] on a line of its own")
        return section


def plan_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def plan_path(name_or_path: str) -> Path:
    if os.sep in name_or_path or name_or_path.lower().endswith(".toml"):
        return at_home(name_or_path)
    if name_or_path.lower() not in plan_names():
        raise ProfileError(
            f"There is no plan named {name_or_path!r}. Give a .toml file, or one of: "
            f"{', '.join(plan_names())}."
        )
    return FOLDER / f"{name_or_path.lower()}.toml"


def load_plan(name_or_path: str, mechanism: Mechanism) -> CertPlan:
    """Lay a plan over the generic one. In each, a mechanism's table goes before [all]."""
    path = plan_path(name_or_path)
    generic, own = _read(plan_path(GENERIC)), _read(path)
    heading = own.require(own.tables, _Heading)
    for key in ("name", "plan_version"):
        text = getattr(heading, key)
        has_control = any(unicodedata.category(letter) == "Cc" for letter in text)
        if has_control or not 0 < len(text.strip()) <= 80:
            raise own.error([key], "give one line of 1 to 80 characters, with no tabs")
    limits = {}
    for each in MECHANISMS:
        table = generic.section("all") | generic.section(each) | own.section("all")
        own.require(table, CertLimits, "all")
        limits[each] = own.require(table | own.section(each), CertLimits, each)
    digest = hashlib.sha256(own.text.encode()).hexdigest()
    built_in = path.parent == FOLDER
    return CertPlan(
        heading.name, heading.plan_version, mechanism, built_in, digest, limits[mechanism]
    )


def _read(path: Path) -> _PlanDocument:
    document = Document.read(path)
    return _PlanDocument(document.name, document.text, document.tables)
