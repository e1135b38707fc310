"""An FMI 2 or 3 co-simulation unit as a vehicle."""

import shutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from rig.errors import UsageError
from rig.scripting.fmu_map import read_fmu_map
from rig.scripting.vehicle import Vehicle
from sim.controls import Controls
from sim.outside_world import VehicleState


class FmuVehicle(Vehicle):
    def __init__(self, map_path: Path) -> None:
        self._plan = plan = read_fmu_map(map_path)
        self.step_s, self.absolute_pose = plan.settings.step_s, plan.settings.absolute_pose
        fmpy, self._time_s = import_module("fmpy"), 0.0
        self._refusal: type[Exception] = import_module("fmpy.fmi1").FMICallException
        self._folder = fmpy.extract(str(plan.archive))
        self._unit = unit = fmpy.instantiate_fmu(self._folder, plan.description, "CoSimulation")
        if not Path(self._folder, "resources").is_dir():
            shutil.rmtree(self._folder)  # Its code is loaded, and a crash would leave the rest.
        self._is_3 = plan.description.fmiVersion.startswith("3")
        for variable, value in plan.parameters:
            self._set(variable, value)
        if not self._is_3:
            unit.setupExperiment(startTime=0.0)
        unit.enterInitializationMode()
        unit.exitInitializationMode()

    def step(self, controls: Controls, dt_s: float) -> VehicleState:
        plan = self._plan
        try:
            for key, (variable, factor) in plan.inputs.items():
                self._set(variable, factor * (getattr(controls, key) or 0))
            result = self._unit.doStep(self._time_s, dt_s)
            if self._is_3 and result[1]:
                raise ValueError("it asked to end the simulation")
            self._time_s += dt_s
            figures: dict[str, Any] = {
                key: factor * self._call("get", variable)[0]
                for key, (variable, factor) in plan.outputs.items()
            }
            return VehicleState(**figures)
        except (self._refusal, ValueError) as error:
            raise UsageError(
                f"{plan.archive.name} failed at {self._time_s:.3f} s: {error}"
            ) from None

    def close(self) -> None:
        with suppress(self._refusal):  # After an error it may refuse.
            self._unit.terminate()
        self._unit.freeInstance()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _set(self, variable: Any, value: float) -> None:
        is_real = variable.type in ("Real", "Float32", "Float64")
        self._call("set", variable, [float(value) if is_real else round(value)])

    def _call(self, verb: str, variable: Any, *values: list[float]) -> Any:
        kind = variable.type
        if kind == "Enumeration":
            kind = "Int64" if self._is_3 else "Integer"
        return getattr(self._unit, verb + kind)([variable.valueReference], *values)
