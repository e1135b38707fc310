"""Drive, calibrate, test and log a force-feedback wheel rig. Only `__all__` is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rig.api.checks import CheckContext
    from rig.api.simulation import Simulation
    from rig.log.arrays import open_log
    from sim.controls import Controls

__all__ = ["CheckContext", "Controls", "Simulation", "open_log"]

# Imported on first use, because every command imports this package and must start quickly.
_HOMES = {
    "CheckContext": "rig.api.checks",
    "Controls": "sim.controls",
    "Simulation": "rig.api.simulation",
    "open_log": "rig.log.arrays",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rig' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
