"""A cert plan: the limits that a wheel is judged against, and how far each check goes.

Its keys are the fields of the limits that the checks declare.
"""

import functools
import hashlib
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from calibration.cert.checks import CHECKS
from calibration.cert.context import Check
from calibration.cert.limits import CheckLimits, RunLimits
from calibration.profile.document import Document, Table
from calibration.profile.files import at_home
from calibration.profile.schema import ProfileError, Section
from drivers.discovery.table import Mechanism

FOLDER = Path(__file__).with_name("plans")
GENERIC = "generic"
MECHANISMS: tuple[Mechanism, ...] = ("gear", "belt", "direct")


def _limits_type() -> Any:
    """Return one struct with the limits of the run and of every check."""
    return _joined(RunLimits, *(check.limits for check in CHECKS.values()))


@functools.cache
def _joined(*parts: type[CheckLimits]) -> Any:
    keys: dict[str, tuple[str, Any, Any]] = {}
    for field in (field for part in parts for field in msgspec.structs.fields(part)):
        declared = field.name, field.type, field.default
        if keys.setdefault(field.name, declared) != declared:
            raise TypeError(f"two checks declare the limit {field.name} differently")
    return msgspec.defstruct(
        "CertLimits", list(keys.values()), bases=(CheckLimits,), frozen=True, kw_only=True
    )


CertLimits: Any = _limits_type()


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
    limits: Any  # CertLimits. A report of another release may hold other keys.

    def limits_for(self, check: Check) -> CheckLimits:
        names = check.limits.__struct_fields__
        return check.limits(**{name: getattr(self.limits, name) for name in names})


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
    limits, shape = {}, _limits_type()
    for each in MECHANISMS:
        table = generic.section("all") | generic.section(each) | own.section("all")
        own.require(table, shape, "all")
        limits[each] = own.require(table | own.section(each), shape, each)
    digest = hashlib.sha256(own.text.encode()).hexdigest()
    built_in = path.parent == FOLDER
    return CertPlan(
        heading.name, heading.plan_version, mechanism, built_in, digest, limits[mechanism]
    )


def _read(path: Path) -> _PlanDocument:
    document = Document.read(path)
    return _PlanDocument(document.name, document.text, document.tables)
