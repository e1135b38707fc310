"""A cert plan: which checks a wheel gets, and the limits that it is judged against.

The keys of its limits are the fields of the limits that the checks declare.
"""

import ast
import base64
import functools
import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from calibration.cert.checks import CHECKS
from calibration.cert.context import Check
from calibration.cert.limits import CheckLimits, RunLimits
from calibration.cert.own.messages import Number, OwnCheck
from calibration.cert.sequence import UnsafeOrder, ordered_checks
from calibration.profile.document import Document, Table
from calibration.profile.files import MOST_BYTES, at_home
from calibration.profile.schema import ProfileError, Section
from drivers.discovery.table import Mechanism
from drivers.instruments.sensor import SensorSettings
from sim.formats.text import choices

PLAN_FORMAT = 2
FOLDER = Path(__file__).with_name("plans")
GENERIC = "generic"
MECHANISMS: tuple[Mechanism, ...] = ("gear", "belt", "direct")
BENCH = "bench"  # the one check of a report without a result
PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".svg": "svg+xml"}
MOST_OWN_LIMITS = 100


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


class _OwnCheckTable(Section, frozen=True):
    file: str
    function: str = ""  # by default the check's name
    needs_force: bool = False
    timeout_s: Annotated[float, Meta(ge=0.5, le=86400.0)] = 60.0
    limits: dict[str, Number] = msgspec.field(default_factory=dict)


class _Heading(Section, frozen=True):
    version: int
    name: str
    plan_version: str
    maker: str = ""
    logo: str = ""
    require: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    guard_band: Annotated[float, Meta(ge=0.0, le=3.0)] = 0.0
    checks: dict[str, _OwnCheckTable] = msgspec.field(default_factory=dict)
    sensors: dict[str, SensorSettings] = msgspec.field(default_factory=dict)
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
    maker: str = ""
    logo: str = ""  # its file
    require: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    guard_band: float = 0.0
    own_checks: tuple[OwnCheck, ...] = ()
    sensors: dict[str, SensorSettings] = {}

    def checks(self) -> dict[str, Check]:
        return ordered_checks(self.own_checks, self.order)

    def limits_for(self, check: Check) -> CheckLimits:
        names = check.limits.__struct_fields__
        return check.limits(**{name: getattr(self.limits, name) for name in names})

    def logo_uri(self) -> str:
        """Return the logo as a page can embed it."""
        if not self.logo:
            return ""
        path = Path(self.logo)
        data = base64.b64encode(path.read_bytes()).decode()
        return f"data:image/{PICTURES[path.suffix.lower()]};base64,{data}"


@dataclass(frozen=True)
class _PlanDocument(Document):
    def section(self, name: str) -> Table:
        section = self.tables.get(name, {})
        if not isinstance(section, dict):
            raise self.error([name], f"this must be a table. Write [{name}] on a line of its own")
        for key in section:
            if key in _Heading.__struct_fields__:
                raise self.error([name, key], "move it to the top of the file, before any table")
        return section

    def file(self, typed: str, *keys: str) -> Path:
        """Return a file that the plan names, from the plan's own folder."""
        path = Path(self.name).absolute().parent / at_home(typed)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 (never raises)
            raise self.error(keys, f"{path} cannot be read. Name a file, from the plan's folder")
        if path.stat().st_size > MOST_BYTES:
            raise self.error(keys, f"{path} is over the limit of 1 MiB")
        return path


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


def check_name(typed: str) -> str:
    return typed.strip().lower().replace("_", "-")


def load_plan(name_or_path: str, mechanism: Mechanism) -> CertPlan:
    """Lay a plan over the generic one. In each, a mechanism's table goes before [all].

    None of a plan's own code runs here.
    """
    path = plan_path(name_or_path)
    generic, own = _read(plan_path(GENERIC)), _read(path)
    heading = own.require(own.tables, _Heading)
    for key in ("name", "plan_version", *(["maker"] if heading.maker else [])):
        text = getattr(heading, key)
        has_control = any(unicodedata.category(letter) == "Cc" for letter in text)
        if has_control or not 0 < len(text.strip()) <= 80:
            raise own.error([key], "give one line of 1 to 80 characters, with no tabs")
    limits, shape = {}, _limits_type()
    for each in MECHANISMS:
        table = generic.section("all") | generic.section(each) | own.section("all")
        own.require(table, shape, "all")
        limits[each] = own.require(table | own.section(each), shape, each)
    own_checks = _own_checks(own, heading)
    require, skip, order = _lists(own, heading, own_checks)
    return CertPlan(
        name=heading.name,
        version=heading.plan_version,
        mechanism=mechanism,
        built_in=path.parent == FOLDER,
        sha256=hashlib.sha256(own.text.encode()).hexdigest(),
        limits=limits[mechanism],
        maker=heading.maker,
        logo=_logo(own, heading.logo),
        require=require,
        skip=skip,
        order=order,
        guard_band=heading.guard_band,
        own_checks=own_checks,
        sensors={name.lower(): settings for name, settings in heading.sensors.items()},
    )


def _read(path: Path) -> _PlanDocument:
    document = Document.read(path, PLAN_FORMAT)
    return _PlanDocument(document.name, document.text, document.tables)


def _logo(plan: _PlanDocument, typed: str) -> str:
    if typed and Path(typed).suffix.lower() not in PICTURES:
        raise plan.error(["logo"], "give a PNG, JPEG or SVG file")
    return typed and str(plan.file(typed, "logo"))


def _own_checks(plan: _PlanDocument, heading: _Heading) -> tuple[OwnCheck, ...]:
    found: dict[str, OwnCheck] = {}
    for written, table in heading.checks.items():
        name, keys = check_name(written), ("checks", written)
        if not re.fullmatch("[a-z0-9][a-z0-9-]{0,39}", name):
            raise plan.error(keys, "name a check with up to 40 letters, digits and hyphens")
        if name in (*CHECKS, *found, BENCH):
            raise plan.error(keys, "there is a check of that name already. Choose another")
        if len(table.limits) > MOST_OWN_LIMITS or any(len(key) > 80 for key in table.limits):
            raise plan.error(keys, f"give up to {MOST_OWN_LIMITS} limits, with short names")
        path = plan.file(table.file, *keys, "file")
        source = path.read_bytes()
        try:
            ast.parse(source, path.name)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise plan.error([*keys, "file"], f"it is not valid Python: {error}") from None
        found[name] = OwnCheck(
            name=name,
            file=str(path),
            function=table.function[:200] or name.replace("-", "_"),
            sha256=hashlib.sha256(source).hexdigest(),
            needs_force=table.needs_force,
            timeout_s=table.timeout_s,
            limits=table.limits,
        )
    return tuple(found.values())


def _lists(
    plan: _PlanDocument, heading: _Heading, own: tuple[OwnCheck, ...]
) -> list[tuple[str, ...]]:
    """Return the checks to require, to skip and to put first."""
    known, lists = ordered_checks(own, ()), []
    for key in ("require", "skip", "order"):
        lists.append(tuple(dict.fromkeys(map(check_name, getattr(heading, key)))))
        for name in lists[-1]:
            if name not in known:
                raise plan.error([key], f"there is no check {name!r}. {choices(name, known)[:-1]}")
    require, skip, order = lists
    for name in skip:
        if name in (*require, "direction", "fixture-lock"):
            why = "the plan requires it" if name in require else "it makes other checks safe"
            raise plan.error(["skip"], f"{name} cannot be skipped, since {why}")
    try:
        ordered_checks(own, order)
    except UnsafeOrder as error:
        raise plan.error(["order"], str(error)) from None
    return lists
