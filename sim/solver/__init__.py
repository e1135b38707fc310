"""The compiled solver: a module per part of the car. `sim.kernel` gives the rules for its code."""
