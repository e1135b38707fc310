"""Drive, calibrate, test and log a force-feedback wheel rig. Only `__all__` is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import drivers  # noqa: F401  It finds the compiled modules of this package too.

if TYPE_CHECKING:
    from rig.api.checks import CheckContext
    from rig.api.make_env import make_env
    from rig.api.simulation import Simulation
    from rig.api.wheel import open_wheel
    from rig.log.arrays import open_log
    from rig.protocol.assist import Assist
    from rig.scripting.vehicle import Vehicle
    from sim.controls import Controls
    from sim.outside_world import VehicleState

__all__ = [
    "Assist",
    "CheckContext",
    "Controls",
    "Simulation",
    "Vehicle",
    "VehicleState",
    "make_env",
    "open_log",
    "open_wheel",
]

# Imported on first use, because every command imports this package and must start quickly.
_HOMES = {
    "Assist": "rig.protocol.assist",
    "CheckContext": "rig.api.checks",
    "Controls": "sim.controls",
    "Simulation": "rig.api.simulation",
    "Vehicle": "rig.scripting.vehicle",
    "VehicleState": "sim.outside_world",
    "make_env": "rig.api.make_env",
    "open_log": "rig.log.arrays",
    "open_wheel": "rig.api.wheel",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rig' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
