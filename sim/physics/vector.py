"""Three-vectors as tuples, which compile to plain registers."""

import math

from sim.compiler.kernel import kernel

Vec = tuple[float, float, float]


class Stored:
    """A vector inside a record."""

    x: float
    y: float
    z: float


@kernel
def get(stored: Stored) -> Vec:
    return stored.x, stored.y, stored.z


@kernel
def put(stored: Stored, a: Vec) -> None:
    stored.x, stored.y, stored.z = a


@kernel
def add(a: Vec, b: Vec, times: float) -> Vec:
    """Return a + b * times."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@kernel
def push(stored: Stored, b: Vec, times: float) -> None:
    stored.x += b[0] * times
    stored.y += b[1] * times
    stored.z += b[2] * times


@kernel
def scale(a: Vec, times: float) -> Vec:
    return a[0] * times, a[1] * times, a[2] * times


@kernel
def each(a: Vec, b: Vec) -> Vec:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def length(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@kernel
def unit(a: Vec) -> Vec:
    return scale(a, 1.0 / math.sqrt(dot(a, a) + 1e-18))
