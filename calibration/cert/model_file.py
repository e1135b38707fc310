"""A maker's own description of a wheel, from which `--emulate FILE` builds a line of them."""

import random
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from calibration.cert.faults import emulated_model
from calibration.profile.document import Document
from calibration.profile.schema import DEFAULT_RANGE_DEG, Section
from drivers.discovery.table import Mechanism
from drivers.emulated.model import WheelModel, wheel_models

WHEEL_FORMAT = 1

Scatter = Annotated[float, Meta(ge=0.0, le=50.0)]
Share = Annotated[float, Meta(ge=0.0, le=0.5)]


class Spread(Section, frozen=True):
    """How far a unit may lie from the nominal figure, either way and evenly."""

    inertia_percent: Scatter = 10.0
    friction_percent: Scatter = 6.0
    delay_percent: Scatter = 20.0
    strength_percent: Scatter = 0.0


class WheelFile(Section, frozen=True):
    """The fields are the file's keys. One that is left out is as on the built-in wheel."""

    version: Literal[1]
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    mechanism: Mechanism
    peak_torque_nm: Annotated[float, Meta(ge=0.5, le=50.0)]
    range_deg: Annotated[float, Meta(ge=360.0, le=3600.0)] = DEFAULT_RANGE_DEG
    inertia_kg_m2: Annotated[float, Meta(ge=0.002, le=0.5)] | None = None
    friction_nm: Annotated[float, Meta(ge=0.01, le=2.0)] | None = None
    damping_nm_s_per_rad: Annotated[float, Meta(ge=0.0, le=1.0)] | None = None
    speed_limit_rad_s: Annotated[float, Meta(ge=5.0, le=500.0)] | None = None
    delay_s: Annotated[float, Meta(ge=0.0, le=0.1)] | None = None
    smoothing_s: Annotated[float, Meta(ge=0.0, le=0.1)] | None = None
    report_hz: Annotated[float, Meta(ge=50.0, le=2000.0)] | None = None
    force_bits: Annotated[int, Meta(ge=6, le=16)] | None = None
    encoder_counts: Annotated[int, Meta(ge=256, le=65536)] | None = None
    noise_deg: Annotated[float, Meta(ge=0.0, le=1.0)] | None = None
    strength: Annotated[float, Meta(ge=0.2, le=2.0)] | None = None
    hysteresis_nm: Annotated[float, Meta(ge=0.0, le=3.0)] | None = None
    ripple: Share | None = None
    cogging_nm: Annotated[float, Meta(ge=0.0, le=2.0)] | None = None
    cogging_per_turn: Annotated[int, Meta(ge=8, le=200)] | None = None
    heating_k: Annotated[float, Meta(ge=0.0, le=1000.0)] | None = None
    cooling_s: Annotated[float, Meta(ge=1.0, le=36000.0)] | None = None
    fade_per_k: Annotated[float, Meta(ge=0.0, le=0.02)] | None = None
    brake_force_n: Annotated[float, Meta(ge=10.0, le=3000.0)] | None = None
    brake_bow: Annotated[float, Meta(ge=-0.25, le=0.25)] | None = None
    spread: Spread = Spread()

    def unit(self, seed: int) -> WheelModel:
        """Return the true figures of one wheel off the line."""
        plain = wheel_models()[self.mechanism]
        nominal = {key: getattr(plain, key) for key in ("inertia_kg_m2", "friction_nm", "delay_s")}
        given = {key: value for key, value in asdict(self).items() if value is not None}
        del given["version"], given["spread"]
        model = replace(emulated_model(self.mechanism, seed=seed), **nominal | given)
        dice, spread = random.Random(seed), self.spread

        def scattered(value: float, percent: float) -> float:
            return value * (1.0 + dice.uniform(-percent, percent) / 100.0)

        return replace(
            model,
            inertia_kg_m2=scattered(model.inertia_kg_m2, spread.inertia_percent),
            friction_nm=scattered(model.friction_nm, spread.friction_percent),
            delay_s=scattered(model.delay_s, spread.delay_percent),
            strength=scattered(model.strength, spread.strength_percent),
        )


def load_wheel_file(path: Path) -> WheelFile:
    document = Document.read(path, WHEEL_FORMAT)
    return document.require(document.tables, WheelFile)
