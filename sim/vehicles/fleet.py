"""The records of a world's vehicles, of whatever kinds, laid out as one array of bodies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sim.compiler.build import compile_entry, signature_of
from sim.compiler.kernel import dtype_of
from sim.compiler.views import bytes_of
from sim.physics.state import Body, BodyDesign
from sim.vehicles.kinds import Entry, VehicleKind, kind_of


class Batch(NamedTuple):
    """Vehicles of one kind that one call of its compiled code can take."""

    kind: VehicleKind
    rows: slice  # picks them out of any array that has a row for each vehicle
    designs: Any
    states: Any


class Fleet:
    """Each vehicle has a slot as wide as the widest kind's record, which begins with its body."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.kinds = [kind_of(entry) for entry in entries]
        present = list(dict.fromkeys(self.kinds))
        self.design_slots = _slots([kind.design for kind in present], len(entries))
        self._states = _slots([kind.state for kind in present], len(entries))
        self.state_bytes = bytes_of(self._states)
        self.body_designs = _seen_as(self.design_slots, BodyDesign)
        self.bodies = _seen_as(self._states, Body)
        self.batches = [
            Batch(kind, rows, self.designs_as(kind)[rows], self.states_as(kind)[rows])
            for kind in present
            for rows in _runs([n for n, each in enumerate(self.kinds) if each == kind])
        ]

    def designs_as(self, kind: VehicleKind) -> Any:
        """Return every slot as this kind's record. Of another kind's, only the body is valid."""
        return _seen_as(self.design_slots, kind.design)

    def states_as(self, kind: VehicleKind) -> Any:
        return _seen_as(self._states, kind.state)


def bound(what: str, entry: Callable[..., None], *arrays: Any) -> Callable[[int], None]:
    """Compile or load an entry, and return it with all but its last argument filled in."""
    arrays = tuple(map(np.asarray, arrays))
    return partial(compile_entry(what, entry, signature_of(arrays), strided=True), *arrays)


def in_turn(calls: Sequence[Callable[[int], None]]) -> Callable[[int], None]:
    def each(argument: int) -> None:
        for call in calls:
            call(argument)

    return calls[0] if len(calls) == 1 else each


def _slots(layouts: list[type], count: int) -> Any:
    return np.zeros((count, max(dtype_of(each).itemsize for each in layouts) // 8), np.int64)


def _seen_as(slots: Any, layout: type) -> Any:
    view = np.ndarray(len(slots), dtype_of(layout), slots, strides=slots.strides[:1])
    return view.view(np.recarray)


def _runs(indices: list[int]) -> Iterator[slice]:
    """Cover rising indices with evenly spaced runs, so that kinds dealt in turn need few calls."""
    while indices:
        step, count = indices[1] - indices[0] if indices[1:] else 1, 1
        while count < len(indices) and indices[count] - indices[count - 1] == step:
            count += 1
        yield slice(indices[0], indices[count - 1] + 1, step)
        indices = indices[count:]
