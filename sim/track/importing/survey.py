"""A road as a file gave it, in metres, with what was assumed in reading it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from numpy.typing import NDArray

from sim.formats.text import FileError
from sim.track import curve
from sim.track.curve import Floats
from sim.track.spec import MAX_POINTS

ARRAYS = ("x_m", "y_m", "z_m", "right_m", "left_m", "bank_deg")


@dataclass(frozen=True, eq=False)
class Survey:
    """Each array has a value per point, in the order of driving. None is what the file omits."""

    x_m: Floats
    y_m: Floats
    z_m: Floats | None = None
    right_m: Floats | None = None
    left_m: Floats | None = None
    bank_deg: Floats | None = None
    closed: bool | None = None
    from_gps: bool = False
    notes: list[str] = field(default_factory=list)  # Copies share it, and each step adds to it.

    @property
    def along_m(self) -> Floats:
        return curve.distances(self.x_m, self.y_m)

    @property
    def arrays(self) -> dict[str, Floats]:
        return {name: values for name in ARRAYS if (values := getattr(self, name)) is not None}

    def with_arrays(self, arrays: dict[str, Any]) -> Self:
        return replace(self, **arrays)

    def only(self, points: slice | NDArray[Any]) -> Self:
        return self.with_arrays({name: values[points] for name, values in self.arrays.items()})


def require_few_enough(points: int) -> None:
    if points > MAX_POINTS:
        raise FileError(f"it has more than {MAX_POINTS} points, which is the limit. Thin it out.")
