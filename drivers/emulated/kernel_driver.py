"""An emulated kernel driver: which slot an effect gets, and which commands reach the firmware."""

import random
from collections.abc import Callable

from drivers.device import DeviceError
from drivers.emulated.model import DriverModel
from drivers.motor.remote import UPDATE

# Takes a write's time, and the id of the effect whose handle made it.
WriteRule = Callable[[int, int], bool]


class EmulatedDriver:
    def __init__(self, model: DriverModel, seed: int) -> None:
        self.grabbed = model.grabbed  # by another program
        self.slots: list[int] = []  # the firmware's, by effect id
        self.refuses: WriteRule = lambda now_ns, effect_id: False  # with an error
        self.loses: WriteRule = lambda now_ns, effect_id: False  # in silence, as a full queue does
        self._model, self._random = model, random.Random(seed)
        self._kinds: list[str] = []  # by slot
        self._levels: dict[int, int] = {}

    @property
    def hides_events(self) -> bool:
        return self.grabbed and not self._model.raw_hid

    def allocate(self, kind: str) -> tuple[int, int]:
        """Return a new effect's id and its slot."""
        if not (self._model.one_slot_per_kind and kind in self._kinds):
            self._kinds.append(kind)
        last = len(self._kinds) - 1
        self.slots.append(self._kinds.index(kind) if self._model.one_slot_per_kind else last)
        return len(self.slots) - 1, self.slots[-1]

    def sends(self, now_ns: int, what: bytes, effect_id: int, argument: int) -> bool:
        """Return whether a write goes on to the firmware. Raises DeviceError if it fails."""
        share = self._model.failure_share
        if (share and self._random.random() < share) or self.refuses(now_ns, effect_id):
            raise DeviceError("the emulated wheel refused force (input/output error)")
        if what == UPDATE and self._model.skips_unchanged:
            if self._levels.get(effect_id, 0) == argument:
                return False
            self._levels[effect_id] = argument
        return not self.loses(now_ns, effect_id)
