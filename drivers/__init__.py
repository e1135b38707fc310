"""Hardware: input devices, motors, and the gate that guards them."""
