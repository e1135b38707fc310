"""Hardware: input devices, motors, and the gate that guards them."""

from drivers.compiled import use_machine_code

use_machine_code()
