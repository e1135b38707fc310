"""Calibration of an emulated rig by its emulated operator."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from calibration.guided.readings import Bar, Console, Prompt
from calibration.hardware.open_motor import TorqueOptions, describe, limits, nameplate
from calibration.profile.schema import Profile
from drivers.clock import Clock
from drivers.device import Identity
from drivers.emulated.guardian import EmulatedGuardian
from drivers.emulated.operator import Operator
from drivers.emulated.rigs import EmulatedRig
from drivers.safety.gate import Gate


class EmulatedHardware:
    """Shows no more than a real rig that is in no table would: not even the rated torque."""

    def __init__(self, rig: EmulatedRig) -> None:
        self.devices = rig.panels
        self.present = [panel.identity for panel in rig.panels]
        self._rig = rig

    def range_deg(self, identity: Identity) -> float | None:
        return None

    def why_no_force(self, identity: Identity) -> str:
        base = self._rig.panel_of("steering")
        return "" if base and base.identity == identity else f"{identity.name} has no motor"

    @contextmanager
    def gate(self, identity: Identity, profile: Profile) -> Iterator[Gate]:
        wheel, options = self._rig.wheel, TorqueOptions(weighs_rim=True)
        motor = wheel.open_motor()
        guard = EmulatedGuardian(wheel, motor.effect_id, profile.safety.heartbeat_ms * 1_000_000)
        plate = nameplate(identity)._replace(gain=wheel.model.driver.gain)
        base = describe(plate, profile, options)
        with closing(Gate(motor, guard, base, limits(profile, options))) as gate:
            yield gate


class OperatedConsole:
    """Lets an operator read the prompts and press the keys, while `screen` shows it all."""

    def __init__(self, operator: Operator, clock: Clock, screen: Console) -> None:
        self._operator, self._clock, self._screen = operator, clock, screen

    def ask(self, title: str, prompt: Prompt) -> None:
        self._screen.ask(title, prompt)
        self._operator.hear(prompt.verb, prompt.subject)

    def tell(self, line: str) -> None:
        self._screen.tell(line)

    def draw(self, bars: Callable[[], list[Bar]], note: str) -> None:
        self._screen.draw(bars, note)

    def read_key(self) -> str | None:
        return self._screen.read_key() or self._operator.act(self._clock.now_ns())
