"""Trigonometry from + - * / alone, which gives the same bits on every machine.

The C library's versions differ in the last place between CPUs, and a replay magnifies that.
These run as plain Python in the loaders and compiled in the solver. Errors are under 1e-10.
"""

import math

from sim.compiler.kernel import kernel

PI = 3.141592653589793
HALF_PI = 0.5 * PI
RAD_PER_DEG = PI / 180.0
RAD_S_PER_RPM = PI / 30.0
GRAVITY_MPS2 = 9.81


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else (high if value > high else value)


@kernel
def blend(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@kernel
def sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0


@kernel
def sin(angle_rad: float) -> float:
    half_turns = int(abs(angle_rad) * (1.0 / PI) + 0.5)
    x = abs(angle_rad) - half_turns * PI
    s = x * x
    tail = 1 / 362880 + s * (-1 / 39916800 + s * (1 / 6227020800 - s * (1 / 1307674368000)))
    value = x + x * s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * tail)))
    return -value if (half_turns & 1 == 1) != (angle_rad < 0.0) else value


@kernel
def cos(angle_rad: float) -> float:
    return sin(HALF_PI - abs(angle_rad))


@kernel
def tan(angle_rad: float) -> float:
    return sin(angle_rad) / cos(angle_rad)


@kernel
def atan(ratio: float) -> float:
    # Turn the angle by a multiple of 22.5 degrees, to where the series converges quickly.
    x = abs(ratio)
    if x < 0.198912367379658:
        base = 0.0
    elif x < 0.668178637919299:
        base, x = PI / 8, (x - 0.41421356237309503) / (1.0 + 0.41421356237309503 * x)
    elif x < 1.496605762665489:
        base, x = PI / 4, (x - 1.0) / (1.0 + x)
    elif x < 5.027339492125848:
        base, x = 3 * PI / 8, (x - 2.414213562373095) / (1.0 + 2.414213562373095 * x)
    else:
        base, x = HALF_PI, -1.0 / x
    s = x * x
    value = base + x + x * s * (-1 / 3 + s * (1 / 5 + s * (-1 / 7 + s * (1 / 9 - s * (1 / 11)))))
    return -value if ratio < 0.0 else value


@kernel
def atan2(y: float, x: float) -> float:
    if abs(x) > abs(y):
        return atan(y / x) + (0.0 if x > 0.0 else sign(y) * PI)
    return 0.0 if y == 0.0 else sign(y) * HALF_PI - atan(x / y)


@kernel
def exp(power: float) -> float:
    """Meet the module's error bound, relatively, for powers within 4 of zero, as tyre fits need."""
    x = power * (1 / 64)
    value = 1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))
    for _ in range(6):
        value *= value
    return value


@kernel
def log(value: float) -> float:
    """Meet the module's error bound for values from 0.25 to 4."""
    root = math.sqrt(math.sqrt(value))
    x = (root - 1.0) / (root + 1.0)
    s = x * x
    return (
        8.0
        * x
        * (1.0 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11 + s / 13))))))
    )


@kernel
def random_at(column: int, row: int, seed: int) -> float:
    """Return a number from -1 to 1. Every product stays inside 63 bits."""
    bits = ((column & 0xFFFFFF) * 0x2C1B3C6D + (row & 0xFFFFFF) * 0x1B56C4E9 + seed) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x297A2D39) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 13)) * 0x2C1B3C6D) & 0x7FFFFFFF
    return bits * (2.0 / 0x7FFFFFFF) - 1.0
