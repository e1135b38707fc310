"""One frame's channels, as scripts and controllers read them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sim.frame_tables import ROW_CHANNELS

_NAMES = dict.fromkeys(channel.name for channel in ROW_CHANNELS)


class State(Mapping[str, Any]):
    """One frame's channels, as `state.speed_mps` or `state["speed_mps"]`."""

    def __init__(self, row: np.void, **more: object) -> None:
        self._row, self._more = row, more

    def __iter__(self) -> Iterator[str]:
        return iter({**self._more, **_NAMES})

    def __len__(self) -> int:
        return len({**self._more, **_NAMES})

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __contains__(self, name: object) -> bool:
        return name in self._more or name in _NAMES

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._more[name] if name in self._more else self._row[name].tolist()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(f"there is no channel named {name!r}", name=name, obj=self)
        return self[name]

    def __repr__(self) -> str:
        return f"State({dict(self)})"
